import gzip

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vlab import Vectors, disk
from w2vlab.errors import InputError
from w2vlab.progress import Progress
from w2vlab.runs import workspace
from w2vlab.ui.server import library
from w2vlab.ui.server.library import Library

TEXT = b"the cat sat on the mat\n" * 100
PDF = b"%PDF-1.7\n" + bytes(range(256))


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("W2VLAB_HOME", str(tmp_path / "home"))


quietly = Progress()


def upload(kind, name, content, **options):
    return Library(**options).upload(kind, name, content, None, None)[0]


def uploaded():
    return [path for path in disk.home("uploads").rglob("*") if path.is_file()]


def test_paths_named_at_launch_are_told_apart(tmp_path):
    files = {
        "novel.txt": TEXT.decode(),
        "reviews.csv": "id,stars,year,review\n" + f"1,5,2020,{'a very fine hotel ' * 5}\n" * 9,
        "questions.txt": ": family\nman woman king queen\n",
        "ratings.tsv": "tiger\tcat\t7.35\nbook\tpaper\t7.46\n",
        "glove.txt": "a 0.1 0.2 0.3\nb 0.3 0.2 0.1\n",
    }
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    for _ in range(2):
        named = Library(tmp_path / name for name in files).named
    assert [path.name for path in named["corpus"]] == ["novel.txt", "reviews.csv"]
    assert named["analogies"] == [tmp_path / "questions.txt"]
    assert named["similarity"] == [tmp_path / "ratings.tsv"]
    assert [run.name for run in workspace.list_runs()] == ["glove.txt"]
    with pytest.raises(InputError, match="no file or folder"):
        Library([tmp_path / "missing.txt"])


def test_no_other_file_can_be_reached(tmp_path):
    (private := tmp_path / "private.txt").write_text("one two three four\n")
    for source in str(private), private.name:
        with pytest.raises(InputError, match="no longer has that file"):
            Library().corpus(source, {}, quietly)
        with pytest.raises(InputError, match="no longer has that file"):
            Library().analogies(source, quietly)


@given(st.text() | st.sampled_from(["../../up.txt", "..", "/root.txt", "..\\up.txt", "é" * 400]))
def test_an_uploads_name_keeps_it_in_its_folder(name):
    stored = upload("analogies", name, b"man woman king queen\n")
    path = Library().source("analogies", stored)
    assert path.resolve().parent.parent == disk.home("uploads", "analogies").resolve()
    assert stored in Library().choices("analogies")


def test_namesakes_are_both_kept_and_repeats_once():
    for content in TEXT, TEXT * 2, TEXT:
        stored = upload("corpus", "a.txt", content)
        Library().corpus(stored, {}, quietly)
    assert sorted(Library().choices("corpus").values(), key=lambda x: "a.txt" in x)[-2:] == [
        "a.txt",
        "a.txt (2)",
    ]


@pytest.mark.parametrize("kind", ["analogies", "similarity", "vectors"])
def test_a_bad_upload_is_named_and_leaves_nothing(kind):
    with pytest.raises(InputError, match=r"paper\.pdf"):
        upload(kind, "paper.pdf", PDF)
    assert not uploaded()


def test_a_corpus_that_cannot_be_read_is_named_unlisted_and_later_removed(monkeypatch):
    stored = upload("corpus", "paper.pdf", PDF)
    with pytest.raises(InputError, match=r"paper\.pdf"):
        Library().corpus(stored, {}, quietly)
    assert stored not in Library().choices("corpus")
    monkeypatch.setattr(library, "_UNREAD_SECONDS", -1)
    upload("corpus", "a.txt", TEXT)
    assert "paper.pdf" not in [path.name for path in uploaded()]


def test_size_limits_hold_before_and_after_unpacking(monkeypatch):
    monkeypatch.setattr(library, "LARGEST_UPLOAD", 1000)
    monkeypatch.setattr(library, "LARGEST_UNPACKED", 2000)
    with pytest.raises(InputError, match="upload limit"):
        upload("corpus", "a.txt", TEXT)
    assert not uploaded()
    packed = upload("corpus", "a.txt.gz", gzip.compress(TEXT))
    with pytest.raises(InputError, match="once unpacked"):
        Library().corpus(packed, {}, quietly)


def test_model_size_is_capped(tmp_path):
    Vectors(["a", "b"], [[1.0] * 500] * 2).save(path := tmp_path / "wide.vec")
    with pytest.raises(InputError, match="max-model-mb"):
        upload("vectors", path.name, path.read_bytes(), max_model_mb=0.001)
    assert not workspace.list_runs()
