"""Who may use the dashboard. Visitors can fill the disk and the cores, so strangers may not."""

import functools
import gc
import os
import socket
from collections.abc import Callable, Iterable
from typing import Any

import jinja2
import panel as pn
from bokeh.server.tornado import BokehTornado
from bokeh.settings import settings
from markupsafe import Markup
from tornado.routing import Matcher, Rule
from tornado.web import RequestHandler

from w2vlab.ui.server import logins
from w2vlab.ui.server.names import Names, is_loopback

ALLOW_REMOTE = "W2VLAB_ALLOW_REMOTE"
_PROXY_HEADERS = {"forwarded", "x-forwarded-for", "x-real-ip"}
_STRANGER = Markup(
    "<h1>This w2vlab dashboard is open only on its own machine</h1>"
    "<p>Whoever uses it can upload files, start runs and delete them. No login is set, so visitors "
    "from other machines, or through a proxy, are turned away.</p>"
    "<p>If it is yours, restart it with a login, as for a class:</p>"
    "<pre>W2VLAB_PASSWORD=… w2vlab serve --address 0.0.0.0</pre>"
    "<p>Or, if only you can reach it, as with a container's port, restart it with this set:</p>"
    "<pre>{}=1</pre>"
).format(ALLOW_REMOTE)
# It offers no command with the name filled in, since that name may be a hostile site's.
_FOREIGN = Markup(
    "<h1>This w2vlab dashboard does not answer to {}</h1>"
    "<p>It admits only its own names, so that no other site can use it through your browser.</p>"
    "<p>If both the dashboard and that name are yours, restart it in one of these ways:</p>"
    "<pre>w2vlab serve --hosts NAME</pre>"
    "<pre>panel serve dashboards/app.py --allow-websocket-origin NAME</pre>"
)


def allows_remote() -> bool:
    """Whether the environment opens the dashboard to everyone."""
    return os.environ.get(ALLOW_REMOTE, "").lower() in ("1", "true", "yes")


def is_local(request: Any) -> bool:
    """A request that a proxy passed on comes from elsewhere, though its address is loopback."""
    proxied = _PROXY_HEADERS & {name.lower() for name in request.headers}
    return is_loopback(request.remote_ip or "") and not proxied


def own_names(listed: Iterable[str], is_open: bool, address: str = "") -> Names:
    """The machine's name counts only if others are let in, since a neighbour can answer for it."""
    machine = socket.gethostname()
    own = (machine, f"{machine}.local", address) if is_open else ()
    return Names([*listed, *settings.allowed_ws_origin()], own)


class Gate(Matcher):
    """Stands before all of a server's routes, and matches the requests that are turned away."""

    def __init__(self, application: Any, names: Names, local_only: bool = False) -> None:
        self._names, self._local_only = names, local_only
        application.add_handlers(".*", [Rule(self, _Refusal, {"gate": self})])
        if application.auth_provider.logout_url:
            application.add_handlers(".*", [Rule(logins.Logouts(application), RequestHandler)])

    def objection(self, request: Any) -> Markup | None:
        """Why a request is turned away, if it is."""
        if self._local_only and not is_local(request):
            return _STRANGER
        if not self._names.admit_host(request.host):
            return _FOREIGN.format(request.host)
        origin = request.headers.get("Origin")
        if origin is not None and not self._names.admit_origin(origin, request.host):
            return _FOREIGN.format(f"pages from {origin}")
        return None

    def match(self, request: Any) -> dict[str, Any] | None:
        if self.objection(request):
            return {}
        _hide_ipv6_host(request)
        if "Upgrade" in request.headers:
            # Or Bokeh judges the origin again, and knows nothing of forwarded ports or IPv6.
            request.headers.pop("Origin", None)
            request.headers.pop("Sec-Fetch-Site", None)
        return None


def _hide_ipv6_host(request: Any) -> None:
    """Panel cannot parse one, and learns the page's true location from the browser anyway."""
    if request.host.startswith("["):
        request.host = "localhost"


class _Refusal(RequestHandler):
    def initialize(self, gate: Gate) -> None:
        self._gate = gate

    def prepare(self) -> None:
        self.set_status(403)
        self.finish(logins.PAGE.render(refusal=self._gate.objection(self.request)))


def guarded(build: Callable[[], Any]) -> Any:
    """Under `panel serve`, the page that `build` makes, or for a stranger one that says why not."""
    document = pn.state.curdoc
    context = document and document.session_context
    if not (context and context.server_context):  # A notebook, or Panel warming the script up.
        return build()
    request = context.request
    objections = [gate.objection(request) for gate in _gates_of_panel_serve()]
    _hide_ipv6_host(request)
    has_login = not pn.config.oauth_optional and logins.visitor_name() is not None
    if not (allows_remote() or has_login or is_local(request)):
        objections.append(_STRANGER)
    if not any(objections):
        return build()
    # Plain HTML, because the gate would refuse this visitor a live page's scripts.
    document.template = jinja2.Template("{{ page }}")
    document.template_variables["page"] = logins.PAGE.render(refusal=next(filter(None, objections)))
    return pn.Spacer()


@functools.cache
def _gates_of_panel_serve() -> list[Gate]:
    # Panel gives a script no way to its server, so we ask Python for the instances of that class.
    found = [one for one in gc.get_referrers(BokehTornado) if type(one) is BokehTornado]
    if not found:
        raise RuntimeError("The dashboard can guard only a server that Panel runs on Tornado.")
    is_open = allows_remote() or bool(pn.config.basic_auth or pn.config.oauth_provider)
    return [Gate(one, own_names(one.websocket_origins, is_open)) for one in found]
