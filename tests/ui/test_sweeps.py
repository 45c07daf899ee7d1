"""The Sweeps tab and the study's page, in a browser."""

import itertools
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import holoviews as hv
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.ui.using import (
    choose,
    download,
    press,
    reload,
    visit,
)
from w2vlab import Corpus, reproduce
from w2vlab.experiments.study import SCALES, plan_study
from w2vlab.reports.document import Document
from w2vlab.reports.study import write_study
from w2vlab.runs import workspace
from w2vlab.runs.sweep import sweep_table
from w2vlab.storage import create_run

HOSTILE = "</script><img src=x onerror=alert(1)>"
ALL_IN_SIGHT = """() => {
    const figures = [...Bokeh.documents[0].all_models].filter(model => model.type == "Figure")
    return figures.length == 3 && figures.every(({renderers, y_range}) => {
        const {mean, spread, runs} = renderers.at(-1).data_source.data
        const [low, high] = [mean[0] - spread[0], mean[0] + spread[0]]
        return runs[0] == 3 && y_range.start < low && high < y_range.end
    })
}"""
TINY = replace(
    SCALES["quick"], epochs=(1, 2, 3), varied_epochs=(1, 2), schedule_epochs=3, tuned_epochs=3
)


@pytest.fixture(scope="module")
def study():
    sentences = itertools.islice(Corpus.load("demo").sentences(), 4000)
    corpus = Corpus.from_sentences(sentences, name=HOSTILE)
    with ThreadPoolExecutor(2) as threads:
        return reproduce(corpus, TINY, threads, analogies="demo", progress=False)


def open_without_network(page, path):
    page.context.unroute_all()
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.context.set_offline(True)
    page.goto(path.as_uri())
    return requests


def test_a_sweep_is_estimated_run_and_drawn(dashboard, page):
    visit(page, dashboard, tab="sweeps", changes='{"epochs":3}')
    values = page.get_by_label("Values").first
    expect(page.get_by_text(re.compile("9 runs.*: about"))).to_be_visible()
    values.fill("2, 0")
    expect(page.get_by_text("“Window W” cannot be 0")).to_be_visible()
    values.fill(" ".join(map(str, range(1, 100))))
    expect(page.get_by_text("takes at most 200")).to_be_visible()
    values.fill("1")
    expect(page.get_by_text("3 runs: about")).to_be_visible()
    press(page, "Start sweep")
    page.locator("[data-key^='stop.r']:not([data-key^='stop.result'])").click()
    page.get_by_role("button", name="Resume").click()
    expect(page.get_by_text("Finished 3 runs")).to_be_visible()
    expect(page.get_by_text("3 runs, all finished before")).to_be_visible()

    table = sweep_table(workspace.list_runs()[0])
    page.wait_for_plotted("spread", 1)
    page.wait_for_function(ALL_IN_SIGHT)
    spreads = sorted(spread for (spread,) in page.plotted("spread"))
    assert spreads == pytest.approx(sorted(table[["loss", "semantic", "syntactic"]].std()))
    reload(page)
    assert pd.read_csv(download(page, "CSV").path())["loss"].tolist() == pytest.approx(
        table["loss"]
    )


def test_a_study_shows_its_verdicts_in_the_tab(study, dashboard, page):
    visit(page, dashboard, tab="sweeps")
    choose(page, "Sweep", study.run.name)
    expect(page.get_by_text("Different N converge.")).to_be_visible()
    assert "Fig. 4b" in download(page, "Figures").path().read_text("utf-8")


def test_the_study_is_one_page_that_opens_offline(study, page):
    assert not study.failed and len(study.finished) == study.planned
    requests = open_without_network(page, study.run.folder / "study.html")
    expect(page.locator(".bk-Figure")).to_have_count(19)
    expect(page.get_by_role("heading", level=1)).to_contain_text(HOSTILE)
    expect(page.get_by_text("stands in for text8")).to_be_visible()
    assert [url for url in requests if not url.startswith("data:")] == [page.url]

    points = pd.read_csv(study.run.folder / "study.csv")
    counts = points[points["seed"] == 0].groupby("figure").size().to_dict()
    assert counts == {"2": 6, "3": 3, "4a": 8, "4b": 8, "5": 14, "7": 22}
    tuning = points[points["figure"] == "7"].set_index(["seed", "epochs"])["accuracy"]
    base = points[points["figure"] == "3"].set_index(["seed", "epochs"])["accuracy"]
    assert tuning[0, 0] == base[0, 3] and tuning[0, 16] == tuning[0, 15] > tuning[0, 0]


def test_a_study_with_no_runs_yet_can_be_drawn(tmp_path, page):
    study = write_study(create_run(plan_study("demo", "quick").as_run(), tmp_path / "study"))
    open_without_network(page, study.run.folder / "study.html")
    expect(page.locator(".bk-Figure")).to_have_count(19)
    assert set(study.verdicts["verdict"]) == {"not measured"}


def test_a_document_keeps_text_as_text(tmp_path, page):
    document = Document(HOSTILE).heading(HOSTILE).text(HOSTILE).note(HOSTILE)
    document.items([HOSTILE]).table(pd.DataFrame({HOSTILE: [HOSTILE], "n": [0.5]}), {"n": ".0%"})
    document.plots(hv.Curve([1, 2], label=HOSTILE) * hv.Curve([2, 1], label="b"), caption=HOSTILE)
    open_without_network(page, document.save(tmp_path / "page.html"))
    expect(page.locator(".bk-Figure")).to_have_count(1)
    expect(page.get_by_role("cell", name="50%")).to_be_visible()
    assert page.title() == HOSTILE and page.locator("img").count() == 0
    assert page.locator("body").inner_text().count(HOSTILE) == 8
