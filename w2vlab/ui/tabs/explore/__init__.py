"""The Explore tab: one choice of vectors, and six ways to look at them."""

from collections.abc import Callable

from markupsafe import Markup

from w2vlab.ui.session import Session
from w2vlab.ui.subjects import Subject, subject_of
from w2vlab.ui.tabs.explore.compare import compared
from w2vlab.ui.tabs.explore.map import mapped
from w2vlab.ui.tabs.explore.replay import pinning, replay
from w2vlab.ui.tabs.explore.search import search
from w2vlab.ui.tabs.explore.trust import trust
from w2vlab.ui.tabs.explore.why import why
from w2vlab.ui.widgets.control import section, vectors_menu
from w2vlab.ui.widgets.fields import segments
from w2vlab.ui.widgets.files import report_download
from w2vlab.ui.widgets.text import hint, join, row

VIEWS: dict[str, tuple[str, Callable[[Session, Subject], Markup]]] = {
    "map": ("Map", mapped),
    "why": ("Why close?", why),
    "trust": ("Can I trust it?", trust),
    "compare": ("Compare", compared),
    "replay": ("Watch it learn", replay),
    "search": ("Search", search),
}


def explore_tab(session: Session) -> Markup:
    titles = {name: title for name, (title, _) in VIEWS.items()}
    return one_view(session, segments(session.choice("view"), titles))


def one_view(session: Session, switch: str = "") -> Markup:
    def look() -> Markup:
        subject = subject_of(session)
        draw = VIEWS.get(session.view, VIEWS["map"])[1]
        return section(draw, session, subject) + hint(subject.about)

    origin = session.given.get("run") or session.find(session.run)
    about = (
        getattr(origin, "description", None)
        if getattr(origin, "status", "") != "untrained"
        else None
    )
    return join(
        row(switch, vectors_menu("Vectors"), report_download(about.name, origin) if about else ""),
        pinning(session, None) if session.view == "replay" and not origin else "",
        section(look),
    )
