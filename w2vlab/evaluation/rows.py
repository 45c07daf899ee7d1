"""Benchmark text as rows of fields, however it was typed or saved by a spreadsheet."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from w2vlab.errors import InputError
from w2vlab.text.decoding import without_terminal_codes

_DELIMITERS = ";,|"
_QUOTED = re.compile(r'"[^"]*"')
# A spreadsheet's #N/A or #REF! is a cell, and its row must not vanish as a comment.
_COMMENT = re.compile(r'#(?!N/A|[A-Z/0]+[!?])|//|"#\s|sep=.$')
PLAIN_WORD = r'[^\s"#/:=;,|]++'  # with nothing that could be read as syntax
HEADER_DEPTH = 10  # how many rows of title may stand above a header


class Row(NamedTuple):
    """A line of text, with the file's name and the line's number for messages."""

    source: str
    number: int
    text: str

    def fields(self, width: int) -> list[str]:
        """Split a row that should have `width` fields or more. Trailing empty ones are dropped."""
        delimiter = self.delimiter(width)
        if delimiter == " " and '"' not in self.text:
            return self.text.split()
        text = self.text.strip() if delimiter == " " else self.text
        try:
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
        except csv.Error as error:
            raise self.error(f"cannot be split into fields ({error}).") from None
        fields = [cell.strip() for cell in cells]
        while fields and not fields[-1]:
            fields.pop()
        return fields

    def delimiter(self, width: int) -> str:
        """The mark that parts this row into `width` fields, or else a space."""
        unquoted = _QUOTED.sub("x", self.text)
        if "\t" in unquoted.strip():
            return "\t"
        return next((mark for mark in _DELIMITERS if unquoted.count(mark) >= width - 1), " ")

    def error(self, problem: str) -> InputError:
        """An error that quotes this row, and goes on with `problem`."""
        shown = self.text.strip()
        shown = shown if len(shown) <= 80 else shown[:80] + "…"
        return InputError(f"Line {self.number} of {self.source}, {shown!r}, {problem}")


def tidied(text: str) -> str:
    """A text with composed accents, a newline after each line, and no BOM, NUL or colour code."""
    text = without_terminal_codes(text.replace("\ufeff", "").replace("\0", ""))
    text = unicodedata.normalize("NFC", text)
    return text.replace("\r\n", "\n").replace("\r", "\n") + "\n"


def read_rows(text: str, source: str, first_number: int = 1) -> Iterator[Row]:
    """The lines of a tidied text that are neither blank nor comments."""
    for number, line in enumerate(text.split("\n"), first_number):
        stripped = line.strip()
        if stripped.replace('""', "").strip(_DELIMITERS + " \t") and not _COMMENT.match(stripped):
            yield Row(source, number, line)


def column_names(fields: Sequence[str]) -> list[str]:
    """Headings without case, spaces or punctuation, so that "Word 1" is "word1"."""
    return [re.sub(r"[^\w*]|_", "", field.casefold()) for field in fields]


def find_column(names: Sequence[str], wanted: Sequence[str]) -> int | None:
    """The position of the first of `wanted` that is among the headings."""
    return next((names.index(name) for name in wanted if name in names), None)


def quote(word: str) -> str:
    """A word as `Row.fields` will read it back from between spaces."""
    return word if re.fullmatch(PLAIN_WORD, word) else '"' + word.replace('"', '""') + '"'
