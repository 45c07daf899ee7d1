"""How long things take to start: imports, commands, the server and the compiler."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from typing import Any

from benchmarks import pages
from benchmarks.measure import Inputs, Row, timed

_REPEATS = 3  # The first also compiles Python's modules and the kernels.
# What a first run takes beyond a second one that is just like it.
_FIRST_RUN = """
import time, pandas, w2vlab
def seconds():
    model, began = w2vlab.Word2Vec(epochs=1, {}), time.perf_counter()
    model.fit("demo", "demo", progress=False)
    return time.perf_counter() - began
w2vlab.Corpus.load("demo")
print(seconds() - seconds())
"""


def rows(inputs: Inputs) -> Iterator[Row]:
    """Each is a whole new process. All but the compiler's are the best of three."""
    home = inputs.scratch / "startup"
    environment = pages.with_bytecode(inputs.scratch) | {"W2VLAB_HOME": str(home)}
    yield from imports(environment)
    yield from commands(environment)
    yield from first_page(environment)
    yield from compiling(environment | {"NUMBA_CACHE_DIR": str(home / "kernels")})
    yield from first_run(environment | {"NUMBA_CACHE_DIR": str(home / "kernels of a server")})


def imports(environment: dict[str, str]) -> Iterator[Row]:
    def seconds(statement: str) -> float:
        return timed(lambda: _python(environment, "-c", statement), _REPEATS)

    yield Row("`import w2vlab`", seconds("import w2vlab"), seconds("import gensim"))
    ours, theirs = "from w2vlab import Word2Vec", "from gensim.models import Word2Vec"
    yield Row(f"`{ours}`", seconds(ours), seconds(theirs))


def commands(environment: dict[str, str]) -> Iterator[Row]:
    run, vectors = (f"{environment['W2VLAB_HOME']}/{name}" for name in ("run", "demo.bin"))
    for name, *arguments in (
        ("--help", "--help"),
        ("train --help", "train", "--help"),
        ("train demo --epochs 1", "train", "demo", "--epochs", 1, "--out", run, "--overwrite"),
        ("export RUN FILE", "export", run, vectors, "--overwrite"),
        ("similar RUN king", "similar", run, "king"),
        ("similar FILE king", "similar", vectors, "king"),
    ):
        seconds = timed(lambda a=arguments: _python(environment, *pages.COMMAND, *a), _REPEATS)
        yield Row(f"`w2vlab {name}`", seconds)


def first_page(environment: dict[str, str]) -> Iterator[Row]:
    """The browser is open already, and has never seen the page."""
    listening, usable = [], []
    with pages.chromium() as browser:
        for _ in range(_REPEATS):
            page, began = pages.timed_page(browser), time.perf_counter()
            with pages.serving(*pages.SERVE, **environment) as server:
                listening.append(time.perf_counter() - began)
                page.goto(server.url, wait_until="commit")
                pages.seconds_until(page, "Generated text, ")
                usable.append(time.perf_counter() - began)
                page.close()
    yield Row("`w2vlab serve`, until it listens", min(listening))
    yield Row("`w2vlab serve`, until the first page is usable", min(usable))


def compiling(environment: dict[str, str]) -> Iterator[Row]:
    """`environment` names an empty folder for Numba's cache."""
    unusual = "vector_size=77, negative=3, window=7"
    for name, settings, goal in (
        ("Compiling the trainer and the scorer, with an empty cache", "", "15 s"),
        ("Loading them from the cache", "", None),
        ("Loading or compiling them for a new M, N and W", unusual, "3 s"),
    ):
        yield Row(name, float(_python(environment, "-c", _FIRST_RUN.format(settings))), goal=goal)


def first_run(environment: dict[str, str]) -> Iterator[Row]:
    """What a new user waits for. `environment` names an empty folder for Numba's cache."""
    with pages.chromium() as browser, pages.serving(*pages.SERVE, **environment) as server:
        page = pages.timed_page(browser)
        page.goto(server.url, wait_until="commit")
        pages.seconds_until(page, "Generated text, ")
        page.get_by_role("button", name="Train", exact=True).click()
        name = "Train with an empty cache, to"
        yield Row(f'{name} "Compiling"', pages.seconds_until(page, "Compiling"))
        yield Row(f"{name} the end of the demo", pages.seconds_until(page, "Finished"))


def _python(environment: dict[str, str], *arguments: Any) -> str:
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{arguments} failed:\n{done.stderr}")
    return done.stdout
