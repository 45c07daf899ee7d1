"""Spells new texts as a corpus was spelt: by the encoder's own steps, but in memory."""

from collections.abc import Iterable, Sequence

import numpy as np

from w2vlab.errors import InputError
from w2vlab.text import words
from w2vlab.text.encoder import (
    LEFT_OUT,
    not_a_token,
    reserved_ids,
    rules_of,
    spell_pieces,
    whole_pieces,
)
from w2vlab.text.files import as_paragraph
from w2vlab.text.phrases import PhraseTable
from w2vlab.text.pieces import PIECE_END, PieceTable, spell_directly
from w2vlab.text.store import SENTENCE_END
from w2vlab.text.tokenizer import Joins, Tokenizer

TEXT_END = -4
_MARK = "\uffff"  # the piece that stands for TEXT_END; Unicode keeps it for such inner uses
_TABLE_FROM = 1 << 15  # bytes


class Spelling:
    """A tokenizer with its phrases made ready. It never changes, so threads may share it."""

    def __init__(self, tokenizer: Tokenizer, vocabulary: Iterable[str]) -> None:
        self.tokenizer, self.rules = tokenizer, rules_of(tokenizer)
        self.reserved = reserved_ids(tokenizer)
        passes = tokenizer.findings.joins
        if tokenizer.phrases and not passes:
            passes = [_joins_shown_by(vocabulary)] * tokenizer.phrases
        ids: dict[str, int] = {}
        self.passes = [
            PhraseTable.of(each, lambda w: ids.setdefault(w, len(ids))) for each in passes
        ]
        self.phrase_ids, self.phrase_words = ids, list(ids)


class WordIds(dict[str, int]):
    """Numbers each word when it is first looked up, after those that phrases are made of."""

    def __init__(self, spelling: Spelling) -> None:
        super().__init__(spelling.reserved)
        self._known, self._first_words = spelling.phrase_ids, spelling.phrase_words
        self._later_words: list[str] = []

    @property
    def size(self) -> int:
        """One more than the highest id."""
        return len(self._first_words) + len(self._later_words)

    def words(self, ids: np.ndarray) -> list[str]:
        """The words that have these ids."""
        first, later, size = self._first_words, self._later_words, len(self._first_words)
        return [first[each] if each < size else later[each - size] for each in ids.tolist()]

    def __missing__(self, word: str) -> int:
        if not isinstance(word, str):
            raise TypeError(word)
        self[word] = number = self._known.get(word, self.size)
        if number == self.size:
            self._later_words.append(word)
        return number


class TextSpeller:
    """Turns batches of texts into word ids, with TEXT_END after each text."""

    def __init__(self, spelling: Spelling) -> None:
        self.ids = WordIds(spelling)
        self._spelling = spelling
        self._table: PieceTable | None = None

    def of_strings(self, texts: Sequence[str]) -> np.ndarray:
        """Tokenise, leave out the stop words, and join the phrases."""
        if self._spelling.tokenizer.kind == "custom":
            raise InputError(
                "This corpus was split by a function of yours, which is not stored. "
                "Split each text with that function, and give the lists of tokens."
            )
        joined = "".join([f"{self._cleaned(text)} {_MARK}\n\n" for text in texts])
        ids = np.concatenate(list(map(self._of_block, whole_pieces([joined]))))
        ids = ids[ids != LEFT_OUT]
        for phrases in self._spelling.passes:
            ids = ids[: phrases.join(ids, np.zeros(self.ids.size, np.int64))]
        return ids[ids != SENTENCE_END]

    def of_tokens(self, texts: Iterable[Sequence[str]]) -> np.ndarray:
        """Take the tokens as they are given, but for stop words, which have no id."""
        found: list[int] = []
        for tokens in texts:
            try:
                found += map(self.ids.__getitem__, tokens)
            except TypeError:
                raise not_a_token(next(t for t in tokens if not isinstance(t, str))) from None
            found.append(TEXT_END)
        ids = np.array(found, np.int32)
        return ids[(ids >= 0) | (ids == TEXT_END)]

    def _cleaned(self, text: str) -> str:
        tokenizer, text = self._spelling.tokenizer, as_paragraph(text)
        if tokenizer.kind == "words":
            text = words.without_formatting(text)
            if tokenizer.findings.wrapped and not tokenizer.findings.segmented:
                text = words.rejoin_chinese(text)
        return text.replace(_MARK, "\ufffd")

    def _of_block(self, block: str) -> np.ndarray:
        data, rules = block.encode(errors="ignore"), self._spelling.rules
        newlines_to_break = 2 if self._spelling.tokenizer.findings.wrapped else 1
        if self._table is None:
            if len(data) < _TABLE_FROM:
                return spell_directly(data, newlines_to_break, self._spell, rules)
            self._table = PieceTable(self._spell, rules)
        return self._table.spell_out(self._table.number(data, newlines_to_break))

    def _spell(self, pieces: str) -> np.ndarray:
        """A PieceTable's speller. It is given each piece once, and so the mark at most once."""
        tokenizer = self._spelling.tokenizer
        segment, parts = not tokenizer.findings.segmented, []
        for part in pieces.partition(f"{_MARK} "):
            if part.startswith(_MARK):
                parts.append(np.array([TEXT_END, PIECE_END], np.int32))
            elif part:
                parts.append(spell_pieces(tokenizer, self.ids, segment, part))
        return np.concatenate(parts)


def _joins_shown_by(vocabulary: Iterable[str]) -> Joins:
    """For a model that did not keep its joins: each way to make its phrases, commonest first."""
    return [
        (word[:place], word[place + 1 :], -float(rank))
        for rank, word in enumerate(vocabulary)
        if "_" in word
        for place in range(1, len(word) - 1)
        if word[place] == "_"
    ]
