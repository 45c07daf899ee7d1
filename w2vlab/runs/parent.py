"""Ending with the process that started us, however it dies.

A thread that waits on standard input would do, but on Windows it keeps libraries from loading.
"""

import os
import signal
import threading
import time
from collections.abc import Callable
from contextlib import suppress

import psutil

_POLL_SECONDS = 0.1


def follow(
    parent: int,
    leave: Callable[[], object] = lambda: os._exit(0),
    dismissed: Callable[[], bool] = lambda: False,
) -> None:
    """Call `leave` once that process has ended or `dismissed` us. Ctrl-C is for it to act on."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                if dismissed():
                    break
                time.sleep(_POLL_SECONDS)
        leave()

    threading.Thread(target=watch, daemon=True).start()
