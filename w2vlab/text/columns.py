"""Which column of a table holds the text."""

import re
from collections.abc import Sequence

from w2vlab.errors import InputError, did_you_mean

_TEXT_NAMES = {"text", "review", "content", "body", "sentence", "comment", "tweet", "message"}
# Something that starts with a letter, or about a word's worth of Chinese or Japanese.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|(?<!\S)[^\w\s]?[^\W\d_]")
_LISTED = 50

Column = str | int | None  # a name, a position counted from 1, or None for the obvious one


class ColumnError(InputError):
    """The text column is missing or not obvious. `columns` holds the choices."""

    def __init__(self, message: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.columns = list(columns)


def count_words(cell: str) -> int:
    """Roughly how many words a cell starts with. Numbers and dates have none."""
    return len(_WORD.findall(cell[:2000]))


def loosely(name: str) -> str:
    """A column's name without the case and spacing that nobody remembers."""
    return " ".join(name.casefold().split())


def names_text(name: str) -> bool:
    """Whether this is what people call a text column."""
    return loosely(name).removesuffix("s") in _TEXT_NAMES


def choose(names: list[str], samples: list[list[str]], file_name: str, column: Column) -> int:
    """The index of the wanted column, or else of the one that plainly holds the text."""
    listed = ", ".join(f"{name!r:.80}" for name in names[:_LISTED])
    if column is None:
        index = _obvious(names, samples)
        if index is None:
            raise ColumnError(
                f"It is not obvious which column of {file_name} holds the text. "
                f"Name one with the `column` option: {listed}.",
                names,
            )
        return index
    if column in names:
        return names.index(str(column))
    if isinstance(column, str) and loosely(column) in (loose := list(map(loosely, names))):
        return loose.index(loosely(column))
    if str(column).isdecimal() and 1 <= int(column) <= len(names):
        return int(column) - 1
    raise ColumnError(
        f"{file_name} has no column {column!r}. Its columns, counted from 1, are {listed}."
        + did_you_mean(str(column), names),
        names,
    )


def _obvious(names: list[str], samples: list[list[str]]) -> int | None:
    """The column with three times the words of any other, or the close one named for text."""
    if len(names) == 1:
        return 0
    lengths = [[count_words(cell) for cell in cells] for cells in samples]
    most = max(map(sum, lengths))
    candidates = [index for index, words in enumerate(lengths) if 3 * sum(words) > most]
    # One word a cell is a label or a name, and gives no word a context.
    prose = [index for index in candidates if max(lengths[index]) > 1]
    if len(prose) == 1:
        return prose[0]
    named = [index for index in prose or candidates if names_text(names[index])]
    return named[0] if len(named) == 1 else None
