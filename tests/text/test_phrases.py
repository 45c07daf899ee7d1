import itertools
import math
from collections import Counter
from unittest import mock

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from w2vlab.text import Corpus, phrases


def naive_pass(sentences, threshold):
    counts = Counter(itertools.chain(*sentences))
    total = counts.total()
    pairs = Counter(pair for sentence in sentences for pair in itertools.pairwise(sentence))
    scores = {
        (a, b): float(np.log(n * total / counts[a] / counts[b]) / np.log(total / n))
        for (a, b), n in pairs.items()
        if n >= 5 and a != b
    }
    for sentence in sentences:
        joined, rest = [], list(sentence)
        while rest:
            score, rival = (scores.get(tuple(rest[i : i + 2]), -math.inf) for i in (0, 1))
            size = 2 if score > threshold and score >= rival else 1
            joined.append("_".join(rest[:size]))
            del rest[:size]
        yield joined


CHUNKS = st.sampled_from(["a b", "a b c", "c d", "a", "d", "e", "e e", "a_b", "f g h"])
SENTENCES = st.lists(st.lists(CHUNKS, min_size=1, max_size=6), min_size=15, max_size=40)


@given(SENTENCES, st.sampled_from([0.1, 0.3, 0.6]), st.integers(1, 2))
def test_matches_a_plain_version_when_counts_spill_to_several_files(chunks, threshold, passes):
    sentences = [" ".join(sentence).split() for sentence in chunks]
    with mock.patch.object(phrases, "_CHUNK", 11):
        corpus = Corpus.from_sentences(sentences, phrases=passes, phrase_threshold=threshold)
    for _ in range(passes):
        sentences = list(naive_pass(sentences, threshold))
    assert list(corpus.sentences()) == sentences
    assert corpus.counts == Counter(itertools.chain(*sentences))
    assert corpus.frequencies.tolist() == sorted(corpus.frequencies, reverse=True)


def test_each_pass_can_lengthen_a_name():
    random = np.random.default_rng(0)
    names = ["New York", "New York Times", "the times", "something new"]
    lines = [f"w{random.integers(50)} {name} w{random.integers(50)}" for name in names * 30]
    once, twice = (Corpus.from_sentences(lines, phrases=passes) for passes in (1, 2))
    assert once.counts[once.tokenizer.normalize("New York")] == 60
    assert twice.counts["new_york_times"] == twice.counts["new_york"] == 30
    assert "york" not in once.counts


def test_a_text_with_no_phrases():
    assert Corpus.from_sentences(["one"], phrases=2).words == ["one"]
