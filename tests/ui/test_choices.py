"""What a view shows is what is used, and a refusal names the control."""

import re
import shutil
import threading

import numpy as np
import pytest

from tests.ui.using import (
    send_file,
    text_of,
    use,
    work_off,
)
from tests.waiting import until
from w2vlab import Analogies, Vectors, Word2Vec, disk, ui
from w2vlab.runs import queue, workspace
from w2vlab.runs.labels import run_id
from w2vlab.ui.jobs import UnreadyError
from w2vlab.ui.server.library import Library
from w2vlab.ui.session import Session
from w2vlab.ui.view import View
from w2vlab.ui.widgets import files

pytestmark = pytest.mark.usefixtures("own_home")


def test_a_message_names_the_control_and_goes_with_its_cause(novel):
    view = ui.Dashboard(Library([novel]))
    use(view, "changes.min_alpha", 0.5)
    for words in use(view, "Train"), text_of(view, "side"):
        assert "would rise" in words and "min_alpha" not in words
    assert "would rise" not in use(view, "changes.min_alpha", 0.0001) + text_of(view, "side")


def test_a_missing_column_is_asked_for_by_its_control(tmp_path):
    (path := tmp_path / "qa.csv").write_text("ask,reply\n" + "how are you,fine and you\n" * 9)
    words = use(ui.Dashboard(Library([path])), "Train")
    assert "“Text column”" in words and "`" not in words


def test_an_upload_that_is_deleted_on_disk_is_not_passed_off_as_another(novel):
    view = ui.Dashboard()
    assert "600 words" in send_file(view, "corpus", novel.name, novel.read_bytes(), "side")
    shutil.rmtree(disk.home("uploads"))
    until(lambda: "(no longer available)" in text_of(view, "side"))
    assert "no longer has that file" in use(view, "Train")
    assert not workspace.run_folders()


@pytest.mark.parametrize(
    ("text", "typed", "left"),
    [
        ("我的房间很干净，服务好了。", "的，了、很", "我 房间 干净 服务 好"),
        ("Go and ask Mr. Darcy now", "Mr.", "ask darcy now"),
    ],
)
def test_stop_words_match_as_people_write_them_or_are_named(text, typed, left, tmp_path):
    (path := tmp_path / "text.txt").write_text(f"{text}\n" * 20, "utf-8")
    view = ui.Dashboard(Library([path]))
    use(view, "tab", "corpus")
    use(view, "opened.how")
    words = use(view, "reading.stop_words", typed)
    assert left in words and "do not occur" not in words
    assert "do not occur in the text: zebra" in use(view, "reading.stop_words", f"{typed} zebra")


def test_a_run_states_how_it_was_made_and_has_a_name_of_its_own(novel):
    view = ui.Dashboard(Library([novel]))
    view.session.reading = {"stop_words": "the", "keep_case": True}
    view.session.changes = {"objective": "hierarchical_softmax", "schedule": "cosine"}
    for _ in range(2):
        words = use(view, "Train")
    for fact in "1 stop word (the)", "case kept", "Hierarchical softmax", "Cosine":
        assert fact in words
    assert len({run.name for run in workspace.list_runs()}) == 2


def test_a_wrong_answer_of_cased_vectors_is_probed_as_it_was_scored():
    words = ["Issue", "issues", "Authority", "authorities", "issue", "authority"]
    words += [f"other{number}" for number in range(200)]
    vectors = Vectors(words, np.random.default_rng(0).normal(size=(len(words), 8)))
    view = ui.ProbeView(
        vectors, analogies=Analogies.from_text("issue issues authority authorities")
    )
    rank = re.search(r'data-column="rank">(\d+)', view.settled().regions["main"])[1]
    assert f"has rank {rank} (" in use(view, "wrong.row", 0)


def test_probe_has_the_upload_that_it_asks_for_and_names_its_columns(novel):
    first, second = (Word2Vec(epochs=1, seed=x).fit(novel, progress=False).save() for x in (1, 2))
    view = ui.Dashboard()
    view.session.arrive(f"tab=probe&run={run_id(first)}&compare={run_id(second)}&scored_on=", "")
    assert "upload analogies" in text_of(view)
    words = send_file(view, "analogies", "mine.txt", b"cat sat on mat")
    assert "1 of 1 questions are answerable" in words
    for run in first, second:
        assert f"{run.name}, after epoch 1 Neighbour" in words


def test_a_file_that_no_page_can_take_is_refused_with_advice(model, monkeypatch):
    run, view = model.save(), ui.RunsView()
    use(view, "runs.row", run_id(run))
    [key] = (key for key in view.settled().handlers if key.endswith(".bin"))
    size = len(workspace.vector_file(run, ".bin"))
    monkeypatch.setattr(files, "LARGEST_DOWNLOAD", size - 1)
    assert "w2vlab export" in use(view, key) and not view.session.downloads
    monkeypatch.setattr(files, "LARGEST_DOWNLOAD", size)
    assert "w2vlab export" not in use(view, key)
    assert [len(content) for _, content in view.session.downloads] == [size]


def test_the_server_keeps_no_more_of_an_upload_than_was_announced():
    view = ui.Dashboard()
    use(view, "upload.corpus.1", {"name": "a.txt", "size": 2})
    assert "Choose it again" in use(view, "upload.corpus.1", {"data": "YWJj"}, "side")
    assert not view.session.uploads and not list(disk.home("uploads").rglob("a.txt"))


def sweeper(novel):
    view = ui.Dashboard(Library([novel]))
    view.session.param.update(tab="sweeps", sweep_seeds="1", changes={"epochs": 1, "sample": 0})
    return view


def test_a_sweep_of_a_setting_that_does_nothing_is_refused(novel):
    view = sweeper(novel)
    view.session.changes |= {"objective": "hierarchical_softmax"}
    use(view, "vary", "negative")
    assert "Negatives N" in use(view, "Start sweep").partition("Start sweep")[2]
    assert not workspace.run_folders()


def test_a_sorted_sweep_gives_way_to_one_of_something_else(novel):
    view = sweeper(novel)
    for name in "negative", "window":
        use(view, "vary", name)
        use(view, f"values.{name}", "1, 2")
        use(view, "Start sweep")
        work_off(view)
    use(view, "sweep.sort", "window")
    assert "varying Negatives N" in use(view, "sweep", run_id(workspace.list_runs()[1]))
    drawn = view.settled().regions["main"]
    assert 'data-column="negative"' in drawn and 'data-column="window"' not in drawn
    assert "plot.sweep.0" in drawn


def test_a_sweeps_failed_runs_say_why_and_can_be_retried(novel):
    view = sweeper(novel)
    use(view, "vary", "alpha")
    use(view, "values.alpha", "0.01, 1e30")
    use(view, "Start sweep")
    words, [run] = work_off(view), workspace.list_runs()
    [reason] = (row["error"] for row in run.state().history if "error" in row)
    assert "1 failed:" in words and reason[:20] in words and "Retry the failed runs" in words
    use(view, f"resume.{run_id(run)}")
    assert queue.waiting() == [run.folder]


def test_a_result_that_comes_during_a_drawing_is_still_waited_for():
    may_end = threading.Event()

    def result(session):
        return session.results.get("topic", 1, lambda _: may_end.wait() and "the result")

    def draw(session):
        try:
            return result(session)
        except UnreadyError as unready:
            may_end.set()
            job = unready.job
            return until(lambda: job.ended) and "not yet"

    assert text_of(View(Session(), main=draw)) == "the result"
