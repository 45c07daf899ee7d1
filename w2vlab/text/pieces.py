"""The fast path of encoding: split bytes at white space and number the distinct pieces.

A corpus of 17 million tokens has a quarter of a million distinct pieces. Compiled code finds
them, Python tokenises each one once, and compiled code then spells the text out in word ids.
"""

import re
from array import array
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from w2vlab.compiled import inlined, kernel
from w2vlab.compiled.simd import prefetch
from w2vlab.text.store import SENTENCE_END

MAX_BLOCK = 1 << 20  # characters
PIECE_END = -3
_SLOT_BITS = 21
_MAX_PIECES = 3 << (_SLOT_BITS - 2)
_SPELLING_BYTES = 32 << 20
_BYTES_IN_SLOT = 12  # few pieces are longer, so a look-up rarely needs a second cache line
_LONGEST_IN_SLOT = (1 << (32 - _SLOT_BITS)) - 1
_SLOTS_AHEAD = 16
_PADDING = b" " * 24  # ends the last piece, and lets the kernels read past any piece
_SPACE, _NEWLINE, _DROPPED = 32, 10, 0
_LINE_BREAK = 0  # the number of the piece that stands for a line's end
_MIXER = np.uint64(0x9E3779B97F4A7C15)

# From new pieces, each followed by a space, to their word ids, each piece's followed by PIECE_END.
Speller = Callable[[str], np.ndarray]


class ByteRules(NamedTuple):
    """Capitals and punctuation that are handled here make no new pieces for Python to tokenise."""

    read_as: np.ndarray  # for each of the 256 bytes
    dropped_at_end: np.ndarray  # of a piece


def byte_rules(lower: bool = False, dropped: str = "", dropped_at_end: str = "") -> ByteRules:
    """Rules under which control characters and the dropped ASCII marks part pieces."""
    every = bytes(range(256))
    read_as = np.array(list(every.lower() if lower else every), np.uint8)
    read_as[:_SPACE] = _SPACE
    read_as[_NEWLINE] = _NEWLINE
    read_as[list(dropped.encode())] = _DROPPED
    return ByteRules(read_as, np.array(list(dropped_at_end.encode()), np.uint8))


def spell_directly(
    text: bytes, newlines_to_break: int, spell: Speller, rules: ByteRules
) -> np.ndarray:
    """The ids that a PieceTable would give, for a text too short to repay setting one up."""
    lines = re.split(
        b" *".join([b"\n"] * newlines_to_break), text.translate(rules.read_as.tobytes())
    )
    parts = []
    for line in lines:
        if pieces := line.replace(bytes([_DROPPED]), b" ").split():
            parts.append(spell(b" ".join([*pieces, b""]).decode()))
        parts.append(np.array([SENTENCE_END], np.int32))
    ids = np.concatenate(parts)
    return ids[ids != PIECE_END]


class Numbered(NamedTuple):
    """A block of text as piece numbers, and the pieces that it was the first to hold."""

    pieces: np.ndarray
    first_new: int
    new: str


class PieceTable:
    """Remembers the word ids of each piece. It starts afresh when full, so memory is bounded.

    `number` and `spell_out` share no state, so one thread may number a block while another
    spells out the one before.
    """

    def __init__(self, spell: Speller, rules: ByteRules) -> None:
        self._rules = rules
        # A slot holds a piece's first 12 bytes, its length and its number.
        self._slots = np.zeros((1 << _SLOT_BITS, 2), np.uint64)
        self._spellings = np.empty(_SPELLING_BYTES, np.uint8)
        self._offsets = np.zeros(_MAX_PIECES + 1, np.uint32)
        self._known = _LINE_BREAK + 1

        self._spell = spell
        self._word_ids = array("i", [SENTENCE_END, PIECE_END])
        self._starts = np.zeros(_MAX_PIECES + 1, np.uint32)
        self._starts[_LINE_BREAK + 1] = 1

    def number(self, text: bytes, newlines_to_break: int) -> Numbered:
        """Number the UTF-8 of up to MAX_BLOCK characters. So many newlines end a sentence."""
        if (
            self._known + min(len(text), MAX_BLOCK) // 2 + 1 > _MAX_PIECES
            or self._offsets[self._known] + len(text) + len(_PADDING) > _SPELLING_BYTES
        ):
            self._slots[:] = 0
            self._known = _LINE_BREAK + 1
        first_new = self._known
        pieces, self._known = _number_pieces(
            np.frombuffer(text + _PADDING, np.uint8),
            self._rules,
            newlines_to_break,
            *(self._slots, self._spellings, self._offsets, first_new),
        )
        new = self._spellings[self._offsets[first_new] : self._offsets[self._known]]
        return Numbered(pieces, first_new, new.tobytes().decode())

    def spell_out(self, block: Numbered) -> np.ndarray:
        """The word ids of a block. Blocks must come in the order in which they were numbered."""
        if block.new:
            ids = self._spell(block.new)
            ends = np.flatnonzero(ids == PIECE_END)
            kept = self._starts[block.first_new]
            del self._word_ids[kept:]  # those of forgotten pieces
            self._word_ids.frombytes(ids[ids != PIECE_END].tobytes())
            self._word_ids.append(PIECE_END)  # for the kernel to read where a piece has no word
            following = self._starts[block.first_new + 1 :]
            following[: len(ends)] = kept + ends - np.arange(len(ends))
        return _spell_out(block.pieces, self._starts, np.frombuffer(self._word_ids, np.int32))


@intrinsic
def _load8(typing_context: Any, data: Any, position: Any) -> Any:
    """Eight bytes as one little-endian integer, from any address."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        start = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        address = builder.gep(start, [arguments[1]])
        return builder.load(builder.bitcast(address, ir.IntType(64).as_pointer()), align=1)

    return types.uint64(data, types.int64), generate


@inlined
def _leading_bytes(data: np.ndarray, position: int, length: int) -> np.uint64:
    """The next `length` bytes, but no more than 8."""
    half_bits = np.uint64(4 * min(max(length, 0), 8))  # a shift by all 64 is undefined
    return _load8(data, position) & ~(~np.uint64(0) << half_bits << half_bits)


@inlined
def _respelled(written: np.ndarray, rules: ByteRules) -> np.ndarray:
    """The bytes as they are read. Simple passes take a quarter of the time of one that does all."""
    data, read_as = np.empty_like(written), rules.read_as
    for position in range(len(data)):
        data[position] = read_as[written[position]]
    for mark in rules.dropped_at_end:
        for position in range(len(data) - 1):
            is_dropped = (data[position] == mark) & (data[position + 1] <= _SPACE)
            data[position] = _DROPPED if is_dropped else data[position]
    return data


@inlined
def _edges(data: np.ndarray) -> np.ndarray:
    """Where pieces start and stop, in turn. It has no branch for the processor to guess."""
    edges = np.empty(len(data), np.uint32)
    count = was_inside = np.uint64(0)
    for position in range(len(data)):
        edges[count] = position
        inside = np.uint64(data[position] > _SPACE)
        count += inside ^ was_inside
        was_inside = inside
    return edges[:count]


@inlined
def _key(data: np.ndarray, start: int, length: int) -> tuple[np.uint64, np.uint64]:
    """A piece as its slot holds it, but for the number in the lowest bits."""
    rest = _leading_bytes(data, start + 8, min(length, _BYTES_IN_SLOT) - 8) << np.uint64(32)
    size = np.uint64(min(length, _LONGEST_IN_SLOT) << _SLOT_BITS)
    return _leading_bytes(data, start, length), rest | size


@inlined
def _home_slots(data: np.ndarray, edges: np.ndarray) -> np.ndarray:
    """Each piece's hash. Knowing them early lets their slots be fetched before they are needed."""
    homes = np.zeros(len(edges) // 2 + _SLOTS_AHEAD, np.uint32)
    for piece in range(len(edges) // 2):
        start = np.int64(edges[2 * piece])
        length = edges[2 * piece + 1] - start
        head, rest = _key(data, start, length)
        mixed = _mix(head * _MIXER, rest)
        for done in range(_BYTES_IN_SLOT, length, 8):
            mixed = _mix(mixed, _leading_bytes(data, start + done, length - done))
        homes[piece] = mixed >> np.uint64(64 - _SLOT_BITS)
    return homes


@inlined
def _mix(mixed: np.uint64, more: np.uint64) -> np.uint64:
    return (mixed ^ mixed >> np.uint64(32) ^ more) * _MIXER


@inlined
def _ends_sentence(data: np.ndarray, start: int, stop: int, newlines_to_break: int) -> bool:
    """Whether a gap has so many newlines with only white space between them."""
    newlines = most = 0
    for position in range(start, stop):
        byte = data[np.uint64(position)]
        newlines = (newlines + (byte == _NEWLINE)) * (byte != _DROPPED)
        most = max(most, newlines)
    return most >= newlines_to_break


@kernel
def _number_pieces(
    written: np.ndarray,
    rules: ByteRules,
    newlines_to_break: int,
    slots: np.ndarray,
    spellings: np.ndarray,
    offsets: np.ndarray,
    known: int,
) -> tuple[np.ndarray, int]:
    """Each piece's number, from an open-addressing hash table. New pieces join `spellings`."""
    data = _respelled(written, rules)
    edges = _edges(data)
    homes, low_bits = _home_slots(data, edges), np.uint64((1 << _SLOT_BITS) - 1)
    pieces = np.empty(len(edges) + 1, np.uint32)
    count, stop = 0, np.int64(0)
    for piece in range(len(edges) // 2):
        prefetch(slots, 2 * homes[piece + _SLOTS_AHEAD], False)
        start = np.int64(edges[2 * piece])
        pieces[count] = _LINE_BREAK
        count += _ends_sentence(data, stop, start, newlines_to_break)
        stop = np.int64(edges[2 * piece + 1])
        length, slot = stop - start, np.uint64(homes[piece])
        head, rest = _key(data, start, length)
        while True:
            number = np.int64(slots[slot, 1] & low_bits)
            if slots[slot, 0] == head and slots[slot, 1] & ~low_bits == rest:
                if length <= _BYTES_IN_SLOT:
                    break
                if offsets[number + 1] - offsets[number] == length + 1:
                    same = True
                    for done in range(_BYTES_IN_SLOT, length, 8):
                        stored = _leading_bytes(spellings, offsets[number] + done, length - done)
                        same &= stored == _leading_bytes(data, start + done, length - done)
                    if same:
                        break
            elif number == 0:
                number, known = np.int64(known), known + 1
                slots[slot, 0], slots[slot, 1] = head, rest | np.uint64(number)
                for done in range(length):
                    spellings[offsets[number] + done] = data[start + done]
                spellings[offsets[number] + length] = _SPACE
                offsets[known] = offsets[number] + length + 1
                break
            slot = (slot + np.uint64(1)) & low_bits
        pieces[count] = number
        count += 1
    pieces[count] = _LINE_BREAK
    count += _ends_sentence(data, stop, len(data), newlines_to_break)
    return pieces[:count], known


@kernel
def _spell_out(pieces: np.ndarray, starts: np.ndarray, word_ids: np.ndarray) -> np.ndarray:
    """Replace each piece by its word ids."""
    one = np.uint64(1)
    total = count = np.uint64(0)
    for piece in pieces:
        total += starts[piece + one] - starts[piece]
    ids = np.empty(total + one, np.int32)
    for piece in pieces:
        start, stop = np.uint64(starts[piece]), np.uint64(starts[piece + one])
        ids[count] = word_ids[start]  # Most pieces are one word, and need no loop.
        if stop > start + one:
            for position in range(start + one, stop):
                ids[count + position - start] = word_ids[position]
        count += stop - start
    return ids[:count]
