"""The private parts of Panel and Bokeh that the dashboard leans on."""

import ast
import gc
import weakref
from pathlib import Path

import bokeh.io.doc
import panel as pn
import pytest
from bokeh.document import Document
from bokeh.server.server import Server
from tornado.ioloop import IOLoop
from tornado.web import Application

from w2vlab.ui import compat
from w2vlab.ui.session import Session
from w2vlab.ui.view import View
from w2vlab.ui.widgets.files import report_download

PACKAGE = Path(compat.__file__).parent


def test_the_surface_carries_its_script_and_style():
    drawn = compat.Surface().get_root(Document())
    assert "export function render" in drawn.esm and "SILENCE_MS" in drawn.esm
    assert any(".surface" in sheet for sheet in drawn.stylesheets if isinstance(sheet, str))


def test_what_the_surface_sends_becomes_an_event_of_its_page():
    surface, document, changes = compat.Surface(), Document(), []
    document.add_root(surface.get_root(document))
    document.on_change(lambda change: changes.append(change))
    surface.send({"seen": 7})
    assert [change.msg_data.event_values()["data"] for change in changes] == [{"seen": 7}]


def test_a_servers_application_is_the_one_that_takes_its_requests():
    loop = IOLoop(make_current=False)
    server = Server({"/": lambda _: None}, io_loop=loop, address="127.0.0.1", port=0)
    try:
        application = compat.application_of(server)
        assert isinstance(application, Application)
        assert application is server._http.request_callback
    finally:
        server.unlisten()
        loop.close()


@pytest.fixture
def dead_document(monkeypatch):
    """What a page leaves behind if it closes after an exception in a callback."""
    if not isinstance(bokeh.io.doc._PATCHED_CURDOCS, list):
        pytest.skip("This Bokeh keeps no dead page")
    document = Document()
    monkeypatch.setattr(bokeh.io.doc, "_PATCHED_CURDOCS", [weakref.ref(document)])
    assert bokeh.io.curdoc() is document
    del document
    gc.collect()


def test_a_dead_page_stops_being_the_current_one(dead_document):
    with pytest.raises(RuntimeError, match="destroyed"):
        bokeh.io.curdoc()
    compat.forget_dead_documents()
    assert isinstance(bokeh.io.curdoc(), Document)


def test_a_report_is_written_after_a_page_has_died(model, monkeypatch, request):
    view = View(Session(), main=lambda _: report_download("demo", model))
    view.settled()
    request.getfixturevalue("dead_document")
    view.act("download.demo-report.html")
    view.settled()
    [(name, content)] = view.session.downloads
    assert name == "demo-report.html" and b"Bokeh" in content


def private_uses(source):
    """The private names that a module takes from elsewhere, or that belong to a Panel class."""
    theirs = {*dir(pn.viewable.Viewer), *dir(compat.Surface)}
    names = set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Attribute(value=ast.Name(id="self" | "cls"), attr=name):
                names |= {name} & theirs
            case ast.ClassDef(body=body):
                defined = {x.name for x in body if isinstance(x, ast.FunctionDef)}
                defined |= {ast.unparse(x.targets[0]) for x in body if isinstance(x, ast.Assign)}
                names |= defined & theirs
            case ast.Attribute(attr=name):
                names.add(name)
            case ast.alias(name=path) | ast.ImportFrom(module=str(path)):
                names.update(path.split("."))
            case ast.Call(ast.Name("getattr" | "setattr"), [_, ast.Constant(str(name)), *_]):
                names.add(name)
    return {name for name in names if name.startswith("_") and not name.endswith("__")}


def test_private_parts_are_used_in_one_file_and_each_is_tested_above():
    uses = {path: private_uses(path.read_text("utf-8")) for path in PACKAGE.rglob("*.py")}
    assert {path.relative_to(PACKAGE).as_posix(): x for path, x in uses.items() if x} == {
        "compat.py": {"_esm", "_stylesheets", "_send_msg", "_tornado", "_PATCHED_CURDOCS"}
    }
