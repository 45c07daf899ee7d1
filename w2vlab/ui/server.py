"""Serving the dashboard, by `w2vlab serve` or by `panel serve`."""

import functools
import secrets
import socket
import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import panel as pn
import psutil
from threadpoolctl import threadpool_limits

from w2vlab.disk import PathLike
from w2vlab.errors import InputError
from w2vlab.runs import queue
from w2vlab.runs.library import LARGEST_MODEL_MB, Library
from w2vlab.ui import access, memory
from w2vlab.ui.app import Dashboard
from w2vlab.ui.classroom import classroom_page

_LOGIN_PAGE = Path(__file__).with_name("login.html")


def serve(
    paths: Iterable[PathLike] = (),
    *,
    port: int = 5006,
    address: str = "127.0.0.1",
    show: bool = True,
    allow_remote: bool = False,
    password: str | None = None,
    hosts: Iterable[str] = (),
    max_model_mb: float = LARGEST_MODEL_MB,
) -> None:
    """Serve the dashboard until interrupted.

    paths: corpora, vector files, benchmarks and run folders to offer.
    address: where to listen. Any but loopback needs `password` or `allow_remote`.
    allow_remote: let in everyone who can reach the address, with no login.
    password: what visitors log in with, under any name.
    hosts: names that visitors reach the server by, besides its own, such as a proxy's.
    max_model_mb: the largest vectors that a visitor may train or upload.
    """
    is_open = allow_remote or bool(password) or access.allows_remote()
    if not (is_open or access.is_loopback(address)):
        raise InputError(
            f"Listening on {address} would let others in with no login. Set a password "
            "(W2VLAB_PASSWORD), or pass --allow-remote if only you can reach that address."
        )
    library = _set_up(tuple(map(Path, paths)), max_model_mb)

    def behind_guard(build: Any) -> Any:
        return lambda: build() if is_open else access.guarded(build)

    login = {
        "basic_auth": password,
        "cookie_secret": secrets.token_urlsafe(32),
        "login_template": str(_LOGIN_PAGE),
    }
    try:
        server = pn.serve(
            {
                "/": behind_guard(lambda: _page(library)),
                "/classroom": behind_guard(classroom_page),
            },
            port=port,
            address=address,
            websocket_origin=[*(f"{name}:{port}" for name in _own_names(address)), *hosts],
            title="w2vlab",
            show=show,
            start=False,
            verbose=False,
            **login if password else {},
        )
    except OSError as error:
        raise InputError(
            f"Could not listen on {address}, port {port}: {error.strerror}. Try another --port."
        ) from error
    name = "localhost" if access.is_loopback(address) else socket.gethostname()
    print(f"w2vlab is at http://{name}:{port}/ (Ctrl-C stops it)", flush=True)
    try:
        queue.ensure_worker()  # It warms up while the first page is being made.
        server.start()
        server.io_loop.start()
    finally:
        queue.stop_workers()


def page(paths: Iterable[PathLike] = ()) -> Any:
    """One visitor's page, for a script under `panel serve`."""
    return access.guarded(lambda: _page(_set_up(tuple(map(Path, paths)), LARGEST_MODEL_MB)))


def _page(library: Library) -> Any:
    memory.hold_while_open()
    if pn.state.session_args.get("page") == [b"classroom"]:
        return classroom_page()
    return Dashboard(library).__panel__()


@functools.cache
def _set_up(paths: tuple[Path, ...], max_model_mb: float) -> Library:
    """Make this process fit to serve, once, and give the library that its visitors share."""
    # While training holds the cores, BLAS threads that wait for each other slow a probe tenfold.
    threadpool_limits(1, "blas")
    # A browser sends each table's style sheets back, which is harmless.
    warnings.filterwarnings("ignore", "reference already known")
    return Library(paths, max_model_mb)


def _own_names(address: str) -> set[str]:
    """The hosts whose pages may open a connection, so that no other site's script can."""
    names = {"localhost", "127.0.0.1", address} - {"", "::", "::1"}
    if not access.is_loopback(address):
        host = socket.gethostname().lower()
        names |= {host, f"{host}.local"}
        for interface in psutil.net_if_addrs().values():
            names |= {entry.address for entry in interface if entry.family == socket.AF_INET}
    return names
