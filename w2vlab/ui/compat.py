"""Every use of a private part of Panel or Bokeh. tests/ui/test_compat.py fails if one changes."""

from pathlib import Path
from typing import Any

import bokeh.io.doc
import param
from panel.custom import Children, JSComponent

_WIDGETS = Path(__file__).with_name("widgets")


class Surface(JSComponent):
    """The one component of a view. `widgets/surface.js` says what it does in the browser."""

    first = param.Dict({}, doc="The HTML of each region, until the browser has asked for newer.")
    mode = param.Selector(objects=["notebook", "page"])
    plots = Children(doc="A place for each plot.")

    _esm = (_WIDGETS / "surface.js").read_text("utf-8")
    _stylesheets = [(_WIDGETS / "style.css").read_text("utf-8")]

    def send(self, message: dict[str, Any]) -> None:
        self._send_msg(message)


def application_of(server: Any) -> Any:
    """A server's Tornado application."""
    return server._tornado


def forget_dead_documents() -> None:
    """An exception in any callback leaves its page as Bokeh's current one, even once it closes.

    Every plot that is then drawn outside a page, as for a report, would fail.
    """
    stack = bokeh.io.doc._PATCHED_CURDOCS
    if isinstance(stack, list):  # Later releases of Bokeh tidy up by themselves.
        stack[:] = [document for document in stack if document() is not None]
