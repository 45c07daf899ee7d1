"""Several pages on one server."""

import gc
import weakref

import panel as pn
from bokeh.document import Document
from panel.io.document import MockSessionContext
from panel.io.state import set_curdoc

from tests.waiting import until
from w2vlab import Vectors, import_vectors
from w2vlab.ui import ProbeView
from w2vlab.ui.server import memory, shared


def served_document():
    document = Document()
    context = MockSessionContext(document=document)
    document._session_context = lambda: context
    return document


def test_vectors_are_kept_until_the_last_page_closes(monkeypatch):
    closers = []
    monkeypatch.setattr(memory, "_SECONDS_FOR_PANEL_TO_LET_GO", 0)
    monkeypatch.setattr(type(pn.state), "on_session_destroyed", staticmethod(closers.append))
    with set_curdoc(Document()):
        memory.hold_while_open()
        memory.hold_while_open()
    run = import_vectors(Vectors(["a", "b"], [[1.0, 0.0], [0.0, 1.0]]), "two words")
    kept = weakref.ref(shared.contents(run).checkpoint.vectors)
    closers[0](None)
    memory._give_back()
    assert shared.contents(run).checkpoint.vectors is kept()
    closers[1](None)
    until(lambda: kept() is None)


def test_a_closed_page_that_is_still_held_keeps_no_view():
    document = served_document()
    with set_curdoc(document):
        view = ProbeView(Vectors(["a", "b"], [[1.0, 0.0], [0.0, 1.0]]), analogies="demo")
        view.__panel__()
    kept = weakref.ref(view)
    del view
    for callback in document.session_destroyed_callbacks:
        callback(document.session_context)

    def is_gone():
        gc.collect()
        return kept() is None

    until(is_gone)  # Once its scoring has ended.
