"""fastText's own model files, as gensim and fastText write them, and damaged."""

import gzip
import lzma
import struct
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from gensim.models import FastText
from gensim.models.fasttext import load_facebook_vectors, save_facebook_model
from gensim.test.utils import datapath
from hypothesis import given, settings
from hypothesis import strategies as st

from w2vlab.embedding import VectorFileWarning, Vectors
from w2vlab.embedding.files import fasttext
from w2vlab.errors import InputError

WORDS = ["the", "café", "酒店", "Größe", "😀", "a"]
UNSEEN = ["cafés", "大酒店", "😀😀", "x"]


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("fasttext") / "model.bin"

    def write_and_load(content, **options):
        path.write_bytes(content)
        return Vectors.load(path, **options)

    return write_and_load


def model_file(words=(b"cat", b"dog"), rows=None, **changes):
    """Word i was seen 10 − i times. With two words, rows 0 and 1 are theirs, and 2 the n-grams'."""
    said = {"version": 12, "size": 2, "model": 2, "bucket": 1, "max_n": 3, "claimed": len(words)}
    said |= changes
    rows = np.arange(2 * len(words) + 2) if rows is None else rows
    shape = said["claimed"] + said["bucket"], said["size"]
    return b"".join(
        [
            struct.pack("<2i", 793712314, said["version"]),
            struct.pack("<8i", said["size"], 5, 5, 5, 5, 1, 2, said["model"]),
            struct.pack("<4id", said["bucket"], 3, said["max_n"], 100, 1e-4),
            struct.pack("<3i2q", said["claimed"], said["claimed"], 0, 99, -1),
            *(word + struct.pack("<xqx", 10 - place) for place, word in enumerate(words)),
            struct.pack("<x2q", *shape) + np.array(rows, "<f4").tobytes(),
            struct.pack("<x2q", len(words), 2) + bytes(8 * len(words)),
        ]
    )


@pytest.mark.parametrize(
    "options",
    [{}, {"min_n": 1, "max_n": 2}, {"min_n": 5}, {"max_n": 0}, {"sg": 1, "hs": 1, "negative": 0}],
    ids=str,
)
def test_a_model_that_gensim_saved_gives_gensims_vectors(tmp_path, monkeypatch, options):
    monkeypatch.setattr(fasttext, "_BLOCK_BYTES", 7)
    monkeypatch.setattr(fasttext, "_WORDS_A_BLOCK", 4)
    text = [WORDS[:length] for length in range(2, 7)] * 5
    model = FastText(text, vector_size=5, bucket=211, sample=0, workers=1, **options)
    save_facebook_model(model, path := str(tmp_path / "model.bin"))
    vectors = Vectors.load(path)
    assert list(vectors.words) == model.wv.index_to_key
    assert vectors.counts.tolist() == [25, 25, 20, 15, 10, 5]
    assert vectors.built_from_parts("cafés") == bool(model.wv.bucket)
    for word in [*WORDS, *filter(vectors.built_from_parts, UNSEEN)]:
        np.testing.assert_allclose(vectors[word], model.wv[word], atol=1e-6)


@pytest.mark.parametrize("name", ["lee_fasttext", "lee_fasttext_new", "non_ascii_fasttext"])
def test_a_model_that_fasttext_saved_gives_gensims_vectors(name):
    path = datapath(f"{name}.bin")
    vectors, keyed = Vectors.load(path), load_facebook_vectors(path)
    assert list(vectors.words) == keyed.index_to_key
    np.testing.assert_array_equal(vectors.counts, keyed.expandos["count"])
    for word in {*vectors.words, *UNSEEN[:3]} - {"</s>"}:
        np.testing.assert_allclose(vectors[word], keyed[word], atol=1e-5)


def test_a_word_is_the_mean_of_its_parts_and_the_end_of_a_line_has_none(load):
    vectors = load(model_file([b"cat", b"</s>"]))
    assert vectors.matrix.tolist() == [[(0 + 3 * 4) / 4, (1 + 3 * 5) / 4], [2, 3]]
    assert vectors["cow"].tolist() == [4, 5]


def test_words_in_another_encoding_are_hashed_as_they_were_stored(load):
    with pytest.warns(VectorFileWarning, match="not valid UTF-8"):
        load(content := model_file([b"\xb5ab", b"dog"]))
    # To fastText that byte continues the "<", which leaves two n-grams.
    assert load(content, encoding="latin-1")["µab"] == pytest.approx([8 / 3, 11 / 3])


def test_a_repeated_word_keeps_its_first_count(load):
    with pytest.warns(VectorFileWarning, match="repeats"):
        assert load(model_file([b"cat", b"cat", b"dog"])).counts.tolist() == [10, 8]


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lzma.compress])
def test_options_hold_however_it_is_packed(load, pack):
    content = Path(datapath("lee_fasttext_new.bin")).read_bytes()
    whole, some = load(content), load(pack(content), limit=7)
    assert (some.words, some.counts.tolist()) == (whole.words[:7], whole.counts[:7].tolist())
    np.testing.assert_array_equal(some.matrix, whole.matrix[:7])
    np.testing.assert_array_equal(some["nightz"], whole["nightz"])
    assert load(pack(content), limit=10**9, max_bytes=len(content)).words == whole.words
    with pytest.raises(InputError, match="passes the limit"):
        load(pack(content), max_bytes=len(content) - 1)


FAULTS = {
    "supervised": (Path(datapath("pang_lee_polarity_fasttext.bin")).read_bytes(), "classifier"),
    "newer": (model_file(version=13), "version 13"),
    "no words": (model_file([]), "says 0 words"),
    "too many words": (model_file(claimed=2**31 - 1), "entry . of its dictionary|ends within"),
    "no dimensions": (model_file(size=0), "say 0 numbers"),
    "negative buckets": (model_file(bucket=-1), "-1 buckets"),
    "beyond memory": (model_file(bucket=2**31 - 1, size=10**4, rows=[0] * 20_000), "free memory"),
    "endless n-grams": (model_file(max_n=2**31 - 1), "over 64 characters"),
    "endless word": (model_file([b"a" * 200_000]), "too long to be words"),
    "long words": (model_file([b"a" * 20_000] * 9), "too long to be words"),
    "negative count": (model_file([b"a"] * 12), "entry 12 of its dictionary"),
    "nan in a word": (model_file(rows=[0, np.nan, 0, 0, 0, 0]), "of a word holds NaN"),
    "nan in an n-gram": (model_file(rows=[0, 0, 0, 0, 0, np.nan]), "of an n-gram holds NaN"),
    "overflow": (model_file(rows=[3e38] * 6), "infinity"),
    "more": (model_file() * 2, "goes on after"),
    "cut-off gz": (gzip.compress(model_file())[:-6], "cut off"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named(load, fault):
    content, message = FAULTS[fault]
    with pytest.raises(InputError, match=f"model.bin .*({message})"):
        load(content)


def test_a_file_that_ends_anywhere_is_refused(load):
    for end in range(4, len(content := model_file())):
        with pytest.raises(InputError, match="it ends within"):
            load(content[:end])


@settings(max_examples=300)
@given(st.integers(4, 190), st.integers(0, 4), st.binary(max_size=4))
def test_a_damaged_file_opens_whole_or_is_refused(load, place, removed, inserted):
    content = model_file()
    with suppress(InputError), warnings.catch_warnings(action="ignore"):
        vectors = load(content[:place] + inserted + content[place + removed :])
        assert vectors.matrix.shape == (2, 2)
