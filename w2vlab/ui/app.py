"""The whole dashboard for one visitor: the header, the sidebar and the tabs."""

from collections.abc import Callable
from functools import partial

import panel as pn
from markupsafe import Markup

from w2vlab.runs import queue
from w2vlab.ui.server import access, logout_link, visitor_name
from w2vlab.ui.server.library import Library
from w2vlab.ui.session import Session
from w2vlab.ui.tabs.corpus import corpus_tab
from w2vlab.ui.tabs.explore import explore_tab
from w2vlab.ui.tabs.finetune import finetune_tab
from w2vlab.ui.tabs.probe import probe_tab
from w2vlab.ui.tabs.runs import runs_tab
from w2vlab.ui.tabs.sidebar import sidebar
from w2vlab.ui.tabs.sweeps import sweeps_tab
from w2vlab.ui.tabs.train import train_tab
from w2vlab.ui.view import View
from w2vlab.ui.widgets.control import section
from w2vlab.ui.widgets.fields import segments
from w2vlab.ui.widgets.text import join, tag

# Each tab's name in the address, its title, and its view.
TABS: dict[str, tuple[str, Callable[[Session], Markup]]] = {
    "train": ("Train", train_tab),
    "probe": ("Probe", probe_tab),
    "explore": ("Explore", explore_tab),
    "finetune": ("Fine-tune", finetune_tab),
    "corpus": ("Corpus", corpus_tab),
    "runs": ("Runs", runs_tab),
    "sweeps": ("Sweeps", sweeps_tab),
}


class Dashboard(View):
    """All the tabs around one sidebar, as a page to serve."""

    def __init__(self, library: Library | None = None) -> None:
        session, context = Session(library), pn.state.curdoc and pn.state.curdoc.session_context
        session.in_dashboard, session.visitor = True, visitor_name()
        if context and context.server_context:
            self.mode = "page"
            session.is_host = session.visitor is None and access.is_local(context.request)
        # The same page under another query, which works wherever and however the page is served.
        classroom = tag("a", "How it learns", href="?page=classroom", target="_blank")
        links = classroom + (logout_link() or "")
        super().__init__(session, header=partial(header, "w2vlab", links), side=sidebar, main=_tabs)
        queue.ensure_worker()  # Now, so that it has started by the time anyone presses Train.


def header(title: str, links: str, session: Session) -> Markup:
    """Its visitor's name shows only once there are others to tell them from."""
    has_company = not (session.is_host and all(map(session.owns, session.states)))
    return join(
        tag("button", "☰", data_local="side", aria_label="Show or hide the settings"),
        tag("h1", title),
        tag("span", session.visitor, class_="visitor") if has_company and session.visitor else "",
        links,
        tag("button", "◐", data_local="theme", aria_label="Light or dark"),
    )


def _tabs(session: Session) -> Markup:
    titles = {name: title for name, (title, _) in TABS.items()}
    draw = TABS.get(session.tab, TABS["train"])[1]
    return segments(session.choice("tab"), titles, "tab") + section(draw, session)
