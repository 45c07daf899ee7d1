"""Analogy questions to and from text: the Google format, tables, and the ways people type them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby, islice
from typing import NamedTuple

from w2vlab.evaluation.rows import (
    HEADER_DEPTH,
    PLAIN_WORD,
    Row,
    column_names,
    find_column,
    quote,
    read_rows,
    tidied,
)
from w2vlab.wording import counted

Question = tuple[str, ...]
NO_CATEGORY = "uncategorized"

_CATEGORY = re.compile(r':(?P<plain>.*)|":\s(?P<quoted>[^"]*)"[,;\t]*')
_PLAIN_LINES = re.compile(rf"^((?:{' '.join([PLAIN_WORD] * 4)}\n)+)", re.MULTILINE)
_GROUP = re.compile(r"\[([^\[\]]*)\]$")
_WORDED = re.compile(r"\s(?:is|are) to\s|\sas\s", re.IGNORECASE)
_COLONS = re.compile(r"([^:=]+):([^:=]+)(?:::|=)([^:=]+):([^:=]+)")
_ANSWER_HEADINGS = ("word4", "w4", "target", "expected", "answer", "solution")
_INPUT_HEADINGS = (
    ("word1", "word2", "word3"),
    ("w1", "w2", "w3"),
    ("a", "b", "c"),
    ("a", "a*", "b"),
)
_CATEGORY_HEADINGS = ("category", "type", "section", "relation")
_FORMS = (
    'Write four words, as in "man woman king queen" or "man is to woman as king is to queen", '
    'or start a category with ": name". A table with more columns needs the headings '
    "word1, word2, word3 and word4."
)


class Parsed(NamedTuple):
    """The questions, the category of each, and the groups that categories were given."""

    questions: list[Question]
    categories: list[str]
    groups: dict[str, str]


class _Header(NamedTuple):
    words: list[int]
    category: int | None


def parse(text: str, source: str) -> Parsed:
    """The questions of a text, which messages call `source`."""
    header, rows = _header_and_rows(tidied(text), source)
    parsed = Parsed([], [], {})
    category = NO_CATEGORY
    for row in rows:
        if isinstance(row, str):
            words = iter(row.split())
            parsed.questions.extend(zip(words, words, words, words, strict=True))
            parsed.categories.extend([category] * row.count("\n"))
        elif opened := _category(row):
            category, group = opened
            if group is not None:
                parsed.groups[category] = group
        else:
            question, own_category = _table_row(row, header) if header else (_typed_row(row), "")
            parsed.questions.append(question)
            parsed.categories.append(own_category or category)
    return parsed


def write(
    questions: Iterable[Question], categories: Iterable[str], groups: Mapping[str, str]
) -> str:
    """The Google format. A category in `groups` has its group after it, in square brackets."""
    lines = []
    for category, members in groupby(zip(categories, questions, strict=True), lambda row: row[0]):
        lines.append(
            f": {category} [{groups[category]}]" if category in groups else f": {category}"
        )
        lines.extend(" ".join(map(quote, question)) for _, question in members)
    return "\n".join(lines) + "\n"


def _header_and_rows(text: str, source: str) -> tuple[_Header | None, Iterable[Row | str]]:
    rows = read_rows(text, source)
    top: list[Row] = []
    for row in islice(rows, HEADER_DEPTH):
        top.append(row)
        # In the Google format, a row of headings would be a question like any other.
        if _category(top[0]) and row.delimiter(4) == " ":
            continue
        if header := _header(row):
            # What stands above a header is a title, unless it opens a category.
            below = [other for other in rows if other.text != row.text]
            return header, [*filter(_category, top[:-1]), *below]
    return None, _rows_and_plain_lines(text, source)


def _rows_and_plain_lines(text: str, source: str) -> Iterator[Row | str]:
    """Rows, except that a run of lines with four plain words each comes as one string."""
    number = 1
    for place, part in enumerate(_PLAIN_LINES.split(text)):
        yield from [part] if place % 2 else read_rows(part, source, number)
        number += part.count("\n")


def _category(row: Row) -> tuple[str, str | None] | None:
    """The category that this row opens, and its group if it names one."""
    match = _CATEGORY.fullmatch(row.text.strip())
    if not match:
        return None
    name = (match["plain"] or match["quoted"] or "").rstrip(",;\t ").strip()
    if group := _GROUP.search(name):
        return name[: group.start()].strip() or NO_CATEGORY, group[1].strip()
    return name or NO_CATEGORY, None


def _header(row: Row) -> _Header | None:
    names = column_names(row.fields(4))
    answer = find_column(names, _ANSWER_HEADINGS)
    category = find_column(names, _CATEGORY_HEADINGS)
    # Between spaces or tabs, "a b c d" alone is a question about letters.
    if answer is None and (category is not None or row.delimiter(4) in ",;"):
        answer = find_column(names, ("d", "b*"))
    inputs = next((known for known in _INPUT_HEADINGS if set(known) <= set(names)), None)
    if answer is None or inputs is None:
        return None
    return _Header([*map(names.index, inputs), answer], category)


def _table_row(row: Row, header: _Header) -> tuple[Question, str]:
    fields = dict(enumerate(row.fields(4)))
    words = tuple(fields.get(column, "") for column in header.words)
    if not all(words):
        raise row.error("lacks one of its four words. Fill it in, or remove the line.")
    return words, "" if header.category is None else fields.get(header.category, "")


def _typed_row(row: Row) -> Question:
    text = row.text.strip()
    words = row.fields(4)
    if '"' not in text:
        if len(words) > 4 and len(worded := _WORDED.split(text.rstrip(".?"))) > 1:
            words = [word.strip(" ,") for word in worded]
        elif colons := _COLONS.fullmatch(text):
            words = [word.strip() for word in colons.groups()]
        elif len(words) == 2 and all(len(pair.split()) == 2 for pair in words):
            words = " ".join(words).split()
    words = [word for word in words if word]
    if len(words) != 4:
        raise row.error(f"has {counted(len(words), 'word')}, not 4. {_FORMS}")
    if '"' not in text and any(word.endswith((",", ";")) for word in words):
        raise row.error(f"mixes two separators. {_FORMS}")
    return tuple(words)
