import json
import subprocess
import sys

import numpy as np
import pytest

from w2vlab import Run, Vectors, Word2Vec, evaluate, load_tuning
from w2vlab.cli import main


@pytest.fixture
def as_json(capsys):
    def run(*arguments):
        assert main([*map(str, arguments), "--json"]) == 0
        return json.loads(capsys.readouterr().out, parse_constant=pytest.fail)

    return run


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cli") / "run"
    flags = ["--vector-size", "24", "--epochs", "2", "--no-shared-negatives", "--sample", "1e-4"]
    assert main(["train", "demo", "--out", str(folder), *flags]) == 0
    return folder


def test_train_gives_what_python_does(folder):
    model = Word2Vec(vector_size=24, epochs=2, shared_negatives=False, sample=1e-4)
    expected = model.fit("demo", progress=False).vectors
    assert np.array_equal(Run(folder).vectors().matrix, expected.matrix)


def test_train_reads_a_table_and_lists_the_run(as_json, tmp_path):
    table = tmp_path / "notes.csv"
    table.write_text("first,second\n" + "The Cat sat,a dog ran\n" * 40)
    result = as_json("train", table, "--column", "first", "--keep-case", "--name", "cats")
    assert (result["status"], result["accuracy"]) == ("finished", None)
    assert set(Run(result["folder"]).vectors().words) == {"The", "Cat", "sat"}
    assert "cats" in [run["name"] for run in as_json("runs")]
    assert as_json("inspect", table, "--column", "second")["samples"][0] == ["a", "dog", "ran"]


def test_evaluate_scores_analogies_and_similarity(folder, as_json, tmp_path):
    pairs = tmp_path / "pairs.tsv"
    pairs.write_text("king\tqueen\t9\nking\tparis\t2\nman\twoman\t8\nxyzzy\tman\t1\n")
    result = as_json("evaluate", folder, "--analogies", "demo", "--similarity", pairs)
    assert result["correct"] == evaluate(Run(folder).vectors(), "demo").correct
    assert result["similarity"][0]["coverage"] == 0.75


def test_export_writes_once(folder, tmp_path):
    vectors, exported = Run(folder).vectors(), tmp_path / "out.bin"
    assert main(["export", str(folder), str(exported)]) == 0
    assert main(["export", str(folder), str(exported)]) == 2
    assert np.array_equal(Vectors.load(exported).matrix, vectors.matrix)


def test_export_replaces_no_file_by_another_name(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for kept, out in ("mine.bin", "~/mine.bin"), ("mine.metadata.tsv", "~/mine.tsv"):
        (tmp_path / kept).write_text("mine")
        assert main(["export", str(folder), out]) == 2
        assert (tmp_path / kept).read_text() == "mine"


def test_similar_and_analogy(folder, as_json):
    vectors = Run(folder).vectors()
    for arguments, expected in (
        (["similar", folder, "King"], vectors.most_similar("king")),
        (["analogy", folder, "man", "woman", "king"], vectors.analogy("man", "woman", "king")),
    ):
        assert [tuple(row.values()) for row in as_json(*arguments)] == expected


def test_finetune_saves_a_linked_run_and_judges_its_gain(folder, as_json, tmp_path):
    result = as_json("finetune", folder, "--out", tmp_path / "tuned", "--epochs", 2, "--wash-out")
    assert Run(tmp_path / "tuned").description.parent == str(folder)
    assert len(load_tuning(tmp_path / "tuned").history) == len(result["history"]) == 3
    assert "never saw" in result["verdict"]
    assert len(result["wash_out"]) == 13


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["train", "demo", "--window", "0"], "window cannot be 0"),
        (["train", "demo", "--workers", "-1"], "workers cannot be -1"),
        (["train", "demo", "--alpha", "fast"], "alpha"),
        (["train", "demo", "--windw", "3"], "--window"),
        (["train", "nowhere.txt"], "nowhere.txt"),
        (["train", "demo", "--out", "{folder}"], "already holds a run"),
        (["similar", "{folder}", "kimg"], "Did you mean 'king'"),
        (["evaluate", "missing.vec"], "missing.vec"),
        (["resume", "."], "not a run folder"),
    ],
)
def test_bad_input_prints_one_message_and_exits_with_2(folder, capsys, arguments, message):
    assert main([argument.format(folder=folder) for argument in arguments]) == 2
    printed = capsys.readouterr()
    assert (printed.out, printed.err.count("\n")) == ("", 1)
    assert message in printed.err


def test_words_cannot_steer_the_terminal(tmp_path, capsys):
    Vectors(["plain", "\x1b[2Jwipe"], np.eye(2)).save(tmp_path / "odd.bin")
    assert main(["similar", str(tmp_path / "odd.bin"), "plain"]) == 0
    assert "\\x1b[2Jwipe" in capsys.readouterr().out


def test_help_describes_each_command_and_setting(capsys):
    main(["--help"])
    assert "Train word vectors" in capsys.readouterr().out
    main(["train", "--help"])
    assert "--window-shape" in capsys.readouterr().out


def test_help_imports_none_of_the_large_libraries():
    code = "import sys, w2vlab.cli; w2vlab.cli.main(['--help']); print(*sys.modules)"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout
    assert not {b"numpy", b"numba", b"panel"} & set(printed.split())
