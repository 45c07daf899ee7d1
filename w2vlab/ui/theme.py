"""The frame of every page."""

from typing import Any

import panel as pn
import panel_material_ui as pmui
from panel.util import edit_readonly

SIDEBAR_WIDTH = 310
_SHARED = {
    "shape": {"borderRadius": 8},
    "typography": {"fontSize": 13, "button": {"textTransform": "none", "fontSize": "14px"}},
    "components": {
        "MuiButton": {"styleOverrides": {"root": {"boxShadow": "none", "whiteSpace": "nowrap"}}}
    },
}
_THEME = {
    "light": _SHARED | {"palette": {"primary": {"main": "#2a63c0"}}},
    "dark": _SHARED | {"palette": {"primary": {"main": "#6ea3f2"}}},
}
_FRAME = {
    "& .header": {"backgroundColor": "#18263f", "backgroundImage": "none", "boxShadow": "none"},
    "& .MuiToolbar-root": {"minHeight": "48px"},
    "& .title": {"fontSize": "20px", "fontWeight": 600},
    "& .header .MuiIconButton-root": {"color": "#fff"},
}


def page(main: list[Any], **params: Any) -> Any:
    """A page in the product's colours, with a switch between light and dark."""
    pn.extension("tabulator")
    defaults = {"title": "w2vlab", "sidebar_width": SIDEBAR_WIDTH, "busy_indicator": None}
    frame = pmui.Page(main=main, theme_config=_THEME, sx=_FRAME, **defaults | params)
    with edit_readonly(frame):  # Or each visitor's every action is sent to all the other pages.
        frame.busy = False
    return frame
