"""An epoch's text as passages: short spans in random order, subsampled and without rare words.

Each span brings the words around it along as context, so no window is cut at a span's edge.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc_inlined, noalloc_kernel
from w2vlab.compiled.simd import LANES, prefetch
from w2vlab.text import SENTENCE_END
from w2vlab.training.links import LINK, ONE, by_lane, put
from w2vlab.training.sampling import CERTAIN, as_chances, happens

_USUAL_STRETCH = 1024
_STRETCH_COUNTS = 128, 1 << 20  # Stretches shrink or grow to keep their number between these.
_FEWEST_SPANS_IN_A_LANE = 4


class Text(NamedTuple):
    """A corpus, how to read it, and room for one passage."""

    ids: np.ndarray
    stretch: int
    held_out: np.ndarray  # For each `stretch` ids, whether they are set aside.
    # For SENTENCE_END, each word, and all rarer words: the chance to stay in the text,
    keep_chances: np.ndarray
    center_chances: np.ndarray  # then to be a centre,
    rows: np.ndarray  # and the row that stands for it in `tokens`.
    window: int
    span: int  # It divides `stretch`.
    starts: np.ndarray  # Of the passage's spans.
    tokens: np.ndarray  # The spans as read, with an equal part for each lane.
    centers: np.ndarray  # [lane]: links from each centre's position in `tokens` to its row.


def new_text(
    ids: np.ndarray,
    validation: float,
    keep: np.ndarray,
    center: np.ndarray,
    rows: np.ndarray,
    window: int,
    length: int,
    lanes: int,
) -> Text:
    """For passages of about `length` ids. What is held out depends on the text and share alone."""
    fewest, most = _STRETCH_COUNTS
    stretch = _power_of_two_below(max(min(_USUAL_STRETCH, len(ids) / fewest), len(ids) / most))
    stretches = np.arange(-(-len(ids) // stretch) + 1)
    span = min(stretch, _power_of_two_below(length / lanes / _FEWEST_SPANS_IN_A_LANE))
    spans = max(length // (span * lanes), 1)
    return Text(
        ids=np.asarray(ids),
        stretch=stretch,
        held_out=np.diff(np.floor(stretches * validation + 0.5)) > 0,
        keep_chances=np.concatenate([[CERTAIN], as_chances(keep), [0]]).astype(np.uint32),
        center_chances=np.concatenate([[0], as_chances(center), [0]]).astype(np.uint32),
        rows=np.concatenate([[SENTENCE_END], rows, [SENTENCE_END]]).astype(np.int32),
        window=window,
        span=span,
        starts=np.zeros(spans * lanes, np.int64),
        tokens=by_lane(lanes, spans * (span + 2 * window + 1), np.int32).ravel(),
        centers=by_lane(lanes, spans * span, LINK),
    )


def passages(
    text: Text, held_out: bool, random: np.random.Generator
) -> Iterator[tuple[Text, float, float]]:
    """The text set to each passage in turn, with the share of the epoch done before and after."""
    starts = np.arange(0, len(text.ids), text.span)
    starts = random.permutation(starts[text.held_out[starts // text.stretch] == held_out])
    for first in range(0, len(starts), len(text.starts)):
        chosen = starts[first : first + len(text.starts)]
        yield text._replace(starts=chosen), first / len(starts), (first + len(chosen)) / len(starts)


def _power_of_two_below(number: float) -> int:
    return 1 << (max(int(number), 1).bit_length() - 1)


@noalloc_kernel
def read_passage(text: Text, lanes: Any, lane: int) -> None:
    """Subsample one lane's share of the spans into its tokens, and choose its centres."""
    source, tokens, centers = lanes[lane], text.tokens, text.centers[lane]
    kept, count = np.uint64(lane * len(tokens) // len(lanes)), np.uint64(0)
    tokens[kept] = SENTENCE_END
    kept += ONE
    for number in range(lane, len(text.starts), len(lanes)):
        start, later = (
            text.starts[number],
            text.starts[min(number + len(lanes), len(text.starts) - 1)],
        )
        stop, opening = min(start + text.span, len(text.ids)), kept
        for place in range(later, later + text.span, LANES):
            prefetch(text.ids, place, False)
        kept = _read_context(source, text, start, -1, tokens, kept)
        for offset in range((kept - opening) >> ONE):
            left, right = opening + np.uint64(offset), kept - np.uint64(offset + 1)
            tokens[left], tokens[right] = tokens[right], tokens[left]

        first = kept
        for token in text.ids[start:stop]:
            tokens[kept] = token
            kept += np.uint64(happens(source, _entry(text.keep_chances, token)))
        for position in range(first, kept):
            token = tokens[position]
            put(centers, count, position, _entry(text.rows, token))
            count += np.uint64(happens(source, _entry(text.center_chances, token)))

        kept = _read_context(source, text, stop - 1, 1, tokens, kept)
        for position in range(opening, kept):
            tokens[position] = _entry(text.rows, tokens[position])
        tokens[kept] = SENTENCE_END
        kept += ONE
    source.centers = count


@noalloc_inlined
def _read_context(
    source: Any, text: Text, edge: int, direction: int, tokens: np.ndarray, kept: np.uint64
) -> np.uint64:
    """Append up to a window of kept words beyond `edge`, from its own part of the text."""
    full, position = kept + np.uint64(text.window), edge + direction
    while (
        kept < full
        and 0 <= position < len(text.ids)
        and text.ids[position] != SENTENCE_END
        and text.held_out[position // text.stretch] == text.held_out[edge // text.stretch]
    ):
        tokens[kept] = text.ids[position]
        kept += np.uint64(happens(source, _entry(text.keep_chances, tokens[kept])))
        position += direction
    return kept


@noalloc_inlined
def _entry(table: np.ndarray, token: int) -> int:
    return table[np.uint64(min(token + 1, len(table) - 1))]
