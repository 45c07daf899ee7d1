"""Each view alone, as in a notebook, and the rules that tie the sidebar together."""

import pytest
from bokeh.document import Document

from w2vlab import Corpus, Word2Vec, finetune, ui
from w2vlab.progress import Progress
from w2vlab.runs import queue, workspace
from w2vlab.runs.library import Library
from w2vlab.training import PRESETS, SETTING_NAMES, Settings
from w2vlab.ui.controls import Control
from w2vlab.ui.session import Session
from w2vlab.ui.sidebar import Sidebar
from w2vlab.ui.text import Text


@pytest.fixture(scope="module")
def model():
    return Word2Vec.preset("demo", epochs=3).fit("demo", "demo", progress=False)


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("W2VLAB_HOME", str(tmp_path / "home"))
    monkeypatch.setattr(queue, "ensure_worker", lambda: None)


@pytest.fixture
def novel(tmp_path):
    (path := tmp_path / "novel.txt").write_text("the cat sat on the mat\n" * 100)
    return path


def settled(view):
    """The view's text once its background work is done. It must also render."""
    session = view.session
    session._refreshers = [view.refresh]
    session.poll(fresh=True)
    while session._jobs:
        assert session._jobs[0][0].ended.wait(60)
        session.poll()
    view.layout.get_root(Document())
    return " ".join(part.object for part in view.layout.select(Text) if part.visible)


@pytest.mark.parametrize("name", ["TrainView", "ProbeView", "FinetuneView", "RunsView"])
def test_an_empty_workspace_says_what_to_do(name):
    assert "Train" in settled(getattr(ui, name)())


def test_views_of_objects(model):
    assert "Finished 3 epochs" in settled(ui.TrainingView(model))
    assert model.vectors.analogy("man", "woman", "king")[0][0] in settled(ui.ProbeView(model))
    assert "2 sentences" in settled(ui.CorpusView(["a b", "c d"], Word2Vec(min_count=1)))
    tuning = finetune(model.vectors, "demo", epochs=2, similarity=[])
    assert f"{tuning.moved['word'][0]}, turned by" in settled(ui.FinetuneView(tuning))


def test_a_view_follows_a_model_that_trains_in_the_background():
    model = Word2Vec(epochs=2, min_count=1, sample=0)
    view = ui.TrainingView(model)
    assert "model.start" in settled(view)
    model.start(Corpus.from_sentences(["a b c d"] * 50)).wait()
    assert "Finished 2 epochs" in settled(view)


def test_an_unknown_word_gets_near_spellings(model):
    view = ui.ProbeView(model.vectors)
    settled(view)
    view.ask(["man", "woman", "kimg", ""])
    assert "king" in settled(view).partition("kimg")[2].partition("</div>")[0]


@pytest.mark.parametrize("name", SETTING_NAMES)
def test_a_control_shows_any_preset_exactly_and_reports_only_the_visitor(name):
    heard = []
    control = Control(Settings.param[name], lambda *change: heard.append(change))
    control.layout.get_root(Document())
    for preset in PRESETS.values():
        control.show(value := getattr(Settings(**preset), name))
        assert control.widget.value == value
    assert not heard
    for value in getattr(control.widget, "values", ()):
        Settings(**{name: value})


def test_the_demos_settings_stay_with_the_demo(novel):
    session = Session()
    sidebar = Sidebar(session)
    sidebar.choose_corpus(
        session.library.upload("corpus", novel.name, novel.read_bytes(), Progress())
    )
    settled(sidebar)
    assert session.settings().to_dict() == Word2Vec().settings_for(Corpus.load(novel))
    assert sidebar._controls["epochs"].widget.value == 30
    sidebar.choose_corpus("demo")
    assert (session.preset, session.analogy_source) == ("demo", "demo-analogies")


def test_a_table_with_no_obvious_column_asks_for_one(tmp_path):
    (path := tmp_path / "qa.csv").write_text(
        "ask,reply\n" + "how are you now,fine and you too\n" * 9
    )
    sidebar = Sidebar(Session(Library([path])))
    assert "Which column" in settled(sidebar)
    sidebar._column.widget.value = "reply"
    settled(sidebar)
    assert "fine" in sidebar.session.corpus.counts


def test_copied_settings_repeat_the_run(novel):
    model = Word2Vec(window=2, alpha=0.0123, epochs=2).fit(novel, progress=False)
    session = Session(Library([novel]))
    session.copy_settings(model.save())
    assert session.model().settings_for(Corpus.load(novel)) == model.description.settings
    assert session.analogy_source is None


@pytest.mark.parametrize(
    ("changes", "reason"),
    [({"vector_size": 500}, "max-model-mb"), ({"min_alpha": 0.5}, "would rise"), ({}, "queue")],
)
def test_a_refused_run_says_why_and_leaves_nothing(novel, changes, reason, monkeypatch):
    monkeypatch.setattr(queue, "LONGEST_QUEUE", 0)
    view = ui.TrainView(Session(Library([novel], max_model_mb=0.005)))
    view.session.changes = changes
    view.train()
    assert reason in settled(view)
    assert not workspace.run_folders()


def test_a_run_is_queued_with_no_page_to_watch(novel):
    view = ui.TrainView(Session(Library([novel])))
    view.train()
    assert view.session.launch is None or view.session.launch.ended.wait(60)
    assert len(queue.waiting()) == 1


def test_typed_analogies_are_checked(model):
    view = ui.FinetuneView(model)
    settled(view)
    view._set.widget.value = "Type your own…"
    for typed, reason in ("man woman king", "line 1"), ("qq ww ee rr", "answerable"):
        view._typed.param.update(value=typed)
        view.finetune()
        assert reason in settled(view).lower()
    view._typed.param.update(value="man woman king queen")
    view.finetune()
    assert "Only the random split" in settled(view)
    assert len(queue.waiting()) == 1


def test_a_damaged_run_is_listed_beside_the_others(model):
    model.save()
    (model.save().folder / "run.json").write_text("{")
    view = ui.RunsView()
    settled(view)
    assert sorted(view._table.value["status"]) == ["finished", "unreadable"]
