"""Drop-downs whose options change while they show."""

from collections.abc import Callable, Mapping
from typing import Any

import panel_material_ui as pmui

from w2vlab.runs.kinds import kind_of
from w2vlab.runs.labels import menu_labels
from w2vlab.storage import Run
from w2vlab.ui.session import Session

WITH_VECTORS = "training", "finetune", "imported"
WAITING_FOR_VECTORS = "Waiting for vectors. They arrive with the first epoch."


class Menu:
    """A drop-down whose options change. `on_change` hears only what the visitor picks."""

    def __init__(self, label: str, on_change: Callable[[Any], None], **params: Any) -> None:
        sizing = {} if "width" in params else {"sizing_mode": "stretch_width"}
        self.widget = pmui.Select(label=label, size="small", align="center", **sizing | params)
        self._options: dict[str, Any] = {}
        self._shown: str | None = None

        def picked(event: Any) -> None:
            if event.new != self._shown and event.new in self._options:
                self._shown = event.new
                on_change(self._options[event.new])

        self.widget.param.watch(picked, "value")

    @property
    def value(self) -> Any:
        """The chosen option, or None if there are no options."""
        return self._options.get(self._shown or "")

    def show(self, options: Mapping[str, Any], value: Any) -> None:
        """Offer these options. A `value` that is not among them becomes the first."""
        self._options = dict(options)
        matching = (label for label, option in options.items() if option == value)
        self._shown = next(matching, next(iter(options), None))
        if (list(options), self._shown) != (self.widget.options, self.widget.value):
            self.widget.param.update(options=list(options), value=self._shown)


class RunMenu(Menu):
    """The runs that have vectors or soon will.

    `none` labels an option for no run. Without it, there is one only until a run is chosen.
    """

    def __init__(
        self,
        label: str,
        on_change: Callable[[Run | None], None],
        kinds: tuple[str, ...] = WITH_VECTORS,
        none: str | None = None,
        **params: Any,
    ) -> None:
        super().__init__(label, on_change, **params)
        self._kinds, self._none = kinds, none
        self._marks: Any = None

    def offered(self, session: Session) -> list[Run]:
        """The runs to choose from, newest first."""
        return [
            run
            for run in session.runs(*self._kinds)
            if kind_of(run.description).has_vectors(session.states[run])
        ]

    def follow(self, session: Session, chosen: Run | None) -> None:
        """Keep up with the workspace. It costs little unless that or `chosen` has changed."""
        runs = self.offered(session)
        if self._marks != (marks := (runs, [run.name for run in runs], chosen, self.value)):
            blank = {self._none or "Choose…": None} if self._none or chosen not in runs else {}
            self.show(blank | menu_labels(runs), chosen)
            self._marks = *marks[:-1], self.value
