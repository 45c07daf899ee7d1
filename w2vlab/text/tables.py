"""The text column of a CSV, TSV or JSON Lines file, streamed."""

import csv
import itertools
import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from w2vlab.errors import InputError, did_you_mean
from w2vlab.text.decoding import NoTextError

_JSON_SUFFIXES = {".jsonl", ".ndjson", ".json"}
SUFFIXES = {".csv", ".tsv", ".tab"} | _JSON_SUFFIXES
_DELIMITERS = ",;\t|"
_MAX_CELL = 1 << 28  # characters
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 1000, 1 << 22
_MAX_TITLE_ROWS = 20
_TEXT_NAMES = {"text", "review", "content", "body", "sentence", "comment", "tweet", "message"}
# Something that starts with a letter, or about a word's worth of Chinese or Japanese.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|(?<!\S)[^\w\s]?[^\W\d_]")
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ -]*")

Row = tuple[int, list[str]]  # the line on which it starts, and its cells


class ColumnError(InputError):
    """The text column is missing or not obvious. `columns` holds the choices."""

    def __init__(self, message: str, columns: Sequence[str] = ()) -> None:
        super().__init__(message)
        self.columns = list(columns)


def read_column(
    blocks: Iterable[str], name: str, suffix: str, column: str | int | None
) -> tuple[str | None, Iterator[str]]:
    """The name of the text column, if the file has columns, and the text of its cells."""
    lines = _lines(blocks)
    sample: list[str] = []
    size = 0
    for line in lines:
        sample.append(line)
        size += len(line)
        if len(sample) >= _SAMPLE_LINES or (size > _SAMPLE_CHARACTERS and len(sample) > 30):
            break
    first = next((line.strip() for line in sample if line.strip()), None)
    if first is None:
        raise NoTextError(f"{name} is empty. Choose a file that holds text.")
    is_json = suffix in _JSON_SUFFIXES or (suffix not in SUFFIXES and first.startswith("{"))
    read = _json_column if is_json else _delimited_column
    return read(sample, lines, name, column)


def _lines(blocks: Iterable[str]) -> Iterator[str]:
    """Lines with their newlines. Unlike `splitlines`, it breaks at nothing else."""
    held: list[str] = []
    for block in blocks:
        *lines, rest = block.split("\n")
        if lines:
            lines[0] = "".join([*held, lines[0]])
            held = []
            yield from (line + "\n" for line in lines)
        held.append(rest)
    yield "".join(held)


def _choose(
    names: list[str], cells: Sequence[Iterable[str]], name: str, column: str | int | None
) -> int:
    """The index of the wanted column, or else of the one that plainly holds the text."""
    listed = ", ".join(map(repr, names[:50]))
    if column is not None:
        for spell in (str, _loosely):
            if isinstance(column, str) and spell(column) in (spelled := list(map(spell, names))):
                return spelled.index(spell(column))
        if str(column).isdecimal() and 1 <= int(column) <= len(names):
            return int(column) - 1
        raise ColumnError(
            f"{name} has no column {column!r}. Its columns, counted from 1, are {listed}."
            + did_you_mean(str(column), names),
            names,
        )
    # Labels repeat, so each distinct cell counts once.
    words = [sum(len(_WORD.findall(cell[:2000])) for cell in set(values)) for values in cells]
    rivals = [index for index, count in enumerate(words) if 3 * count > max(words)]
    if len(rivals) > 1:
        rivals = [index for index in rivals if _loosely(names[index]) in _TEXT_NAMES]
    if len(names) == 1:
        return 0
    if len(rivals) == 1:
        return rivals[0]
    raise ColumnError(
        f"It is not obvious which column of {name} holds the text. "
        f"Name one with the `column` option: {listed}.",
        names,
    )


def _loosely(name: str) -> str:
    return " ".join(name.casefold().split())


def _json_column(
    sample: list[str], rest: Iterator[str], name: str, column: str | int | None
) -> tuple[str | None, Iterator[str]]:
    cells: dict[str, list[str]] = {}
    for record in _records(sample, name):
        for key, text in record.items():
            cells.setdefault(key, []).append(text)
    if not cells:
        raise InputError(f"{name} holds no text: its records are empty.")
    key = list(cells)[_choose(list(cells), list(cells.values()), name, column)]
    records = _records(itertools.chain(sample, rest), name)
    return key or None, (record.get(key, "") for record in records)


def _records(lines: Iterable[str], name: str) -> Iterator[dict[str, str]]:
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            yield dict(_fields("", json.loads(line, strict=False)))
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"Line {number} of {name} is not a JSON record ({getattr(error, 'msg', error)}). "
                "JSON Lines has one whole object on each line."
            ) from None


def _fields(key: str, value: Any) -> Iterator[tuple[str, str]]:
    """The text in a JSON value, under dotted names such as "review.text"."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for inner, item in value.items():
            yield from _fields(f"{key}.{inner}" if key else inner, item)
    elif isinstance(value, list):
        gathered: dict[str, list[str]] = {}
        for item in value:
            for inner, text in _fields(key, item):
                gathered.setdefault(inner, []).append(text)
        for inner, texts in gathered.items():
            are_tokens = all(isinstance(item, str) and " " not in item for item in value)
            yield inner, (" " if are_tokens else "\n\n").join(texts)
    else:
        yield key, ""


def _delimited_column(
    sample: list[str], rest: Iterator[str], name: str, column: str | int | None
) -> tuple[str | None, Iterator[str]]:
    csv.field_size_limit(max(_MAX_CELL, csv.field_size_limit()))
    delimiter, width, rows = _layout(sample)
    start = _first_table_row(rows, width)
    first_line, first = rows[start]
    first = first if width > 1 else [delimiter.join(first)]
    body = [cells for _, cells in rows[start + 1 :]]
    has_header = _is_header(first, body, column)
    names = [
        (has_header and index < len(first) and first[index].strip()) or str(index + 1)
        for index in range(width)
    ]
    body = body if has_header else [first, *body]
    columns = [[cells[index] for cells in body if index < len(cells)] for index in range(width)]
    chosen = _choose(names, columns, name, column)

    def texts() -> Iterator[str]:
        for line, cells in _rows(itertools.chain(sample, rest), delimiter):
            if line < first_line or (has_header and cells == first):  # joined files repeat it
                continue
            if has_header and line == first_line:
                continue
            if len(cells) > width and any(cell.strip() for cell in cells[width:]):
                if chosen < width - 1:
                    raise InputError(
                        f"Line {line} of {name} has {len(cells)} cells, but the table has {width} "
                        f"columns. Put quotes around any cell that holds {delimiter!r}."
                    )
                yield delimiter.join(cells[chosen:])
            elif chosen < len(cells):
                yield cells[chosen]

    return names[chosen], texts()


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """The rows that are not blank. A line whose quotes break CSV's rules is split as it stands."""
    numbered = enumerate(lines, 1)
    taken: list[tuple[int, str]] = []
    returned: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        while item := (returned.pop() if returned else next(numbered, None)):
            taken.append(item)
            yield item[1]

    while True:
        try:
            for cells in csv.reader(
                feed(), delimiter=delimiter, strict=True, skipinitialspace=True
            ):
                if any(map(str.strip, cells)):
                    yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error:
            number, line = taken[0]
            returned += reversed(taken[1:])
            taken.clear()
            yield number, _split_leniently(line, delimiter)


def _split_leniently(line: str, delimiter: str) -> list[str]:
    line = line.rstrip("\n")
    if delimiter == "\t":  # most programs write these without any quoting
        return line.split(delimiter)
    return next(csv.reader([line.replace('\\"', '""')], delimiter=delimiter, skipinitialspace=True))


def _layout(sample: list[str]) -> tuple[str, int, list[Row]]:
    """The delimiter that splits the rows most evenly, the number of columns, and the rows."""
    candidates = []
    for delimiter in _DELIMITERS:
        rows = list(_rows(sample, delimiter)) or [(1, [""])]
        widths = Counter(len(cells) for _, cells in rows)
        # A row may have more cells than the header, if its text has a bare delimiter.
        top = rows[_first_table_row(rows, 2)][1]
        width = max(widths, key=lambda size: (widths[size], size == len(top)))
        if _looks_like_names(top) and len(top) > 1 and min(widths) >= len(top):
            width = len(top)
        share = sum(count for size, count in widths.items() if size >= width) / len(rows)
        # Commas in prose are followed by a space. Those between cells seldom are.
        in_prose = all(f"{delimiter} " in line for line in sample[:50] if delimiter in line)
        named = _looks_like_names(rows[_first_table_row(rows, width)][1])
        if width > 1 and share > 0.5 and (named or not in_prose):
            candidates.append(
                ((named, widths[width] / len(rows), not in_prose), delimiter, width, rows)
            )
    if not candidates:
        return ",", 1, list(_rows(sample, ",")) or [(1, [""])]
    return max(candidates, key=lambda candidate: candidate[0])[1:]


def _first_table_row(rows: list[Row], width: int) -> int:
    """Skip titles and notes: rows of one cell, which a spreadsheet pads with empty ones."""
    for index, (_, cells) in enumerate(rows[:_MAX_TITLE_ROWS]):
        filled = sum(bool(cell.strip()) for cell in cells)
        unnamed_index = width == 2 and len(cells) == 2 and not cells[0]  # as pandas writes it
        if len(cells) >= width and (filled > width / 2 or unnamed_index):
            return index
    return 0


def _looks_like_names(cells: list[str]) -> bool:
    return not any(
        _NUMBER.fullmatch(cell.strip())
        or len(_WORD.findall(cell[:200])) > 3
        or cell.rstrip().endswith((".", "!", "。", "！"))
        for cell in cells
    )


def _is_header(first: list[str], body: list[list[str]], column: str | int | None) -> bool:
    if isinstance(column, str) and not column.isdecimal():
        if _loosely(column) in map(_loosely, first):
            return True
    pairs = [
        (cell.strip(), [row[index].strip() for row in body if index < len(row) and row != first])
        for index, cell in enumerate(first)
    ]
    if any(cell and cell in below for cell, below in pairs if _loosely(cell) not in _TEXT_NAMES):
        return False
    # A word above a column of numbers is a name, however long the other names are.
    return _looks_like_names(first) or any(
        cell and below and not _NUMBER.fullmatch(cell) and all(map(_NUMBER.fullmatch, below))
        for cell, below in pairs
    )
