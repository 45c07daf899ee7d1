"""Giving a server's memory back to the system once its last page has closed."""

import ctypes
import gc
import platform
import threading

import panel as pn

from w2vlab.ui.server import shared

_SECONDS_FOR_PANEL_TO_LET_GO = 10
_open_pages: set[object] = set()


def hold_while_open() -> None:
    """Count the page that is being made as open, until the server drops it."""
    if pn.state.curdoc is None:
        return
    page = object()
    _open_pages.add(page)

    def closed(_: object) -> None:
        _open_pages.discard(page)
        if not _open_pages:
            threading.Timer(_SECONDS_FOR_PANEL_TO_LET_GO, _give_back).start()

    pn.state.on_session_destroyed(closed)


def _give_back() -> None:
    if not _open_pages:
        shared.release()
        gc.collect()
        if platform.libc_ver()[0] == "glibc":  # It keeps what is freed.
            ctypes.CDLL(None).malloc_trim(0)
