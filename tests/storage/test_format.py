"""What users stored with a released format opens, whole, in every later release."""

import shutil
from pathlib import Path

import pytest

from w2vlab import Word2Vec

# The folder holds two of four epochs on these sentences, with "man" and one analogy followed.
SENTENCES = ["the man is a king", "the woman is a queen"] * 20


def test_format_1_opens_and_resumes(tmp_path):
    model = Word2Vec.load(shutil.copytree(Path(__file__).parent / "format1", tmp_path / "run"))
    assert (model.status, model.window, model.epochs) == ("stopped", 2, 4)
    assert list(model.history["loss"]) == pytest.approx([3.4117166, 2.5238788])
    assert model.vectors["King"] == pytest.approx([-0.36366811, 1.4209945, -0.071781658])
    assert model.output_vectors.shape == (7, 3)
    assert (model.evaluate().total, model.trail.epochs) == (1, 2)
    assert list(model.resume(SENTENCES, progress=False).history["epoch"]) == [1, 2, 3, 4]
