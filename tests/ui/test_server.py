from types import SimpleNamespace
from urllib.parse import urljoin

import panel as pn
import pytest
from playwright.sync_api import expect

from w2vlab.errors import InputError
from w2vlab.ui import access, server


def request(address, **headers):
    return SimpleNamespace(remote_ip=address, headers=headers)


@pytest.mark.parametrize("address", ["127.0.0.1", "127.0.0.2", "::1", "::ffff:127.0.0.1"])
def test_this_machine_is_welcome(address):
    assert access.is_welcome(request(address))


@pytest.mark.parametrize("address", ["192.0.2.7", "2001:db8::7", "::ffff:192.0.2.7", "", None])
def test_others_are_not_unless_the_owner_allows_it(address, monkeypatch):
    assert not access.is_welcome(request(address))
    monkeypatch.setenv(access.ALLOW_REMOTE, "0")
    assert not access.is_welcome(request(address))
    monkeypatch.setenv(access.ALLOW_REMOTE, "1")
    assert access.is_welcome(request(address))


@pytest.mark.parametrize(("user", "welcome"), [("ada", True), (None, False)])
def test_a_login_lets_in_those_who_used_it(user, welcome, monkeypatch):
    monkeypatch.setattr(type(pn.state), "user", user)
    monkeypatch.setenv("PANEL_BASIC_AUTH", "secret")
    assert access.is_welcome(request("192.0.2.7")) == welcome


def test_serving_to_others_needs_a_login_or_consent(monkeypatch):
    monkeypatch.setattr(pn, "serve", lambda *_, **__: pytest.fail("It began to listen"))
    with pytest.raises(InputError, match="no login"):
        server.serve(address="0.0.0.0")


def test_a_visitor_behind_a_proxy_is_told_why_not(page, dashboard):
    page.set_extra_http_headers({"X-Forwarded-For": "127.0.0.2"})
    page.goto(dashboard)
    expect(page.get_by_text("open only on its own machine")).to_be_visible()
    expect(page.get_by_role("tab")).to_have_count(0)


def test_login(page, serve, tmp_path):
    (path := tmp_path / "notes.txt").write_text("the cat sat on the mat\n" * 50)
    code = (
        "from w2vlab.ui.server import serve; "
        f"serve([{str(path)!r}], port={{port}}, show=False, password='sesame')"
    )
    page.goto(serve("-c", code, W2VLAB_HOME=str(tmp_path / "home")))
    for password, shown in ("guess", "That password is wrong"), ("sesame", "Watch word vectors"):
        page.get_by_label("Your name").fill("ada")
        page.get_by_label("Password").fill(password)
        page.get_by_role("button", name="Log in").click()
        expect(page.get_by_text(shown)).to_be_visible()
    expect(page.get_by_role("combobox", name="Corpus")).to_have_text("notes.txt")
    classroom = urljoin(page.url, "/classroom")
    assert page.request.get(classroom).url == classroom
    page.context.clear_cookies()
    assert "/login" in page.request.get(classroom).url
