"""Working on a run. Whenever the process dies, the folder holds its last whole checkpoint."""

import shutil
import time
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from typing import Self

from w2vlab.progress import Progress, State, StoppedError
from w2vlab.storage import layout
from w2vlab.storage.checkpoints import write_checkpoint
from w2vlab.storage.moving import move_in
from w2vlab.storage.records import Checkpoint
from w2vlab.storage.run import Run, write_state

_REPORT_SECONDS = 0.2
_MOST_UNSAVED_SECONDS = 10
_WORK_PER_WRITE = 20  # Seconds of work between two writes, for each second that one costs.


class RunWriter:
    """The one process that works on a run. Leaving the block saves the work and its outcome.

    Within it, `progress` is published in the folder, and stopped if anyone asks there.
    """

    def __init__(self, run: Run, progress: Progress, run_id: str | None = None) -> None:
        self.run, self._progress, self._id = run, progress, run_id or run.description.id
        self._latest: Checkpoint | None = None
        self._is_saved = True
        self._saving: Future[None] | None = None
        self._save_cost = self._report_cost = self._reported_at = 0.0
        self._reported = State("running")
        self._saved_at = self._offered_at = time.monotonic()

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            stack.enter_context(layout.sole_writer(self.run.folder))
            with layout.editing(self.run.folder):
                self.run.require_same(self._id)
            self._latest = self.run.summary()
            saved = self._latest or Checkpoint()
            self._saver = stack.enter_context(ThreadPoolExecutor(1))
            stack.enter_context(self._progress.heard_by(self._publish))
            self._progress.say(history=saved.history, categories=saved.categories)
            (self.run.folder / layout.QUEUED).unlink(missing_ok=True)
            self._held = stack.pop_all()
        return self

    def offer(self, checkpoint: Checkpoint) -> None:
        """Save in the background, if that is cheap or another epoch would put too much at risk."""
        now = time.monotonic()
        unsaved_seconds, epoch_seconds = now - self._saved_at, now - self._offered_at
        self._latest, self._is_saved, self._offered_at = checkpoint, False, now
        cheap = unsaved_seconds >= _WORK_PER_WRITE * self._save_cost
        idle = self._saving is None or self._saving.done()
        # Half the limit, since the write itself takes time.
        if (cheap and idle) or unsaved_seconds + epoch_seconds > _MOST_UNSAVED_SECONDS / 2:
            self._finish_saving()
            self._saving = self._saver.submit(self._save, checkpoint)
            self._is_saved, self._saved_at = True, now

    def __exit__(self, _: object, error: BaseException | None, __: object) -> bool:
        with self._held:
            try:
                self._finish_saving()
                if self._latest and not self._is_saved:
                    self._save(self._latest)
            except BaseException as failure:
                self._conclude(failure, finished=False)
                raise
            self._conclude(error, finished=bool(self._latest and self._latest.finished))
        return isinstance(error, StoppedError)

    def _conclude(self, error: BaseException | None, finished: bool) -> None:
        folder, final = self.run.folder, layout.final_folder(self.run.folder)
        outcome = State("finished" if finished else "stopped")
        if isinstance(error, Exception) and not isinstance(error, StoppedError) and not finished:
            outcome = State("failed", str(error) or type(error).__name__)
        write_state(folder, outcome)
        if folder != final and finished:
            with layout.editing(final):
                move_in(folder, final)
            self.run = Run(final)
        elif folder != final and outcome.status == "failed" and self._latest is None:
            shutil.rmtree(folder, ignore_errors=True)

    def _publish(self, state: State) -> None:
        now, last = time.monotonic(), self._reported
        news = state.history is not last.history or state.message != last.message
        pause = max(_WORK_PER_WRITE * self._report_cost, 0 if news else _REPORT_SECONDS)
        if now - self._reported_at >= pause or state.message != last.message:
            began = time.thread_time()
            write_state(self.run.folder, state)
            self._reported, self._reported_at = state, now
            self._report_cost = time.thread_time() - began
        if (self.run.folder / layout.STOP).exists():
            self._progress.stop()

    def _finish_saving(self) -> None:
        saving, self._saving = self._saving, None
        if saving is not None:
            saving.result()

    def _save(self, checkpoint: Checkpoint) -> None:
        began = time.thread_time()  # Waiting for the disk takes nothing from training.
        write_checkpoint(self.run.folder / layout.CHECKPOINT, checkpoint, self._id)
        self._save_cost = time.thread_time() - began
