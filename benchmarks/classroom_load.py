"""A class on one server: how long probes take while runs train, and whether memory returns.

    python benchmarks/classroom_load.py [--vectors FILE] [--visitors 30] [--seconds 15]

It starts its own server on loopback, with a login and a scratch workspace. Each visitor logs in
and speaks the page's own protocol, so the times leave out only the browser's drawing.
"""

import argparse
import asyncio
import json
import os
import random
import re
import secrets
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlencode

import numpy as np
import psutil
from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

from w2vlab import Vectors, Word2Vec, import_vectors
from w2vlab.runs import queue
from w2vlab.ui.session import run_id

MOST_VISITORS, MOST_SECONDS, MOST_WAVES = 60, 120, 5
SECONDS_BETWEEN_PROBES = 2.0
PATIENCE_SECONDS = 120
SERVER = (
    "import os, sys; from w2vlab.ui.server import serve; "
    "serve(port=int(sys.argv[1]), show=False, password=os.environ['W2VLAB_PASSWORD'])"
)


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
        self._field = next(
            model["id"] for model in _models(document) if model["attributes"].get("label") == "c"
        )
        ready = {"type": "event", "name": "document_ready", "values": {}}
        self._patch(kind="MessageSent", msg_type="bokeh_event", msg_data=ready)
        await self._until("Cosine")

    async def probe(self, word: str) -> float:
        """Type a word for c, and wait for the picture whose query ends with it."""
        began = time.perf_counter()
        self._patch(kind="ModelChanged", model={"id": self._field}, attr="value_input", new=word)
        await self._until(f"+ {word}&")
        return time.perf_counter() - began

    def leave(self) -> None:
        self._socket.close()

    def _patch(self, **event: Any) -> None:
        self._send("PATCH-DOC", {"events": [event]})

    def _send(self, kind: str, content: dict[str, Any]) -> None:
        for part in {"msgid": secrets.token_hex(4), "msgtype": kind}, {}, content:
            self._socket.write_message(json.dumps(part))

    async def _until(self, text: str) -> str:
        async with asyncio.timeout(PATIENCE_SECONDS):
            while (message := await self._socket.read_message()) is not None:
                if isinstance(message, str) and text in message:
                    return message
        raise ConnectionError("The server closed a visitor's connection.")


def _models(tree: Any) -> Iterator[dict[str, Any]]:
    if isinstance(tree, dict) and "attributes" in tree:
        yield tree
    for branch in (
        tree.values() if isinstance(tree, dict) else tree if isinstance(tree, list) else ()
    ):
        yield from _models(branch)


async def lesson(url: str, password: str, query: str, words: list[str], options: Any) -> Any:
    """Everyone arrives, and then probes while two long runs train and wait. Returns the times."""
    visitors = [Visitor() for _ in range(options.visitors)]
    await asyncio.gather(*(visitor.arrive(url, password, query) for visitor in visitors))
    runs = []
    for _ in range(2):
        model = Word2Vec.preset("demo", epochs=2000)
        model.prepare("demo", "demo", save=True)
        queue.enqueue(model.run)
        runs.append(model.run)
    async with asyncio.timeout(PATIENCE_SECONDS):
        while not runs[0].state().history:
            await asyncio.sleep(0.1)
    end = time.monotonic() + options.seconds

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
    for run in runs[::-1]:
        run.stop()
    for visitor in visitors:
        visitor.leave()
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--vectors", help="a vector file to probe; by default, the demo's")
    parser.add_argument(
        "--visitors", type=int, default=30, choices=range(1, MOST_VISITORS + 1), metavar="N"
    )
    parser.add_argument(
        "--seconds", type=int, default=15, choices=range(5, MOST_SECONDS + 1), metavar="N"
    )
    parser.add_argument(
        "--waves", type=int, default=2, choices=range(1, MOST_WAVES + 1), metavar="N"
    )
    parser.add_argument(
        "--rest",
        type=int,
        default=35,
        choices=range(MOST_SECONDS + 1),
        metavar="N",
        help="seconds after each wave",
    )
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home, socket.socket() as free:
        password = secrets.token_urlsafe()
        os.environ.update(W2VLAB_HOME=home, W2VLAB_PASSWORD=password)
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
        free.close()
        server = subprocess.Popen([sys.executable, "-c", SERVER, str(port)], stdout=subprocess.PIPE)
        try:
            demo = Word2Vec.preset("demo", epochs=1).fit("demo", "demo", progress=False)
            vectors = Vectors.load(options.vectors) if options.vectors else demo.vectors
            query = f"tab=probe&run={run_id(import_vectors(vectors, 'vectors'))}"
            words = [w for w in vectors.words[:500] if w.isascii() and w.isalpha() and w != "king"]
            server.stdout.readline()  # It prints its address once it listens.
            memory = psutil.Process(server.pid).memory_info
            print(
                f"{options.visitors} visitors probe {len(vectors):,} words. "
                f"The server starts with {memory().rss / 1e6:.0f} MB."
            )
            for wave in range(1, options.waves + 1):
                times = asyncio.run(
                    lesson(f"http://localhost:{port}", password, query, words, options)
                )
                median, slow = np.percentile(times, [50, 95]) * 1000
                print(
                    f"Class {wave}: {len(times)} probes, median {median:.0f} ms, 95th percentile "
                    f"{slow:.0f} ms; {memory().rss / 1e6:.0f} MB",
                    flush=True,
                )
                time.sleep(options.rest)
                print(
                    f"  {options.rest} s after they left: {memory().rss / 1e6:.0f} MB", flush=True
                )
        finally:
            server.terminate()
            server.wait(PATIENCE_SECONDS)


if __name__ == "__main__":
    main()
