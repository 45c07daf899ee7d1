"""Compiled conversion between float32 rows and lines of decimal numbers."""

import math
from typing import Any

import numpy as np

from w2vlab.compiled import inlined, kernel

MOST_WORD_PARTS = 64  # ". . ." has three
LONGEST_NUMBER = 16  # "-1.23456789e-38" and its separator

_POWERS = 10.0 ** np.arange(309)
_TAB, _LF, _CR, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _NINE, _E = b"\t\n\r +-.09e"
_LOWER_CASE_BIT = 0x20
_SIGN_BIT = 0x8000_0000
_EXPONENT_BITS = 0x7F80_0000


@kernel
def parse_lines(
    text: np.ndarray, line: int, rows: np.ndarray, spans: np.ndarray
) -> tuple[int, int, int]:
    """Fill `rows` from lines of a word and numbers. The last fields of a line are its row.

    `text` ends with a line break, and `rows` is the uint32 view of float32 rows. Each row's span
    is its word's start and end, and its line number. Stops at the end of either array or before a
    faulty line, and returns the rows filled, the offset reached and the line number there.
    """
    size = rows.shape[1]
    starts = np.empty(size + MOST_WORD_PARTS, np.int64)
    values = np.empty(size + MOST_WORD_PARTS, np.uint32)
    filled = offset = 0
    while offset < len(text) and filled < len(rows):
        at, fields = offset, 0
        while True:
            byte = _byte(text, at)
            if _is_gap(byte):
                at += 1
            elif _is_break(byte):
                break
            elif fields == len(starts):
                return filled, offset, line
            else:
                starts[fields] = at
                values[fields], at = _parse_field(text, at)
                fields += 1
        if fields:
            first = fields - size
            # A line of nothing but its numbers is short, unless a blank word comes before them.
            if first < 0 or starts[first] == offset:
                return filled, offset, line
            faulty = False
            for column in range(size):
                bits = values[first + column]
                faulty |= bits & _EXPONENT_BITS == _EXPONENT_BITS
                rows[filled, column] = bits
            if faulty:
                return filled, offset, line
            spans[filled, 0], spans[filled, 1], spans[filled, 2] = offset, starts[first] - 1, line
            filled += 1
        offset = at + 1
        if byte == _CR and offset < len(text) and text[offset] == _LF:
            offset += 1
        line += 1
    return filled, offset, line


@inlined
def _parse_field(text: np.ndarray, at: int) -> tuple[int, int]:
    """The field's bits as a float32, infinite if it is no number, and the offset after it."""
    negative, at = _parse_sign(text, at)
    start = at
    mantissa, kept, at = _parse_digits(text, at, 0)
    digits = at - start
    exponent = digits - kept
    if _byte(text, at) == _POINT:
        start = at + 1
        mantissa, kept, at = _parse_digits(text, start, mantissa)
        digits += at - start
        exponent -= kept
    if _byte(text, at) | _LOWER_CASE_BIT == _E:
        smaller, start = _parse_sign(text, at + 1)
        power, _, at = _parse_digits(text, start, 0)
        exponent += -power if smaller else power
        digits *= at > start
    while not (_is_gap(_byte(text, at)) or _is_break(_byte(text, at))):
        digits = 0
        at += 1
    if not digits:
        return _EXPONENT_BITS, at
    magnitude = np.float32(_scaled(mantissa, exponent)).view(np.uint32)
    return int(magnitude) | negative * _SIGN_BIT, at


@inlined
def _parse_sign(text: np.ndarray, at: int) -> tuple[bool, int]:
    # Half of all numbers are negative, so a branch here would be mispredicted all the time.
    byte = _byte(text, at)
    return byte == _MINUS, at + ((byte == _MINUS) | (byte == _PLUS))


@inlined
def _parse_digits(text: np.ndarray, at: int, number: int) -> tuple[int, int, int]:
    """Append digits to `number` while it has room. Returns it, how many fitted, and the offset."""
    kept = 0
    while _ZERO <= _byte(text, at) <= _NINE:
        if number < 10**17:
            number = number * 10 + _byte(text, at) - _ZERO
            kept += 1
        at += 1
    return number, kept, at


@kernel
def format_rows(rows: np.ndarray, separator: int, text: np.ndarray, ends: np.ndarray) -> None:
    """Write each row as a line of `text`, which has LONGEST_NUMBER bytes for each number.

    `rows` is the uint32 view of finite float32 rows. `ends` gets the offset after each line.
    """
    at = 0
    for row in range(len(rows)):
        for bits in rows[row]:
            text[np.uint64(at)] = _MINUS
            at += bits >= _SIGN_BIT
            digits, exponent = _round_trip_digits(bits & ~_SIGN_BIT)
            at = _put_decimal(text, at, digits, exponent)
            at = _put_byte(text, at, separator)
        text[at - 1] = _LF
        ends[row] = at


@inlined
def _round_trip_digits(bits: int) -> tuple[int, int]:
    """Nine digits, ending in zeros where possible, and the power of ten of the first."""
    if bits == 0:
        return 0, 0
    value = np.float64(np.uint32(bits).view(np.float32))
    below = np.float64(np.uint32(bits - 1).view(np.float32))
    binary_exponent = (np.float64(value).view(np.int64) >> 52) - 1023
    exponent = math.floor(binary_exponent * math.log10(2))
    exponent += _scaled(value, 8 - exponent) >= 1e9
    scale = _scaled(1.0, 8 - exponent)
    exact = value * scale
    # Any decimal nearer than halfway to a neighbour reads back as this float. The margin covers
    # readers, ours among them, that round twice by going through float64.
    leeway = 0.4999 * (value - below) * scale
    digits = np.rint(exact)
    for unit, inverse in ((10.0, 0.1), (100.0, 0.01), (1000.0, 0.001)):
        shorter = np.rint(exact * inverse) * unit
        digits = shorter if abs(shorter - exact) < leeway else digits
    if digits >= 1e9:
        return 10**8, exponent + 1
    return int(digits), exponent


@inlined
def _put_decimal(text: np.ndarray, at: int, digits: int, exponent: int) -> int:
    """Write d.dddddddd × 10^exponent without trailing zeros, as 0.00ddd where that is short."""
    plain_fraction = -4 <= exponent < 0
    if plain_fraction:
        _put_digits(text, at, 0, 5)
        text[np.uint64(at + 1)] = _POINT
        at = _put_digits(text, at + 1 - exponent, digits, 9)
    else:
        at = _put_digits(text, at, digits // 10**8, 1)
        at = _put_digits(text, _put_byte(text, at, _POINT), digits % 10**8, 8)
    while _byte(text, at - 1) == _ZERO and _byte(text, at - 2) != _POINT:
        at -= 1
    if exponent and not plain_fraction:
        at = _put_byte(text, _put_byte(text, at, _E), _MINUS if exponent < 0 else _PLUS)
        at = _put_digits(text, at, abs(exponent), 2)
    return at


@inlined
def _put_digits(text: np.ndarray, at: int, number: int, count: int) -> int:
    rest, ten = np.uint64(number), np.uint64(10)
    for place in range(count):
        text[np.uint64(at + count - 1 - place)] = _ZERO + np.uint8(rest % ten)
        rest //= ten
    return at + count


@inlined
def _put_byte(text: np.ndarray, at: int, byte: int) -> int:
    text[np.uint64(at)] = byte
    return at + 1


@inlined
def _byte(text: np.ndarray, at: int) -> Any:
    return np.int64(text[np.uint64(at)])  # an unsigned index skips the test for a negative one


@inlined
def _scaled(number: float, exponent: int) -> float:
    """number × 10^exponent. Small positive powers are exact, so a negative one divides."""
    power = _POWERS[min(abs(exponent), len(_POWERS) - 1)]
    return number / power if exponent < 0 else number * power


@inlined
def _is_gap(byte: int) -> bool:
    return (byte == _SPACE) | (byte == _TAB)


@inlined
def _is_break(byte: int) -> bool:
    return (byte == _LF) | (byte == _CR)
