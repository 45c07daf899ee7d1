"""Each action of the dashboard, in Chromium: from the click to the frame that shows its result.

The browser, the server and the worker all share this machine's cores.
"""

import json
import statistics
import time
from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import urlencode

from playwright.sync_api import Browser, Page

from benchmarks import pages
from benchmarks.measure import REFERENCE, Inputs, Row, timed
from w2vlab import Run, Word2Vec
from w2vlab.experiments import stability
from w2vlab.runs import queue
from w2vlab.runs.labels import run_id
from w2vlab.storage import create_run

_PINS = "man woman king queen", "paris"
_PROBES = 30
_SECONDS_TO_READ = 0.3  # Between two actions, so that one's drawing is not charged to the next.


def rows(inputs: Inputs) -> Iterator[Row]:
    """On the demo, and on the large corpus with the reference job."""
    with pages.chromium() as browser:
        yield from visit(browser, inputs, "demo", Word2Vec.preset("demo"))
        yield from visit(browser, inputs, "large", Word2Vec(**REFERENCE))


def visit(browser: Browser, inputs: Inputs, size: str, model: Word2Vec) -> Iterator[Row]:
    """Train `model`, and then go through a new server's tabs with it."""
    corpus, analogies = ("demo", "demo") if size == "demo" else (inputs.corpus, "google")
    run = model.fit(corpus, analogies, follow=_PINS, save=True, progress=False).run
    model.finetune(epochs=1)  # Compiling has rows of its own.
    environment = pages.with_bytecode(inputs.scratch)
    with pages.serving(*pages.SERVE, inputs.corpus, **environment) as server:
        visitor = Visitor(pages.timed_page(browser), server.url, run)
        for part in (
            *(visitor.arrive, visitor.train, visitor.probe, visitor.explore),
            *(visitor.finetune, visitor.other_tabs, visitor.interrupt),
        ):
            yield from (replace(row, name=f"{row.name} ({size})") for row in part())
        visitor.page.close()


class Visitor:
    """Each public method is a part of the visit, and they go in order."""

    def __init__(self, page: Page, url: str, run: Run) -> None:
        self.page, self._url, self._run = page, url, run
        self._words = [word for word in run.vectors().words[100:] if word.isalpha()]

    def arrive(self) -> Iterator[Row]:
        self._go_to(self._run)
        self._wait("Finished")  # The server's first page is part of its start.
        self._go_to(self._run)
        yield self._row("Open the page", "Finished")

    def train(self) -> Iterator[Row]:
        self._press("Train")
        yield Row("Train, to the first progress", self._until(pages.PROGRESS), goal="2 s")
        yield self._row("Train, to the end", "Finished")

    def probe(self) -> Iterator[Row]:
        self._go_to(self._run)
        self._wait("Finished")
        self._open("Probe")
        yield Row("Open Probe", self._until("Cosine"))
        yield self._row("Open Probe, to its wrong answers", "questions are answerable")
        yield self._probes("Probe")

    def explore(self) -> Iterator[Row]:
        self._open("Explore")
        yield self._row("Open Explore, to its map", "Nearest to")
        self._type("Find a word", self._words[0])
        yield self._row("Find a word on the map", f"Nearest to {self._words[0]}")
        self._press("Why close?")
        yield self._row("Open Why close", "Occurrences of")
        self._type("Second word", self._words[1])
        yield self._row("Why close, for another word", f"Occurrences of {self._words[1]}")
        self._press("Watch it learn")
        yield self._row("Open the replay", "Neighbours after epoch")
        self.page.get_by_role("slider").last.press("Home")
        yield self._row("Replay another epoch", "Neighbours after epoch 1\\D")
        self._press("Can I trust it?")
        yield self._row("Open Trust", "Another seed means|seeds agree")
        self._press("Train the seeds")
        yield self._row("Train two more seeds", "The 3 seeds agree")
        self._press("Compare")
        yield self._row("Open Compare", "Choose other vectors")
        self._choose("Compare with", "seed=1")
        yield self._row("Compare two runs", "Neighbours of")
        yield self._download("Report", "Download the report")

    def finetune(self) -> Iterator[Row]:
        self._open("Fine-tune")
        yield self._row("Open Fine-tune", "Press Fine-tune")
        self._press("Fine-tune")
        yield self._row("Fine-tune on both splits", "turned by \\d")

    def other_tabs(self) -> Iterator[Row]:
        self._open("Runs")
        yield self._row("Open Runs", "finished")
        self.page.locator("td[data-column=name]").last.click()
        yield self._download("Download", "Export the vectors")
        self._open("Sweeps")
        yield self._row("Open Sweeps, to its estimate", "of training on")
        self._open("Corpus")
        yield self._row("Open Corpus", "The first sentences")
        corpus = self._run.description.corpus
        if not corpus.generated:
            self._choose("Corpus", "Demo")
            self._wait("The first sentences")
            self._choose("Corpus", corpus.name)
            yield self._row("Choose an encoded corpus, to its report", "The first sentences")

    def interrupt(self) -> Iterator[Row]:
        endless = create_run(
            stability.repeat(self._run.contents(), self._run.corpus(), epochs=10_000)
        )
        queue.write_ticket(endless)
        self._go_to(endless)
        self._wait("words a second")
        self._open("Probe")
        self._wait("questions are answerable")
        yield self._probes("Probe during training")
        self._open("Train")
        self._press("Stop")
        yield self._row("Stop", "Stopped after")

    def _probes(self, name: str) -> Row:
        seconds = []
        for word in self._words[:_PROBES]:
            self._type("c", word)
            seconds.append(self._until(f"\\+ {word}"))
            time.sleep(_SECONDS_TO_READ / 2)
        slowest = f"slowest of {_PROBES}: {max(seconds):.2f} s"
        return Row(f"{name}, median", statistics.median(seconds), goal="0.1 s", quality=slowest)

    def _download(self, button: str, name: str) -> Row:
        def download() -> None:
            with self.page.expect_download() as started:
                self._press(button)
            started.value.path()

        return Row(name, timed(download))

    def _row(self, name: str, pattern: str) -> Row:
        return Row(name, self._wait(pattern))

    def _wait(self, pattern: str) -> float:
        seconds = self._until(pattern)
        time.sleep(_SECONDS_TO_READ)
        return seconds

    def _until(self, pattern: str) -> float:
        return pages.seconds_until(self.page, pattern)

    def _go_to(self, run: Run) -> None:
        """With the sidebar set to train that run again."""
        is_demo = run.description.corpus.generated
        sidebar = {"corpus": "demo"} if is_demo else {"changes": json.dumps(REFERENCE)}
        query = urlencode({"run": run_id(run)} | sidebar)
        self.page.goto(f"{self._url}?{query}", wait_until="commit")

    def _open(self, tab: str) -> None:
        self.page.get_by_role("tab", name=tab).click()

    def _press(self, button: str) -> None:
        self.page.get_by_role("button", name=button, exact=True).click()

    def _type(self, field: str, word: str) -> None:
        self.page.get_by_role("combobox", name=field, exact=True).fill(word)

    def _choose(self, menu: str, option: str) -> None:
        field = self.page.get_by_role("combobox", name=menu, exact=True)
        field.select_option(label=field.locator("option", has_text=option).first.text_content())
