"""Who may use the dashboard. Visitors can fill the disk and the cores, so strangers may not."""

import ipaddress
import os
from collections.abc import Callable
from typing import Any

import panel as pn
from markupsafe import Markup

from w2vlab.ui.text import Text

ALLOW_REMOTE = "W2VLAB_ALLOW_REMOTE"
_PROXY_HEADERS = {"forwarded", "x-forwarded-for", "x-real-ip"}
_REFUSAL = Markup(
    "<h3>This w2vlab dashboard is open only on its own machine</h3>"
    "<p>Whoever uses it can upload files, start runs and delete them. No login is set, so visitors "
    "from other machines are turned away.</p>"
    "<p>If it is yours, restart it in one of these ways:</p>"
    "<p>With a login, as for a class:</p>"
    "<pre>W2VLAB_PASSWORD=… w2vlab serve --address 0.0.0.0</pre>"
    "<p>Open to all who can reach it, as in a container whose port only you can see:</p>"
    "<pre>{}=1 panel serve dashboards/app.py</pre>"
).format(ALLOW_REMOTE)


def is_loopback(address: str) -> bool:
    """Whether an address or host name can only mean this machine."""
    try:
        parsed = ipaddress.ip_address(address)
    except ValueError:
        return address == "localhost"
    return (getattr(parsed, "ipv4_mapped", None) or parsed).is_loopback


def allows_remote() -> bool:
    """Whether the environment opens the dashboard to everyone."""
    return os.environ.get(ALLOW_REMOTE, "").lower() in ("1", "true", "yes")


def is_welcome(request: Any) -> bool:
    """A request that a proxy passed on comes from elsewhere, though its address is loopback."""
    config = pn.config
    has_login = (config.basic_auth or config.oauth_provider) and not config.oauth_optional
    if allows_remote() or (has_login and pn.state.user not in (None, "guest")):
        return True
    proxied = _PROXY_HEADERS & {name.lower() for name in request.headers}
    return is_loopback(request.remote_ip or "") and not proxied


def guarded(build: Callable[[], Any]) -> Any:
    """The page that `build` makes, or for a stranger one that says why not."""
    context = pn.state.curdoc and pn.state.curdoc.session_context
    if context and context.request is not None and not is_welcome(context.request):
        return Text(_REFUSAL, width=640, margin=40)
    return build()
