"""Widgets made from the declarations of settings, and the menus that several views share."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import panel_material_ui as pmui
import param

from w2vlab.runs.workspace import labels
from w2vlab.storage import Run
from w2vlab.ui.session import Session, run_title
from w2vlab.ui.text import Text, hint
from w2vlab.ui.view import column

_NAMES = {"skipgram": "Skip-gram", "cbow": "CBOW", "softmax": "Full softmax", "centers": "Centres"}
_ROUND_SIZES = (1, 2, 4, 8, 16, 24, 32, 48, 64, 100, 128, 150, 200, 256, 300, 400, 500)
LINK_STYLE = {"fontSize": "13px", "py": "1px"}
_SLIDER_STYLE = {"& .MuiFormLabel-root": {"fontSize": "13px", "color": "text.primary"}}


class Control:
    """One setting's widget with its line of help. `on_change` hears only what the visitor sets."""

    def __init__(self, declared: param.Parameter, on_change: Callable[[str, Any], None]) -> None:
        self._declared, self._showing = declared, False
        shared = {"label": declared.label, "size": "small", "sizing_mode": "stretch_width"}
        if isinstance(declared, param.Selector):
            options = {option_name(value): value for value in declared.objects}
            self.widget = pmui.Select(options=options, margin=(10, 10, 2, 10), **shared)
        elif isinstance(declared, param.Boolean):
            self.widget = pmui.Switch(margin=(6, 10, 0, 10), **shared)
        elif declared.name == "seed":  # Any number will do, so a range would mislead.
            self.widget = pmui.IntInput(start=0, margin=(10, 10, 2, 10), **shared)
        else:
            self.widget = pmui.DiscreteSlider(
                options=_stops(declared, declared.default),
                margin=(4, 10, -6, 10),
                sx=_SLIDER_STYLE,
                **shared,
            )
        self.show(declared.default)
        self.layout = column(self.widget, Text(hint(declared.doc), margin=(0, 10, 4, 10)))

        def changed(event: Any) -> None:
            if not self._showing and event.new is not None:
                on_change(declared.name, event.new)

        self.widget.param.watch(changed, "value")

    def show(self, value: Any) -> None:
        changes = {"value": value}
        if isinstance(self.widget, pmui.DiscreteSlider) and value not in self.widget.values:
            changes["options"] = _stops(self._declared, value)
        self._showing = True
        try:
            self.widget.param.update(changes)
        finally:
            self._showing = False


def option_name(value: str) -> str:
    return _NAMES.get(value, value.replace("_", " ").capitalize())


def _stops(declared: param.Number, value: float) -> dict[str, float]:
    """`value`, and round numbers across a setting's usual range: on a log scale if it is wide."""
    low, high = declared.get_soft_bounds()
    stops: Iterable[float]
    if isinstance(declared, param.Integer):
        stops = _ROUND_SIZES if high > 100 else [*range(20), *range(20, 101, 5)]
    elif low > 0 and high / low >= 100:
        powers = range(math.floor(math.log10(low)), 1)
        stops = [float(f"{m}e{p}") for p in powers for m in (1, 1.5, 2, 2.5, 3, 4, 5, 7.5)]
    else:
        stops = [step / 20 for step in range(-20, 21)]
    zero = [0] if declared.bounds[0] == 0 and declared.inclusive_bounds[0] else []
    kept = sorted({value, high, *zero, *(stop for stop in stops if low <= stop <= high)})
    return {f"{stop:.10f}".rstrip("0").rstrip("."): stop for stop in kept}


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
        return self._options.get(self._shown or "")

    def show(self, options: Mapping[str, Any], value: Any) -> None:
        """Offer these options. A `value` that is not among them becomes the first."""
        self._options = dict(options)
        matching = (label for label, option in options.items() if option == value)
        self._shown = next(matching, next(iter(options), None))
        if (list(options), self._shown) != (self.widget.options, self.widget.value):
            self.widget.param.update(options=list(options), value=self._shown)


def run_choices(session: Session, *kinds: str) -> dict[str, Run]:
    """The runs of these kinds that have vectors or soon will, each under a distinct label."""
    runs = [run for run in session.runs(*kinds) if _has_vectors(session, run)]
    trained = [run for run in runs if run.description.kind == "training"]
    differences: dict[Run, str] = {}
    for name in {run.name for run in trained}:
        namesakes = [run for run in trained if run.name == name][::-1]
        differences |= zip(namesakes, labels(namesakes), strict=True)
    choices: dict[str, Run] = {}
    for run in runs:
        difference = differences.get(run, run.name)
        parts = [
            run_title(run),
            *([] if run.name in (difference, difference.rsplit(" (", 1)[0]) else [difference]),
        ]
        label = " · ".join(
            [*parts, time.strftime("%b %d %H:%M", time.localtime(run.description.created))]
        )
        while label in choices:
            label += "′"
        choices[label] = run
    return choices


def run_marks(session: Session) -> list[Any]:
    """What `run_choices` depends on, for `View.changed`."""
    return [(run, run.name, _has_vectors(session, run)) for run in session.states]


def _has_vectors(session: Session, run: Run) -> bool:
    state = session.states[run]
    if run.description.kind == "finetune":  # Until it ends, it holds its parent's vectors.
        return state.status == "finished"
    return state.saved is not None or state.active


def button(label: str, action: Callable[[], None], **params: Any) -> Any:
    defaults = {"variant": "outlined", "align": "center", "margin": (5, 0, 5, 10)}
    return pmui.Button(label=label, on_click=lambda _: action(), **defaults | params)


def link(label: str, action: Callable[[], None], **params: Any) -> Any:
    """A quiet button, for a lesser action."""
    return button(label, action, **{"variant": "text", "size": "small", "sx": LINK_STYLE} | params)


def folded(title: str, build: Callable[[], list[Any]]) -> Any:
    """A section that starts closed. It is built when first opened, so the page opens sooner."""
    content = column()
    section = pmui.Accordion(
        (title, content),
        title_variant="body2",
        disable_gutters=True,
        elevation=0,
        margin=(6, 0),
        sizing_mode="stretch_width",
        sx={"& .MuiAccordionDetails-root": {"p": 0}},
    )

    def fill(_: Any) -> None:
        content.objects = content.objects or build()

    section.param.watch(fill, "active")
    return section


class FreeAutocomplete(pmui.AutocompleteInput):
    """Panel's own clears the text whenever it is not one of the options."""

    value_input = param.String("", readonly=False, constant=False)
    _debounce = 0  # Panel would otherwise wait 50 ms before each answer.

    def _process_param_change(self, params: dict[str, Any]) -> dict[str, Any]:
        free = {name: params[name] for name in ("value", "options") if name in params}
        others = {name: value for name, value in params.items() if name not in free}
        return super()._process_param_change(others) | free

    def _process_property_change(self, props: dict[str, Any]) -> dict[str, Any]:
        free = {"value": props["value"]} if "value" in props else {}
        others = {name: value for name, value in props.items() if name not in ("value", "options")}
        return super()._process_property_change(others) | free

    @param.depends("value", watch=True)
    def _sync_value_input(self) -> None:
        # An empty value from a busy server would undo the keystrokes that came after it.
        if self.value:
            self.value_input = self.value


class WordInput:
    """A field for one word, which offers completions and reports every keystroke."""

    def __init__(
        self, label: str, complete: Callable[[str], list[str]], on_change: Callable[[], None]
    ) -> None:
        self.widget = FreeAutocomplete(
            label=label,
            restrict=False,
            case_sensitive=False,
            min_characters=1,
            size="small",
            sizing_mode="stretch_width",
            min_width=90,
            sx={"& .MuiAutocomplete-clearIndicator": {"display": "none"}},
        )

        def typed(event: Any) -> None:
            # With the last pick left as the value, picking it again would go unnoticed.
            picked = event.new if event.new == self.widget.value else None
            self.widget.param.update(options=complete(event.new or ""), value=picked)
            on_change()

        self.widget.param.watch(typed, "value_input")

    @property
    def word(self) -> str:
        return (self.widget.value_input or "").strip()

    def show(self, word: str) -> None:
        self.widget.value_input = word
