"""A run's progress: how it reaches a model's parameters and folder, and a bar that watches."""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress

import param
from tqdm import tqdm

from w2vlab.storage import Checkpoint, Row, RunWriter, StoppedError

COMPILING = "Compiling. That takes a few seconds, once."
_SECONDS_BETWEEN_UPDATES = 0.05


class Reporter:
    """Tells a model and its folder how far training is, and ends it when either asks."""

    def __init__(
        self,
        model: param.Parameterized,
        writer: RunWriter | None,
        stopping: threading.Event,
        epochs: int,
        tokens: int,
    ) -> None:
        self._model, self._writer, self._stopping = model, writer, stopping
        self._epochs, self._tokens = epochs, tokens
        self._tables: dict[str, Sequence[Row]] = {}
        self._start: tuple[float, float] | None = None  # The time, and the epochs done by then.
        self._shown_at = -math.inf

    def saw(self, checkpoint: Checkpoint) -> None:
        self._tables = {"history": checkpoint.history, "categories": checkpoint.categories}

    def compiling(self) -> None:
        self._model.message = COMPILING
        if self._writer:
            with suppress(StoppedError):  # Not from inside the compiler: the next report will.
                self._writer.report(message=COMPILING, **self._tables)

    def report(self, done: float) -> None:
        """`done` counts epochs, with a fraction for the one under way."""
        if self._stopping.is_set():
            raise StoppedError
        now = time.monotonic()
        began, done_before = self._start = self._start or (now, done)
        if now - self._shown_at < _SECONDS_BETWEEN_UPDATES:
            return
        self._shown_at, rate = now, (done - done_before) / max(now - began, 1e-9)
        figures = {
            "message": "",
            "progress": done / self._epochs,
            "words_per_second": rate * self._tokens,
            "seconds_left": (self._epochs - done) / rate if rate else None,
        }
        self._model.param.update(figures)
        if self._writer:
            self._writer.report(**figures, **self._tables)


@contextmanager
def progress_bar(model: param.Parameterized, epochs: int) -> Iterator[None]:
    layout = "{percentage:3.0f}%|{bar:20}| epoch {n:.1f}/{total} [{elapsed}<{remaining}]{postfix}"
    with tqdm(total=epochs, initial=model.progress * epochs, bar_format=layout, miniters=0) as bar:

        def show(*_: object) -> None:
            figures = [f"{model.words_per_second / 1e6:.1f}M words/s"]
            if len(model.history):
                latest = model.history.iloc[-1]
                figures.append(f"loss {latest['loss']:.3f}")
                if not math.isnan(latest["accuracy"]):
                    figures.append(f"accuracy {latest['accuracy']:.1%}")
            bar.set_postfix_str(model.message or ", ".join(figures), refresh=bool(model.message))
            bar.n = min(model.progress * epochs, epochs)
            bar.update(0)

        watcher = model.param.watch(show, ["progress", "message", "history"])
        try:
            yield
        finally:
            model.param.unwatch(watcher)
