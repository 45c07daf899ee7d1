"""From training with subwords to an unseen word's answer: runs, commands and the dashboard."""

import json
from pathlib import Path

import numpy as np
import pytest
from gensim.test.utils import datapath

from tests.ui.using import send_file, text_of
from w2vlab import Corpus, InputError, Run, Word2Vec, finetune, load_tuning, save_tuning, ui
from w2vlab.cli import main
from w2vlab.runs import workspace
from w2vlab.ui.server.library import Library

FASTTEXT = Path(datapath("lee_fasttext_new.bin")).read_bytes()
MARK = "is not in the vocabulary, so it is built from its parts"


@pytest.fixture(scope="module")
def model():
    options = {"vector_size": 16, "epochs": 1, "workers": 1, "subwords": True}
    return Word2Vec.preset("demo", **options).fit(Corpus.load("demo"), progress=False)


@pytest.fixture(scope="module")
def run(model, tmp_path_factory):
    return model.save(tmp_path_factory.mktemp("subwords") / "run")


def test_a_run_keeps_counts_and_ngrams(model, run):
    for vectors in Run(run.folder).vectors(), Word2Vec.load(run.folder).vectors:
        np.testing.assert_array_equal(vectors["Queeen"], model.vectors["queeen"])
        np.testing.assert_array_equal(vectors.counts, model.vectors.counts)
    assert all(array.ndim == 1 for array in run.checkpoint(with_arrays=False).arrays.values())


def test_tuned_vectors_keep_counts_but_no_ngrams(model, tmp_path):
    tuning = finetune(model.vectors, "demo", epochs=1, similarity=[], workers=1)
    again = load_tuning(save_tuning(tuning, tmp_path / "tuned"))
    for vectors in tuning.vectors, again.vectors, again.original:
        np.testing.assert_array_equal(vectors.counts, model.vectors.counts)
        assert vectors.subwords is None


def test_commands_mark_built_words(model, run, tmp_path, capsys):
    def command(name, *arguments, status=0):
        assert main([name, str(run.folder), *arguments]) == status
        return capsys.readouterr()

    said = command("analogy", "man", "womann", "king", "--json")
    best = json.loads(said.out)[0]
    assert best["word"] == model.vectors.analogy("man", "womann", "king")[0][0]
    assert best["inputs_built_from_parts"] == ["womann"]
    assert "'womann' is not in the vocabulary, so its vector is built" in said.err
    assert "'kingg'" in command("similar", "the", "--negative", "kingg", "--limit", "50").err
    assert not command("similar", "king").err
    assert "cannot be built" in command("similar", "ψψψ", status=2).err
    assert "cannot hold n-grams" in command("export", str(tmp_path / "out.bin")).err


def test_probe_marks_built_words(model):
    view = ui.ProbeView(model.vectors)
    assert MARK not in text_of(view)
    view.session.param.update(question=["man", "<b>womann", "king", "queeen"], word="kin")
    words = text_of(view)
    assert f"<b>womann {MARK}" in words
    assert f"kin {MARK}" in words
    assert model.vectors.most_similar("kin")[0][0] in words
    assert "queeen is not in the vocabulary, so it cannot be an answer" in words


@pytest.mark.parametrize("name", ["MapView", "WhyView"])
def test_other_views_ask_for_a_vocabulary_word(model, name):
    view = getattr(ui, name)(model)
    view.session.word = "queeen"
    assert "built from its parts, but this needs a vocabulary word" in text_of(view)


def test_an_upload_keeps_its_ngrams_which_count_towards_its_size(tmp_path, monkeypatch):
    monkeypatch.setenv("W2VLAB_HOME", str(tmp_path))
    send_file(view := ui.ProbeView(), "vectors", "lee.bin", FASTTEXT)
    view.session.word = "goverment"
    assert f"goverment {MARK}" in text_of(view)
    [run] = workspace.list_runs()
    words_alone = run.vectors().matrix.nbytes / 1e6
    with pytest.raises(InputError, match="this dashboard allows"):
        Library(max_model_mb=1.1 * words_alone).upload("vectors", "lee.bin", FASTTEXT, None, None)
