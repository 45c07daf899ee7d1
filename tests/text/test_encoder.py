"""The compiled path against plain Python."""

import string
from collections import Counter
from unittest import mock

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from w2vlab.text import SENTENCE_END, Corpus, Tokenizer, encoder, pieces, words

# Lengths around 8, 12 and 20 bytes, with long common beginnings, exercise the table's comparisons.
TOKEN = st.builds(
    str.__add__,
    st.sampled_from(["", "a" * 7, "a" * 11, "a" * 19]),
    st.text("abé酒", min_size=1, max_size=3),
)
GAP = st.sampled_from([" ", "  ", "\t", "\n", " \n\n ", "\u00a0"])
TEXT = st.lists(st.builds(str.__add__, TOKEN, GAP), min_size=1, max_size=150).map("".join)


def assert_encodes(corpus, sentences):
    counts = Counter(word for sentence in sentences for word in sentence).most_common()
    ids = {word: number for number, (word, _) in enumerate(counts)}
    assert list(corpus.counts.items()) == counts
    assert corpus.ids.tolist() == [i for s in sentences for i in [*map(ids.get, s), SENTENCE_END]]


def small_blocks():
    return mock.patch.multiple(encoder, _BLOCK=64, MAX_BLOCK=128, _IDS_AT_ONCE=16)


@given(TEXT)
def test_matches_str_split_across_blocks_and_a_table_that_keeps_filling_up(text):
    with small_blocks(), mock.patch.object(pieces, "_MAX_PIECES", 72):
        corpus = Corpus.from_sentences([text], tokenizer="whitespace")
    assert_encodes(corpus, [line.split() for line in text.split("\n") if line.split()])


@given(TEXT)
def test_own_function_matches_across_blocks(text):
    with small_blocks():
        corpus = Corpus.from_sentences([text], tokenizer=str.split)
    assert_encodes(corpus, [line.split() for line in text.split("\n") if line.split()])


@given(
    st.text(st.characters(exclude_categories=["Cc"]) | st.sampled_from("aB. '!"))
    | st.text(st.sampled_from("aB1Σ酒 .,:'_") | st.sampled_from(string.punctuation), min_size=30),
    st.booleans(),
)
def test_tokenising_each_distinct_piece_once_equals_tokenising_the_text(text, keep_case):
    text = "start " + text.encode(errors="ignore").decode()
    folded = Tokenizer(keep_case=keep_case).fold(words.without_formatting(text))
    sentences = [[]]
    for token in words.split_pieces(folded, words.needs_segmenting(text) is not False):
        if token == words.BREAK:
            sentences.append([])
        elif token != words.GAP:
            sentences[-1].append(token)
    assert_encodes(Corpus.from_sentences([text], keep_case=keep_case), [*filter(None, sentences)])


@given(st.lists(st.lists(st.text(min_size=1), min_size=1), min_size=1))
def test_token_lists_come_back_as_given(sentences):
    corpus = Corpus.from_sentences(iter(sentences))
    assert_encodes(corpus, sentences)
    assert list(corpus.sentences()) == sentences


def test_one_long_line_with_enough_words_to_collide(write):
    numbers = np.random.default_rng(0).integers(0, 150_000, 300_000)
    tokens = [f"averylongword{number}" if number % 2 else f"w{number}" for number in numbers]
    assert_encodes(Corpus.load(write("a.txt", " ".join(tokens))), [tokens])


def test_a_long_line_of_chinese_is_cut_between_words():
    with small_blocks():
        corpus = Corpus.from_sentences(["酒店的房间很干净，" * 100])
    assert corpus.counts == dict.fromkeys(["酒店", "的", "房间", "很", "干净"], 100)


def test_paragraph_breaks_survive_block_edges():
    paragraph = "a line that runs on and\non to a second one. And\nthen a heading\n\n"
    text = "a line that runs on and\non and then it is over.\n\n" + paragraph * 50
    whole = Corpus.from_sentences([text])
    with small_blocks():
        assert Corpus.from_sentences([text]).fingerprint == whole.fingerprint
    assert whole.n_sentences == 101


def test_a_line_of_punctuation_is_no_paragraph_break():
    text = (
        "a line that runs on and\non to a second one. And\n" * 20 + "so it runs on\n***\nto here."
    )
    assert list(Corpus.from_sentences([text]).sentences())[-1][-3:] == ["on", "to", "here"]


def test_pieces_too_long_for_a_slot_to_hold_their_length():
    tokens = ["a" * size for size in (2046, 2047, 2048, 2049, 5000)] * 2
    assert_encodes(Corpus.from_sentences([" ".join(tokens)]), [tokens])
