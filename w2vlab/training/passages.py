"""An epoch's text as passages: short spans in random order, subsampled and without rare words.

Each span brings the words around it along as context, so no window is cut at a span's edge.
"""

import os
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import bare_inlined, bare_kernel
from w2vlab.text import SENTENCE_END
from w2vlab.training.plan import LANE, ONE
from w2vlab.training.sampling import CERTAIN, happens

_USUAL_SPAN = int(os.environ.get("SPAN", 1024))
_SPAN_COUNTS = 128, 1 << 20  # Spans shrink or grow to keep their number between these.


class Source(NamedTuple):
    """A corpus, and how to read it."""

    ids: np.ndarray
    held_out: np.ndarray  # For each stretch of `stretch` ids, whether it is set aside.
    stretch: int
    window: int
    # For SENTENCE_END, each word, and all rarer words: the chance to stay in the text,
    keep_chances: np.ndarray
    center_chances: np.ndarray  # and then to be a centre.


class Passage(NamedTuple):
    tokens: np.ndarray
    centers: np.ndarray  # Positions in `tokens`.


def new_source(
    ids: np.ndarray, validation: float, window: int, keep: np.ndarray, center: np.ndarray
) -> Source:
    """The held-out stretches are evenly spread, and depend on the text and the share alone."""
    fewest, most = _SPAN_COUNTS
    stretch = _power_of_two_below(np.clip(_USUAL_SPAN, len(ids) / most, len(ids) / fewest))
    stretches = np.arange(-(-len(ids) // stretch) + 1)
    held_out = np.diff(np.floor(stretches * validation + 0.5)) > 0
    keep_chances = np.concatenate([[CERTAIN], keep, [0]]).astype(np.uint32)
    center_chances = np.concatenate([[0], center, [0]]).astype(np.uint32)
    return Source(np.asarray(ids), held_out, stretch, window, keep_chances, center_chances)


def passages(
    source: Source, held_out: bool, length: int, random: np.random.Generator
) -> Iterator[tuple[Passage, float, float]]:
    """Passages of about `length` ids, each with the share of the epoch done before and after."""
    span = min(source.stretch, _power_of_two_below(length))
    starts = np.arange(0, len(source.ids), span)
    starts = random.permutation(starts[source.held_out[starts // source.stretch] == held_out])
    generator = np.zeros(1, LANE)
    generator["random"] = random.integers(2**63)

    spans = length // span
    tokens = np.empty(1 + spans * (span + 2 * source.window + 1), np.int32)
    centers = np.empty(spans * span + 1, np.int32)
    for first in range(0, len(starts), spans):
        chosen = starts[first : first + spans]
        kept, count = _read_spans(generator, source, chosen, span, Passage(tokens, centers))
        passage = Passage(tokens[:kept], centers[:count])
        yield passage, first / len(starts), (first + len(chosen)) / len(starts)


def _power_of_two_below(number: float) -> int:
    return 1 << (max(int(number), 1).bit_length() - 1)


@bare_kernel
def _read_spans(
    generators: Any, source: Source, starts: np.ndarray, span: int, room: Passage
) -> tuple[int, int]:
    generator, tokens, kept, count = generators[0], room.tokens, ONE, np.uint64(0)
    tokens[0] = SENTENCE_END
    for start in starts:
        stop = min(start + span, len(source.ids))
        first = kept
        kept = _read_context(generator, source, start, -1, tokens, kept)
        for offset in range((kept - first) >> ONE):
            left, right = first + np.uint64(offset), kept - np.uint64(offset + 1)
            tokens[left], tokens[right] = tokens[right], tokens[left]

        first = kept
        for token in source.ids[start:stop]:
            tokens[kept] = token
            kept += np.uint64(happens(generator, _chance(source.keep_chances, token)))
        for position in range(first, kept):
            room.centers[count] = position
            count += np.uint64(happens(generator, _chance(source.center_chances, tokens[position])))

        kept = _read_context(generator, source, stop - 1, 1, tokens, kept)
        tokens[kept] = SENTENCE_END
        kept += ONE
    return np.int64(kept), np.int64(count)


@bare_inlined
def _read_context(
    generator: Any, source: Source, edge: int, direction: int, tokens: np.ndarray, kept: np.uint64
) -> np.uint64:
    """Append up to a window of kept words beyond `edge`, from its own part of the text."""
    full, position = kept + np.uint64(source.window), edge + direction
    while (
        kept < full
        and 0 <= position < len(source.ids)
        and source.ids[position] != SENTENCE_END
        and source.held_out[position // source.stretch] == source.held_out[edge // source.stretch]
    ):
        tokens[kept] = source.ids[position]
        kept += np.uint64(happens(generator, _chance(source.keep_chances, tokens[kept])))
        position += direction
    return kept


@bare_inlined
def _chance(chances: np.ndarray, token: int) -> int:
    return chances[np.uint64(min(token + 1, len(chances) - 1))]
