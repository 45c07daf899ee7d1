"""The Fine-tune tab's results are those of the choices that it names."""

import re

import pytest

from tests.ui.using import (
    send_file,
    text_of,
    use,
    work_off,
)
from w2vlab import Analogies, ui
from w2vlab.runs import workspace
from w2vlab.runs.labels import run_id

pytestmark = pytest.mark.usefixtures("own_home")
THREE = "man woman king queen\nman woman uncle aunt\nfrance paris japan tokyo\n"


def tuner(run, visitor="ada"):
    view = ui.Dashboard()
    view.session.arrive(f"tab=finetune&run={run_id(run)}", visitor)
    view.session.tuning_changes = {"epochs": 2}
    return view


def tune(view, typed=None):
    if typed:
        use(view, "tune_on", "typed")
        use(view, "typed", typed)
    use(view, "Fine-tune")
    return work_off(view)


def test_no_moved_vectors_give_a_hint_and_leave_the_rest(model):
    view = tuner(model.save())
    assert ", turned by" in tune(view)
    words = use(view, "turned", 90)
    assert "No vector turned that far" in words and ", turned by" not in words
    assert "Run the wash-out" in words
    use(view, "turned", 1)
    view.session.tuning_changes |= {"alpha": 0.001, "epochs": 1}
    words = tune(view, THREE)
    assert "No vector turned that far" in words and "Run the wash-out" in words


def test_results_name_their_set_and_earlier_ones_reopen(model):
    view = tuner(model.save())
    assert "benchmark demo" in tune(view)
    first = view.session.tuning
    tune(view, THREE)
    reloaded = ui.Dashboard()
    reloaded.session.arrive(view.session.address()[1:], "ada")
    words = text_of(reloaded)
    assert "benchmark your analogies" in words and "benchmark demo" not in words
    assert re.search("fine-tuned with .*Epochs = 2", words)
    assert "benchmark demo" in use(reloaded, "tuning", first)


def test_misspelt_analogies_are_counted_and_their_words_named(model):
    view = tuner(model.save())
    words = tune(view, THREE + "man woman kimg queen\nfrance parris italy rome")
    assert "3 of 5 questions" in words and "the questions with kimg, parris" in words
    assert "100% on the whole set" not in words
    before = workspace.run_folders()
    words = tune(view, "man woman kng queen\nfrance pariss italy rome")
    assert "kng" in words and "pariss" in words and workspace.run_folders() == before


def test_a_set_uploaded_after_typing_has_a_part_held_out(model):
    view = tuner(model.save())
    assert "100% of the answerable" in use(view, "tune_on", "typed")
    use(view, "opened.settings")
    questions = Analogies.load("demo").to_text().encode()
    assert "20% of the answerable" in send_file(view, "analogies", "mine.txt", questions)
    use(view, "Fine-tune")
    about = workspace.list_runs()[0].description
    assert (about.analogies, about.settings["fraction"]) == ("mine.txt", 0.2)


def test_two_visitors_tune_one_run_and_each_keeps_their_own(model):
    run = model.save()
    ada, bob = tuner(run), tuner(run, "bob")
    hers = tune(ada).partition("Report")[2]
    assert "benchmark" not in text_of(bob)
    assert "benchmark your analogies" in tune(bob, THREE)
    assert "benchmark demo" in hers and text_of(ada).partition("Report")[2] == hers
