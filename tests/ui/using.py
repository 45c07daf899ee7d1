"""What a visitor does and sees: in a browser's page, and in a view that has no browser."""

import base64
import html
import re

from playwright.sync_api import expect

from w2vlab.progress import Progress
from w2vlab.runs import queue
from w2vlab.runs.kinds import kind_of
from w2vlab.runs.labels import run_id
from w2vlab.storage import Run, RunWriter


def calm(page):
    """Wait until every action is drawn and no result is pending. Runs may still be training."""
    page.locator(".surface[aria-busy=false]").first.wait_for()
    expect(page.locator(".surface[aria-busy=true]")).to_have_count(0)


def visit(page, url, run=None, **choices):
    """Open a page with these choices in its address, on `run` or else on no run."""
    choices["run"] = run_id(run) if run else ""
    page.goto(f"{url}?{'&'.join(f'{name}={value}' for name, value in choices.items())}")
    calm(page)


def reload(page):
    """Once the address has caught up with the last action."""
    calm(page)
    page.wait_for_timeout(250)
    page.reload()
    calm(page)


def button(page, name):
    return page.get_by_role("button", name=name, exact=True).first


def field(page, label):
    return page.get_by_label(label, exact=True).first


def press(page, name):
    button(page, name).click()
    calm(page)


def open_tab(page, name):
    page.get_by_role("tab", name=name).click()
    calm(page)


def fill(page, label, text):
    field(page, label).fill(text)
    field(page, label).blur()
    calm(page)


def choose(page, menu, option):
    """The first option whose label contains `option`."""
    value = field(page, menu).locator("option", has_text=option).first.get_attribute("value")
    field(page, menu).select_option(value)
    calm(page)


def chosen(page, menu):
    return field(page, menu).locator("option:checked")


def slide(page, label, key):
    field(page, label).press(key)
    calm(page)


def upload(page, label, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    field(page, label).set_input_files(file)


def download(page, name):
    with page.expect_download() as arrival:
        button(page, name).click()
    return arrival.value


def cells(page, table, column):
    return page.locator(f"[data-table={table}] td[data-column={column}]")


def see(page, text):
    expect(page.get_by_text(text).locator("visible=true").first).to_be_visible()


def lasso(page):
    """Drag round the left half of the map."""
    page.locator(".bk-Figure:visible").wait_for()
    box = page.locator(".bk-Figure:visible").bounding_box()
    for step, (x, y) in enumerate([(0.15, 0.1), (0.55, 0.1), (0.55, 0.85), (0.15, 0.85)]):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=3)
        if step == 0:
            page.mouse.down()
    page.mouse.up()


def text_of(view, region="main"):
    """A view's words once its results have come. No fault of ours may be among them."""
    drawn = view.settled().regions[region]
    words = " ".join(html.unescape(re.sub(r"<[^>]*>", " ", drawn)).split())
    assert "That failed" not in words
    return words


def use(view, key, value=None, region="main"):
    """Use a control that the view shows, and return its words afterwards."""
    assert key in view.settled().handlers
    view.act(key, value)
    return text_of(view, region)


def send_file(view, kind, name, content, region="main"):
    """Upload as a browser does, through the view's last control for that kind of file."""
    key = [x for x in view.settled().handlers if re.fullmatch(rf"upload\.{kind}\.\d+", x)][-1]
    view.act(key, {"name": name, "size": len(content)})
    return use(view, key, {"data": base64.b64encode(content).decode()}, region)


def work_off(view):
    """Do the queue's work here, in place of a worker, and return the view's words afterwards."""
    for run in map(Run, queue.waiting()):
        with RunWriter(run, progress := Progress()) as writer:
            kind_of(run.description).work(writer, progress)
    return text_of(view)
