import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.ui.using import (
    choose,
    chosen,
    fill,
    press,
    reload,
    use,
)
from w2vlab import SlowMotion
from w2vlab.ui import ClassroomView
from w2vlab.ui.tabs.classroom.board import board
from w2vlab.ui.tabs.classroom.stages import Stage
from w2vlab.ui.tabs.classroom.workings import matrices

SCRIPT = Path(__file__).parents[2] / "dashboards" / "classroom.py"


@pytest.fixture(scope="module")
def url(dashboard):
    return f"{dashboard}?page=classroom"


@pytest.fixture
def classroom(page, url):
    page.goto(url)
    expect(stage(page)).to_have_text("1 Subsample")
    return page


def stage(page):
    return page.locator(".stages [aria-current]")


def numbers(rows):
    """The decimals in each row of a table, below its header."""
    lines = [line.replace("−", "-") for line in rows.all_inner_texts()[1:]]
    return np.array([re.findall(r"-?\d+\.\d+", line) for line in lines], float)


def test_a_step_is_told_stage_by_stage_with_the_right_numbers(classroom):
    page, run = classroom, SlowMotion()
    press(page, "Epoch")
    for epoch in range(1, 6):
        press(page, "Step")
        expect(page.get_by_text(f"prediction {run.finish_epoch().number}")).to_be_visible()
        page.wait_for_plotted("run", epoch)
    assert page.plotted("loss")[0] == pytest.approx([row["loss"] for row in run.history])

    step = run.step()
    press(page, "Stage")
    for number, name in enumerate(["Subsample", "Window", "Pair", "Negatives", "Scores", "Loss"]):
        press(page, "Step")
        expect(stage(page)).to_have_text(f"{number + 1} {name}")
    expect(page.locator(".sentence .target")).to_have_text(step.place.words[step.place.target])
    expect(page.locator(".dropped")).to_have_count(len(step.place.words) - len(step.place.kept))
    expect(page.locator(".caption b")).to_have_text(f"{step.loss:.3f}")
    expect(page.locator(".glide")).to_have_count(0)

    press(page, "Step")
    expect(page.locator(".glide")).to_have_count(1 + len(set(step.rows)))
    h, z = step.before.inputs[step.input_rows[0]], step.before.outputs[step.rows]
    sigmoids, t = 1 / (1 + np.exp(-z @ h)), step.labels
    terms = [z, z @ h, sigmoids, -np.log(np.abs(1 - t - sigmoids)), 0.1 * (t - sigmoids)]
    np.testing.assert_allclose(
        numbers(page.locator(".terms tr")), np.column_stack(terms), atol=6e-4
    )
    after = step.after.inputs[step.input_rows[0]]
    moved = numbers(page.locator(".moves tr"))[0]
    np.testing.assert_allclose(moved, [*h, *(after - h), *after], atol=6e-4)
    shown = numbers(page.locator(".matrix").last.locator("tr"))
    np.testing.assert_allclose(shown, step.after.outputs[1:], atol=6e-4)


def test_cbow_on_a_tree_plays_pauses_and_resets(classroom):
    page = classroom
    choose(page, "Architecture", "CBOW")
    choose(page, "Objective", "Hierarchical softmax")
    expect(page.locator(".stages")).to_contain_text("4 Path")
    for _ in range(3):
        press(page, "Step")
    expect(page.get_by_role("img", name="The path from the root")).to_be_visible()
    expect(page.locator(".sentence .center.target")).to_have_count(1)

    press(page, "Epoch")
    press(page, "Play")
    page.wait_for_plotted("run", 3)
    press(page, "Pause")
    expect(page.get_by_role("button", name="Play")).to_be_visible()
    paused = page.locator(".story").inner_text()
    page.wait_for_timeout(1000)
    assert page.locator(".story").inner_text() == paused
    press(page, "Reset")
    expect(page.get_by_text(re.compile(r"^Epoch 1 ·.*prediction 1$"))).to_be_visible()


def test_typed_sentences_are_used_and_bad_ones_lose_nothing(classroom):
    page, box = classroom, classroom.get_by_label("Sentences")
    box.fill("房间非常干净。")
    page.get_by_role("button", name="Use these sentences").click()
    expect(page.locator(".sentence span")).to_have_text(["房间", "非常", "干净"])
    box.fill("word " * 300)
    press(page, "Use these sentences")
    expect(page.get_by_role("alert")).to_contain_text("This text has 300")
    expect(page.locator(".sentence span")).to_have_count(3)
    press(page, "Step")
    shown = page.locator(".story").inner_text()
    reload(page)
    expect(box).to_have_value("word " * 300)
    expect(page.locator(".sentence span")).to_have_text(["房间", "非常", "干净"])
    assert page.locator(".story").inner_text() == shown


def test_a_menu_goes_back_to_what_is_in_use_when_its_change_is_refused(classroom):
    fill(classroom, "Sentences, up to 200 words", "la la la")
    press(classroom, "Use these sentences")
    choose(classroom, "Objective", "Hierarchical softmax")
    expect(classroom.get_by_role("alert")).to_contain_text("a tree over one word has no branch")
    expect(chosen(classroom, "Objective")).to_have_text("Negative sampling")
    for _ in range(3):
        press(classroom, "Step")
    expect(classroom.locator(".caption")).to_contain_text("no other word to draw")


def test_its_own_script_serves_it_but_not_to_a_visitor_from_elsewhere(page, serve_briefly):
    page.goto(url := serve_briefly(SCRIPT))
    expect(stage(page)).to_have_text("1 Subsample")
    page.set_extra_http_headers({"X-Forwarded-For": "127.0.0.2"})
    page.goto(url)
    expect(page.get_by_text("open only on its own machine")).to_be_visible()
    expect(stage(page)).to_have_count(0)


@pytest.mark.parametrize("objective", ["negative_sampling", "hierarchical_softmax"])
def test_words_stay_text_at_every_stage(objective):
    run = SlowMotion([["<x>", "{step}", "<x", "a&b"]], objective=objective, sample=0)
    for step in [run.step() for _ in range(6)]:
        for each in Stage:
            html = board(run, step, each, step.before) + matrices(run, step, each)
            assert "&lt;x&gt;" in html and "{step}" in html and "<x" not in html


def test_stepping_by_stage_skips_no_prediction():
    view, run = ClassroomView(), SlowMotion()
    last, predictions = run.finish_epoch().number, []
    while last not in predictions:
        predictions.append(int(re.search(r"prediction (\d+)", use(view, "Step"))[1]))
    assert sorted(set(predictions)) == list(range(1, last + 1))


def test_a_refused_change_leaves_the_controls_on_what_is_in_use(monkeypatch):
    monkeypatch.setattr("w2vlab.ui.view._READING_SECONDS", -1)
    view = ClassroomView()
    use(view, "opened.sentences")
    before = use(view, "Step")
    assert "“Window W” cannot be" in use(view, "changes.window", 0)
    assert use(view, "stride", "Stage") == before
