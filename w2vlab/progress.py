"""The one way in which slow work says how far it is, and is told to stop."""

import dataclasses
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Literal

Row = dict[str, Any]
Status = Literal["queued", "running", "finished", "stopped", "failed", "interrupted"]
# What slow work is given. It calls this with the share that is done, and lets it raise.
OnProgress = Callable[[float], object]

COMPILING = "Compiling. That takes a few seconds, once."
_SECONDS_BETWEEN_UPDATES = 0.05
_BAR = "{percentage:3.0f}%|{bar:20}| {desc}"


class StoppedError(Exception):
    """Raised inside slow work, to end it early because someone asked."""


@dataclasses.dataclass(frozen=True)
class State:
    """How far a run, or any other slow work, is at this moment."""

    status: Status
    message: str = ""  # What it is doing, or why it failed.
    progress: float = 0.0
    words_per_second: float = 0.0
    seconds_left: float | None = None
    history: Sequence[Row] = ()
    categories: Sequence[Row] = ()  # `Score.by_category` for the last row of the history.
    saved: int | None = None  # Rows of history in the checkpoint, or None if there is none.

    @property
    def active(self) -> bool:
        return self.status in ("queued", "running")


class Progress:
    """An `OnProgress` that keeps a `State`, tells its listeners, and raises after `stop`."""

    def __init__(self) -> None:
        self.state = State("running")
        self._listeners: list[Callable[[State], object]] = []
        self._stopping = threading.Event()
        self._told_at = -float("inf")
        self._first: tuple[float, float] | None = None  # A time, and the share done by then.

    def __call__(self, done: float, words: float = 0, **news: Any) -> None:
        """`words` is how many the whole work reads. `news` are other fields of the state."""
        now = time.monotonic()
        if self._first is None or done <= self._first[1] or done < self.state.progress:
            self._first = now, done
        if news or done >= 1 or now - self._told_at > _SECONDS_BETWEEN_UPDATES:
            rate = (done - self._first[1]) / max(now - self._first[0], 1e-9)
            figures = {"progress": min(done, 1.0), "seconds_left": None, "message": ""}
            if rate:
                figures |= {"seconds_left": (1 - done) / rate, "words_per_second": rate * words}
            self._told_at = now
            self.say(**figures | news)
        if self._stopping.is_set():
            raise StoppedError

    def say(self, **news: Any) -> None:
        """Change fields of the state. It never stops the work, so a compiler's hook may call it."""
        self.state = dataclasses.replace(self.state, **news)
        for listener in self._listeners:
            listener(self.state)

    def stage(self, message: str) -> OnProgress:
        """Begin a part of the work that counts from 0 to 1 by itself."""
        self(0, message=message)
        return lambda done: self(done, message=message)

    def part(self, number: int, parts: int) -> "Progress":
        """For one of several equal parts of the work, counted from 0."""
        part = Progress()
        part._listeners.append(
            lambda state: self.say(
                progress=(number + state.progress) / parts, message=state.message
            )
        )
        part._stopping = self._stopping
        return part

    def stop(self) -> None:
        """End the work at its next report. Any thread may call this."""
        self._stopping.set()

    @contextmanager
    def heard_by(self, listener: Callable[[State], object]) -> Iterator[None]:
        """Within the block, `listener` gets each new state, on the working thread."""
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)


# What users may pass as `progress`: True for a bar, or a function of the share that is done.
ProgressChoice = bool | OnProgress | None


@contextmanager
def reporting(
    choice: ProgressChoice, describe: Callable[[State], str] = lambda _: ""
) -> Iterator[Progress]:
    """The `Progress` that a user's choice stands for. `describe` adds figures to a bar."""
    progress = choice if isinstance(choice, Progress) else Progress()
    if choice is progress or not choice:
        yield progress
    elif callable(choice):
        with progress.heard_by(lambda state: choice(state.progress)):
            yield progress
    else:
        with _bar(describe) as show, progress.heard_by(show):
            yield progress


@contextmanager
def _bar(describe: Callable[[State], str]) -> Iterator[Callable[[State], None]]:
    from tqdm import tqdm

    with tqdm(total=1, bar_format=_BAR, miniters=0) as bar:

        def show(state: State) -> None:
            left = "?" if state.seconds_left is None else bar.format_interval(state.seconds_left)
            clock = f"[{bar.format_interval(bar.format_dict['elapsed'])}<{left}]"
            bar.n = state.progress
            # The compiler may send nothing more for seconds.
            text = f"{clock} {state.message or describe(state)}"
            bar.set_description_str(text, refresh=state.message == COMPILING)
            bar.update(0)

        yield show
