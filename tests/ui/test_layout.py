"""Narrow windows and phones."""

import pytest
from playwright.sync_api import expect

from tests.ui.using import (
    button,
    calm,
    field,
    fill,
    open_tab,
    press,
    see,
    visit,
)
from tests.waiting import until
from w2vlab import save_tuning
from w2vlab.runs.labels import run_id
from w2vlab.ui.app import TABS
from w2vlab.ui.tabs.explore import VIEWS

PHONE = {"viewport": {"width": 390, "height": 800}, "is_mobile": True, "has_touch": True}
# A wide table may scroll within its own frame. Nothing else may, and no cell may be cut.
TOO_WIDE = """surface => [surface, ...surface.querySelectorAll("header, aside, main, td")]
    .filter(x => x.scrollWidth > x.clientWidth + 1 || x == surface && x.clientWidth > screen.width)
    .map(x => x.nodeName + " " + x.innerText.slice(0, 40))"""


def fits(page):
    calm(page)
    until(lambda: not page.locator(".surface.page").evaluate(TOO_WIDE), 10)  # Plots resize later.


@pytest.fixture(scope="module")
def tuned(model, trained):
    return save_tuning(model.finetune(epochs=2, similarity=()), parent=trained)


@pytest.mark.parametrize(
    "device", [{"viewport": {"width": 1024, "height": 768}}, PHONE], ids=["1024", "390"]
)
def test_no_tab_runs_off_the_edge(device, new_visitor, dashboard, trained, tuned):
    page, other = new_visitor(**device), run_id(tuned)
    visit(
        page, dashboard, trained, tuning=other, compare=other, ticked=other, opened="how,settings"
    )
    for title, _ in TABS.values():
        open_tab(page, title)
        fits(page)
    open_tab(page, "Explore")
    for title, _ in VIEWS.values():
        press(page, title)
        fits(page)


def test_a_phone_trains_probes_and_steps_through_the_classroom(new_visitor, dashboard):
    page = new_visitor(**PHONE)
    visit(page, dashboard, changes='{"epochs":2}')
    button(page, "Show or hide the settings").tap()
    field(page, "Window W").tap(position={"x": 2, "y": 8})
    see(page, "Window W: 1")
    fits(page)
    button(page, "Show or hide the settings").tap()
    button(page, "Train").tap()
    see(page, "Finished 2 epochs")
    page.get_by_role("tab", name="Probe").tap()
    fill(page, "c", "uncle")
    see(page, "woman − man + uncle")

    with page.expect_popup() as popup:
        page.get_by_role("link", name="How it learns").tap()
    for stage in "Subsample", "Window", "Pair", "Negatives", "Scores", "Loss", "Update":
        expect(popup.value.locator(".stages [aria-current]")).to_contain_text(stage)
        fits(popup.value)
        button(popup.value, "Step").tap()
