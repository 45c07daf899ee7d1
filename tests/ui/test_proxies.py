"""The server behind nginx on loopback, seen through a browser."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks import pages
from tests.ui.using import (
    chosen,
)

# nginx's port comes as an argument, so the shell writes it into the file.
START = 'sed -i.in "s/PORT/$1/" "$2/nginx.conf" && exec nginx -e stderr -p "$2" -c nginx.conf'
CONFIGURATION = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .;
  uwsgi_temp_path .; scgi_temp_path .;
  server {{ listen 127.0.0.1:PORT {server} }}
}}
"""
PROXY = """ssl;
    ssl_certificate cert.pem; ssl_certificate_key key.pem;
    location /user/ada {{
      proxy_pass {target};
      proxy_redirect off;
      proxy_http_version 1.1;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection upgrade;
      proxy_set_header X-Forwarded-For $remote_addr;
      {more}
    }}
"""
FORWARDER = """;
    location / {{
      proxy_pass {target};
      proxy_http_version 1.1;
      proxy_set_header Host $http_host;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection upgrade;
    }}
"""
CERTIFY = "req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -keyout key.pem -out cert.pem"


@pytest.fixture
def nginx(tmp_path):
    """`with nginx(server_block, url) as proxy_url` puts a proxy before the server at `url`."""
    if not shutil.which("nginx"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no nginx on PATH")
    subprocess.run(["openssl", *CERTIFY.split()], cwd=tmp_path, check=True, capture_output=True)

    @contextmanager
    def start(block, url, more=""):
        block = block.format(target=f"http://127.0.0.1:{urlsplit(url).port}", more=more)
        (tmp_path / "nginx.conf").write_text(CONFIGURATION.format(server=block))
        with pages.serving("{port}", tmp_path, program=("sh", "-c", START, "sh")) as proxy:
            yield proxy.url

    return start


def test_a_forwarded_port(page, dashboard, nginx):
    with nginx(FORWARDER, dashboard) as url:
        page.goto(f"{url}/app")
        expect(page.get_by_role("tab", name="Probe")).to_be_visible()


@pytest.mark.parametrize(
    ("options", "more"),
    [
        pytest.param(
            [],
            "rewrite ^/user/ada(/.*) $1 break; proxy_set_header Host $http_host;",
            id="strips the prefix",
        ),
        pytest.param(
            ["--prefix", "/user/ada/", "--hosts", "https://LOCALHOST"],
            "",
            id="keeps the prefix and rewrites the host",
        ),
    ],
)
def test_https_under_a_prefix(options, more, page, serve_briefly, nginx, tmp_path):
    (notes := tmp_path / "notes.txt").write_text("the cat sat on the mat\n" * 50)
    home = str(tmp_path / "home")
    server = serve_briefly(
        *pages.SERVE, notes, *options, W2VLAB_PASSWORD="sesame ", W2VLAB_HOME=home
    )
    page.context.new_cdp_session(page).send("Security.setIgnoreCertificateErrors", {"ignore": True})
    asked = []
    page.on("request", lambda request: asked.append(request.url))

    def log_in(password):
        page.get_by_label("Your name").fill("ada")
        page.get_by_label("Password").fill(password)
        page.get_by_role("button", name="Log in").click()

    with nginx(PROXY, server, more) as url:
        root = url.replace("http:", "https:") + "/user/ada"
        page.goto(f"{root}{'' if options else '/'}?tab=corpus")
        log_in("sesame")
        expect(page.get_by_text("That password is wrong")).to_be_visible()
        log_in("sesame ")
        expect(page.get_by_role("tab", name="Corpus")).to_have_attribute("aria-selected", "true")
        expect(chosen(page, "Corpus")).to_have_text("notes.txt")
        (cookie,) = page.context.cookies()
        assert (cookie["secure"], cookie["httpOnly"], cookie["path"]) == (True, True, "/user/ada")

        page.get_by_role("link", name="Log out").click()
        page.wait_for_url(f"{root}/login")
        assert not page.context.cookies()
        page.goto(f"{root}/classroom/")
        log_in("sesame ")
        expect(page.get_by_text("w2vlab classroom")).to_be_visible()
        expect(page.get_by_role("link", name="Log out")).to_be_visible()
    assert not [url for url in asked if url.startswith("http") and not url.startswith(root)]
