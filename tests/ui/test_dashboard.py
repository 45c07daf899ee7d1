"""The dashboard as a visitor uses it, in a real browser."""

import re

from playwright.sync_api import expect

from tests.ui.using import (
    cells,
    choose,
    chosen,
    download,
    field,
    open_tab,
    press,
    reload,
    see,
    upload,
    visit,
)
from w2vlab import Vectors
from w2vlab.runs import workspace
from w2vlab.runs.labels import run_id

MARKUP = "<img/src=x/onerror=alert(1)>"


def test_slide_train_watch_reload_and_probe(page, dashboard, trained):
    visit(page, dashboard, trained)
    expect(page.get_by_text("Generated, ")).to_be_visible()
    page.get_by_role("slider", name="Window W").press("ArrowLeft")
    page.get_by_role("slider", name="Epochs").press("End")
    expect(page.get_by_text("epoch 100")).to_be_visible()
    press(page, "Train")
    page.wait_for_plotted("semantic", 3 + 1)
    page.wait_for_plotted("semantic", max(map(len, page.plotted("semantic"))) + 1)
    expect(page.get_by_text("W=4, epochs=100")).to_be_visible()

    reload(page)
    expect(page.get_by_text("W=5, epochs=3")).to_be_visible()
    newest = workspace.list_runs()[0]
    newest.stop()  # It has outlived the reload, and the rest would only take time.
    expect(page.get_by_text(re.compile("Stopped after|Finished 100"))).to_be_visible()
    losses = [row["loss"] for run in (trained, newest) for row in run.state().history]
    page.wait_for_plotted("loss", len(losses))
    assert losses in page.plotted("loss")

    open_tab(page, "Probe")
    expect(field(page, "c")).to_have_value("king")
    field(page, "c").fill("")
    field(page, "c").press_sequentially("unc")
    expect(page.locator("datalist option[value=uncle]")).to_have_count(1)
    field(page, "c").press_sequentially("le")
    [(best, cosine)] = newest.vectors().analogy("man", "woman", "uncle", topn=1)
    expect(page.get_by_role("row", name=f"{best} {cosine:.3f}")).to_be_visible()
    expect(page.get_by_text("woman − man + uncle")).to_be_visible()
    expect(cells(page, "wrong", "expected").first).to_be_visible()
    expected = cells(page, "wrong", "expected").first.inner_text()
    cells(page, "wrong", "expected").first.click()
    expect(page.get_by_text(f"The expected word, {expected}, has rank")).to_be_visible()


def test_advanced_settings_stop_and_resume(page, dashboard, trained):
    visit(page, dashboard, trained)
    press(page, "Advanced")
    choose(page, "Objective", "Hierarchical softmax")
    expect(page.get_by_role("slider", name="Negatives N")).to_be_hidden()
    page.get_by_role("slider", name="Held-out share").press("ArrowRight")
    page.get_by_role("slider", name="Epochs", exact=True).press("End")
    expect(page.get_by_text("epoch 100")).to_be_visible()
    page.get_by_role("slider", name="Window W").press("End")
    expect(page.get_by_text("Window W: 20")).to_be_visible()
    press(page, "Train")
    expect(page.get_by_text("held-out loss", exact=True)).to_be_visible()
    press(page, "Stop")
    expect(page.get_by_text("Stopped after")).to_be_visible()
    press(page, "Resume")
    expect(page.get_by_text("words a second")).to_be_visible()
    press(page, "Stop")
    expect(page.get_by_text("Stopped after")).to_be_visible()
    settings = workspace.list_runs()[0].description.settings
    assert (settings["objective"], settings["validation"]) == ("hierarchical_softmax", 0.05)


def test_finetune_wash_out_and_compare(page, dashboard, trained):
    page.goto(f"{dashboard}?tab=finetune&run={run_id(trained)}")
    press(page, "Fine-tune")
    expect(page.get_by_text("on word pairs that it never saw")).to_be_visible()
    page.wait_for_plotted("accuracy", 3 * 16)
    word = cells(page, "moved", "word").nth(2).inner_text()
    cells(page, "moved", "word").nth(2).click()
    expect(page.get_by_text(f"{word}, turned by")).to_be_visible()
    choose(page, "Category", "family")
    page.get_by_role("textbox", name="Search").fill("queen")
    expect(page.get_by_text("queen, turned by")).to_be_visible()
    page.locator('[data-key="plot.arrows"] .bk-events').click(position={"x": 20, "y": 20})
    expect(page.get_by_text("queen, turned by")).to_be_hidden()

    press(page, "Run the wash-out")
    expect(page.get_by_text("Finished 13 epochs")).to_be_visible()
    press(page, "Compare in Probe")
    expect(page.get_by_role("img", name="parallelogram")).to_have_count(2)


def test_upload_a_chinese_table_train_and_find_neighbours(page, dashboard):
    places = [f"这家{place}的房间很干净，服务也不错。" for place in ("酒店", "宾馆")]
    fruit = [f"昨天买的{name}非常新鲜，味道很甜。" for name in ("苹果", "香蕉")]
    lines = ["label,review", *(f"1,{review}" for review in (places + fruit) * 200)]
    visit(page, dashboard, tab="corpus")
    upload(page, "Upload text", "评论.csv", "\n".join(lines).encode("gb18030"))
    expect(page.get_by_text("too small for analogies")).to_be_visible()
    expect(chosen(page, "Preset")).to_have_text("default")
    page.wait_for_plotted("hierarchical_softmax", 10)
    open_tab(page, "Train")
    press(page, "Train")
    see(page, re.compile("评论.* · Finished"))
    open_tab(page, "Probe")
    expect(page.get_by_role("row", name="Neighbour Cosine")).to_be_visible()  # Before any typing.
    field(page, "Word").fill("酒店")
    expect(page.get_by_role("row", name="宾馆")).to_be_visible()


def test_runs_are_uploaded_renamed_downloaded_and_deleted_as_text(page, dashboard, tmp_path):
    words = [MARKUP, "=cmd()", "c", "d"]
    Vectors(words, [[1, 0], [1, 1], [0, 1], [-1, 1]]).save(path := tmp_path / "mine.vec")
    visit(page, dashboard, tab="probe")
    upload(page, "Upload vectors", path.name, path.read_bytes())
    expect(chosen(page, "Vectors")).to_contain_text("mine.vec")
    field(page, "Word").fill("=cmd()")
    expect(page.get_by_role("cell", name=MARKUP)).to_be_visible()

    open_tab(page, "Runs")
    cells(page, "runs", "name").first.click()
    expect(page.get_by_role("textbox", name="Name")).to_have_value("mine.vec")
    page.get_by_role("textbox", name="Name").fill(MARKUP)
    press(page, "Rename")
    expect(cells(page, "runs", "name").first).to_have_text(MARKUP)
    for _ in range(2):  # The second file is the same as the first, and must still arrive.
        file = download(page, "Download")
        assert list(Vectors.load(file.path())) == words
        assert file.suggested_filename == "img-src-x-onerror-alert-1.bin"
    press(page, "Delete")
    expect(page.get_by_text(f"Delete 1 run ({MARKUP})")).to_be_visible()
    assert workspace.list_runs()[0].name == MARKUP
    press(page, "Delete for good")
    expect(page.get_by_text(MARKUP).locator("visible=true")).to_have_count(0)
    assert MARKUP not in [run.name for run in workspace.list_runs()]


def test_the_header_leads_to_the_classroom(page, dashboard):
    page.goto(dashboard)
    page.goto(page.get_by_role("link", name="How it learns").evaluate("link => link.href"))
    expect(page.get_by_role("button", name="Step", exact=True)).to_be_visible()
