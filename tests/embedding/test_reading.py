import bz2
import gzip
import lzma
import pickle
import warnings
from contextlib import suppress

import numpy as np
import pytest
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from hypothesis import given, settings
from hypothesis import strategies as st

from w2vlab.embedding import VectorFileWarning, Vectors
from w2vlab.embedding.files import reading
from w2vlab.errors import InputError

WORDS = ("the", "café", "酒店")
ROWS = [[0.5, -1.25], [0.125, 3.0], [-2.0, 0.0]]
GLOVE = "the 0.5 -1.25\ncafé 1.25e-1 3\n酒店 -2.0 0.0\n"
TEXT = "3 2\n" + GLOVE


def binary(words=WORDS, rows=ROWS, header=b"3 2", end=b"\n"):
    pairs = zip(words, np.array(rows, "<f4"), strict=True)
    return header + b"\n" + b"".join(w.encode() + b" " + row.tobytes() + end for w, row in pairs)


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("files") / "vectors"

    def load(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Vectors.load(path, **options)

    return load


FORMS = {
    "text": TEXT,
    "glove": GLOVE,
    "fasttext": TEXT.replace("\n", " \n"),
    "crlf": TEXT.replace("\n", "\r\n"),
    "cr": TEXT.replace("\n", "\r"),
    "tabs": TEXT.replace(" ", "\t"),
    "aligned": TEXT.replace(" ", "   "),
    "bom": "\ufeff" + TEXT,
    "glove with bom": "\ufeff" + GLOVE,
    "blank lines": "\n" + TEXT.replace("\n", "\n \n"),
    "no last line end": TEXT.rstrip(),
    "utf-16": TEXT.encode("utf-16"),
    "binary": binary(),
    "binary without line ends": binary(end=b""),
    "gz": gzip.compress(binary()),
    "bz2": bz2.compress(TEXT.encode()),
    "xz": lzma.compress(GLOVE.encode()),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("limit", [None, 2, 3, 99])
def test_every_form_opens_without_a_flag(load, form, limit):
    vectors = load(FORMS[form], limit=limit)
    assert vectors.words == WORDS[:limit]
    assert vectors.matrix.tolist() == ROWS[:limit]


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("euclidean_vectors.bin", {"binary": True}),
        ("high_precision.kv.bin", {"binary": True}),
        ("high_precision.kv.txt", {}),
        ("lee_fasttext.vec", {}),
        ("test_glove.txt", {"no_header": True}),
    ],
)
def test_real_files_read_as_in_gensim(name, options):
    ours = Vectors.load(datapath(name))
    theirs = KeyedVectors.load_word2vec_format(datapath(name), **options)
    assert list(ours.words) == theirs.index_to_key
    np.testing.assert_array_equal(ours.matrix, theirs.vectors)


@pytest.mark.parametrize("header", ["", "3 2\n"])
@pytest.mark.parametrize(
    "word", [". . .", "\xa0", "\x85", "\u2028", " ", "route 66", "1984", "3.14", "nan", "#", '"']
)
def test_odd_words_are_kept(load, header, word):
    vectors = load(header + GLOVE.replace("the", word))
    assert vectors.words == (word, *WORDS[1:])
    assert vectors.matrix.tolist() == ROWS


@pytest.mark.parametrize("content", [TEXT.encode(), binary()], ids=["text", "binary"])
def test_words_cut_inside_a_character_stay_distinct(load, content):
    content = content.replace("酒店".encode(), "酒店".encode()[:-1]).replace(
        b"the", "酒店".encode()[:-2]
    )
    with pytest.warns(VectorFileWarning, match="not valid UTF-8 in 2 of its words") as caught:
        assert load(content).words == ("酒\\xe5", "café", "酒\\xe5\\xba")
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "déjà très être français garçon après fenêtre où"),
        ("gb18030", "酒店 房间 服务 不错 我们 可以 非常 方便 早餐 环境"),
    ],
)
def test_words_in_another_encoding_are_read_and_reported(load, encoding, text):
    content = "".join(f"{word} 1 2\n" for word in text.split()).encode(encoding)
    with pytest.warns(VectorFileWarning, match=encoding):
        assert load(content).words == tuple(text.split())
    assert load(content, encoding=encoding).words == tuple(text.split())


def test_a_repeated_word_keeps_its_first_vector_and_is_reported(load):
    with pytest.warns(VectorFileWarning, match="'the'"):
        vectors = load(TEXT.replace("café", "the"))
    assert vectors.words == ("the", "酒店")
    assert vectors.matrix.tolist() == [ROWS[0], ROWS[2]]


FAULTS = {
    "count too small": ("2 2\n" + GLOVE, "line 1: the header says 2 words, but the file holds 3"),
    "count too large": ("4 2\n" + GLOVE, "line 1: the header says 4 words, but the file holds 3"),
    "binary count too small": (binary(header=b"2 2"), "says 2 words, but the file holds 3"),
    "binary count too large": (binary(header=b"9 2"), "says 9 words, but the file holds 3"),
    "binary size too small": (binary(header=b"3 1"), "row 2 .* 1 numbers"),
    "binary size too large": (binary(header=b"3 4"), "4 numbers"),
    "binary cut off": (binary()[:-3], "row 3 is incomplete"),
    "binary nan": (binary(rows=[[1, 2], [np.nan, 1], [1, 2]]), "row 2: .*'café' holds NaN"),
    "size too large": ("3 5\n" + GLOVE, "line 2: 'the' has 2 numbers, .* have 5"),
    "size too small": ("3 1\n" + GLOVE, "line 2: 'the' has 2 numbers, .* have 1"),
    "size too small, whole numbers": ("2 1\na 1 2\nb 3 4\n", "has 2 numbers, .* have 1"),
    "short row": (TEXT.replace(" 3\n", "\n"), "line 3: 'café' has 1 numbers, .* have 2"),
    "short first row": (GLOVE.replace(" -1.25", ""), "line 1: 'the' has 1 numbers, .* have 2"),
    "short row of a numeral": (TEXT.replace("café 1.25e-1", "1984"), "line 3: '1984' has 1"),
    "long row": (GLOVE.replace(" 3\n", " 3 0.5\n"), "line 2: 'café' has 3 numbers, .* have 2"),
    "very long row": (TEXT + "x" + " 1" * 99, "line 5: 'x' has 99 numbers"),
    "nan": (TEXT.replace("3\n", "nan\n").replace("\n", "\r\n"), "line 3: number 2 of 2 .* 'nan'"),
    "overflow": (TEXT.replace("0.5", "1e39"), "line 2: number 1 of 2 .* '1e39'"),
    "decimal commas": ("2 2\na 0,1 0,2\nb 0,3 0,4\n", "line 2: .* '0,1'"),
    "empty": ("", "holds no vectors"),
    "header alone": ("3 2\n", "no vectors, though its header says 3"),
    "no dimensions": ("3 0\n" + GLOVE, "says 0 numbers"),
    "beyond memory": ("900000000000 2\n" + GLOVE, "7,200.0 GB. Set `limit`"),
    "prose": ("It was a dark night.\n", "not a vector file"),
    "no words": ("0.1\t0.2\n0.3\t0.4\n", "numbers but no words"),
    "endless line": ("a" + " 1" * 9 + "\n" + "b" * 17_500_000, "line of over 16 MB"),
    "pickle": (pickle.dumps({"a": 1}), "pickle.*save_word2vec_format"),
    "cut-off gz": (gzip.compress(TEXT.encode())[:-12], "cut off"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_named(load, fault):
    content, message = FAULTS[fault]
    with pytest.raises(InputError, match=message):
        load(content)


def test_options_are_enforced(load):
    with pytest.raises(InputError, match="too large"):
        load(gzip.compress(b"word 1 2\n" * 100_000), max_bytes=10_000)
    with pytest.raises(InputError, match="limit must be"):
        load(TEXT, limit=0)
    with pytest.raises(InputError, match="not a text encoding"):
        load(TEXT, encoding="klingon")
    assert load("900000000000 2\n" + GLOVE + "damaged", limit=3).words == WORDS


@pytest.mark.parametrize("block_bytes", [1, 7, 64])
def test_blocks_may_end_anywhere(load, monkeypatch, block_bytes):
    monkeypatch.setattr(reading, "_BLOCK_BYTES", block_bytes)
    monkeypatch.setattr(reading, "_SAMPLE_BYTES", 128)
    words, rows = [f"é{row}" for row in range(60)], np.arange(120).reshape(60, 2) / 8
    text = "".join(f"{word} {x} {y}\r\n" for word, (x, y) in zip(words, rows, strict=True))
    for content in (text, binary(words, rows, b"60 2")):
        vectors = load(content)
        assert list(vectors.words) == words
        np.testing.assert_array_equal(vectors.matrix, rows)
    with pytest.raises(InputError, match="line 61"):
        load(text + "short 1\r\n")


def test_a_table_outgrows_its_spare_rows(load, monkeypatch):
    monkeypatch.setattr("w2vlab.embedding.files.buffer._SPARE_NUMBERS", 0)
    vectors = load("".join(f"w{row} {row} 1\n" for row in range(400_000)))
    np.testing.assert_array_equal(vectors.matrix[:, 0], np.arange(400_000))


@settings(max_examples=300)
@given(st.text("0123456789+-.eE", min_size=1, max_size=25) | st.floats().map(repr))
def test_numbers_are_read_as_python_reads_them(load, field):
    expected = np.nan
    with suppress(ValueError), np.errstate(over="ignore"):
        expected = np.float32(float(field))
    content = f"3 1\na 1\nb 2\nword {field}\n"
    if np.isfinite(expected):
        assert load(content)["word"][0] == expected
    else:
        with pytest.raises(InputError, match="line 4"):
            load(content)


@settings(max_examples=300)
@given(
    st.sampled_from([TEXT.encode(), GLOVE.encode(), binary()]),
    st.integers(0, 50),
    st.integers(0, 4),
    st.binary(max_size=4) | st.text(" \t\r\n0.-", max_size=4).map(str.encode),
)
def test_a_damaged_file_opens_whole_or_is_refused(load, content, place, removed, inserted):
    with suppress(InputError), warnings.catch_warnings(action="ignore"):
        vectors = load(content[:place] + inserted + content[place + removed :])
        if content != GLOVE.encode() and place > 3:
            assert vectors.matrix.shape == (3, 2)
