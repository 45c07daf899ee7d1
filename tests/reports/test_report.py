import itertools
import os

import holoviews as hv
import pytest

from w2vlab import Corpus, InputError, Word2Vec, import_vectors, report, save_tuning, sweep
from w2vlab.cli import main
from w2vlab.plots.explore import rank_curves
from w2vlab.reports.run import report_page
from w2vlab.runs.labels import provenance


@pytest.fixture(scope="module")
def corpus():
    return Corpus.from_sentences(itertools.islice(Corpus.load("demo").sentences(), 4000))


@pytest.fixture(scope="module")
def model(corpus):
    return Word2Vec(epochs=2, window=3).fit(corpus, "demo", follow="the", progress=False)


def body(subject, among=()):
    return report_page(subject, among).html().partition("<script")[0]


def test_a_model_and_its_folder_report_the_same(model, tmp_path):
    unsaved = body(model)
    assert f"{model.history['loss'].iloc[-1]:.4f}" in unsaved
    assert f"{model.score.accuracy:.1%} right" in unsaved and "Followed words" in unsaved
    assert "<td>window</td><td>3</td>" in unsaved
    saved = report_page(model.save(tmp_path / "run")).html()
    assert f"{model.score.accuracy:.1%} right" in saved and "Followed words" in saved
    assert str(tmp_path) not in saved and os.environ["W2VLAB_HOME"] not in saved


def test_moved_vectors_show_for_a_tuning_and_for_its_parent_alone(model, corpus, tmp_path):
    parent, stranger = model.save(tmp_path / "parent"), model.save(tmp_path / "stranger")
    tuning = model.finetune(epochs=2, similarity=())
    child = save_tuning(tuning, tmp_path / "child", parent=parent)
    word, angle = tuning.moved.iloc[0][["word", "angle"]]
    cells = f'<td>{word}</td><td class="number">{angle:.1f}</td>'
    assert all(cells in body(subject, [child]) for subject in (tuning, child, parent))
    assert "Moved vectors" not in body(stranger, [child])
    newer = Word2Vec(epochs=1).fit(corpus, save=parent, overwrite=True, progress=False)
    assert "Moved vectors" not in body(newer, [child])


def test_every_kind_of_run_has_a_report(model, corpus, tmp_path):
    waiting = Word2Vec()
    waiting.prepare(corpus, save=tmp_path / "waiting")
    assert "No epoch has finished" in body(waiting)
    assert "Imported vectors" in body(import_vectors(model.vectors, "x", tmp_path / "imported"))
    grid = {"window": [1, 2]}
    table = sweep(corpus, Word2Vec(epochs=1), grid, seeds=1, save=tmp_path / "s", progress=False)
    assert f"{table['loss'][1]:.4g}" in body(tmp_path / "s")


def test_the_command_writes_one_file_and_destroys_none(model, tmp_path, monkeypatch, capsys):
    model.save(tmp_path / "first")
    monkeypatch.chdir(tmp_path)
    assert main(["report", "first"]) == 0
    assert "Settings" in (tmp_path / "first.html").read_text("utf-8")
    assert main(["report", "first"]) == 2 and "--overwrite" in capsys.readouterr().err
    assert main(["report", "first", "--overwrite"]) == 0
    assert main(["report", "."]) == 2 and "not a run folder" in capsys.readouterr().err
    with pytest.raises(InputError, match=r"ends in \.html"):
        report(model, "first/run.json")


def test_a_report_states_its_provenance_and_names_the_ranked_analogies(corpus, model):
    pins = [" ".join(x) for x in model.score.answers[["a", "b", "c", "expected"]].values[:2]]
    followed = Word2Vec(epochs=2).fit(corpus, "demo", follow=pins, progress=False)
    categories = followed.contents.checkpoint.categories
    assert provenance(followed.description, categories) in body(followed)
    assert '"name":"LegendItem"' in report_page(followed).html().replace(" ", "")
    [legend] = hv.render(rank_curves(followed.trail, legend=True)).legend
    assert {item.label.value for item in legend.items} == set(followed.trail.ranks["analogy"])
    assert not hv.render(rank_curves(followed.trail)).legend
