"""A set of analogy questions: "a is to b as c is to d" (Eq. 8), in categories and groups."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from w2vlab import datasets
from w2vlab.disk import PathLike, replacing
from w2vlab.errors import InputError, did_you_mean
from w2vlab.evaluation import analogy_text
from w2vlab.evaluation.analogy_text import NO_CATEGORY, Question
from w2vlab.evaluation.rows import tidied
from w2vlab.text.decoding import read_text
from w2vlab.wording import counted

Groups = str | Mapping[str, str | Iterable[str]] | None


class Analogies:
    """Questions of four words each, of which the last is the answer.

    `categories` names one category for each question. Where some are called `gram*`, those form
    the group "syntactic" and the rest "semantic". Otherwise there are no groups but those in
    `groups`: `{category: group}`, `{group: [categories]}`, or one name for the whole set.

    words: the distinct words, in order of appearance.
    word_ids: the questions as positions in `words`, with four columns.
    categories: the distinct categories. `question_categories` has one for each question.
    groups: the group of each category that has one.
    """

    def __init__(
        self,
        questions: Iterable[Sequence[str]],
        categories: Iterable[str] | None = None,
        *,
        name: str = "custom",
        groups: Groups = None,
    ) -> None:
        self.name = name
        self.words, self.word_ids = _numbered(questions)
        if not self.words:
            raise InputError(
                f'There are no analogies in {name}. Give four words a line: "man woman king queen".'
            )
        labels = [NO_CATEGORY] * len(self) if categories is None else list(categories)
        if len(labels) != len(self):
            raise InputError(
                f"There are {len(self)} questions and {len(labels)} categories. "
                "Give one category for each question."
            )
        tidy = {label: _one_line(str(label)) or NO_CATEGORY for label in dict.fromkeys(labels)}
        self.question_categories = tuple(map(tidy.__getitem__, labels))
        self.categories = tuple(dict.fromkeys(tidy.values()))
        named = _default_groups(self.categories) | _named_groups(groups, self.categories)
        self.groups = {category: group for category, group in named.items() if group}

    @classmethod
    def load(cls, source: "AnalogySource", groups: Groups = None) -> "Analogies":
        """Open a catalogue name or a file. An `Analogies` or a list of questions also serves."""
        if isinstance(source, Analogies):
            return source if groups is None else source._regrouped(groups)
        if not isinstance(source, str | Path) and isinstance(source, Iterable):
            return cls(source, groups=groups)
        path = datasets.locate(source, "analogies")
        return cls.from_text(read_text(path), name=Path(source).name, groups=groups)

    @classmethod
    def from_text(cls, text: str, *, name: str = "the text", groups: Groups = None) -> "Analogies":
        """Read what a file would hold, or lines such as "a is to b as c is to d" and "a:b::c:d"."""
        parsed = analogy_text.parse(text, name)
        used = set(parsed.categories)
        named = {key: group for key, group in parsed.groups.items() if key in used}
        return cls.load(cls(parsed.questions, parsed.categories, name=name, groups=named), groups)

    def to_text(self) -> str:
        """The set in the Google format, which `from_text` reads back with its groups."""
        default = _default_groups(self.categories)
        # Brackets also keep a name's own last "]", "," or ";" from being read as syntax.
        groups = {
            category: self.groups.get(category, "")
            for category in self.categories
            if self.groups.get(category) != default.get(category) or category.endswith(tuple("],;"))
        }
        return analogy_text.write(self.questions, self.question_categories, groups)

    def save(self, path: PathLike) -> None:
        """Write `to_text` to a file, as UTF-8."""
        with replacing(Path(path).expanduser()) as scratch:
            scratch.write_text(self.to_text(), encoding="utf-8", newline="\n")

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        """The four words of each question."""
        return tuple(map(tuple, np.array(self.words, object)[self.word_ids].tolist()))

    @cached_property
    def category_ids(self) -> np.ndarray:
        """Each question's position in `categories`."""
        ids = {category: position for position, category in enumerate(self.categories)}
        return np.array([ids[category] for category in self.question_categories])

    def _regrouped(self, groups: Groups) -> "Analogies":
        current = {category: self.groups.get(category, "") for category in self.categories}
        named = current | _named_groups(groups, self.categories)
        return Analogies(self.questions, self.question_categories, name=self.name, groups=named)

    def __len__(self) -> int:
        return len(self.word_ids)

    def __iter__(self) -> Iterator[Question]:
        return iter(self.questions)

    def __repr__(self) -> str:
        categories = counted(len(self.categories), "category", "categories")
        return f"<Analogies {self.name!r}: {counted(len(self), 'question')}, {categories}>"


AnalogySource = Analogies | PathLike | Iterable[Sequence[str]]


def _one_line(text: str) -> str:
    return " ".join(tidied(text).split())


def _numbered(questions: Iterable[Sequence[str]]) -> tuple[tuple[str, ...], np.ndarray]:
    """The distinct words, and the questions as positions among them. Each is tidied only once."""
    listed = [given if type(given) is tuple else _as_words(given) for given in questions]
    written = list(chain.from_iterable(listed))
    if set(map(len, listed)) <= {4} and all(issubclass(t, str) for t in set(map(type, written))):
        ids: dict[str, int] = {}
        id_of = {word: ids.setdefault(_one_line(word), len(ids)) for word in dict.fromkeys(written)}
        if "" not in ids:
            return tuple(ids), np.fromiter(map(id_of.get, written), int).reshape(-1, 4)
    faulty = next(
        words
        for words in listed
        if len(words) != 4 or not all(isinstance(word, str) and _one_line(word) for word in words)
    )
    raise InputError(
        f"{faulty!r} is not an analogy. Give four words: ('man', 'woman', 'king', 'queen')."
    )


def _as_words(question: Any) -> tuple[Any, ...]:
    if isinstance(question, str):
        return tuple(question.split())
    return tuple(question) if isinstance(question, Iterable) else (question,)


def _default_groups(categories: Sequence[str]) -> dict[str, str]:
    groups = {
        category: "syntactic" if category.lower().startswith("gram") else "semantic"
        for category in categories
    }
    return groups if "syntactic" in groups.values() else {}


def _named_groups(groups: Groups, categories: Sequence[str]) -> dict[str, str]:
    if isinstance(groups, str):
        groups = dict.fromkeys(categories, groups)
    named: dict[str, str] = {}
    for key, value in (groups or {}).items():
        named |= {key: value} if isinstance(value, str) else dict.fromkeys(value, key)
    known = set(categories)
    for category, group in named.items():
        if category not in known:
            raise InputError(
                f"`groups` names the category {category!r}, which this set lacks. Give "
                "{category: group} or {group: [categories]}." + did_you_mean(category, categories)
            )
        if "[" in group or "]" in group:
            raise InputError(f"The group name {group!r} has a square bracket. Leave it out.")
    return {category: _one_line(group) for category, group in named.items()}
