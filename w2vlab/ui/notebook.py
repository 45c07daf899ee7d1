"""Making plots and live views work in a notebook, also with no network."""

import base64
from pathlib import Path
from typing import Any

import holoviews as hv
import panel as pn
import panel_material_ui as pmui
from pyviz_comms import JupyterComm, JupyterCommManager

_ICON_STYLE = '.material-icons { font-family: "Material Icons"; line-height: 1; letter-spacing: 0 }'
# Panel's own script drops the updates that reach a view while it is still being drawn.
_WAIT_UNTIL_DRAWN = """{
  const manager = window.PyViz.comm_manager, register = manager.register_target.bind(manager)
  manager.register_target = (plot, comm, handle) => {
    const waiting = []
    let isDrawn = false
    const flush = () => {
      isDrawn ||= Bokeh.index[plot]?.el.isConnected
      isDrawn ? waiting.splice(0).forEach(handle) : setTimeout(flush, 50)
    }
    register(plot, comm, (message) => waiting.push(message) == 1 && flush())
  }
}"""


def setup_notebook() -> None:
    """Load the scripts, styles and icons into the notebook itself. Call it in the first cell."""
    from IPython.display import HTML, Javascript, display

    hv.extension("bokeh", inline=True, logo=False)
    pn.extension("tabulator", inline=True, raw_css=[_ICON_STYLE])
    JupyterCommManager.server_comm = OrderedComm
    display(Javascript(_WAIT_UNTIL_DRAWN))
    display(HTML(f"<style>{_icon_font()}</style>"))


class OrderedComm(JupyterComm):
    """Holds a view's updates until the browser connects, and then sends them in order.

    Panel retries each early update on its own timer, so an older one can overwrite a newer.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._comm = self._early = _Outbox()

    def init(self) -> None:
        """Open the channel, and send the updates that were held back."""
        super().init()
        for data, options in self._early.messages:
            self._comm.send(data, **options)
        self._early.close()


class _Outbox:
    def __init__(self) -> None:
        self.messages: list[tuple[Any, dict[str, Any]]] = []

    def send(self, data: Any, **options: Any) -> None:
        self.messages.append((data, options))

    def close(self) -> None:
        self.messages.clear()


def _icon_font() -> str:
    """Inlining the widgets' styles leaves their font behind."""
    font = next((Path(pmui.__file__).parent / "dist").glob("material-icons-????????.woff2"))
    encoded = base64.b64encode(font.read_bytes()).decode()
    return f"@font-face {{font-family: Material Icons; src: url(data:font/woff2;base64,{encoded})}}"
