import math
from collections import Counter
from unittest import mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vlab import Corpus, InputError, why_close
from w2vlab.text import evidence

PETS = ["the cat drinks milk", "the dog drinks water", "the car needs the fuel of the city"] * 3


def company(sentences, word, window):
    return Counter(
        other
        for sentence in sentences
        for at, token in enumerate(sentence)
        if token == word
        for other in sentence[max(at - window, 0) : at] + sentence[at + 1 : at + 1 + window]
    )


@given(
    st.lists(st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=25), max_size=8),
    st.integers(1, 6),
)
def test_counts_weights_and_snippets_match_a_plain_count(sentences, window):
    sentences = [["a", "c"], *sentences, ["x"] * 9, ["c", "b"]]
    totals = Counter(token for sentence in sentences for token in sentence)
    with mock.patch.object(evidence, "_TOKENS_AT_ONCE", 7):
        found = why_close(sentences, "a", "b", window=window)
    both = [company(sentences, word, window) for word in "ab"]
    expected = {}
    for context in both[0].keys() & both[1].keys() - {"a", "b"}:
        lifts = [near[context] / (near.total() * totals[context] / totals.total()) for near in both]
        pairs = zip(lifts, both, strict=True)
        expected[context] = min(math.log(lift) * math.log1p(near[context]) for lift, near in pairs)
    table = found.contexts[found.contexts["weight"] > 1e-9]
    assert dict(zip(table["context"], table["weight"], strict=True)) == pytest.approx(
        {context: weight for context, weight in expected.items() if weight > 1e-9}
    )
    assert table["second_count"].tolist() == [both[1][context] for context in table["context"]]
    assert found.together == both[0]["b"] and bool(found.together_snippet) == bool(found.together)
    written = [f"^{''.join(sentence)}$" for sentence in sentences]
    for context, snippets in found.snippets.items():
        for word, snippet in zip("ab", snippets, strict=True):
            assert (snippet.tokens[snippet.word], snippet.tokens[snippet.context]) == (
                word,
                context,
            )
            assert abs(snippet.word - snippet.context) <= window
            passage = "".join(snippet.tokens)
            passage = "^" * (not snippet.cut_before) + passage + "$" * (not snippet.cut_after)
            assert any(passage in sentence for sentence in written)


def test_association_outranks_frequency():
    found = why_close(PETS, "Cat", "dog")
    assert found.contexts["context"][0] == "drinks" and found.occurrences == (3, 3)
    assert list(map(str, found.snippets["drinks"])) == [
        "the [cat] [drinks] milk",
        "the [dog] [drinks] water",
    ]
    assert "drinks" not in why_close(PETS, "cat", "dog", min_count=7).snippets


def test_one_endless_sentence_gives_short_snippets():
    filler = [f"w{number}" for number in range(500)]
    found = why_close([[*filler, "cat", "purrs", *filler, "lion", "purrs", *filler]], "cat", "lion")
    snippet = str(found.snippets["purrs"][0])
    assert snippet.startswith("… w494 ") and snippet.endswith("[cat] [purrs] w0 w1 w2 w3 w4 w5 …")


def test_words_that_stand_alone_share_nothing():
    assert why_close([["a"], ["b"]], "a", "b").contexts.empty


def test_bad_requests_say_why():
    corpus = Corpus.from_sentences(PETS)
    with pytest.raises(InputError, match="Did you mean 'drinks'"):
        why_close(corpus, "drinkz", "dog")
    with pytest.raises(InputError, match="two different words"):
        why_close(corpus, "dog", "DOG")
    with pytest.raises(InputError, match="window must be"):
        why_close(corpus, "cat", "dog", window=0)
