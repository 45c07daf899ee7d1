"""The whole dashboard for one visitor: the sidebar, the tabs, and the URL that recalls them."""

from typing import Any
from urllib.parse import parse_qs, urlencode

import panel as pn
import panel_material_ui as pmui
from markupsafe import Markup

from w2vlab.runs import queue
from w2vlab.runs.labels import run_id
from w2vlab.runs.library import Library
from w2vlab.ui import jobs, theme
from w2vlab.ui.corpus import CorpusView
from w2vlab.ui.explore import ExploreView
from w2vlab.ui.finetune import FinetuneView
from w2vlab.ui.probe import ProbeView
from w2vlab.ui.runs import RunsView
from w2vlab.ui.server import logout_link
from w2vlab.ui.session import MOST_OVERLAID, Session
from w2vlab.ui.sidebar import Sidebar
from w2vlab.ui.sweeps import SweepsView
from w2vlab.ui.text import Text
from w2vlab.ui.train import TrainView
from w2vlab.ui.view import View, column

# Each tab's name in the URL, its title, and its view.
TABS: dict[str, tuple[str, type[View]]] = {
    "train": ("Train", TrainView),
    "probe": ("Probe", ProbeView),
    "explore": ("Explore", ExploreView),
    "finetune": ("Fine-tune", FinetuneView),
    "corpus": ("Corpus", CorpusView),
    "runs": ("Runs", RunsView),
    "sweeps": ("Sweeps", SweepsView),
}
# The same page under another query, which works wherever and however the page is served.
_CLASSROOM_LINK = Markup(
    '<a href="?page=classroom" target="_blank" style="float: right; color: #fff">How it learns</a>'
)


class Dashboard(View):
    """All the tabs around one sidebar, as a page to serve.

    A tab is built when it is first opened, and kept up to date only while it shows.
    """

    def __init__(self, library: Library | None = None) -> None:
        super().__init__(Session(library))
        self.session.in_dashboard = True
        self._location = pn.state.location
        self._recall({key: value[0].decode() for key, value in pn.state.session_args.items()})
        self._sidebar = Sidebar(self.session)
        self._views: dict[str, View] = {}
        self._tabs = pmui.Tabs(
            *((title, column(margin=(12, 6))) for title, _ in TABS.values()),
            active=list(TABS).index(self.session.tab),
            sizing_mode="stretch_width",
            margin=(0, 6),
            sx={"& .MuiTabs-root": {"borderBottom": 1, "borderColor": "divider"}},
        )
        self._tabs.param.watch(self._open_tab, "active")
        links = Text((logout_link() or Markup()) + _CLASSROOM_LINK)
        self.layout = theme.page([self._tabs], sidebar=[self._sidebar.layout], header=[links])
        queue.ensure_worker()  # Now, so that it has started by the time anyone presses Train.

    def refresh(self) -> None:
        """Bring the sidebar, the open tab and the URL up to date."""
        session, place = self.session, list(TABS).index(self.session.tab)
        self._sidebar.refresh()
        if is_new := session.tab not in self._views:
            self._views[session.tab] = TABS[session.tab][1](session=session)
        self._views[session.tab].refresh()
        if is_new:
            self._tabs[place].objects = [self._views[session.tab].layout]
        if self.changed("tab", place):
            self._tabs.active = place
        if self._location is not None and pn.state.loaded:
            self._remember()

    def _open_tab(self, event: Any) -> None:
        if self.session.tab != (name := list(TABS)[event.new]):
            self.session.tab = name
            self.session.poll()

    def _recall(self, query: dict[str, str]) -> None:
        session = self.session
        session.tab = query["tab"] if query.get("tab") in TABS else "train"
        session.launch = jobs.RUNNING.get(query.get("launch", ""))
        drawn = session.find(query.get("runs", "").split(","))
        session.overlaid = [run for run in drawn if run in session.runs("training")][:MOST_OVERLAID]
        session.compared = next(iter(session.find([query.get("compare", "")])), None)
        if selected := session.find([query.get("run", "")]) or drawn:
            session.select(selected[-1])
            session.copy_settings(selected[-1])
        else:
            session.select_latest()

    def _remember(self) -> None:
        session = self.session
        ours = {
            "tab": session.tab,
            "run": session.run and run_id(session.run),
            "runs": ",".join(map(run_id, session.overlaid)),
            "compare": session.compared and run_id(session.compared),
            "launch": session.launch and session.launch.id,
        }
        if self.changed("url", ours):
            query = parse_qs(self._location.search.lstrip("?")) | ours
            kept = {key: value for key, value in query.items() if value}
            self._location.search = "?" + urlencode(kept, doseq=True, safe=",")
