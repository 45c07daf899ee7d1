"""The text column of a CSV or TSV file, streamed."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from w2vlab.errors import InputError
from w2vlab.text import columns
from w2vlab.text.unpacking import NoTextError

SUFFIXES = {".csv", ".tsv", ".tab"}
_DELIMITERS = "\t,;|"
_MAX_CELL = 1 << 28  # characters
_SAMPLE_LINES, _SAMPLE_CHARACTERS = 1000, 1 << 22
_MAX_TITLE_ROWS = 20
_NUMBER = re.compile(r"[-+]?\d[\d.,:/ -]*")


class _Row(NamedTuple):
    line: int
    cells: list[str]


class _Dialect(NamedTuple):
    delimiter: str = ","
    spaced: bool = False  # a space follows each delimiter


class _Layout(NamedTuple):
    dialect: _Dialect
    width: int
    rows: list[_Row]  # of the sample, without any titles above the table


def read_column(
    blocks: Iterator[str], name: str, column: columns.Column
) -> tuple[str, Iterator[str]]:
    """The name of the text column, and the text of its cells."""
    csv.field_size_limit(max(_MAX_CELL, csv.field_size_limit()))
    lines = split_lines(blocks, name)
    sample = _sample(lines)
    dialect, width, rows = _layout(sample, column)
    if not rows:
        raise NoTextError(f"{name} is empty. Choose a file that holds text.")
    first = rows[0]
    header = first.cells if _is_header(rows, width, column) else []
    names = [
        (header[index].strip() if index < len(header) else "") or str(index + 1)
        for index in range(width)
    ]
    body = [cells for _, cells in rows[bool(header) :]]
    if not body:
        raise NoTextError(f"{name} has a header but no rows. Choose a file that holds text.")
    samples = [[cells[index] for cells in body if index < len(cells)] for index in range(width)]
    chosen = columns.choose(names, samples, name, column)

    def texts() -> Iterator[str]:
        for line, cells in _rows(itertools.chain(sample, lines), dialect):
            # Tables that were joined end to end repeat their header.
            if line < first.line or (cells == header and (width > 1 or line == first.line)):
                continue
            if len(cells) > width and any(map(str.strip, cells[width:])):
                if chosen < width - 1:
                    raise InputError(
                        f"Line {line} of {name} has {len(cells)} cells, but the table has {width} "
                        f"columns. Put quotes around any cell that holds {dialect.delimiter!r}."
                    )
                yield dialect.delimiter.join(cells[chosen:])
            else:
                yield cells[chosen] if chosen < len(cells) else ""

    return names[chosen], texts()


def split_lines(blocks: Iterable[str], name: str) -> Iterator[str]:
    """Lines with their newlines. Unlike `splitlines`, it breaks at nothing else."""
    held: list[str] = []
    size = 0
    for block in blocks:
        *lines, rest = block.split("\n")
        if size + len(block) >= _MAX_CELL:
            raise InputError(
                f"{name} has a line of over {_MAX_CELL:,} characters, too long for a table. "
                "If it is plain text, end its name with .txt."
            )
        if lines:
            lines[0] = "".join([*held, lines[0]])
            held, size = [], 0
            yield from (line + "\n" for line in lines)
        held.append(rest)
        size += len(rest)
    yield "".join(held)


def _sample(lines: Iterator[str]) -> list[str]:
    """The first lines, ending outside any quoted cell if that is possible."""
    sample: list[str] = []
    size = quotes = 0
    for line in lines:
        if sample or line.strip():
            size += len(line)
        sample.append(line)
        quotes += line.count('"')
        enough = len(sample) >= _SAMPLE_LINES and quotes % 2 == 0 and size > 0
        if enough or (size > _SAMPLE_CHARACTERS and len(sample) > _MAX_TITLE_ROWS):
            break
    return sample


def _rows(lines: Iterable[str], dialect: _Dialect) -> Iterator[_Row]:
    """The rows that are not blank. Where quotes break CSV's rules, each line is a row."""
    numbered = enumerate(lines, 1)
    taken: list[tuple[int, str]] = []

    def feed(again: list[tuple[int, str]]) -> Iterator[str]:
        for item in itertools.chain(again, numbered):
            taken.append(item)
            yield item[1]

    again: list[tuple[int, str]] = []
    while True:
        reader = csv.reader(
            feed(again), delimiter=dialect.delimiter, skipinitialspace=dialect.spaced, strict=True
        )
        try:
            for cells in reader:
                if any(map(str.strip, cells)):
                    yield _Row(taken[0][0], cells)
                taken.clear()
            return
        except csv.Error:
            # The quote that ended a runaway cell may well open a proper one.
            again = [taken.pop()] if len(taken) > 1 else []
            yield from (_Row(n, _split(line, dialect)) for n, line in taken if line.strip())
            taken.clear()


def _split(line: str, dialect: _Dialect) -> list[str]:
    line = line.rstrip("\n")
    if dialect.delimiter == "\t":  # most programs write these without any quoting
        return line.split("\t")
    unescaped = line.replace('\\"', '""')
    return next(
        csv.reader([unescaped], delimiter=dialect.delimiter, skipinitialspace=dialect.spaced)
    )


def _layout(sample: list[str], column: columns.Column) -> _Layout:
    """The delimiter that splits the rows most evenly under a header, or else a single column."""
    best = _Layout(_Dialect(), 1, list(_rows(sample, _Dialect())))
    if not best.rows:
        return best
    only, *others = best.rows[0].cells
    if not others and (columns.names_text(only) or only == column):
        return best
    best_merit = (False, 0.0)
    for delimiter in _DELIMITERS:
        holding = [line for line in sample[:50] if delimiter in line]
        if not holding:
            continue
        spaced = all(line.count(delimiter) == line.count(f"{delimiter} ") for line in holding[:3])
        dialect = _Dialect(delimiter, spaced)
        rows = list(_rows(sample, dialect))
        widths = Counter(len(cells) for _, cells in rows)
        width = max(widths, key=lambda size: (widths[size], size), default=1)
        if width == 1:
            continue
        top = _without_titles(rows, 2, column)[0].cells
        if 1 < len(top) < width and _has_text_name(top, column):
            width = len(top)  # the text has unquoted delimiters in it
        table = _without_titles(rows, width, column)
        first = table[0].cells
        named = _looks_like_names(first) or _has_text_name(first, column)
        even = sum(len(cells) == width for _, cells in table)
        if spaced:  # so are the commas of prose, which must not pass for delimiters
            terse = width > 2 or min(map(columns.count_words, first)) <= 1
            plausible = named and terse and even > 0.8 * len(table)
        else:
            plausible = named or even > 0.8 * len(table)
        merit = (named, even / len(rows))
        if plausible and merit > best_merit:
            best, best_merit = _Layout(dialect, width, table), merit
    return best


def _without_titles(rows: list[_Row], width: int, column: columns.Column) -> list[_Row]:
    """Skip titles and notes: short rows, which a spreadsheet pads with empty cells."""
    wide = [
        (n, row.cells) for n, row in enumerate(rows[:_MAX_TITLE_ROWS]) if len(row.cells) >= width
    ]
    for number, cells in wide:
        filled = sum(bool(cell.strip()) for cell in cells)
        labelled = cells[0].endswith(":")  # "Exported:, 5 May"
        unnamed_index = width == 2 and not cells[0]  # as pandas writes it
        if (filled > width / 2 and not labelled) or unnamed_index or column in cells:
            return rows[number:]
    return rows


def _has_text_name(cells: list[str], column: columns.Column) -> bool:
    if isinstance(column, str) and not column.isdecimal():
        return columns.loosely(column) in map(columns.loosely, cells)
    return any(map(columns.names_text, cells))


def _looks_like_names(cells: list[str]) -> bool:
    return not any(
        _NUMBER.fullmatch(cell.strip())
        or columns.count_words(cell) > 3
        or cell.rstrip().endswith((".", "!", "。", "！"))
        for cell in cells
    )


def _is_header(rows: list[_Row], width: int, column: columns.Column) -> bool:
    first, *body = (cells for _, cells in rows)
    if _has_text_name(first, column):
        return True
    if width == 1:
        return len(first) == 1 and columns.count_words(first[0]) == 1
    stacks = [
        (cell.strip(), [row[index].strip() for row in body if index < len(row) and row != first])
        for index, cell in enumerate(first)
        if cell.strip()
    ]
    if any(cell in below for cell, below in stacks):  # a label, which recurs
        return False
    # A word above a column of numbers is a name, however long the other names are.
    return _looks_like_names(first) or any(
        below and not _NUMBER.fullmatch(cell) and all(map(_NUMBER.fullmatch, below))
        for cell, below in stacks
    )
