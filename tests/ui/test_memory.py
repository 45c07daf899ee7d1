import weakref

import panel as pn
from bokeh.document import Document
from panel.io.state import set_curdoc

from tests.waiting import until
from w2vlab import Vectors, import_vectors
from w2vlab.runs import shared
from w2vlab.ui import memory


def test_vectors_are_kept_until_the_last_page_closes(monkeypatch):
    closers = []
    monkeypatch.setattr(type(pn.state), "on_session_destroyed", staticmethod(closers.append))
    with set_curdoc(Document()):
        memory.hold_while_open()
        memory.hold_while_open()
    run = import_vectors(Vectors(["a", "b"], [[1.0, 0.0], [0.0, 1.0]]), "two words")
    kept = weakref.ref(shared.checkpoint(run).vectors)
    closers[0](None)
    memory._give_back()
    assert shared.checkpoint(run).vectors is kept()
    closers[1](None)
    until(lambda: kept() is None)
