"""The Explore tab: one choice of vectors, and five ways to look at them."""

from typing import Any

import panel_material_ui as pmui

from w2vlab.ui.downloads import report_button
from w2vlab.ui.explore.compare import CompareView
from w2vlab.ui.explore.map import MapView
from w2vlab.ui.explore.replay import ReplayView
from w2vlab.ui.explore.subject import Explorer, Given, Picker
from w2vlab.ui.explore.trust import TrustView
from w2vlab.ui.explore.why import WhyView
from w2vlab.ui.session import Session
from w2vlab.ui.view import View, column, row

_VIEWS: dict[str, type[MapView | WhyView | TrustView | CompareView | ReplayView]] = {
    "Map": MapView,
    "Why close?": WhyView,
    "Can I trust it?": TrustView,
    "Compare": CompareView,
    "Watch it learn": ReplayView,
}
_BUTTONS = {
    "& button": {
        "whiteSpace": "nowrap",
        "textTransform": "none",
        "fontSize": "14px",
        "width": "auto",
        "flex": "auto",
        "py": "4px",
    }
}


class ExploreView(View):
    """Explore vectors, a model or a run, or else the runs of the workspace."""

    def __init__(self, subject: Given | None = None, *, session: Session | None = None) -> None:
        super().__init__(session)
        self._picker = picker = Picker(subject, self.session)
        self._views: dict[str, Explorer] = {}
        self._choice = pmui.RadioButtonGroup(
            options=list(_VIEWS),
            value="Map",
            size="small",
            align="center",
            width=500,
            margin=(5, 10),
            sx=_BUTTONS,
        )
        self._choice.param.watch(lambda _: self.refresh(), "value")
        self._report = report_button(
            self.session, lambda: picker.subject and picker.subject.origin, picker.notice
        )
        # A view stays in the page while hidden, so the map keeps its zoom and its lasso.
        self._places = {name: column(visible=False) for name in _VIEWS}
        self.layout = column(
            row(self._choice, picker.menu.widget, self._report),
            picker.messages,
            *self._places.values(),
        )

    def refresh(self) -> None:
        """Bring the chosen view up to date, building it the first time."""
        self._picker.refresh()
        subject, name = self._picker.subject, self._choice.value
        self._report.disabled = not (subject and subject.origin)
        if is_new := name not in self._views:
            self._views[name] = _VIEWS[name](self._picker)
        self._views[name].refresh()
        if is_new:
            self._places[name].objects = [self._views[name].layout]
        for each, place in self._places.items():
            place.visible = each == name

    def __panel__(self) -> Any:
        layout = super().__panel__()
        self._views[self._choice.value].finish_first_look()
        return layout
