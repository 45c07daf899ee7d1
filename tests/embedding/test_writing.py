import numpy as np
import pytest
from gensim.models import KeyedVectors
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from w2vlab.embedding import Vectors
from w2vlab.embedding.files import writing
from w2vlab.errors import InputError

WORDS = st.text(st.characters(codec="utf-8", exclude_characters=" \t\n\r\0"), min_size=1)


@st.composite
def any_vectors(draw):
    words = draw(st.lists(WORDS, min_size=1, max_size=6, unique=True))
    numbers = st.floats(width=32, allow_nan=False, allow_infinity=False)
    shape = (len(words), draw(st.integers(1, 5)))
    return Vectors(words, draw(arrays(np.float32, shape, elements=numbers)))


@pytest.mark.parametrize("name", ["v.vec", "v.TXT", "v.bin", "v.vec.gz", "v.bin.xz"])
@given(vectors=any_vectors())
def test_any_vectors_come_back_bit_for_bit(tmp_path_factory, name, vectors):
    path = tmp_path_factory.getbasetemp() / name
    assert vectors.save(path) == [path]
    again = Vectors.load(path)
    assert again.words == vectors.words
    assert again.matrix.tobytes() == vectors.matrix.tobytes()


def test_text_is_exact_over_the_whole_range_for_us_and_for_numpy(tmp_path):
    patterns = np.random.default_rng(0).integers(0, 0x7F80_0000, 200_000, dtype=np.uint32)
    edges = np.float32([*2.0 ** np.arange(-149, 128), *10.0 ** np.arange(-45, 39)])
    numbers = np.concatenate(
        [patterns.view(np.float32), edges, np.nextafter(edges, 0), np.nextafter(edges, np.inf)]
    )
    Vectors(["plus", "minus"], [numbers, -numbers]).save(tmp_path / "v.vec")
    np.testing.assert_array_equal(Vectors.load(tmp_path / "v.vec").matrix, [numbers, -numbers])
    fields = (tmp_path / "v.vec").read_text().splitlines()[1].split()[1:]
    np.testing.assert_array_equal(np.array(fields, np.float32), numbers)


def test_short_decimals_stay_short(tmp_path):
    Vectors(["a"], [[0.1, -0.00025, 3, 0, 1.5e-7]]).save(tmp_path / "v.vec")
    assert (tmp_path / "v.vec").read_bytes() == b"1 5\na 0.1 -0.00025 3.0 0.0 1.5e-07\n"


@pytest.mark.parametrize("name", ["v.vec", "v.bin", "v.bin.gz"])
def test_gensim_reads_our_files(random_vectors, tmp_path, monkeypatch, name):
    monkeypatch.setattr(writing, "_NUMBERS_A_BLOCK", 1000)
    random_vectors.save(tmp_path / name)
    keyed = KeyedVectors.load_word2vec_format(tmp_path / name, binary=".bin" in name)
    assert tuple(keyed.index_to_key) == random_vectors.words
    np.testing.assert_array_equal(keyed.vectors, random_vectors.matrix)


def test_the_projector_gets_numbers_and_words_apart(tmp_path):
    numbers, words = Vectors(["new york", "酒店"], [[1, 2], [3, 0.5]]).save(tmp_path / "v.tsv")
    assert numbers.read_text() == "1.0\t2.0\n3.0\t0.5\n"
    assert (words.name, words.read_text("utf-8")) == ("v.metadata.tsv", "new york\n酒店\n")


@pytest.mark.parametrize(
    ("word", "name", "message"),
    [
        ("new york", "v.vec", "'new york' cannot be written"),
        ("new york", "v.bin", "'new york' cannot be written"),
        ("", "v.bin", "'' cannot be written"),
        ("\ud800", "v.vec", "cannot be written"),
        ("a\tb", "v.tsv", "cannot be written"),
        ("fine", "v.npy", "does not say which format"),
        ("fine", "missing/v.vec", "No such file or directory"),
    ],
)
def test_a_refusal_writes_nothing(tmp_path, word, name, message):
    with pytest.raises(InputError, match=message):
        Vectors(["a", word], np.eye(2)).save(tmp_path / name)
    assert list(tmp_path.iterdir()) == []


def test_an_interrupted_write_keeps_the_old_file(random_vectors, tmp_path, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    path = tmp_path / "v.vec"
    path.write_text("old")
    monkeypatch.setattr(writing, "format_rows", interrupt)
    with pytest.raises(KeyboardInterrupt):
        random_vectors.save(path)
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "old"
