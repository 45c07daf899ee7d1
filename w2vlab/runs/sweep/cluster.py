"""A Dask cluster whose workers share no disk with us, nor with one another."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from typing import Any

from distributed import Client, WorkerPlugin, get_worker

from w2vlab.errors import InputError
from w2vlab.progress import Progress
from w2vlab.runs.sweep.trials import Outcome, Task, run_task
from w2vlab.text import Corpus, store

_CONNECT_SECONDS = 10


class CorpusDelivery(WorkerPlugin):
    """The scheduler hands this to each worker once, also to those that join or restart later."""

    def __init__(self, corpus: Corpus) -> None:
        self.name = f"w2vlab-corpus-{corpus.folder.name}"
        self._folder_name, self._files = corpus.folder.name, store.pack(corpus.folder)

    def setup(self, worker: Any) -> None:
        """Keep the corpus on this worker's disk, and free the copy in its memory."""
        store.unpack(self._folder_name, self._files)
        self._files = {}


@contextmanager
def on_cluster(cluster: Any, corpus: Corpus) -> Iterator[Callable[[Task], Future[Outcome]]]:
    """A way to submit tasks, given a scheduler's address, a Client or a Client's executor."""
    with ExitStack() as stack:
        if isinstance(cluster, str):
            client = stack.enter_context(_connect(cluster))
        else:
            client = cluster if isinstance(cluster, Client) else cluster._client
        delivery, executor = CorpusDelivery(corpus), client.get_executor(pure=False)
        client.register_plugin(delivery)
        try:
            # The bare name, so that no worker mistakes a path of its own for ours.
            yield lambda task: executor.submit(_run, replace(task, corpus=corpus.folder.name))
        finally:
            if client.status == "running":
                with suppress(OSError, ValueError):  # Gone: the scheduler, or the plugin.
                    executor.shutdown(wait=False)
                    client.unregister_worker_plugin(delivery.name)


def _connect(address: str) -> Client:
    try:
        return Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address} ({error}). Start one with `dask scheduler`, "
            "and give the address that it prints."
        ) from error


def _run(task: Task) -> Outcome:
    """Dask cannot interrupt a task, so the task looks whether anyone still wants it."""
    worker, progress = get_worker(), Progress()
    scheduled = worker.state.tasks[worker.get_current_task()]

    def look(_: object) -> None:
        if scheduled.state == "cancelled":
            progress.stop()

    with progress.heard_by(look):
        return run_task(task, progress)
