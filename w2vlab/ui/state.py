"""A visitor's choices. Each has its one home here, and all of them fit in the page's address.

Only the visitor's own actions write them. None means that nothing has been chosen: a view then
derives what to show, and never writes that back. Runs, files and words are held by their ids.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlencode

import param

_LONGEST_IN_QUERY = 300  # Longer values go after the #, which no server or proxy has to accept.


@dataclass(frozen=True)
class Choice:
    """What a control shows, and how it sets that."""

    key: str
    value: Any
    set: Callable[[Any], object]


def _text(default: str | None = None, doc: str = "") -> param.String:
    return param.String(default, doc=doc)


def _ids(doc: str) -> param.List:
    return param.List([], item_type=str, doc=doc)


def _written(value: Any) -> str:
    if value and isinstance(value, list) and all(word.isalnum() for word in value):
        return ",".join(value)
    return json.dumps(value, separators=(",", ":"))


class Choices(param.Parameterized):
    """The state of one page. Views are functions of these params."""

    page = _text("", "Which page is served, where one address serves several.")
    tab = _text("train")
    opened = _ids("The sections that are unfolded.")
    tables = param.Dict({}, doc="Each table's order and page.")
    launches = param.Dict({}, doc="The ids of the jobs that were begun here and are under way.")

    corpus = _text()
    reading = param.Dict({}, doc="The text options, as they were typed.")
    analogies = _text(doc="A set's id, or an empty string for none.")
    preset = _text()
    changes = param.Dict({}, doc="The settings that were set, over the preset's.")

    run = _text("", "The run that the tabs look at.")
    runs = _ids("The runs whose curves are drawn, oldest first.")
    compare = _text("", "The run that is shown beside `run`.")
    ticked = _ids("The ticked rows of the Runs tab.")
    vector_file = _text(".bin")

    question = param.List(None, item_type=str, bounds=(4, 4))
    word = _text(doc="The word that Probe and Explore look at.")
    scored_on = _text()
    category = _text("")

    phrase = _text(doc="What Explore searches the text for.")
    view = _text("map", "Which part of Explore shows.")
    map_words = _text("1000")
    map_layout = _text("pca")
    axes = param.List(None, item_type=str, bounds=(4, 4))
    lasso = _ids("The lassoed words.")
    second_word = _text()
    seeds = param.Integer(3)
    compared_words = param.Integer(5000)
    compared_search = _text("")
    compared_word = _text("")
    pins = _text(doc="Words and analogies to follow.")
    always_pin = param.Boolean(False, doc="Whether new runs follow them too.")
    epoch = param.Integer(None, doc="The epoch that is replayed. None keeps up with the latest.")
    pin_group = _text()

    tune_on = _text()
    typed = _text("", "The visitor's own analogies.")
    tuning_changes = param.Dict({})
    rated = _ids("Similarity ratings to score before and after.")
    tuning = _text("", "The fine-tuning whose results show.")
    curves = _text("accuracy")
    split = _text()
    turned = param.Number(1)
    moved_search = _text("")
    moved_category = _text("")
    moved_word = _text("")
    washout_changes = param.Dict({})
    washout = _text("")

    vary = _text("window")
    vary_too = _text("")
    values = param.Dict({}, doc="What was typed for each setting that is varied.")
    sweep_seeds = _text("3")
    keep_weights = param.Boolean(False)
    sweep = _text("")
    along = _text()

    def choice(self, name: str, derived: Any = None) -> Choice:
        """One of the params, for a control. It shows `derived` until something is chosen."""
        value = getattr(self, name)
        return Choice(name, derived if value is None else value, lambda x: setattr(self, name, x))

    def entry(self, name: str, key: str, derived: Any = None) -> Choice:
        """`choice`, for one entry of a dict."""
        value = getattr(self, name).get(key, derived)
        return Choice(
            f"{name}.{key}", value, lambda x: setattr(self, name, getattr(self, name) | {key: x})
        )

    def item(self, name: str, place: int, derived: list[str]) -> Choice:
        """`choice`, for one item of a list."""

        def set_item(value: str) -> None:
            items = getattr(self, name) or derived
            setattr(self, name, [*items[:place], value, *items[place + 1 :]])

        return Choice(f"{name}.{place}", (getattr(self, name) or derived)[place], set_item)

    def member(self, name: str, member: str) -> Choice:
        """Whether a list holds an id."""

        def set_member(held: bool) -> None:
            setattr(self, name, [x for x in getattr(self, name) if x != member] + [member] * held)

        return Choice(f"{name}.{member}", member in getattr(self, name), set_member)

    def address(self) -> str:
        """The end of a URL that brings back these choices."""
        parts: tuple[dict[str, str], dict[str, str]] = {}, {}
        for name, declared in self._addressed().items():
            if (value := getattr(self, name)) != declared.default or name == "run":
                text = value if isinstance(declared, param.String) else _written(value)
                parts[len(text.encode(errors="replace")) > _LONGEST_IN_QUERY][name] = text
        query, fragment = (urlencode(part, safe=",:[]", errors="replace") for part in parts)
        return f"?{query}" + f"#{fragment}" * bool(fragment)

    def recall(self, query: str) -> set[str]:
        """Take the choices of an `address`, passing over bad ones. Returns the names in it."""
        given = dict(parse_qsl(query, keep_blank_values=True))
        for name, declared in self._addressed().items():
            setattr(self, name, declared.default)
            with suppress(KeyError, ValueError, TypeError):
                text = given[name]
                if isinstance(declared, param.List) and not text.startswith("["):
                    text = json.dumps(text.split(","))
                setattr(
                    self, name, text if isinstance(declared, param.String) else json.loads(text)
                )
        return set(given)

    def _addressed(self) -> dict[str, param.Parameter]:
        """A subclass gives its other params a negative precedence."""
        declared = type(self).param.objects(instance=False).items()
        return {name: x for name, x in declared if name != "name" and (x.precedence or 0) >= 0}
