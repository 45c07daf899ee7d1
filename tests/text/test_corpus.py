import gzip
import json
import os
import pickle
import shutil
import subprocess
import sys
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from w2vlab import disk
from w2vlab.errors import InputError
from w2vlab.text import SENTENCE_END, Corpus, building

PNG = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"


@pytest.fixture
def stored(tmp_path_factory, monkeypatch):
    """Lists the corpora and drafts in a fresh home."""
    monkeypatch.setenv("W2VLAB_HOME", str(tmp_path_factory.mktemp("fresh")))
    return lambda: sorted(path.parent for path in disk.home("corpora").rglob("ids.bin"))


def test_ids_are_ranked_mapped_and_read_only():
    corpus = Corpus.from_sentences([["c", "a", "b"], [], ["b", "a", "b", "d"]])
    assert corpus.ids.tolist() == [2, 1, 0, SENTENCE_END, 0, 1, 0, 3, SENTENCE_END]
    assert isinstance(corpus.ids, np.memmap)
    assert (corpus.ids.dtype, corpus.ids.flags.writeable) == (np.int32, False)
    assert list(corpus.counts.items()) == [("b", 3), ("a", 2), ("c", 1), ("d", 1)]
    assert (corpus.n_tokens, corpus.n_sentences, corpus.source) == (7, 2, None)
    assert [corpus.vocabulary_size(count) for count in (1, 2, 4)] == [4, 2, 0]
    assert list(corpus.sentences(1, max_words=2)) == [["c", "a"]]
    assert repr(corpus) == "<Corpus 'sentences': 7 tokens, 2 sentences, 4 distinct words>"


@pytest.mark.parametrize(
    "sentences",
    [
        ["Hello world", "Bye"],
        ["Hello world", ("bye",)],
        iter([iter(["hello", "world"]), np.array(["bye"])]),
        pd.Series(["Hello world", None, "", float("nan"), pd.NA, "bye"], dtype=object),
        pd.Series(["Hello world", None, "bye"]).str.lower().str.split(),
    ],
)
def test_sentences_in_memory(sentences):
    assert list(Corpus.of(sentences).sentences()) == [["hello", "world"], ["bye"]]


def test_queries_are_not_respelled_when_tokens_were_not():
    corpus = Corpus.from_sentences([["The", "King"]], stop_words=["The"])
    assert corpus.words == [corpus.tokenizer.normalize("King")] == ["King"]


@pytest.mark.parametrize(
    ("sentences", "message"),
    [
        ([], "no words"),
        (["...", ""], "no words"),
        (42, "cannot be made from int"),
        (pd.DataFrame({"text": ["a b"]}), "Pass the one with text"),
        (["a", b"bytes"], "Sentence 2 is the bytes"),
        ([["a", 1]], "the int 1"),
        ([[["too", "deep"]]], "the list"),
    ],
)
def test_bad_sentences(sentences, message, stored):
    with pytest.raises(InputError, match=message):
        Corpus.of(sentences)
    assert stored() == []


def test_a_folder_and_its_zip(write, tmp_path):
    write("novels/b/two.txt.gz", gzip.compress("The café in Zürich".encode("cp1252")))
    write("novels/a.txt", "no line end")
    write("novels/c.csv", "id,text\n1,from a table")
    for name, content in {"cover.png": PNG, "empty.txt": b"", ".DS_Store": b"\0\1"}.items():
        write(f"novels/{name}", content)
    corpus = Corpus.load(tmp_path / "novels")
    assert list(map(" ".join, corpus.sentences())) == [
        "no line end",
        "the café in zürich",
        "from a table",
    ]
    assert (corpus.name, corpus.encoding) == ("novels", "cp1252")
    assert corpus.skipped == ["cover.png", "empty.txt"]
    archive = shutil.make_archive(tmp_path / "novels", "zip", tmp_path, "novels")
    assert Corpus.load(archive).fingerprint == corpus.fingerprint


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        ({}, "folder books is empty"),
        ({"cover.png": PNG}, "books holds no text"),
        ({"a.txt": "text", "more/b.pdf": "%PDF-1.4"}, "more/b.pdf is a PDF"),
        ({"a.txt": "text", "b.rtf": r"{\rtf1 text}"}, "b.rtf is markup"),
        ({"a.txt": "text", "b.gz": gzip.compress(b"some text")[:-9]}, "b.gz is cut off"),
    ],
)
def test_a_folder_never_loses_text_in_silence(write, tmp_path, contents, message):
    (tmp_path / "books").mkdir()
    for name, content in contents.items():
        write(f"books/{name}", content)
    with pytest.raises(InputError, match=message):
        Corpus.load(tmp_path / "books")


def test_the_size_limit_covers_all_members_and_comes_before_encoding(tmp_path):
    path = tmp_path / "upload.zip"
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.txt", "word " * 1000)
        archive.writestr("b.txt.gz", gzip.compress(b"word " * 1000))
    refused = pytest.raises(InputError, match=r"upload\.zip is too large.* 9,999 bytes")
    with mock.patch.object(building, "build", side_effect=AssertionError), refused:
        Corpus.load(path, max_bytes=9_999)
    assert Corpus.load(path, max_bytes=10_000).n_tokens == 2000
    with pytest.raises(InputError, match="too large"):
        Corpus.load(path, max_bytes=9_999)


def test_encoded_once_until_the_file_or_the_options_change(write):
    path = write("a.txt", "One two")
    first = Corpus.load(path)
    with mock.patch.object(building, "build", side_effect=AssertionError):
        assert Corpus.load(str(path)).folder == first.folder
    assert Corpus.load(path, keep_case=True).words == ["One", "two"]
    before = path.stat()
    path.write_text("Six ten")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert Corpus.load(path).words == ["six", "ten"]
    assert Corpus.open(first.folder).words == ["one", "two"]


def test_a_new_file_in_a_folder_is_noticed(write, tmp_path):
    write("a.txt", "one")
    Corpus.load(tmp_path)
    write("deep/b.txt", "two")
    assert Corpus.load(tmp_path).words == ["one", "two"]


def test_reopening_imports_nothing_heavy(write):
    path = write("a.txt", "one two")
    Corpus.load(path)
    code = (
        "import sys; from w2vlab.text import Corpus; Corpus.load(sys.argv[1]);"
        "print(*{'numba', 'pandas', 'regex', 'chardet'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True).strip() == ""


def test_equal_text_shares_a_folder_also_when_encoded_at_once(stored):
    barrier = threading.Barrier(4)

    def sentences():
        yield "one two"
        barrier.wait(30)

    with ThreadPoolExecutor(4) as pool:
        folders = {c.folder for c in pool.map(Corpus.of, [sentences() for _ in range(4)])}
    assert stored() == list(folders) == [Corpus.of(["One two."]).folder]


def test_the_fingerprint_follows_content_alone(write):
    texts = [["a b"], [["a", "b"]], write("a.txt", "A, b!"), ["a c"], ["a", "b"]]
    prints = [Corpus.of(text).fingerprint for text in texts]
    assert prints[0] == prints[1] == prints[2]
    assert len(set(prints)) == 3


def test_source_folder_and_pickle_each_reproduce_it(write, tmp_path):
    path = write("a.csv", "q,a\nThe one thing,The other thing")
    corpus = Corpus.load(path, column="a", stop_words=["thing"], keep_case=True, phrases=1)
    again = Corpus.load(**json.loads(json.dumps(corpus.source)))
    copy = shutil.copytree(corpus.folder, tmp_path / "copy")
    path.unlink()
    for other in again, Corpus.open(copy), Corpus.load(copy), pickle.loads(pickle.dumps(corpus)):
        assert (other.words, other.tokenizer) == (["The", "other"], corpus.tokenizer)
    assert Corpus.of(corpus) is corpus


def test_a_damaged_folder_is_refused_then_encoded_again(write):
    path = write("a.txt", "one two three")
    folder = Corpus.load(path).folder
    os.truncate(folder / "ids.bin", 4)
    with pytest.raises(InputError, match="damaged"):
        Corpus.open(folder)
    assert len(Corpus.load(path).ids) == 4
    (folder / "corpus.json").write_text('{"format": 99}')
    with pytest.raises(InputError, match="format 99"):
        Corpus.open(folder)


def test_progress_climbs_to_one_and_can_stop_the_work(write, stored):
    path = write("a.txt", "some more words\n" * 200_000)
    with pytest.raises(KeyboardInterrupt):
        Corpus.load(path, progress=mock.Mock(side_effect=[None, None, None, KeyboardInterrupt]))
    assert stored() == []
    seen = []
    Corpus.load(path, phrases=1, progress=seen.append)
    assert seen == sorted(seen)
    assert len(set(seen)) > 5
    assert seen[-1] == 1


def test_the_demo_is_labelled_as_generated():
    corpus = Corpus.load("demo")
    assert (corpus.name, corpus.generated, corpus.source["source"]) == ("demo", True, "demo")
    assert "generated" in repr(corpus)


def test_the_repr_counts_in_the_singular_and_the_plural():
    corpus = Corpus.from_sentences(["no " * 1000], name="a")
    assert repr(corpus) == "<Corpus 'a': 1,000 tokens, 1 sentence, 1 distinct word>"
