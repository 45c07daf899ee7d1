"""Buttons, folding sections, and widgets made from the declarations of settings."""

import math
from collections.abc import Callable, Iterable
from typing import Any

import panel_material_ui as pmui
import param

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
            options = {_option_name(value): value for value in declared.objects}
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
        """Set the widget to any valid value, without calling `on_change`."""
        changes = {"value": value}
        if isinstance(self.widget, pmui.DiscreteSlider) and value not in self.widget.values:
            changes["options"] = _stops(self._declared, value)
        self._showing = True
        try:
            self.widget.param.update(changes)
        finally:
            self._showing = False


def _option_name(value: str) -> str:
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


def button(label: str, action: Callable[[], None], **params: Any) -> Any:
    """An outlined button that calls `action`."""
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
