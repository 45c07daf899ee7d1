"""Following a few pinned words and analogies through a run, epoch by epoch."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from w2vlab.embedding import Projection, Vectors, probe_analogy
from w2vlab.errors import InputError
from w2vlab.wording import counted

if TYPE_CHECKING:
    import pandas as pd

MOST_PINS = 50
_NEIGHBOURS = 10
_BETWEEN = re.compile(r"[,;\n，；、]")


def parse_pins(pins: str | Iterable[str | Sequence[str]], vocabulary: Vectors) -> list[list[str]]:
    """Each pin as one word or the four of an analogy, spelled as in the vocabulary.

    One string may list several, with commas or line breaks between them.
    """
    if isinstance(pins, str):
        pins = [pins] if pins in vocabulary else filter(None, map(str.strip, _BETWEEN.split(pins)))
    parsed = []
    for pin in pins:
        words = ([pin] if pin in vocabulary else pin.split()) if isinstance(pin, str) else pin
        if len(words) not in (1, 4):
            raise InputError(
                f"{pin!r} cannot be followed. Give one word, or the four of an analogy: "
                "'man woman king queen'. Put commas between pins."
            )
        try:
            spelled = [vocabulary.words[vocabulary.index(word)] for word in words]
        except InputError as error:
            raise InputError(f"A word that is pinned to be followed is unknown. {error}") from error
        if spelled not in parsed:
            parsed.append(spelled)
    if len(parsed) > MOST_PINS:
        raise InputError(f"A run can follow {MOST_PINS} words and analogies, not {len(parsed)}.")
    return parsed


def pin_label(pin: Sequence[str]) -> str:
    """A word as it is, and an analogy as "man : woman = king : queen"."""
    return "{} : {} = {} : {}".format(*pin) if len(pin) == 4 else pin[0]


@dataclass(frozen=True, eq=False)
class Trail:
    """What became of the pins. Each array has an entry for each epoch so far."""

    pins: Sequence[Sequence[str]]
    vocabulary: Sequence[str]
    arrays: Mapping[str, np.ndarray] = field(default_factory=dict, repr=False)

    @property
    def words(self) -> list[str]:
        """The pinned words, and those of the pinned analogies."""
        return list(dict.fromkeys(word for pin in self.pins for word in pin))

    @property
    def epochs(self) -> int:
        """How many epochs it has followed."""
        return len(self.arrays.get("unit", ()))

    def observe(self, vectors: Vectors) -> dict[str, object]:
        """What one epoch adds to each array."""
        nearest = [vectors.most_similar(word, topn=_NEIGHBOURS) for word in self.words]
        probes = [probe_analogy(vectors, a, b, c, d, topn=1) for a, b, c, d in self._questions]
        return {
            "unit": vectors.unit_of([vectors.index(word) for word in self.words]),
            "neighbours": [[vectors.index(word) for word, _ in found] for found in nearest],
            "cosines": [[cosine for _, cosine in found] for found in nearest],
            "ranks": [probe.expected_rank or np.nan for probe in probes],
            "answers": [vectors.index((p.answers or [p.unmasked_winner])[0][0]) for p in probes],
        }

    @property
    def neighbours(self) -> pd.DataFrame:
        """Columns: epoch, word, rank, neighbour, cosine."""
        rows = self.arrays["neighbours"]
        return self._by_epoch(
            {"word": self.words, "rank": range(1, rows.shape[2] + 1)},
            neighbour=[self.vocabulary[row] for row in rows.ravel()],
            cosine=self.arrays["cosines"].ravel(),
        )

    @property
    def ranks(self) -> pd.DataFrame:
        """Columns: epoch, analogy, rank (of the expected word) and answer (the word that won)."""
        return self._by_epoch(
            {"analogy": list(map(pin_label, self._questions))},
            rank=self.arrays["ranks"].ravel(),
            answer=[self.vocabulary[row] for row in self.arrays["answers"].ravel()],
        )

    @property
    def places(self) -> pd.DataFrame:
        """Columns: epoch, word, x, y. One projection, fitted to the last epoch, serves them all."""
        return self.places_of(self.words)

    def places_of(self, words: Sequence[str]) -> pd.DataFrame:
        """`places` for some of the pinned words, in the projection that suits them alone."""
        words = list(dict.fromkeys(words))
        if not words or not set(words) <= set(self.words):
            raise InputError(f"Choose among the words that were followed: {', '.join(self.words)}.")
        unit = self.arrays["unit"][:, list(map(self.words.index, words))]
        everything = unit.reshape(-1, unit.shape[2])
        # One or two places span no plane, so their whole paths choose it.
        x, y = Projection.fit(unit[-1] if unit.shape[1] > 2 else everything).apply(everything).T
        return self._by_epoch({"word": words}, x=x, y=y)

    @property
    def _questions(self) -> list[Sequence[str]]:
        return [pin for pin in self.pins if len(pin) == 4]

    def _by_epoch(self, levels: dict[str, Iterable[object]], **columns: object) -> pd.DataFrame:
        import pandas as pd

        levels = {"epoch": range(1, self.epochs + 1)} | levels
        index = pd.MultiIndex.from_product(list(levels.values()), names=list(levels))
        return pd.DataFrame(columns, index=index).reset_index()

    def __repr__(self) -> str:
        return f"<Trail of {counted(len(self.pins), 'pin')} over {counted(self.epochs, 'epoch')}>"
