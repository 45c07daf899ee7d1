"""Each view alone, as in a notebook, and the rules that tie the sidebar together."""

import json
import re
from html import unescape

import pytest
from bokeh.document import Document

from tests.ui.using import (
    text_of,
    use,
)
from tests.waiting import until
from w2vlab import Corpus, Word2Vec, finetune, ui
from w2vlab.runs import queue, workspace
from w2vlab.runs.labels import run_id
from w2vlab.training import PRESETS, SETTING_NAMES, Settings
from w2vlab.ui.recipe import Recipe, copy_settings, corpus_of
from w2vlab.ui.server.library import Library
from w2vlab.ui.session import Session
from w2vlab.ui.state import Choice
from w2vlab.ui.view import View
from w2vlab.ui.widgets.fields import setting

pytestmark = pytest.mark.usefixtures("own_home")


def settled(view):
    """The view's words. It must also render."""
    words = text_of(view)
    view.__panel__().get_root(Document())
    return words


@pytest.mark.parametrize("name", ["TrainView", "ProbeView", "FinetuneView", "RunsView"])
def test_an_empty_workspace_says_what_to_do(name):
    assert "train" in settled(getattr(ui, name)()).lower()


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
    assert re.search("kimg[^<]*king", view.settled().regions["main"].partition("notice")[2])


@pytest.mark.parametrize("name", SETTING_NAMES)
def test_a_control_shows_any_preset_exactly_and_reports_only_the_visitor(name):
    heard = []
    for preset in PRESETS.values():
        choice = Choice(name, getattr(Settings(**preset), name), heard.append)
        view = View(Session(), main=lambda _, x=choice: setting(Settings.param[name], x))
        drawn = re.findall(r'data-(value|stops)="(.*?)"', view.settled().regions["main"])
        data = {key: json.loads(unescape(value)) for key, value in drawn}
        stops = [value for value, _ in data.get("stops", ())]
        assert str(stops[data["value"]] if stops else data["value"]) == str(choice.value)
        for value in stops:
            Settings(**{name: value})
    assert not heard


def test_the_demos_settings_stay_with_the_demo(novel):
    view = ui.Dashboard()
    stored, _ = view.session.library.upload("corpus", novel.name, novel.read_bytes(), None, None)
    use(view, "corpus", stored)
    use(view, "Train")
    [run] = workspace.list_runs()
    assert run.description.settings == Word2Vec().settings_for(Corpus.load(novel))
    assert run.description.settings["epochs"] == 30
    assert "demo" not in (run.description.analogies or "")
    use(view, "corpus", "demo")
    recipe = Recipe.of(view.session)
    assert (recipe.preset, recipe.analogies) == ("demo", "demo-analogies")


def test_a_table_with_no_obvious_column_asks_for_one(tmp_path):
    (path := tmp_path / "qa.csv").write_text(
        "ask,reply\n" + "how are you now,fine and you too\n" * 9
    )
    view = ui.Dashboard(Library([path]))
    assert "Which column" in text_of(view, "side")
    assert "Which column" not in use(view, "reading.column", "reply", "side")
    assert "fine" in corpus_of(view.session).counts


def test_a_setting_follows_the_corpus_until_it_is_set_and_can_go_back():
    view = ui.Dashboard()
    use(view, "opened.advanced", region="side")

    def following():
        return {name for name, x in Recipe.of(view.session).model().to_dict().items() if x is None}

    before, freed = following(), {"center", "weight_decay", "epochs"}
    assert not before & freed  # The demo's preset sets them.
    for key in "changes.center", "unset.weight_decay", "unset.epochs":
        use(view, key, None, "side")
    assert following() == before | freed
    use(view, "changes.center", False, "side")
    use(view, "changes.weight_decay", 0.3, "side")
    assert following() == before | {"epochs"}
    use(view, "Train")
    assert workspace.list_runs()[0].description.settings["epochs"] > PRESETS["demo"]["epochs"]


def test_the_settings_of_subwords_show_only_with_them():
    view = ui.Dashboard()
    assert "Longest n-gram" not in use(view, "opened.advanced", region="side")
    assert "Longest n-gram" in use(view, "changes.subwords", True, "side")


def test_copied_settings_follow_the_corpus_against_the_demos_preset():
    model, view = Word2Vec(), ui.Dashboard()
    model.prepare("demo", save=True)
    copy_settings(view.session, model.run)
    copied = Recipe.of(view.session).model()
    assert copied.epochs is copied.sample is None
    assert copied.settings_for(Corpus.load("demo")) == model.description.settings


def test_copied_settings_repeat_the_run(novel):
    run = Word2Vec(window=2, alpha=0.0123, epochs=2).fit(novel, progress=False).save()
    view = ui.Dashboard(Library([novel]))
    use(view, "tab", "runs")
    use(view, "runs.row", run_id(run))
    use(view, "Copy settings")
    use(view, "tab", "train")
    use(view, "Train")
    again = workspace.list_runs()[0]
    assert again != run and again.description.settings == run.description.settings
    assert again.analogies is None
    assert view.session.changes == {"window": 2, "alpha": 0.0123, "epochs": 2}


@pytest.mark.parametrize(
    ("changes", "reason"),
    [({"vector_size": 500}, "max-model-mb"), ({"min_alpha": 0.5}, "would rise"), ({}, "queue")],
)
def test_a_refused_run_says_why_and_leaves_nothing(novel, changes, reason, monkeypatch):
    monkeypatch.setattr(queue, "LONGEST_QUEUE", 0)
    view = ui.Dashboard(Library([novel], max_model_mb=0.005))
    view.session.changes = changes
    assert reason in use(view, "Train")
    assert not workspace.run_folders()


def test_a_run_is_queued_with_no_page_to_watch(novel):
    ui.Dashboard(Library([novel])).act("Train")
    assert len(until(queue.waiting)) == 1


def test_typed_analogies_are_checked(model):
    view = ui.FinetuneView(model)
    use(view, "tune_on", "typed")
    for typed, reason in ("man woman king", "line 1"), ("qq ww ee rr", "qq"):
        assert reason not in use(view, "typed", typed).lower()
        assert reason in use(view, "Fine-tune").lower()
    use(view, "typed", "man woman king queen")
    assert "Only the random split" in use(view, "Fine-tune")
    assert len(queue.waiting()) == 1


def test_a_damaged_run_is_listed_beside_the_others(model):
    model.save()
    (model.save().folder / "run.json").write_text("{")
    words = settled(ui.RunsView())
    assert words.count("finished") == words.count("unreadable") == 1
