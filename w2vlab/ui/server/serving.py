"""Serving the dashboard, by `w2vlab serve` or by `panel serve`."""

import functools
import logging
import re
import secrets
import socket
import threading
import webbrowser
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import panel as pn
from threadpoolctl import threadpool_limits
from tornado.web import RedirectHandler
from tornado.websocket import WebSocketClosedError

from w2vlab.disk import PathLike
from w2vlab.errors import InputError
from w2vlab.runs import queue
from w2vlab.runs.kinds import Limits
from w2vlab.ui import compat
from w2vlab.ui.server import access, logins, memory
from w2vlab.ui.server.library import Library
from w2vlab.ui.server.names import is_loopback


def serve(
    paths: Iterable[PathLike] = (),
    *,
    port: int = 5006,
    address: str = "127.0.0.1",
    show: bool = True,
    allow_remote: bool = False,
    password: str | None = None,
    hosts: Iterable[str] = (),
    prefix: str = "",
    max_model_mb: float = Limits.model_mb,
) -> None:
    """Serve the dashboard until interrupted.

    paths: corpora, vector files, benchmarks and run folders to offer.
    address: where to listen. Any but loopback needs `password` or `allow_remote`.
    allow_remote: let in everyone who can reach the address, with no login.
    password: what visitors log in with, under any name.
    hosts: names or URLs that visitors reach the server by, besides its own, such as a proxy's.
    prefix: the path to serve under, for a proxy that passes its own path on.
    max_model_mb: the largest vectors that a visitor may train or upload.
    """
    is_open = allow_remote or bool(password) or access.allows_remote()
    if not (is_open or is_loopback(address)):
        raise InputError(
            f"Listening on {address} would let others in with no login. Set a password "
            "(W2VLAB_PASSWORD), or pass --allow-remote if only you can reach that address."
        )
    if not re.fullmatch(r"[\w.~@%/-]*", prefix, re.ASCII):
        raise InputError(f"{prefix!r} is not a URL's path. Give --prefix one such as /lab.")
    names = access.own_names([hosts] if isinstance(hosts, str) else hosts, is_open, address)
    library = _set_up(tuple(map(Path, paths)), max_model_mb)

    from w2vlab.ui.tabs.classroom import classroom_page

    try:
        server = pn.serve(
            {"/": lambda: _page(library), "/classroom": classroom_page},
            port=port,
            address=address,
            prefix=prefix,
            title="w2vlab",
            show=False,
            start=False,
            verbose=False,
            cookie_secret=secrets.token_urlsafe(32),
            **{"auth_provider": logins.PasswordLogin(password)} if password else {},
        )
    except OSError as error:
        raise InputError(
            f"Could not listen on {address}, port {port}: {error.strerror}. Try another --port."
        ) from error
    access.Gate(compat.application_of(server), names, local_only=not is_open)
    # A page's links are relative, so they lead astray if its URL has a slash too many or too few.
    root = server.prefix
    slashes = {root: f"./{root.rpartition('/')[2]}/", f"{root}/classroom/": "../classroom"}
    compat.application_of(server).add_handlers(
        ".*", [(re.escape(path), RedirectHandler, {"url": url}) for path, url in slashes.items()]
    )
    url = f"http://{_name_of(address)}:{server.port}{root}/"
    print(f"w2vlab is at {url} (Ctrl-C stops it)", flush=True)
    if show:
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()
    try:
        queue.ensure_worker()  # It warms up while the first page is being made.
        server.start()
        server.io_loop.start()
    finally:
        queue.stop_workers()


def page(paths: Iterable[PathLike] = ()) -> Any:
    """One visitor's page, for a script under `panel serve`."""
    return access.guarded(lambda: _page(_set_up(tuple(map(Path, paths)), Limits.model_mb)))


def _page(library: Library) -> Any:
    from w2vlab.ui.app import Dashboard
    from w2vlab.ui.tabs.classroom import classroom_page

    memory.hold_while_open()
    if pn.state.session_args.get("page") == [b"classroom"]:
        return classroom_page()
    return Dashboard(library).__panel__()


@functools.cache
def _set_up(paths: tuple[Path, ...], max_model_mb: float) -> Library:
    """Make this process fit to serve, once, and give the library that its visitors share."""
    # While training holds the cores, BLAS threads that wait for each other slow a probe tenfold.
    threadpool_limits(1, "blas")
    logging.getLogger("asyncio").addFilter(_is_a_fault)
    return Library(paths, max_model_mb)


def _is_a_fault(record: logging.LogRecord) -> bool:
    """It is none that a page closed while Panel had a message on its way there."""
    return not (record.exc_info and isinstance(record.exc_info[1], WebSocketClosedError))


def _name_of(address: str) -> str:
    """How a URL names the server that listens there."""
    if address in ("", "0.0.0.0", "::"):
        return socket.gethostname()
    return "localhost" if address == "127.0.0.1" else f"[{address}]" if ":" in address else address
