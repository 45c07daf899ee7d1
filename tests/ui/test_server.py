"""Whom the server admits. Every request goes to loopback, whatever its Host header says."""

import ctypes
import platform
import re
import socket
from http.client import HTTPConnection
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import urlencode, urlsplit

import panel as pn
import pytest
from bokeh.util.token import generate_jwt_token, generate_session_id
from playwright.sync_api import expect

from benchmarks.pages import SERVE
from w2vlab.errors import InputError
from w2vlab.ui import server
from w2vlab.ui.server import access, memory
from w2vlab.ui.server.names import Names

APP = Path(__file__).parents[2] / "dashboards" / "app.py"
ROUTES = "", "/ws", "/metadata", "/autoload.js", "/static/js/bokeh.min.js", "/login", "/nothing"


def fetch(url, form=None, **headers):
    parts = urlsplit(url)
    connection = HTTPConnection("127.0.0.1", parts.port, timeout=90)
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    if form:
        headers["Content-Type"] = "application/x-www-form-urlencoded"
    target = f"{parts.path or '/'}?{parts.query}".removesuffix("?")
    connection.request("POST" if form else "GET", target, form and urlencode(form), headers)
    response = connection.getresponse()
    response.text = response.read().decode()
    connection.close()
    return response


def connects(url, token=None, **headers):
    """Whether the server agrees to open a page's WebSocket."""
    handshake = {
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "A" * 22 + "==",
        "Sec-WebSocket-Protocol": f"bokeh, {token or generate_jwt_token(generate_session_id())}",
    }
    status = fetch(f"{url}/ws", **handshake, **headers).status
    assert status in (101, 403)
    return status == 101


@pytest.fixture(scope="module")
def default(serve):
    return serve(*SERVE, "--hosts", "Lab.Example", "--hosts", "https://proxy.example/lab/")


@pytest.fixture(params=["default", "dashboard"])
def either(request):
    """`w2vlab serve`, and `panel serve` once it has made a page."""
    url = request.getfixturevalue(request.param)
    assert fetch(url).status == 200
    return url


@pytest.mark.parametrize(
    ("listed", "host", "admitted"),
    [
        ([], "LocalHost:9000", True),
        ([], "localhost.", True),
        ([], "192.0.2.7:8080", True),
        ([], "[::1]:5006", True),
        ([], "[2001:db8::7]", True),
        ([], "other.example", False),
        ([], "127.0.0.1.other.example", False),
        ([], "localhost.other.example", False),
        ([], "other.example@localhost", False),
        ([], "localhost:port", False),
        ([], "", False),
        (["Lab.Example"], "lab.example:5006", True),
        (["lab.example:8080"], "lab.example", True),
        (["HTTPS://Proxy.Example/lab/"], "proxy.example", True),
        (["bücher.example"], "xn--bcher-kva.example", True),
        (["*.lab.example"], "a.lab.example", True),
        (["lab.example"], "a.lab.example", False),
    ],
)
def test_hosts(listed, host, admitted):
    assert Names(listed).admit_host(host) == admitted


@pytest.mark.parametrize(
    ("origin", "host", "admitted"),
    [
        ("http://localhost:9000", "localhost:9000", True),
        ("http://[::1]:9000", "[::1]:9000", True),
        ("https://lab.example:8443", "127.0.0.1:5006", True),
        ("http://proxy.example:8080", "127.0.0.1:5006", True),
        ("http://proxy.example:8081", "127.0.0.1:5006", False),
        ("http://localhost:8888", "localhost:5006", False),
        ("http://192.0.2.7:5006", "127.0.0.1:5006", False),
        ("null", "localhost", False),
    ],
)
def test_origins(origin, host, admitted):
    assert Names(["lab.example", "proxy.example:8080"]).admit_origin(origin, host) == admitted


def test_the_machines_name_counts_only_if_others_are_let_in(monkeypatch):
    monkeypatch.setattr(socket, "gethostname", lambda: "Bench")
    assert access.own_names([], is_open=True).admit_host("bench.local:5006")
    assert not access.own_names([], is_open=False).admit_host("bench.local:5006")


@pytest.mark.parametrize("address", ["127.0.0.1", "127.0.0.2", "::1", "::ffff:127.0.0.1"])
def test_this_machine_is_local(address):
    assert access.is_local(SimpleNamespace(remote_ip=address, headers={}))


@pytest.mark.parametrize("address", ["192.0.2.7", "2001:db8::7", "::ffff:192.0.2.7", "", None])
def test_others_are_not(address):
    assert not access.is_local(SimpleNamespace(remote_ip=address, headers={}))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"address": "0.0.0.0"}, "no login"),
        ({"address": "0.0.0.0", "password": ""}, "no login"),
        ({"hosts": ["a.example,b.example"]}, "not a host"),
        ({"hosts": ["lab.example:http"]}, "not a host"),
        ({"hosts": ["https://"]}, "not a host"),
        ({"prefix": "https://proxy.example/lab"}, "--prefix"),
    ],
)
def test_bad_options_are_refused_before_it_listens(options, message, monkeypatch):
    monkeypatch.setenv(access.ALLOW_REMOTE, "0")
    monkeypatch.setattr(pn, "serve", lambda *_, **__: pytest.fail("It began to listen"))
    with pytest.raises(InputError, match=message):
        server.serve(**options)


def test_no_route_answers_to_a_foreign_name(either):
    for route in ROUTES:
        response = fetch(either + route, Host="other.example")
        assert response.status == 403
        assert "does not answer to other.example" in response.text
    assert not connects(either, Host="other.example", Origin="http://other.example")


def test_another_sites_page_cannot_connect(either):
    assert not connects(either, Origin="http://other.example")
    assert not connects(either, Origin="http://localhost:1")
    assert "&lt;b&gt;" in fetch(either, Origin="<b>").text


@pytest.mark.parametrize("host", ["localhost:9000", "[::1]:9000"])
def test_a_forwarded_port_connects(either, host):
    assert "<script" in fetch(either, Host=host).text
    assert connects(either, Host=host, Origin=f"http://{host}")


def test_listed_names_connect(default):
    assert connects(default, Host="lab.example:5006", Origin="http://lab.example:5006")
    assert connects(default, Origin="https://proxy.example")


@pytest.mark.parametrize("command", ["w2vlab", "panel"])
def test_allow_remote_admits_any_visitor_but_not_any_name(command, serve_briefly):
    start = SERVE if command == "w2vlab" else [APP]
    url = serve_briefly(*start, W2VLAB_ALLOW_REMOTE="1")
    first = fetch(url, Host="other.example").text  # Under `panel serve`, there is no gate yet.
    assert "does not answer to other.example" in first
    assert "<script" not in first
    assert "<script" in fetch(url, Host="192.0.2.7:8080", X_Forwarded_For="192.0.2.8").text


def test_panel_serve_admits_the_origins_that_it_was_given_and_can_warm_up(serve_briefly, capfd):
    options = "--warm", "--allow-websocket-origin", "lab.example", "--address", "127.0.0.1"
    url = serve_briefly("-m", "panel", "serve", APP, *options, "--port", "{port}") + "/app"
    for host in "[::1]:9000", "lab.example":
        assert "<script" in fetch(url, Host=host).text
    assert connects(url, Origin="https://lab.example")
    assert fetch(url, Host="other.example").status == 403
    assert "Error running application" not in capfd.readouterr().err


def test_a_visitor_behind_a_proxy_is_told_why_not(page, either):
    page.set_extra_http_headers({"X-Forwarded-For": "127.0.0.2"})
    page.goto(either)
    expect(page.get_by_text("open only on its own machine")).to_be_visible()
    expect(page.get_by_role("tab")).to_have_count(0)


def test_with_no_login_there_is_no_logging_out(page, default):
    page.goto(default)
    expect(page.get_by_role("link", name="How it learns")).to_be_visible()
    expect(page.get_by_role("link", name="Log out")).to_have_count(0)
    assert server.visitor_name() is server.logout_link() is None


@pytest.mark.parametrize(
    "password", [__file__, " sésame\t& ", "none"], ids=["a file", "spaces", "none"]
)
def test_a_password_works_as_typed(password, serve_briefly):
    login = (
        serve_briefly(*SERVE, W2VLAB_PASSWORD=password) + "/login?next=https://other.example/x?a=1"
    )
    for name, typed in ("ada", password[:-1]), ("ada", password + " "), (" ", password):
        refused = fetch(login, {"username": name, "password": typed})
        assert (refused.status, refused.getheader("Set-Cookie")) == (403, None)
    accepted = fetch(login, {"username": "ada", "password": password})
    assert accepted.getheader("Location") == "./?a=1"
    assert "HttpOnly" in accepted.getheader("Set-Cookie")
    assert "Secure" not in accepted.getheader("Set-Cookie")


@pytest.mark.parametrize("command", ["w2vlab", "panel"])
def test_logging_out_ends_that_login_everywhere_and_no_other(command, page, serve_briefly):
    if command == "w2vlab":
        url = root = serve_briefly(*SERVE, "--password", "sesame")
    else:
        url = serve_briefly(APP, PANEL_BASIC_AUTH="sesame", PANEL_COOKIE_SECRET="s" * 32)
        root = url.removesuffix("/app")
        page.context.route("**/logo_stacked.png", lambda route: route.abort())  # Panel's own page.

    def cookie_of(name):
        cookies = fetch(f"{root}/login", {"username": name, "password": "sesame"}).headers
        return next(c for c in cookies.get_all("Set-Cookie") if c[:5] == "user=").split(";")[0]

    assert not connects(url)
    mine = cookie_of("<ada>")
    other = cookie_of("<ada>" if command == "w2vlab" else "bob")
    page.context.add_cookies([{"name": "user", "value": mine[5:], "url": root}])
    with page.expect_websocket() as opened:
        page.goto(url)
    expect(page.get_by_title("Logged in as <ada>")).to_be_visible()
    assert "<script" in fetch(url, Cookie=mine, X_Forwarded_For="192.0.2.8").text

    token = re.search(r'"token": ?"([^"]+)"', fetch(url, Cookie=mine).text)[1]
    assert connects(url, token, Cookie=mine)

    with page.expect_popup() as second:
        page.evaluate("window.open(location.href)")
    with opened.value.expect_event("close"):
        second.value.get_by_role("link", name="Log out").click()
    assert "login" in fetch(url, Cookie=mine).getheader("Location")
    assert not connects(url, Cookie=mine)
    assert not connects(url, token, Cookie=mine)
    assert connects(url, Cookie=other)


def test_memory_is_given_back_where_there_is_no_glibc(monkeypatch):
    released = []
    monkeypatch.setattr(platform, "libc_ver", lambda: ("", ""))
    monkeypatch.setattr(ctypes, "CDLL", lambda _: pytest.fail("Windows would raise"))
    monkeypatch.setattr(memory, "_open_pages", set())
    monkeypatch.setattr(memory.shared, "release", lambda: released.append(True))
    memory._give_back()
    assert released
