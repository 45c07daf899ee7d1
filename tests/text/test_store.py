"""Damage to an encoded corpus is noticed, and mended where the text is at hand."""

import errno
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from unittest import mock

import numpy as np
import pytest

from tests.full_disk import files_limited_to
from w2vlab import disk
from w2vlab.errors import InputError
from w2vlab.text import Corpus, building, store
from w2vlab.text.tokenizer import TOKENIZER_VERSION

FILES = ["ids.bin", "words.json", "frequencies.npy", "corpus.json", "checksums.txt"]
IDS = [1, 0, 0, 2, -1]


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("W2VLAB_HOME", str(tmp_path / "home"))


@pytest.fixture
def text(write):
    return write("a.txt", "one two two three")


def damage(path, position=0, mask=0x80):
    with path.open("r+b") as file:
        file.seek(position)
        byte = file.read(1)[0]
        file.seek(position)
        file.write(bytes([byte ^ mask]))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("with_checksums", [True, False])
def test_every_damaged_byte_is_refused_by_name(with_checksums):
    folder = Corpus.from_sentences(["one two two three"]).folder
    if not with_checksums:
        (folder / "checksums.txt").unlink()
    for path in folder.iterdir():
        for position in range(path.stat().st_size):
            for mask in 0x01, 0x29, 0x80:  # 0x29 makes a tab of a space
                damage(path, position, mask)
                with pytest.raises(InputError, match=folder.name):
                    Corpus.open(folder)
                damage(path, position, mask)
    assert Corpus.open(folder).ids.tolist() == IDS


def test_damage_to_a_released_corpus_is_noticed(tmp_path):
    [stored] = (Path(__file__).parents[1] / "released/format1/corpora").glob("[!.]*")
    for name in FILES[:4]:
        folder = shutil.copytree(stored, tmp_path / name / stored.name)
        assert store.is_whole(folder)
        damage(folder / name, (folder / name).stat().st_size // 2, 1)
        assert not store.is_whole(folder)


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("harm", [damage, os.unlink, lambda path: os.truncate(path, 0)])
def test_loading_the_text_mends_the_same_folder(text, name, harm):
    folder = Corpus.load(text).folder
    before = contents(folder)
    harm(folder / name)
    assert Corpus.load(text).folder == folder
    assert contents(folder).items() >= (before.items() - {("checksums.txt", before[FILES[4]])})
    assert store.is_whole(folder)


@pytest.mark.parametrize("note", [b"", b"\xff\0", b"..", b"0" * 24])
def test_a_damaged_note_is_written_again(text, note):
    folder = Corpus.load(text).folder
    [path] = disk.home("corpora", ".index").iterdir()
    path.write_bytes(note)
    assert Corpus.load(text).folder == folder
    assert path.read_text() == folder.name


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot replace a mapped file.")
@pytest.mark.parametrize("mended_by_another", [False, True])
def test_damage_after_opening_is_mended_before_use(text, mended_by_another):
    corpus = Corpus.load(text)
    damage(corpus.folder / "ids.bin", 3)
    damage(corpus.folder / "words.json", 3)
    assert corpus.words == ["two", "one", "three"]
    if mended_by_another:
        Corpus.load(text)
    assert corpus.ids.tolist() != IDS
    corpus.verify()
    assert corpus.ids.tolist() == IDS


def test_damage_after_opening_is_refused_without_the_text(text):
    corpora = Corpus.load(text), Corpus.from_sentences(["one two"])
    text.write_text("something else")
    for corpus in corpora:
        damage(corpus.folder / "ids.bin", 3)
        with pytest.raises(InputError, match=f"{corpus.folder.name} is damaged"):
            list(corpus.sentences())


@pytest.mark.skipif(os.name == "nt", reason="Windows cannot replace an open file.")
def test_processes_encode_mend_and_read_at_once(text):
    code = f"""
import sys
from w2vlab.text import Corpus, building
Corpus.of(["warm"])
print(flush=True)
while sys.stdin.readline():
    corpus = Corpus.load({str(text)!r})
    print(corpus.folder.name, corpus.ids.tolist(), flush=True)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-c", code]
    with subprocess.Popen(command, **pipes) as one, subprocess.Popen(command, **pipes) as two:
        assert one.stdout.readline() == two.stdout.readline() == "\n"
        for name in FILES * 8:
            for process in one, two:
                print(file=process.stdin, flush=True)
            answer = one.stdout.readline()
            assert answer == two.stdout.readline() and answer.endswith(f"{IDS}\n")
            folder = disk.home("corpora") / answer.split()[0]
            shutil.rmtree(folder) if name == "words.json" else damage(folder / name)


def test_a_packed_corpus_arrives_whole_or_not_at_all(text):
    folder = Corpus.load(text).folder
    (folder / "checksums.txt").unlink()
    files = store.pack(folder)
    with pytest.raises(InputError, match="damaged on its way"):
        store.unpack("sent", files | {"ids.bin": files["ids.bin"][::-1]})
    assert not (folder.parent / "sent").exists()
    sent = store.unpack("sent", files)
    damage(sent / "ids.bin")
    with pytest.raises(InputError, match="damaged"):
        store.pack(sent)
    assert contents(store.unpack("sent", files)) == files
    with pytest.raises(InputError, match="another corpus"):
        store.unpack("sent", store.pack(Corpus.of(["other words"]).folder))
    for name, given in ("../out", files), (".index", files), ("a", files | {"../out": b""}):
        with pytest.raises(InputError, match="not a packed corpus"):
            store.unpack(name, given)


@pytest.mark.parametrize("room", [100, 20_000, 60_000])
def test_a_full_disk_is_named_and_leaves_nothing(room):
    """The ids do not fit; they do but the counts of pairs do not; nor do the words."""
    sentences = [[f"{number:0200}" for number in range(400)]] * 5
    sentences += [[f"{first:0200}", f"{first * 7 % 399:0200}"] for first in range(400)]
    with files_limited_to(room), pytest.raises(InputError, match=r"not write .*File too large"):
        Corpus.from_sentences(sentences, phrases=1)
    assert list(disk.home("corpora").iterdir()) == []


def test_an_error_of_the_users_iterator_stays_its_own(tmp_path):
    with pytest.raises(FileNotFoundError):
        Corpus.from_sentences(path.read_text() for path in [tmp_path / "missing"])


def test_a_failed_map_is_named(text):
    folder = Corpus.load(text).folder
    refusal = mock.patch.object(np, "memmap", side_effect=OSError(errno.ENOMEM, "No memory"))
    with refusal, pytest.raises(InputError, match=re.escape("ids.bin into memory: No memory")):
        Corpus.open(folder)


def test_a_new_tokeniser_encodes_again(text, monkeypatch):
    Corpus.load(text)
    monkeypatch.setattr("w2vlab.text.corpus.TOKENIZER_VERSION", TOKENIZER_VERSION + 1)
    with mock.patch.object(building, "build", wraps=building.build) as build:
        Corpus.load(text)
    build.assert_called_once()


def test_tokenising_changes_only_with_its_version(write, tmp_path):
    """If this fails, raise TOKENIZER_VERSION and add its digest. Never edit an earlier one."""
    digests = {1: "ce78b2d6eea36450470f4741", 2: "ce78b2d6eea36450470f4741"}
    marks = [*range(32, 127), *range(0xA0, 0x180), *range(0x2010, 0x2065), *range(0x3000, 0x3020)]
    samples = {
        "marks.txt": "\n".join(f"Ab{m}cd {m}e f{m} G 1{m}2 {m}{m} h" for m in map(chr, marks)),
        "prose.txt": "Mr. Holt didn’t see J. R. Hartley, e.g. in the U.S. at 3.14! Dr. No? St. Ives"
        "<br />caf&eacute; cafe\u0301 İz ΟΔΟΣ हिन्दी। عربي؟ 🙂 \x1b[1mbold\x1b[0m a_b\r\nnew\rline",
        "wrapped.txt": (
            "the lines of this text are wrapped at about seventy columns and\n" * 9
            + "then end.\n\n"
        )
        * 9,
        "chinese.txt": "我们在北京大学学习。他喜欢看电影！",
        "spaced.txt": "我们 在 北京大学 学习 。",
        "western.txt": "The café in Zürich".encode("cp1252"),
        "table.csv": 'id;text\n1;"One ""cell""\nof text"\n2;and a second one',
        "records.jsonl": '{"id": 1, "text": "A field\\nof text"}',
        "phrases.txt": "".join(f"a{n} New York City b{n}\n" for n in range(9)),
    }
    for name, content in samples.items():
        write(f"texts/{name}", content)
    options = {}, {"keep_case": True}, {"tokenizer": "whitespace"}
    options += ({"phrases": 2, "stop_words": ["The"]},)
    prints = [Corpus.load(tmp_path / "texts", **each).fingerprint for each in options]
    assert store.digest_of(prints) == digests[TOKENIZER_VERSION]
