"""Rows written as text: a word, then its numbers, on each line."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import takewhile

import numpy as np

from w2vlab.embedding.files.buffer import RowBuffer
from w2vlab.embedding.files.decimals import MOST_WORD_PARTS, parse_lines
from w2vlab.errors import InputError

LONGEST_LINE = 1 << 24

_DECIMAL = rb"[-+]?(?:\d++\.?\d*+|\.\d++)(?:e[-+]?\d++)?"
_is_decimal = re.compile(_DECIMAL, re.IGNORECASE).fullmatch
# What a row's field looks like, even one that will be refused.
is_numeric = re.compile(rb"[-+]?(?:[.,]?\d[-+.,\de]*+|nan|inf|infinity)", re.IGNORECASE).fullmatch
fields_of = re.compile(rb"[^ \t]+").findall


def size_without_header(name: str, lines: list[bytes]) -> int:
    """How many numbers most of these lines end with."""
    rows = [fields_of(line) for line in lines]
    sizes = Counter(len(list(takewhile(is_numeric, reversed(row[1:])))) for row in rows)
    [(size, _)] = sizes.most_common(1)
    if not size:
        raise InputError(
            f"{name} is not a vector file: it starts with {_shown(lines[0])}. Each line should be "
            "a word and its numbers, with spaces or tabs between them."
        )
    if sum(map(_is_fraction, (row[0] for row in rows))) > max(1, len(rows) / 2):
        raise InputError(f"{name} holds numbers but no words. Start each line with its word.")
    return size


def read_text_rows(blocks: Iterable[bytes], buffer: RowBuffer, line: int) -> None:
    """Add the rows to `buffer`. `line` is the number of the first line."""
    numbered_words = 0
    for block in _whole_lines(blocks, buffer.name):
        text, offset = np.frombuffer(block, np.uint8), 0
        while offset < len(block) and not buffer.is_full:
            # A number takes at least two bytes, so this is room for all the block's rows.
            rows = buffer.room((len(block) - offset) // (2 * buffer.size) + 1)
            spans = np.empty((len(rows), 3), np.int64)
            filled, used, line = parse_lines(text[offset:], line, rows.view(np.uint32), spans)
            for start, stop, word_line in spans[:filled].tolist():
                stored = block[offset + start : offset + stop]
                word = stored.strip(b" \t") or stored
                if len(parts := fields_of(word)) > 1 and is_numeric(parts[-1]):
                    # "route 66" is a word, but "cat 0.25" is a row with a number too many.
                    surplus = _long_row(buffer, word_line, parts)
                    if not parts[-1].isdigit():
                        raise surplus
                    numbered_words += 1
                buffer.words.append(word)
            offset += used
            if filled < len(rows) and offset < len(block):
                raise _faulty_line(buffer, line, block[offset:].splitlines()[0])
        if buffer.is_full:
            break
    if numbered_words == len(buffer.words) > 0:
        raise surplus


def _whole_lines(blocks: Iterable[bytes], name: str) -> Iterator[bytes]:
    rest = b""
    for block in blocks:
        rest += block
        # A "\r" at the very end may be half of a "\r\n".
        end = rest.rfind(b"\n") + 1 or rest.rfind(b"\r", 0, -1) + 1
        yield rest[:end]
        rest = rest[end:]
        if len(rest) > LONGEST_LINE:
            raise InputError(
                f"{name} has a line of over {LONGEST_LINE >> 20} MB. "
                "A vector file has one word and its numbers on each line."
            )
    yield rest + b"\n"


def _long_row(buffer: RowBuffer, line: int, word_parts: list[bytes]) -> InputError:
    extra = len(list(takewhile(is_numeric, reversed(word_parts[1:]))))
    return _wrong_length(buffer, line, word_parts[0], buffer.size + extra)


def _faulty_line(buffer: RowBuffer, line: int, text: bytes) -> InputError:
    word, *numbers = fields_of(text)
    if not buffer.size <= len(numbers) < buffer.size + MOST_WORD_PARTS:
        return _wrong_length(buffer, line, word, len(numbers))
    with np.errstate(over="ignore"):
        column, field = next(
            (column, field)
            for column, field in enumerate(numbers[-buffer.size :], 1)
            if not (_is_decimal(field) and np.isfinite(np.float32(float(field))))
        )
    return InputError(
        f"{buffer.name}, line {line}: number {column} of {buffer.size} for {_shown(word)} is "
        f"{_shown(field)}. Each must be finite and written like -0.25. Mend or remove that line."
    )


def _wrong_length(buffer: RowBuffer, line: int, word: bytes, found: int) -> InputError:
    return InputError(
        f"{buffer.name}, line {line}: {_shown(word)} has {found} numbers, but this file's vectors "
        f"have {buffer.size}. Mend or remove that line, or download a cut-off file again."
    )


def _is_fraction(field: bytes) -> bool:
    return bool(_is_decimal(field)) and not field.isdigit()


def _shown(text: bytes) -> str:
    return repr(text[:40].decode(errors="replace"))
