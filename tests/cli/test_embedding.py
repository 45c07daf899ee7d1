import numpy as np
import pytest

from w2vlab import Vectors
from w2vlab.cli import main


@pytest.fixture
def embed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Vectors(["cat", "dog"], [[1, 0], [3, 0]]).save("pets.vec")

    def embed(name, content, *more):
        (tmp_path / name).write_bytes(content.encode())
        return main(["embed", "pets.vec", name, *(more or ["rows.npy"])])

    return embed


@pytest.mark.filterwarnings("default")
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("texts.txt", "Cat\r\n\r\ncat, dog\r\n"),
        ("texts.csv", 'id,text\n1,Cat\n2\n3,"cat,\ndog"\n'),
        ("texts.jsonl", '{"text": "Cat"}\n{"text": null}\n{"text": "cat dog"}'),
    ],
)
def test_each_line_or_row_has_its_vector(embed, capsys, name, content):
    assert embed(name, content) == 0
    assert np.load("rows.npy").tolist() == [[1, 0], [0, 0], [2, 0]]
    assert "1 of 3" in capsys.readouterr().err


def test_many_batches_make_one_file(embed):
    assert embed("texts.txt", "cat\ndog\n" * 6000) == 0
    assert np.load("rows.npy")[:, 0].tolist() == [1, 3] * 6000


def test_a_mistake_costs_no_file(embed):
    assert embed("texts.txt", "cat") == 0
    assert embed("texts.txt", "dog") == 2
    assert embed("texts.txt", "dog", "rows.csv") == 2
    assert embed("texts.txt", "dog", "rows.npy", "--overwrite", "--weighting", "sif") == 2
    assert embed("texts.txt", "", "rows.npy", "--overwrite") == 2
    assert np.load("rows.npy").tolist() == [[1, 0]]
