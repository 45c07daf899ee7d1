"""Faults that a random walk has found."""

import subprocess
import sys

_LOSE_TWO_TASKS = """
import asyncio
from tornado.websocket import WebSocketClosedError
from w2vlab.ui.server import serving

async def fail(error):
    raise error

async def lose():
    asyncio.ensure_future(fail(WebSocketClosedError()))
    asyncio.ensure_future(fail(ZeroDivisionError()))
    await asyncio.sleep(0)

serving._set_up((), 1)
asyncio.run(lose())
"""


def test_a_message_to_a_page_that_has_closed_is_not_logged_as_an_error():
    log = subprocess.run([sys.executable, "-c", _LOSE_TWO_TASKS], capture_output=True).stderr
    assert b"ZeroDivisionError" in log
    assert b"WebSocketClosedError" not in log
