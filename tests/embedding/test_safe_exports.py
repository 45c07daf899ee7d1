"""An export loses no file, whatever goes wrong."""

import subprocess
import sys

import numpy as np
import pytest

from tests.full_disk import files_limited_to
from w2vlab import InputError, Vectors

OLD = Vectors(["a", "b"], np.eye(2))


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("name", "letters", "size"),
    [("v.vec", 1, 900), ("v.bin.gz", 1, 900), ("v.tsv", 1, 900), ("v.tsv", 900, 1)],
)
def test_a_full_disk_leaves_the_old_files(tmp_path, name, letters, size):
    OLD.save(tmp_path / name)
    before = contents(tmp_path)
    new = Vectors(
        [letter * letters for letter in "xyz"], np.random.default_rng(0).random((3, size))
    )
    with files_limited_to(2000), pytest.raises(InputError, match="Could not write"):
        new.save(tmp_path / name)
    assert contents(tmp_path) == before


def test_only_the_words_of_an_earlier_export_are_replaced(tmp_path):
    path, metadata = tmp_path / "v.tsv", tmp_path / "v.metadata.tsv"
    OLD.save(path)
    Vectors(["c", "d"], np.eye(2)).save(path)
    assert metadata.read_text() == "c\nd\n"
    for mine in "c\tnoun\nd\tverb\n", "notes\n", "c\nd\n":
        metadata.write_text(mine)
        if mine == "c\nd\n":
            path.unlink()
        before = contents(tmp_path)
        with pytest.raises(InputError, match=r"v\.metadata\.tsv already exists"):
            OLD.save(path)
        assert contents(tmp_path) == before


def test_the_projector_gets_counts_and_a_users_own_columns_are_kept(tmp_path):
    path, counted = tmp_path / "v.tsv", Vectors(["c", "7"], np.eye(2), counts=[12, 3])
    for vectors in OLD, counted, OLD, counted:
        _, metadata = vectors.save(path)
    assert metadata.read_text() == "word\tcount\nc\t12\n7\t3\n"
    for mine in "word\tcount\tkind\nc\t12\tx\n7\t3\ty\n", "word\tcount\nc\tmany\n7\t3\n":
        metadata.write_text(mine)
        with pytest.raises(InputError, match="already exists"):
            counted.save(path)
        assert metadata.read_text() == mine


def test_the_next_export_removes_what_a_killed_one_left(tmp_path):
    OLD.save(tmp_path / "v.bin")
    before = contents(tmp_path)
    code = (
        "import sys; from w2vlab import Vectors, disk;"
        "disk.flush = lambda _: (print(flush=True), input());"
        "Vectors(['z'], [[1]]).save(sys.argv[1])"
    )
    command = [sys.executable, "-c", code, tmp_path / "v.bin"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.kill()
    assert contents(tmp_path).items() > before.items()
    OLD.save(tmp_path / "other.bin")
    assert contents(tmp_path) == before | {"other.bin": before["v.bin"]}
