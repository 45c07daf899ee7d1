"""Buttons and fields. Each shows a `Choice`, and tells it only what the visitor does."""

import json
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

import param
from markupsafe import Markup

from w2vlab.embedding import Vectors, completions
from w2vlab.runs.labels import option_name
from w2vlab.training.settings import allowed_values, allows
from w2vlab.ui.recipe import number
from w2vlab.ui.state import Choice
from w2vlab.ui.widgets.frame import acts, current
from w2vlab.ui.widgets.text import hint, join, notice, row, tag

LONGEST_TYPED = 200_000
_ROUND_SIZES = (1, 2, 4, 8, 16, 24, 32, 48, 64, 100, 128, 150, 200, 256, 300, 400, 500)


def note(key: str) -> Markup:
    """What the last use of a control had to say, such as why it failed."""
    said = current().session.notes.get(key)
    return notice(*said) if said else Markup()


def button(
    label: str,
    action: Callable[[], object] | None,
    look: str = "",
    key: str | None = None,
    **attributes: Any,
) -> Markup:
    """Without an `action` it is disabled. `look` is "main", "danger" or "quiet"."""
    key = key or label
    tied = acts(key, (lambda _: action()) if action else None)
    return tag("button", label, tied, class_=look, disabled=not action, **attributes) + note(key)


def link(label: str, action: Callable[[], object] | None, key: str | None = None) -> Markup:
    """A quiet button, for a lesser action."""
    return button(label, action, "quiet", key)


def player(advance: Callable[[], object], milliseconds: int) -> Markup:
    """Play and Pause. The browser keeps the beat, so that playing ends when the view is left."""
    session = current().session
    toggle = partial(setattr, session, "playing", not session.playing)
    if not session.playing:
        return button("Play", toggle, key="play", data_icon="▶")
    beat = tag("span", "", acts("beat", lambda _: advance()), data_tick=milliseconds, hidden=1)
    return button("Pause", toggle, key="play", data_icon="❚❚") + beat


def segments(choice: Choice, options: Mapping[str, str], role: str | None = None) -> Markup:
    """A row of buttons of which one is pressed, or with the role "tab" a row of tabs."""
    pressed = "aria_selected" if role else "aria_pressed"
    buttons = (
        tag(
            "button",
            label,
            acts(choice.key, choice.set, value),
            role=role,
            **{pressed: str(value == choice.value).lower()},
        )
        for value, label in options.items()
    )
    return tag(
        "div", join(*buttons), class_="tabs" if role else "segments", role=role and "tablist"
    )


def folded(title: str, content: Callable[[], str]) -> Markup:
    """A section that starts closed."""
    choice = current().session.member("opened", title.split()[0].lower())
    switch = tag(
        "button",
        title,
        acts(choice.key, lambda _: choice.set(not choice.value)),
        class_="fold",
        aria_expanded=str(choice.value).lower(),
        data_icon="▼" if choice.value else "▶",
    )
    return join(switch, content() if choice.value else "")


def menu(
    label: str, choice: Choice, options: Mapping[Any, str], look: str = "", below: str = ""
) -> Markup:
    """`options` are labels by value. A value that has gone from them is shown as such."""
    if not any(value == choice.value for value in options):
        options = {_hashable(choice.value): "(no longer available)", **options}
    items = (tag("option", text, value=json.dumps(value)) for value, text in options.items())
    tied = acts(choice.key, choice.set, _hashable(choice.value))
    return _field(label, tag("select", join(*items), tied, aria_label=label), choice, look, below)


def text_field(
    label: str,
    choice: Choice,
    look: str = "",
    below: str = "",
    suggestions: Iterable[str] | None = None,
    **attributes: Any,
) -> Markup:
    """With `rows` it has several lines. With `data_lazy` it reports only once it is left."""
    listed = Markup()
    if suggestions is not None:
        attributes["list"] = f"for-{choice.key}"
        options = (tag("option", value=word) for word in suggestions)
        listed = tag("datalist", join(*options), id=attributes["list"])
    field = tag(
        "textarea" if "rows" in attributes else "input",
        "",
        acts(choice.key, lambda typed: choice.set(str(typed)[:LONGEST_TYPED]), str(choice.value)),
        type=None if "rows" in attributes else "text",
        aria_label=label,
        maxlength=LONGEST_TYPED if "rows" in attributes else 20_000,
        autocapitalize="off",
        autocomplete="off",
        spellcheck="false",
        **attributes,
    )
    return _field(label, field + listed, choice, look, below)


def word_field(label: str, choice: Choice, vectors: Vectors, look: str = "") -> Markup:
    """For one word of a vocabulary, which it offers to complete."""
    typed, results = choice.value, current().session.results
    offered = results.kept(choice.key, (typed, vectors), lambda: completions(vectors, typed))
    return text_field(label, choice, look, suggestions=offered if offered != [typed] else [])


def number_field(
    declared: param.Integer, choice: Choice, look: str = "", below: str = ""
) -> Markup:
    """It keeps what is typed, and says at once if that will not do."""
    if wrong := not allows(declared, number(choice.value)):
        below = notice(f"{declared.label} must be {allowed_values(declared)}.", "error")
    options = {"inputmode": "numeric", "aria_invalid": str(wrong).lower()}
    return text_field(declared.label, choice, look, below, None, **options)


def checkbox(label: str, choice: Choice, below: str = "") -> Markup:
    box = tag("input", "", acts(choice.key, choice.set, bool(choice.value)), type="checkbox")
    return tag(
        "div", join(tag("label", box + label), below, note(choice.key)), class_="field narrow"
    )


def slider(
    label: str, choice: Choice, stops: Mapping[Any, str], look: str = "", below: str = ""
) -> Markup:
    """`stops` are labels by value, in order."""
    values = list(stops)
    field = tag(
        "input",
        "",
        acts(choice.key, choice.set, values.index(choice.value) if choice.value in values else 0),
        type="range",
        max=len(values) - 1,
        aria_label=label,
        data_stops=json.dumps(list(stops.items())),
    )
    return _field(Markup("{}: <output></output>").format(label), field, choice, look, below)


def setting(
    declared: param.Parameter, choice: Choice, unknown: str | None = None, after: str = ""
) -> Markup:
    """The control that suits a declaration. `unknown` labels a value that is not yet derived."""
    below = hint(declared.doc) + after
    if isinstance(declared, param.Selector):
        names = {value: option_name(value) for value in declared.objects}
        return menu(declared.label, choice, names, below=below)
    if isinstance(declared, param.Boolean):
        return checkbox(declared.label, choice, below)
    # For a seed any number will do, so a range would mislead. A bad value can come from a link.
    if declared.name == "seed" or not allows(declared, choice.value):
        return number_field(declared, choice, below=below)
    stops = {x: f"{x:.10f}".rstrip("0").rstrip(".") for x in _stops(declared, choice.value)}
    stops |= {choice.value: unknown} if unknown else {}
    return slider(declared.label, choice, stops, below=below)


def sized_setting(
    declared: param.Parameter,
    choice: Choice,
    follows: bool,
    derived: Any,
    unset: Callable[[], None],
) -> Markup:
    """A setting that can follow the corpus, which gives it `derived`: None until that is read."""
    if isinstance(declared, param.Boolean):  # A checkbox has no third state.
        now = "" if derived is None else f" ({'on' if derived else 'off'})"
        options = {None: f"Follows the corpus{now}", True: "On", False: "Off"}
        value = None if follows else choice.value
        either = Choice(choice.key, value, lambda x: unset() if x is None else choice.set(x))
        return menu(declared.label, either, options, below=hint(declared.doc))
    if not follows:
        back = link("Follow the corpus", unset, f"unset.{declared.name}")
        return setting(declared, choice, after=row(back))
    if derived is None:
        return setting(declared, choice, "follows the corpus")
    return setting(declared, choice, after=hint("This value follows the corpus until you set it."))


def _stops(declared: param.Number, value: float) -> Sequence[float]:
    """`value`, and round numbers across a setting's usual range: on a log scale if it is wide."""
    low, high = declared.get_soft_bounds()
    stops: Iterable[float]
    if isinstance(declared, param.Integer) and low > _ROUND_SIZES[-1]:
        stops = [m * 10**p for p in range(len(str(high))) for m in (1, 2, 5)]
    elif isinstance(declared, param.Integer):
        stops = _ROUND_SIZES if high > 100 else [*range(20), *range(20, 101, 5)]
    elif low > 0 and high / low >= 100:
        powers = range(math.floor(math.log10(low)), 1)
        stops = [float(f"{m}e{p}") for p in powers for m in (1, 1.5, 2, 2.5, 3, 4, 5, 7.5)]
    else:
        stops = [step / 20 for step in range(-20, 21)]
    zero = [0] if declared.bounds[0] == 0 and declared.inclusive_bounds[0] else []
    return sorted({value, high, *zero, *(stop for stop in stops if low <= stop <= high)})


def _field(title: str, control: Markup, choice: Choice, look: str, below: str) -> Markup:
    labelled = tag("label", tag("span", title) + control)
    return tag("div", join(labelled, below, note(choice.key)), class_=f"field {look}")


def _hashable(value: Any) -> Any:
    return str(value) if isinstance(value, list | dict) else value
