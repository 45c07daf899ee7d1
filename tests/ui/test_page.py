"""What only a browser can get wrong: quick hands, reloads, files, and a server that goes."""

import os
import re
import subprocess
import sys
from contextlib import ExitStack
from urllib.parse import urlsplit

from playwright.sync_api import expect

from benchmarks import pages
from tests.ui.conftest import serving
from tests.ui.using import (
    calm,
    cells,
    choose,
    chosen,
    field,
    fill,
    open_tab,
    press,
    reload,
    see,
    slide,
    upload,
    visit,
)
from w2vlab.runs import queue, workspace
from w2vlab.ui.server.library import LARGEST_UPLOAD

NOVEL = b"the cat sat on the mat\n" * 100
FIELDS = "all => all.map(x => [x.dataset.key, x.value, x.checked, x.ariaValueText])"
TYPE_AND_TAP = """(field, [typed, key]) => {
    field.value = typed
    field.dispatchEvent(new Event("input", {bubbles: true}))
    field.getRootNode().querySelector(`[data-key="${key}"]`).click()
}"""


def fields(page):
    return page.locator("input[data-key], select, textarea").evaluate_all(FIELDS)


def test_a_second_tuning_with_fewer_moved_words_is_shown(page, dashboard, trained):
    visit(page, dashboard, trained, tab="finetune", tuning_changes='{"epochs":3}')
    press(page, "Fine-tune")
    expect(cells(page, "moved", "word")).to_have_count(10)
    choose(page, "Tune on", "Type your own")
    fill(page, "Your analogies, one a line", "man woman king paris\nman woman uncle tokyo")
    press(page, "Fine-tune")
    see(page, "benchmark your analogies")
    see(page, ", turned by")
    assert {"paris", "tokyo"} <= set(cells(page, "moved", "word").all_inner_texts())


def test_a_number_is_checked_at_its_field_and_used_however_soon_the_tap(page, dashboard):
    visit(page, dashboard, opened="advanced", changes='{"epochs":1}')
    before = workspace.run_folders()
    fill(page, "Seed", "−1")
    press(page, "Train")
    expect(page.locator(".field", has=field(page, "Seed"))).to_contain_text("Seed must be")
    assert workspace.run_folders() == before

    field(page, "Seed").evaluate(TYPE_AND_TAP, ["4321", "Train"])
    calm(page)
    assert workspace.list_runs()[0].description.settings["seed"] == 4321
    expect(page.get_by_role("alert")).to_have_count(0)
    open_tab(page, "Sweeps")
    field(page, "Seeds").evaluate(TYPE_AND_TAP, ["2", "Start sweep"])
    calm(page)
    queue.stop([sweep := workspace.list_runs()[0]])
    assert sweep.description.planned == 3 * 2


def test_an_upload_keeps_the_choices_and_stop_words_set_no_epochs(page, dashboard):
    visit(page, dashboard, tab="corpus", opened="how")
    slide(page, "Window W", "Home")
    field(page, "Keep case").check()
    upload(page, "Upload text", "novel.txt", NOVEL)
    see(page, "600 words")
    expect(chosen(page, "Analogies")).not_to_contain_text("Demo")
    for word, left in ("the", 400), ("cat", 500), ("the on", 300):
        field(page, "Stop words").fill(word)
        press(page, "Apply")
        see(page, f"{left} words")
        see(page, "Epochs: 30")
    open_tab(page, "Train")
    press(page, "Train")
    about = workspace.list_runs()[0].description
    assert (about.settings["epochs"], about.settings["window"]) == (30, 1)
    assert about.tokenizer["keep_case"] and about.corpus.tokens == 300


def test_a_reload_keeps_every_choice_and_back_returns_to_the_tab(page, dashboard, trained):
    visit(page, dashboard, trained, tab="corpus", opened="how")
    upload(page, "Upload text", "kept.txt", NOVEL)
    see(page, "600 words")
    slide(page, "Window W", "End")
    choose(page, "Analogies", "None")
    fill(page, "Stop words", "the & #on")
    open_tab(page, "Fine-tune")
    choose(page, "Tune on", "Type your own")
    fill(page, "Your analogies, one a line", "男人 女人 国王 王后\n" * 500)
    open_tab(page, "Probe")
    choose(page, "Scored on", "Demo analogies")
    open_tab(page, "Explore")
    press(page, "Can I trust it?")

    def every_tab():
        shown = []
        for name in "Corpus", "Fine-tune", "Probe", "Explore":
            open_tab(page, name)
            page.wait_for_url(re.compile(f"tab={name.lower().replace('-', '')}"))
            shown.append(fields(page))
        return shown

    before = every_tab()
    reload(page)
    see(page, "Train the seeds")
    assert every_tab() == before
    page.go_back()
    expect(page.get_by_role("tab", selected=True)).to_have_text("Probe")
    page.go_forward()
    see(page, "Train the seeds")


def test_every_upload_ends_in_a_result_or_a_reason(page, dashboard, tmp_path):
    visit(page, dashboard, tab="probe")
    upload(page, "Upload text", "empty.txt", b"")
    expect(page.get_by_role("alert")).to_contain_text("empty.txt is empty")
    with (huge := tmp_path / "huge.txt").open("wb") as file:
        file.truncate(LARGEST_UPLOAD + 1)
    field(page, "Upload text").set_input_files(huge)
    expect(page.get_by_role("alert")).to_contain_text("over the upload limit of 200 MB")
    upload(page, "Upload vectors", "twice.vec", b"3 2\na 1 0\nb 0 1\na 1 1\n")
    expect(page.locator(".notice.warning").first).to_contain_text("twice.vec")
    upload(page, "Upload text", "long.txt", NOVEL * 1000)  # In several parts.
    see(page, "600,000 words")


def test_a_refused_encoding_is_mended_from_the_page(page, dashboard):
    visit(page, dashboard, tab="corpus")
    upload(page, "Upload text", "wide.txt", NOVEL.decode().encode("utf-32-be"))
    expect(page.locator("aside").get_by_role("alert")).to_contain_text("wide.txt")
    fill(page, "Encoding", "utf-32-be")
    see(page, "600 words")
    upload(page, "Upload analogies", "asked.txt", "cat sat on mat".encode("utf-32-be"))
    fill(page, "Encoding of this file", "utf-32-be")
    press(page, "Try again")
    expect(chosen(page, "Analogies")).to_have_text("asked.txt")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_a_tables_column_is_one_choice_wherever_it_shows(page, dashboard):
    visit(page, dashboard, tab="corpus", opened="how")
    upload(
        page, "Upload text", "qa.csv", b"ask,reply\n" + b"how are you now,fine and you too\n" * 9
    )
    menus = page.get_by_label("Text column", exact=True)
    expect(menus).to_have_count(2)
    for place, column, word in (0, "ask", "how"), (1, "reply", "fine"):
        menus.nth(place).select_option(label=column)
        expect(menus.locator("option:checked")).to_have_text([column] * 2)
        expect(page.locator(".token").first).to_have_text(word)


def test_a_cut_connection_is_made_again_with_the_same_choices(page, dashboard):
    page.add_init_script(
        "WebSocket = class extends WebSocket { constructor(...x) { super(...x); top.line = this } }"
    )
    visit(page, dashboard)
    slide(page, "Window W", "End")
    page.wait_for_url(re.compile("window"))
    with page.expect_event("load"):
        page.evaluate("line.close()")
    see(page, "Window W: 20")
    open_tab(page, "Sweeps")
    see(page, "New sweep")


def test_a_page_says_that_its_server_has_gone_and_carries_on_after_a_restart(page, tmp_path):
    home = {"W2VLAB_HOME": str(tmp_path)}
    with serving(*pages.SERVE, **home) as url:
        visit(page, url, changes='{"epochs":1000}')
        press(page, "Train")
        see(page, "words a second")
    see(page, "The connection is lost")
    command = [sys.executable, *pages.SERVE[:-1], str(urlsplit(url).port)]
    with subprocess.Popen(command, env=os.environ | home) as again, ExitStack() as ending:
        ending.callback(again.terminate)
        expect(page.get_by_text("The connection is lost")).to_be_hidden()
        see(page, "words a second")
        press(page, "Stop")
        see(page, "Stopped after")
