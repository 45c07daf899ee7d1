"""The text field of JSON Lines, or of a JSON array of objects, streamed."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from w2vlab.errors import InputError
from w2vlab.text import columns
from w2vlab.text.unpacking import NoTextError

SUFFIXES = {".jsonl", ".ndjson", ".json"}
_SAMPLE_RECORDS, _SAMPLE_CHARACTERS = 1000, 1 << 22
# What may stand between records: white space, and the punctuation of an array around them.
# Not a possessive group, which early releases of Python 3.11 match wrongly.
_BETWEEN = re.compile(r"[\s,\]]*(?:\[(?=\s*\{)[\s,\]]*)*")


def read_field(
    blocks: Iterator[str], name: str, column: columns.Column
) -> tuple[str | None, Iterator[str]]:
    """The name of the text field, if the records have fields, and each record's text."""
    records = _records(blocks, name)
    sample, size = [], 0
    cells: dict[str, list[str]] = {}
    for record in records:
        sample.append(record)
        for key, text in record.items():
            cells.setdefault(key, []).append(text)
            size += len(text)
        if len(sample) >= _SAMPLE_RECORDS or size >= _SAMPLE_CHARACTERS:
            break
    if not cells:
        raise NoTextError(f"{name} has no records. Choose a file that holds text.")
    names = list(cells)
    key = names[columns.choose(names, list(cells.values()), name, column)]
    return key or None, (record.get(key, "") for record in itertools.chain(sample, records))


def _records(blocks: Iterator[str], name: str) -> Iterator[dict[str, str]]:
    decode = json.JSONDecoder(strict=False).raw_decode
    text, position, lines_before = "", 0, 0
    while True:
        position = _BETWEEN.match(text, position).end()  # type: ignore[union-attr]
        try:
            value, position = decode(text, position)
            yield dict(_fields("", value))
        except RecursionError:
            raise InputError(f"{name} is nested too deeply. Save its text flat.") from None
        except json.JSONDecodeError as error:
            # The record may just go on in the next block. Doubling keeps the retries linear.
            ran_out = error.pos > len(text) - 20 or error.msg.startswith("Unterminated")
            more = _at_least(blocks, len(text) - position) if ran_out else ""
            if not more and position == len(text):
                return
            lines_before += text.count("\n", 0, position)
            if not more:
                raise InputError(
                    f"The record on line {lines_before + 1} of {name} is not valid JSON "
                    f"({error.msg.removesuffix(' at')}). Mend it or remove it."
                ) from None
            text, position = text[position:] + more, 0


def _at_least(blocks: Iterator[str], size: int) -> str:
    taken = []
    for block in blocks:
        taken.append(block)
        size -= len(block)
        if size < 0:
            break
    return "".join(taken)


def _fields(key: str, value: Any) -> Iterator[tuple[str, str]]:
    """The text in a JSON value, under dotted names such as "review.text"."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, dict):
        for inner, item in value.items():
            yield from _fields(f"{key}.{inner}" if key else inner, item)
    elif isinstance(value, list):
        are_tokens = all(isinstance(item, str) and " " not in item for item in value)
        gathered: dict[str, list[str]] = {}
        for item in value:
            for inner, text in _fields(key, item):
                gathered.setdefault(inner, []).append(text)
        for inner, texts in gathered.items():
            yield inner, (" " if are_tokens else "\n\n").join(texts)
    else:
        yield key, ""
