"""Logging in with the server's password, and logging out for good.

Every link and redirect is relative, because a proxy may add a prefix that the server never sees.
"""

import secrets
from collections import defaultdict
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from weakref import WeakSet

import jinja2
import panel as pn
from bokeh.server.auth_provider import AuthProvider
from markupsafe import Markup
from tornado.routing import Matcher
from tornado.web import RequestHandler, decode_signed_value

PAGE = jinja2.Template(Path(__file__).with_name("login.html").read_text("utf-8"), autoescape=True)
_COOKIE = "user"  # Panel's own logins use it too, and `pn.state.user` reads it.
_LOGOUT_LINK = Markup('<a href="./{}" title="Logged in as {}">Log out</a>')


def visitor_name() -> str | None:
    """The name that this page's visitor logged in with. It is their own text, so escape it."""
    user = pn.state.user
    return None if user in (None, "guest") else user.split("\n", 1)[-1]


def logout_link() -> Markup | None:
    """A link for the page's header, if its visitor is logged in."""
    if (name := visitor_name()) is None:
        return None
    url = pn.state.curdoc.session_context.logout_url
    return url and _LOGOUT_LINK.format(url.rpartition("/")[2], name)


class PasswordLogin(AuthProvider):
    """Any name, and one password. Panel's own login would trim it, or open it as a file."""

    login_url, logout_url = "/login", "/logout"

    def __init__(self, password: str) -> None:
        self._password = password.encode(errors="surrogateescape")
        super().__init__()

    @property
    def endpoints(self) -> list[tuple[Any, ...]]:
        return [(self.login_url, _Login, {"password": self._password}), (self.logout_url, _Logout)]

    def get_user(self, handler: RequestHandler) -> bytes | None:
        return handler.get_signed_cookie(_COOKIE, max_age_days=pn.config.oauth_expiry)


class _Login(RequestHandler):
    def initialize(self, password: bytes) -> None:
        self._password = password

    def get(self) -> None:
        self.finish(PAGE.render())

    def post(self) -> None:
        name = " ".join(self.get_body_argument("username", "").split())
        typed = self.request.body_arguments.get("password", [b""])[0]
        if not (name and secrets.compare_digest(typed, self._password)):
            self.set_status(403)
            error = "That password is wrong." if name else "Type a name. Any will do."
            self.finish(PAGE.render(name=name, error=error))
            return
        headers = self.request.headers
        self.set_signed_cookie(
            _COOKIE,
            f"{secrets.token_hex(16)}\n{name}",  # Each login is distinct, and so ends alone.
            expires_days=pn.config.oauth_expiry,
            path="",  # The browser then takes the folder of the URL that it sees.
            httponly=True,
            samesite="Lax",
            secure=headers.get("Origin", "").startswith("https:")
            or headers.get("X-Forwarded-Proto") == "https",
        )
        wanted = urlsplit(self.get_query_argument("next", ""))
        page = "classroom" if wanted.path.endswith("/classroom") else ""
        self.redirect(f"./{page}?{wanted.query}".removesuffix("?"), status=303)


class _Logout(RequestHandler):
    def get(self) -> None:
        self.clear_cookie(_COOKIE, path="")
        self.redirect("./login")


class Logouts(Matcher):
    """Sees every request and matches none. It ends logins, ours or Panel's, on the server's side.

    Clearing a cookie alone would leave its copies valid, and its open pages connected.
    """

    def __init__(self, application: Any) -> None:
        self._path = application.prefix + application.auth_provider.logout_url
        self._ended: set[str] = set()
        self._sockets: defaultdict[str, WeakSet[Any]] = defaultdict(WeakSet)

    def match(self, request: Any) -> None:
        login = request.cookies[_COOKIE].value if _COOKIE in request.cookies else None
        if not (login and decode_signed_value(pn.config.cookie_secret or "", _COOKIE, login)):
            return
        if request.path == self._path:
            self._ended.add(login)
            for socket in list(self._sockets.pop(login, ())):
                socket.close()
        if login in self._ended:
            del request.cookies[_COOKIE]
        elif "Upgrade" in request.headers:
            self._sockets[login].add(request.connection.stream)
