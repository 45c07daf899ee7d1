"""A class on one server: how long probes take while runs train, and whether memory returns.

    python -m benchmarks.classroom_load [--vectors FILE] [--visitors 30] [--seconds 15]

It starts its own server on loopback, with a login and a scratch workspace. Each visitor logs in
and speaks the page's own protocol, so the times leave out only the browser's drawing.
"""

import asyncio
import json
import os
import random
import re
import secrets
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlencode

import cyclopts
import numpy as np
import psutil
from cyclopts import Parameter
from cyclopts.validators import Number
from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

from benchmarks import pages
from benchmarks.pages import PATIENCE_SECONDS
from w2vlab import Vectors, Word2Vec, import_vectors
from w2vlab.runs import queue
from w2vlab.runs.labels import run_id

MOST_VISITORS = 60
SECONDS_BETWEEN_PROBES = 2.0


class Visitor:
    """One page, open at the Probe tab."""

    async def arrive(self, url: str, password: str, query: str) -> None:
        client = AsyncHTTPClient(max_clients=MOST_VISITORS)
        login = await client.fetch(
            f"{url}/login",
            method="POST",
            body=urlencode({"username": "student", "password": password}),
            follow_redirects=False,
            raise_error=False,
            request_timeout=PATIENCE_SECONDS,
        )
        cookies = "; ".join(line.split(";")[0] for line in login.headers.get_list("Set-Cookie"))
        options = {
            "headers": {"Cookie": cookies},
            "request_timeout": PATIENCE_SECONDS,
            "connect_timeout": PATIENCE_SECONDS,
        }
        page = await client.fetch(f"{url}/?{query}", **options)
        token = re.findall(r'"token":\s*"([^"]+)"', page.body.decode())[0]
        request = page.request
        request.url = f"{url.replace('http', 'ws')}/ws"
        self._socket = await websocket_connect(request, subprotocols=["bokeh", token])
        self._socket.protocol.set_nodelay(True)  # As browsers do.
        await self._until("ACK")
        self._send("PULL-DOC-REQ", {})
        document = json.loads(await self._until('"roots"'))
        self._surface = next(x["id"] for x in _models(document) if "esm" in x["attributes"])
        self._actions = 0
        self._event("document_ready")
        self._act("hello", {"address": query, "browser": "any"})
        await self._until("Cosine")

    async def probe(self, word: str) -> float:
        """Type a word for c, and wait for the picture whose query ends with it."""
        began = time.perf_counter()
        self._act("question.2", word)
        await self._until(f"+ {word}<")
        return time.perf_counter() - began

    async def leave(self) -> None:
        """Wait for the server's answer, or the connection would outlast the event loop."""
        self._socket.close()
        async with asyncio.timeout(PATIENCE_SECONDS):
            while await self._socket.read_message() is not None:
                pass

    def _act(self, key: str, value: Any) -> None:
        self._actions += 1
        action = {"client": "load", "number": self._actions, "key": key, "value": value}
        self._event("data_event", model={"id": self._surface}, data=_as_map(action))

    def _event(self, name: str, **values: Any) -> None:
        event = {
            "type": "event",
            "name": name,
            "values": {"type": "map", "entries": [*values.items()]},
        }
        sent = {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": event}
        self._send("PATCH-DOC", {"events": [sent]})

    def _send(self, kind: str, content: dict[str, Any]) -> None:
        for part in {"msgid": secrets.token_hex(4), "msgtype": kind}, {}, content:
            self._socket.write_message(json.dumps(part))

    async def _until(self, text: str) -> str:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while (message := await self._socket.read_message()) is not None:
                if isinstance(message, str) and text in message:
                    return message
        raise ConnectionError("The server closed a visitor's connection.")


def _as_map(value: Any) -> Any:
    """As Bokeh sends a dict."""
    if not isinstance(value, dict):
        return value
    return {"type": "map", "entries": [(key, _as_map(item)) for key, item in value.items()]}


def _models(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict) and "attributes" in tree:
        yield tree
    for branch in (
        tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ()
    ):
        yield from _models(branch)


async def lesson(
    url: str, password: str, query: str, words: list[str], size: int, seconds: int
) -> np.ndarray:
    """Everyone arrives, and then probes while two long runs train and wait. Returns the times."""
    visitors = [Visitor() for _ in range(size)]
    await asyncio.gather(*(visitor.arrive(url, password, query) for visitor in visitors))
    runs = []
    for _ in range(2):
        model = Word2Vec.preset("demo", epochs=20_000)
        model.prepare("demo", "demo", save=True)
        queue.write_ticket(model.run)
        runs.append(model.run)
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not runs[0].state().history:
            await asyncio.sleep(0.1)
    end = time.monotonic() + seconds

    async def keep_probing(visitor: Visitor, rng: random.Random) -> list[float]:
        times = []
        for word in rng.sample(words, len(words)):
            await asyncio.sleep(rng.uniform(0, 2 * SECONDS_BETWEEN_PROBES))
            if time.monotonic() > end:
                break
            times.append(await visitor.probe(word))
        return times

    probing = (keep_probing(each, random.Random(seed)) for seed, each in enumerate(visitors))
    times = np.concatenate(await asyncio.gather(*probing))
    assert [run.state().status for run in runs] == ["running", "queued"]
    queue.stop(runs)
    await asyncio.gather(*(visitor.leave() for visitor in visitors))
    return times


def main(
    *,
    vectors: Path | None = None,
    visitors: Annotated[int, Parameter(validator=Number(gte=1, lte=MOST_VISITORS))] = 30,
    seconds: Annotated[int, Parameter(validator=Number(gte=5, lte=120))] = 15,
    classes: Annotated[int, Parameter(validator=Number(gte=1, lte=5))] = 2,
    rest: Annotated[int, Parameter(validator=Number(gte=0, lte=120))] = 50,
) -> None:
    """Time a class's probes, and watch the server's memory.

    Args:
        vectors: A vector file to probe. By default, the demo's vectors.
        visitors: How many are in a class.
        seconds: How long each class probes.
        classes: How many classes come, one after another.
        rest: The seconds after each class.
    """
    with tempfile.TemporaryDirectory() as home:
        password = secrets.token_urlsafe()
        os.environ.update(W2VLAB_HOME=home, W2VLAB_PASSWORD=password)
        demo = Word2Vec.preset("demo", epochs=1).fit("demo", "demo", progress=False)
        probed = Vectors.load(vectors) if vectors else demo.vectors
        query = f"tab=probe&run={run_id(import_vectors(probed, 'vectors'))}"
        words = [w for w in probed.words[:500] if w.isascii() and w.isalpha() and w != "king"]
        with pages.serving(*pages.SERVE) as server:

            def memory() -> str:
                return f"{psutil.Process(server.process.pid).memory_info().rss / 1e6:.0f} MB"

            print(f"{visitors} visitors probe {len(probed):,} words. The server has {memory()}.")
            for number in range(1, classes + 1):
                times = asyncio.run(lesson(server.url, password, query, words, visitors, seconds))
                median, slow = np.percentile(times, [50, 95]) * 1000
                print(
                    f"Class {number}: {len(times)} probes, median {median:.0f} ms, "
                    f"95th percentile {slow:.0f} ms; {memory()}",
                    flush=True,
                )
                time.sleep(rest)
                print(f"  {rest} s after they left: {memory()}", flush=True)


if __name__ == "__main__":
    cyclopts.run(main)
