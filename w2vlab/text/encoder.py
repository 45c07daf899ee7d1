"""Streams text into a file of word ids, then ranks the words by frequency."""

import hashlib
import itertools
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from w2vlab import disk
from w2vlab.compiled import kernel
from w2vlab.errors import InputError
from w2vlab.text import words
from w2vlab.text.pieces import MAX_BLOCK, PIECE_END, ByteRules, Numbered, PieceTable, byte_rules
from w2vlab.text.store import SENTENCE_END
from w2vlab.text.tokenizer import Findings, SplitFunction, Tokenizer

LEFT_OUT = -2
_BLOCK = MAX_BLOCK // 2
_BLOCKS_AHEAD = 2
_IDS_AT_ONCE = 1 << 18
_WHITESPACE = "\n \t"


class Encoder:
    """Appends word ids to a file. Until `rank_words`, they are in order of first appearance."""

    def __init__(self, path: Path, tokenizer: Tokenizer, split: SplitFunction | None) -> None:
        self._path, self._tokenizer, self._split = path, tokenizer, split
        # Looking up a new word numbers it, at the speed of C.
        self._ids: dict[str, int] = defaultdict(itertools.count().__next__)
        self._ids.update(reserved_ids(tokenizer))
        self._reserved = len(self._ids)
        self._tables: dict[bool, PieceTable] = {}
        self._counts = np.zeros(0, np.int64)
        self._last = SENTENCE_END
        self._wrapped: Counter[bool | None] = Counter()  # bytes, by how they were read
        self._segment: Counter[bool | None] = Counter()

    def add_text(self, blocks: Iterable[str]) -> None:
        """Add one document, which comes in blocks that are cut anywhere."""
        if self._split is not None:
            self._add_lines(whole_pieces(blocks), self._split)
        else:
            self._add_pieces(whole_pieces(blocks))
        self._write(np.array([SENTENCE_END], np.int32))

    def add_sentences(self, sentences: Iterable[Iterable[str]]) -> None:
        """Add sentences whose tokens are kept as given."""
        ended = itertools.chain.from_iterable(zip(sentences, itertools.repeat([words.BREAK])))
        self._add_tokens(itertools.chain.from_iterable(ended))

    def vocabulary(self) -> tuple[list[str], np.ndarray]:
        """The words so far, by id, and their counts."""
        found = list(itertools.islice(self._ids, self._reserved, None))
        if not set(map(type, found)) <= {str}:
            for word in found:
                if not isinstance(word, str):
                    raise not_a_token(word)
            found = list(map(str, found))
        return found, self._counts[: len(found)]

    def findings(self) -> Findings:
        """How most of the text so far was laid out."""
        wrapped, segment = self._wrapped, self._segment
        return Findings(wrapped[True] > wrapped[False], segment[False] > segment[True])

    def _add_tokens(self, tokens: Iterator[str]) -> None:
        while batch := list(itertools.islice(tokens, _IDS_AT_ONCE)):
            try:
                ids = np.fromiter(map(self._ids.__getitem__, batch), np.int32, len(batch))
            except TypeError:
                raise not_a_token(next(t for t in batch if not isinstance(t, str))) from None
            self._write(ids)

    def _add_lines(self, blocks: Iterable[str], split: SplitFunction) -> None:
        def tokens(line: str) -> Iterable[str]:
            result = split(line) if line.strip() else ()
            if isinstance(result, str) or not isinstance(result, Iterable):
                raise InputError(
                    f"The tokenizer function must return a list of words, not {result!r:.60}."
                )
            return result

        for block in blocks:
            *lines, unfinished = block.split("\n")
            self.add_sentences(map(tokens, lines))
            self._add_tokens(iter(tokens(unfinished)))

    def _add_pieces(self, blocks: Iterable[str]) -> None:
        """A second thread numbers each block while this one writes the last and reads on."""
        waiting: list[tuple[PieceTable, Future[Numbered]]] = []
        with ThreadPoolExecutor(1) as worker:
            for block, table, newlines_to_break in self._laid_out(blocks):
                if not waiting and len(block) < _BLOCK // 4:  # not worth starting the thread
                    self._write(table.spell_out(table.number(block, newlines_to_break)))
                    continue
                waiting.append((table, worker.submit(table.number, block, newlines_to_break)))
                if len(waiting) > _BLOCKS_AHEAD:
                    table, numbered = waiting.pop(0)
                    self._write(table.spell_out(numbered.result()))
            for table, numbered in waiting:
                self._write(table.spell_out(numbered.result()))

    def _laid_out(self, blocks: Iterable[str]) -> Iterator[tuple[bytes, PieceTable, int]]:
        """Each block, the table that suits its Chinese, and how many newlines end a sentence."""
        prose = self._tokenizer.kind == "words"
        wrapped = segment = None
        for block in blocks:
            if prose:
                block = words.without_formatting(block)
                wrapped = words.is_hard_wrapped(block) if wrapped is None else wrapped
            data = block.encode(errors="ignore")
            if prose and segment is None and words.may_hold_chinese(data):
                segment = words.needs_segmenting(block)
            if wrapped and segment:
                data = words.rejoin_chinese(block).encode(errors="ignore")
            self._wrapped[wrapped] += len(data)
            self._segment[segment] += len(data)
            yield data, self._table(segment is not False), 2 if wrapped else 1

    def _table(self, segment: bool) -> PieceTable:
        if segment not in self._tables:
            spell = partial(spell_pieces, self._tokenizer, self._ids, segment)
            self._tables[segment] = PieceTable(spell, rules_of(self._tokenizer))
        return self._tables[segment]

    def _write(self, ids: np.ndarray) -> None:
        if len(self._counts) < len(self._ids):
            self._counts = np.pad(self._counts, (0, len(self._ids)))
        kept = _tidy_and_count(ids, self._last, self._counts)
        if kept:
            self._last = int(ids[kept - 1])
            with disk.writing(self._path), self._path.open("ab") as file:
                file.write(ids[:kept].data)


def reserved_ids(tokenizer: Tokenizer) -> dict[str, int]:
    """The negative ids of tokens that are no words."""
    left_out = ["", *tokenizer.stop_words, *map(tokenizer.fold, tokenizer.stop_words)]
    return dict.fromkeys(left_out, LEFT_OUT) | {words.BREAK: SENTENCE_END, words.GAP: PIECE_END}


def rules_of(tokenizer: Tokenizer) -> ByteRules:
    """What may be done to a text's bytes before its pieces are spelled."""
    if tokenizer.kind != "words":
        return byte_rules()
    return byte_rules(not tokenizer.keep_case, words.INERT, words.INERT_AT_END)


def spell_pieces(tokenizer: Tokenizer, ids: dict[str, int], segment: bool, text: str) -> np.ndarray:
    """The word ids of pieces that are each followed by a space, with PIECE_END for the spaces."""
    text = tokenizer.fold(text)
    if text.isascii() and (tokenizer.kind != "words" or text.encode().replace(b" ", b"").isalnum()):
        pieces = text.split(" ")[:-1]  # each is one word, as in text8
        spelled = np.full((len(pieces), 2), PIECE_END, np.int32)
        spelled[:, 0] = np.fromiter(map(ids.__getitem__, pieces), np.int32, len(pieces))
        return spelled.ravel()
    tokens: Iterable[str]
    if tokenizer.kind == "words":
        tokens = words.split_pieces(text, segment)
    else:
        tokens = text.replace(" ", f" {words.GAP} ").split()  # Unicode has more spaces than ASCII
    return np.fromiter(map(ids.__getitem__, tokens), np.int32)


def not_a_token(token: object) -> InputError:
    return InputError(
        f"Each token must be a string, but one is the {type(token).__name__} {token!r:.60}. "
        "Give a list of sentences, each a string or a list of strings."
    )


def whole_pieces(blocks: Iterable[str]) -> Iterator[str]:
    """Cut a text again, into blocks that split no word and no run of white space."""
    held: list[str] = []
    size = 0
    for block in blocks:
        for start in range(0, len(block), _BLOCK):
            held.append(block[start : start + _BLOCK])
            size += len(held[-1])
            while size >= _BLOCK:
                text = "".join(held)
                cut = _last_gap(text[:MAX_BLOCK])
                yield text[:cut]
                held, size = [text[cut:]], len(text) - cut
    yield "".join(held)


def _last_gap(text: str) -> int:
    """The best place to cut: before the last line, or else before the last word."""
    for gap in _WHITESPACE:
        if (found := text.rfind(gap, len(text) // 2)) > 0:
            return len(text[:found].rstrip(_WHITESPACE)) or found
    return max(text.rfind(mark) for mark in "。，！？.,") + 1 or len(text)


@kernel
def _tidy_and_count(ids: np.ndarray, last: int, counts: np.ndarray) -> int:
    """Drop stop words and empty sentences in place, count the rest, and say how many ids stay."""
    kept = 0
    for word in ids:
        if word >= 0:
            counts[word] += 1
        elif word != SENTENCE_END or last == SENTENCE_END:
            continue
        ids[kept] = last = word
        kept += 1
    return kept


@kernel
def _renumber(ids: np.ndarray, ranks: np.ndarray) -> None:
    for position in range(len(ids)):
        if ids[position] >= 0:
            ids[position] = ranks[ids[position]]


def rank_words(
    path: Path, vocabulary: list[str], counts: np.ndarray
) -> tuple[list[str], np.ndarray, bytes]:
    """Renumber a file of ids by falling count. Of two equal words, the first to appear leads.

    Returns the words and counts in the new order, and a digest of the new file.
    """
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    ranks = np.empty(len(counts), np.int32)
    ranks[order] = np.arange(len(order))
    digest = hashlib.sha256()
    buffer = np.empty(_IDS_AT_ONCE, np.int32)
    with path.open("r+b") as file:
        while size := file.readinto(buffer.data):
            ids = buffer[: size // buffer.itemsize]
            _renumber(ids, ranks)
            digest.update(ids.data)
            file.seek(-size, 1)
            file.write(ids.data)
    return list(map(vocabulary.__getitem__, order.tolist())), counts[order], digest.digest()
