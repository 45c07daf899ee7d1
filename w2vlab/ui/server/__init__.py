"""Serving the dashboard: to whom, and under which names. Views are imported only to make a page."""

from w2vlab.ui.server.access import guarded
from w2vlab.ui.server.logins import logout_link, visitor_name
from w2vlab.ui.server.serving import page, serve

__all__ = ["guarded", "logout_link", "page", "serve", "visitor_name"]
