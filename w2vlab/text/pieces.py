"""The fast path of encoding: split bytes at white space and number the distinct pieces.

A corpus of 17 million tokens has a quarter of a million distinct pieces. Compiled code finds
them, Python tokenises each one once, and compiled code then spells the text out in word ids.
"""

from array import array
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from w2vlab.compiled import inlined, kernel
from w2vlab.text.store import SENTENCE_END

MAX_BLOCK = 1 << 20  # characters
_SLOT_BITS = 21
_MAX_PIECES = 3 << (_SLOT_BITS - 2)
_SPELLING_BYTES = 32 << 20
_SPACE, _NEWLINE = 32, 10
_LINE_BREAK = 0  # the number of the piece that stands for a line's end
_MIXER = np.uint64(0x9E3779B97F4A7C15)
PIECE_END = -3

# From new pieces, each followed by a space, to their word ids, each piece's followed by PIECE_END.
Speller = Callable[[str], np.ndarray]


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

    def __init__(self, spell: Speller) -> None:
        # A slot holds a piece's first 8 bytes, then its length and number in one integer.
        self._slots = np.zeros((1 << _SLOT_BITS, 2), np.uint64)
        self._spellings = np.empty(_SPELLING_BYTES, np.uint8)
        self._offsets = np.zeros(_MAX_PIECES + 1, np.uint32)
        self._known = _LINE_BREAK + 1

        self._spell = spell
        self._word_ids = array("i", [SENTENCE_END])
        self._starts = np.zeros(_MAX_PIECES + 1, np.uint32)
        self._starts[_LINE_BREAK + 1] = 1

    def number(self, text: str, newlines_to_break: int) -> Numbered:
        """Number up to MAX_BLOCK characters. So many newlines in a row end a sentence."""
        # The padding ends the last piece, and lets the kernel read 8 bytes from anywhere.
        data = np.frombuffer(text.encode(errors="ignore") + b" " * 8, np.uint8)
        if (
            self._known + len(text) // 2 + 1 > _MAX_PIECES
            or self._offsets[self._known] + len(data) + 8 > _SPELLING_BYTES
        ):
            self._slots[:] = 0
            self._known = _LINE_BREAK + 1
        first_new = self._known
        pieces, self._known = _number_pieces(
            data, newlines_to_break, self._slots, self._spellings, self._offsets, first_new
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
    """The next `length` bytes, or the next 8 if there are more."""
    surplus = np.uint64(64 - 8 * min(length, 8))
    return _load8(data, position) << surplus >> surplus


@inlined
def _edges(data: np.ndarray) -> np.ndarray:
    """Where pieces start and stop, in turn. It has no branch for the processor to guess."""
    edges = np.empty(len(data) + 1, np.int32)
    count = np.uint64(0)
    was_inside = False
    for position in range(len(data)):
        inside = data[position] > _SPACE
        edges[count] = position
        count += np.uint64(inside != was_inside)
        was_inside = inside
    return edges[:count]


@kernel
def _number_pieces(
    data: np.ndarray,
    newlines_to_break: int,
    slots: np.ndarray,
    spellings: np.ndarray,
    offsets: np.ndarray,
    known: int,
) -> tuple[np.ndarray, int]:
    """Each piece's number, from an open-addressing hash table. New pieces join `spellings`."""
    edges = _edges(data)
    pieces = np.empty(len(edges) + 1, np.uint32)
    count = stop = 0
    for edge in range(0, len(edges) + 1, 2):
        start = edges[edge] if edge < len(edges) else len(data)
        newlines = 0
        for position in range(stop, start):
            newlines += data[position] == _NEWLINE
        pieces[count] = _LINE_BREAK
        count += newlines >= newlines_to_break
        if edge == len(edges):
            break
        stop = edges[edge + 1]
        length = stop - start

        head = _leading_bytes(data, start, length)
        mixed = head * _MIXER
        for done in range(8, length, 8):
            mixed ^= mixed >> np.uint64(32)
            mixed = (mixed ^ _leading_bytes(data, start + done, length - done)) * _MIXER
        slot = mixed >> np.uint64(64 - _SLOT_BITS)
        while True:
            entry = types.int64(slots[slot, 1])
            number = entry & 0xFFFFFFFF
            if slots[slot, 0] == head and entry >> 32 == length:
                same = True
                for done in range(8, length, 8):
                    stored = _leading_bytes(spellings, offsets[number] + done, length - done)
                    same &= stored == _leading_bytes(data, start + done, length - done)
                if same:
                    break
            elif entry == 0:
                number = known
                known += 1
                slots[slot, 0] = head
                slots[slot, 1] = length << 32 | number
                for done in range(length):
                    spellings[offsets[number] + done] = data[start + done]
                spellings[offsets[number] + length] = _SPACE
                offsets[known] = offsets[number] + length + 1
                break
            slot = (slot + np.uint64(1)) & np.uint64((1 << _SLOT_BITS) - 1)
        pieces[count] = number
        count += 1
    return pieces[:count], known


@kernel
def _spell_out(pieces: np.ndarray, starts: np.ndarray, word_ids: np.ndarray) -> np.ndarray:
    """Replace each piece by its word ids."""
    total = 0
    for piece in pieces:
        total += starts[piece + 1] - starts[piece]
    ids = np.empty(total, np.int32)
    count = 0
    for piece in pieces:
        for position in range(starts[piece], starts[piece + 1]):
            ids[count] = word_ids[position]
            count += 1
    return ids
