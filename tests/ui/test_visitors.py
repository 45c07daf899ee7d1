"""Several visitors, and a page that is used while a run trains."""

import re

import pytest
from playwright.sync_api import expect

from tests.ui.using import (
    cells,
    field,
    lasso,
    open_tab,
    press,
    reload,
    see,
    visit,
)
from tests.waiting import until
from w2vlab import Vectors, import_vectors
from w2vlab.runs import queue, workspace

ENDLESS = '{"epochs":1000}'


@pytest.fixture(autouse=True)
def nothing_is_left_training():
    yield
    queue.stop([run for run in workspace.list_runs() if run.state().active])


@pytest.fixture
def training(page, dashboard):
    """The run that `page` has begun."""
    visit(page, dashboard, changes=ENDLESS)
    press(page, "Train")
    see(page, "words a second")
    return workspace.list_runs()[0]


def let_epochs_pass(run):
    """Enough of them for a page to have polled several times."""
    done, seconds = len(run.state().history), "seconds"
    until(lambda: len(new := run.state().history[done:]) > 2 and sum(x[seconds] for x in new) > 1)


def test_anothers_run_leaves_a_page_alone_and_is_stopped_only_after_asking(new_visitor, dashboard):
    ada, bob = new_visitor(), new_visitor()
    visit(ada, dashboard, changes=ENDLESS)
    visit(bob, dashboard)
    before = [bob.locator(part).inner_text() for part in ("main", "aside")]
    press(ada, "Train")
    let_epochs_pass(run := workspace.list_runs()[0])
    assert [bob.locator(part).inner_text() for part in ("main", "aside")] == before
    reload(bob)
    assert [bob.locator(part).inner_text() for part in ("main", "aside")] == before

    open_tab(bob, "Runs")
    cells(bob, "runs", "name").first.click()
    press(bob, "Stop")
    expect(bob.get_by_role("alertdialog")).to_contain_text(f"belongs to {run.description.owner}")
    assert run.state().active
    press(bob, "Yes, stop")
    see(ada, "Stopped after")


def test_a_second_run_has_a_place_in_the_queue_and_either_can_be_stopped(page, training):
    press(page, "Train")
    see(page, "Number 1 in the queue")
    second, stops = workspace.list_runs()[0], page.get_by_role("button", name="Stop")
    expect(stops).to_have_count(2)
    stops.last.click()
    until(lambda: training.state().status == "stopped" and second.state().status == "running")
    expect(stops).to_have_count(1)
    stops.click()
    until(lambda: second.state().status == "stopped")


def test_the_runs_tab_keeps_what_is_typed_asked_and_ticked(page, trained, training):
    open_tab(page, "Runs")
    cells(page, "runs", "name").first.click()
    press(page, "Copy as Python")
    field(page, "Name").fill("")
    for part in "a slowly", " typed name":
        page.keyboard.type(part, delay=40)
        let_epochs_pass(training)
    expect(field(page, "Name")).to_have_value("a slowly typed name")
    expect(page.locator("pre")).to_contain_text("Word2Vec")
    press(page, "Rename")
    expect(cells(page, "runs", "name").first).to_contain_text("a slowly typed name")

    press(page, "Delete")
    newer = import_vectors(Vectors(["a"], [[1.0]]), "newer")  # It moves every row down.
    expect(cells(page, "runs", "name").first).to_have_text("newer")
    expect(page.get_by_label("Tick a slowly typed name")).to_be_checked()
    see(page, "Delete 1 run (a slowly typed name")
    queue.stop([training])
    expect(cells(page, "runs", "status").nth(1)).to_have_text("stopped")
    press(page, "Delete for good")
    assert newer.folder.exists() and not training.folder.exists()


def test_deleting_from_the_second_page_takes_only_the_ticked_runs(page, dashboard):
    runs = [import_vectors(Vectors(["a"], [[1.0]]), f"paged {x}") for x in range(12)]
    visit(page, dashboard, runs[-1], tab="runs")
    press(page, "Next")
    for number in 0, 1:
        field(page, f"Tick paged {number}").check()
    press(page, "Delete")
    see(page, re.compile(r"Delete 2 runs \(paged [01]; paged [01]\)"))
    press(page, "Delete for good")
    assert [run.folder.exists() for run in runs] == [False] * 2 + [True] * 10


def test_the_map_holds_still_for_a_lasso(page, training):
    let_epochs_pass(training)
    open_tab(page, "Explore")
    page.wait_for_plotted("word", 300)
    places = page.plotted("x")
    let_epochs_pass(training)
    lasso(page)
    see(page, re.compile(r"\d lassoed"))
    listed = cells(page, "mapped", "word").all_inner_texts()
    let_epochs_pass(training)
    assert listed and cells(page, "mapped", "word").all_inner_texts() == listed
    assert max(page.plotted("x"), key=len) == max(places, key=len)
