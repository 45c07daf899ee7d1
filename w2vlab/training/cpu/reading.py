"""An epoch's text as chunks: short spans in random order, subsampled and without rare words.

Each span brings the words around it along as context, so no window is cut at a span's edge.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc, noalloc_inlined
from w2vlab.compiled.simd import LANES, prefetch
from w2vlab.text import SENTENCE_END
from w2vlab.training.cpu.pairs import ONE, PAIR, put, separate
from w2vlab.training.cpu.sampling import CERTAIN, alias_table, as_chances, happens
from w2vlab.training.task import Task


class Text(NamedTuple):
    """A corpus, how to read it, and room for one round of it."""

    ids: np.ndarray
    stretch: int
    held_out: np.ndarray  # For each `stretch` ids, whether they are set aside.
    # For SENTENCE_END, each id, and all later ids: the chance to stay in the text,
    keep_chances: np.ndarray
    center_chances: np.ndarray  # then to be a centre,
    rows: np.ndarray  # and the row that stands for it in `tokens`.
    window: int
    radii: np.ndarray  # An alias table of how far a window goes, less one.
    span: int  # It divides `stretch`.
    spans_in_a_round: int
    starts: np.ndarray  # Of the chunk's spans.
    tokens: np.ndarray  # The spans as read, with an equal part for each shard.
    centers: np.ndarray  # [shard]: pairs of each centre's position in `tokens` and its row.


def new_text(task: Task, rows: np.ndarray, span: int, spans: int, shards: int) -> Text:
    """For rounds in which each shard reads that many `spans`. `rows` has each word's row."""
    words, window = task.vocabulary.of_ids, task.settings.window

    def by_id(by_word: np.ndarray, at_end: int, otherwise: int) -> np.ndarray:
        return np.concatenate([[at_end], np.append(by_word, otherwise)[words], [otherwise]])

    return Text(
        ids=task.ids,
        stretch=task.stretch,
        held_out=task.held_out,
        keep_chances=by_id(as_chances(task.stays_in_text), CERTAIN, 0).astype(np.uint32),
        center_chances=by_id(as_chances(task.becomes_center), 0, 0).astype(np.uint32),
        rows=by_id(rows, SENTENCE_END, SENTENCE_END).astype(np.int32),
        window=window,
        radii=alias_table(-np.diff(task.by_distance, append=0)),
        span=span,
        spans_in_a_round=spans * shards,
        starts=np.zeros(0, np.int64),
        tokens=separate(shards, spans * (span + 2 * window + 1), np.int32).ravel(),
        centers=separate(shards, spans * span, PAIR),
    )


def chunks(
    text: Text, rounds: int, held_out: bool, random: np.random.Generator
) -> Iterator[tuple[Text, float, float]]:
    """The text set to each chunk of `rounds`, with the share of the epoch done before and after."""
    stretches = random.permutation(np.flatnonzero(text.held_out == held_out))
    in_a_stretch = text.stretch // text.span
    spans = len(stretches) * in_a_stretch
    count = -(-spans // (rounds * text.spans_in_a_round))
    for chunk in range(count):
        numbers = random.permutation(range(chunk * spans // count, (chunk + 1) * spans // count))
        starts = stretches[numbers // in_a_stretch] * text.stretch
        starts += numbers % in_a_stretch * text.span
        yield (
            text._replace(starts=starts[starts < len(text.ids)]),
            chunk / count,
            (chunk + 1) / count,
        )


@noalloc
def read_shard(text: Text, first_span: int, shard: int, state: Any) -> None:
    """Subsample one shard of the round that begins at `first_span`, and choose its centres."""
    tokens, centers, shards = text.tokens, text.centers[shard], len(text.centers)
    kept, count = np.uint64(shard * len(tokens) // shards), np.uint64(0)
    tokens[kept] = SENTENCE_END
    kept += ONE
    end = min(first_span + text.spans_in_a_round, len(text.starts))
    # Where the spans do not go round, a random shard is the first to get one more.
    for number in range(first_span + (shard + text.starts[0] // text.span) % shards, end, shards):
        start, later = text.starts[number], text.starts[min(number + shards, len(text.starts) - 1)]
        stop, opening = min(start + text.span, len(text.ids)), kept
        for place in range(later, later + text.span, LANES):
            prefetch(text.ids, place, False)
        kept = _read_context(state, text, start, -1, tokens, kept)
        for offset in range((kept - opening) >> ONE):
            left, right = opening + np.uint64(offset), kept - np.uint64(offset + 1)
            tokens[left], tokens[right] = tokens[right], tokens[left]

        first = kept
        for token in text.ids[start:stop]:
            tokens[kept] = token
            kept += np.uint64(happens(state, _entry(text.keep_chances, token)))
        for position in range(first, kept):
            token = tokens[position]
            put(centers, count, position, _entry(text.rows, token))
            count += np.uint64(happens(state, _entry(text.center_chances, token)))

        kept = _read_context(state, text, stop - 1, 1, tokens, kept)
        for position in range(opening, kept):
            tokens[position] = _entry(text.rows, tokens[position])
        tokens[kept] = SENTENCE_END
        kept += ONE
    state.centers, state.end = count, kept


@noalloc_inlined
def _read_context(
    source: Any, text: Text, edge: int, direction: int, tokens: np.ndarray, kept: np.uint64
) -> np.uint64:
    """Append up to a window of kept words beyond `edge`, from its own part of the text."""
    full, position, stretch = kept + np.uint64(text.window), edge + direction, edge // text.stretch
    while kept < full and 0 <= position < len(text.ids) and text.ids[position] != SENTENCE_END:
        if np.uint64(position - stretch * text.stretch) >= np.uint64(text.stretch):
            stretch += direction
            if text.held_out[stretch] != text.held_out[stretch - direction]:
                break
        tokens[kept] = text.ids[position]
        kept += np.uint64(happens(source, _entry(text.keep_chances, tokens[kept])))
        position += direction
    return kept


@noalloc_inlined
def _entry(table: np.ndarray, token: int) -> int:
    return table[np.uint64(min(token + 1, len(table) - 1))]
