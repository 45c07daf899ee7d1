"""One analogy question looked at closely, and word completion for typing it."""

from dataclasses import dataclass
from itertools import islice
from typing import Literal

import numpy as np

from w2vlab.embedding.cosines import Ranking, ranking, unit_rows
from w2vlab.embedding.vectors import Vectors
from w2vlab.errors import require_count

Role = Literal["a", "b", "c", "query", "answer", "expected", "other"]

_RUNNERS_UP_DRAWN = 4


@dataclass(frozen=True)
class Point:
    """A word in the picture of an analogy. The "query" is the parallelogram's fourth corner."""

    label: str
    role: Role
    x: float
    y: float


@dataclass(frozen=True)
class AnalogyProbe:
    """The answers to "a is to b as c is to ?". Words are spelled as in the vocabulary."""

    a: str
    b: str
    c: str
    answers: Ranking  # best first, without the inputs
    unmasked_winner: tuple[str, float]  # the best word if the inputs are allowed
    expected: str | None
    expected_rank: int | None  # 1 is right; None if there is no expected word, or it is an input
    expected_cosine: float | None
    points: tuple[Point, ...]  # a, b, c and the query come first
    built_from_parts: tuple[str, ...] = ()  # the inputs that are not in the vocabulary, as given


def probe_analogy(
    vectors: Vectors, a: str, b: str, c: str, expected: str | None = None, topn: int = 10
) -> AnalogyProbe:
    """Rank every word by its cosine with b − a + c, and lay the question out in a plane.

    As in scoring, the inputs are left out in every case, and the expected word counts in any.
    An input may be built from its parts, but only a word of the vocabulary can be the answer.
    """
    words = vectors.words
    corners = unit_rows(np.array([vectors[word] for word in (a, b, c)]))
    inputs = [vectors.index(word) for word in (a, b, c) if word in vectors]
    built = tuple(dict.fromkeys(word for word in (a, b, c) if word not in vectors))
    a, b, c = (word if word in built else words[vectors.index(word)] for word in (a, b, c))
    query = corners[1] + corners[2] - corners[0]
    cosines = vectors.cosines(query)
    masked = _spellings(vectors, inputs)
    answers = ranking(words, cosines, topn, without=masked)

    roles: dict[str, Role] = {word: "other" for word, _ in answers[: 1 + _RUNNERS_UP_DRAWN]}
    if answers:
        roles[answers[0][0]] = "answer"
    rank = cosine = None
    if expected:
        row = max(_spellings(vectors, [vectors.index(expected)]), key=lambda row: cosines[row])
        expected, cosine = words[row], float(cosines[row])
        if row not in masked:
            # A tie counts against the expected word, or identical vectors would all be right.
            rank = int(np.count_nonzero(np.delete(cosines, masked) >= cosines[row]))
            roles[expected] = "answer" if roles.get(expected) == "answer" else "expected"

    drawn = np.vstack([corners, query, vectors.unit_of(list(map(vectors.index, roles)))])
    labels: list[tuple[str, Role]] = [(a, "a"), (b, "b"), (c, "c"), (f"{b} − {a} + {c}", "query")]
    points = tuple(
        Point(label, role, x, y)
        for (label, role), (x, y) in zip(
            [*labels, *roles.items()], _in_plane(drawn).tolist(), strict=True
        )
    )
    [winner] = ranking(words, cosines, 1)
    return AnalogyProbe(a, b, c, answers, winner, expected or None, rank, cosine, points, built)


def _spellings(vectors: Vectors, rows: list[int]) -> list[int]:
    """These rows, and those whose words differ from theirs only in case."""
    if len(vectors.caseless_index) == len(vectors):
        return rows
    wanted = {vectors.words[row].casefold() for row in rows}
    return [row for row, word in enumerate(vectors.words) if word.casefold() in wanted]


def _in_plane(rows: np.ndarray) -> np.ndarray:
    """Coordinates in the plane through the first three rows: a at the origin, b along x, c above.

    The parallelogram keeps its true shape, and the picture holds still from epoch to epoch.
    """
    offsets = rows.astype(np.float64) - rows[0]
    along = unit_rows(offsets[1])
    rest = offsets[2] - (offsets[2] @ along) * along
    across = unit_rows(rest) if np.linalg.norm(rest) > 1e-6 else np.zeros_like(along)
    return offsets @ np.column_stack([along, across])


def completions(vectors: Vectors, prefix: str, limit: int = 10) -> list[str]:
    """The most frequent words that begin with `prefix` in any case. A whole match comes first."""
    require_count("limit", limit)
    start = prefix.strip().casefold()
    whole = [vectors.words[vectors.index(prefix.strip())]] if prefix.strip() in vectors else []
    longer = (
        vectors.words[row]
        for word, row in vectors.caseless_index.items()
        if word.startswith(start) and vectors.words[row] not in whole
    )
    return whole + list(islice(longer, limit - len(whole)))
