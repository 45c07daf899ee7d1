"""Time w2vlab beside gensim, and print Markdown tables. Run it on an otherwise idle machine."""

import os

# These make OpenBLAS, and so gensim and NumPy, slower than users have them.
for variable in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":
    os.environ.pop(variable, None)

import itertools
import sys
import tempfile
import threading
import time
from collections.abc import Iterable
from pathlib import Path

import cyclopts

from benchmarks import tasks, training
from w2vlab import Corpus, InputError, Word2Vec, datasets
from w2vlab.compiled.jit import bare_kernel
from w2vlab.compiled.threads import new_barrier, wait_for_all

PARTS = [*training.JOBS, "scaling", "tasks"]
_WORDS_IN_A_LINE = 10_000  # gensim drops the rest of a longer one.


def main(
    corpus: str = "text8", *, only: list[str] | None = None, seeds: int = 1, workers: int = 2
) -> None:
    """Time w2vlab beside gensim.

    Args:
        corpus: English text, as a path or a catalogue name.
        only: reference, cbow, skipgram-hs, cbow-hs, gensim-defaults, scaling or tasks.
        seeds: How many seeds to average each training job over.
        workers: Threads for both trainers.
    """
    parts = only or PARTS
    if unknown := set(parts) - set(PARTS):
        raise InputError(f"There is no part {unknown.pop()!r}. Use {', '.join(PARTS)}.")
    source = datasets.locate(corpus, "corpus")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["W2VLAB_HOME"] = folder
        text, lines = Corpus.load(source), Path(folder, "lines.txt")
        _write_lines(text, lines)
        print(f"{text}, {workers} workers, seeds: {seeds}")
        if jobs := [job for job in training.JOBS if job in parts]:
            rows = (training.compare(job, text, lines, workers, seeds) for job in jobs)
            heading = "Job | w2vlab | gensim | Ratio | Accuracy: ours, gensim's | WordSim-353"
            _print_table(heading, itertools.chain(*rows))
        if "scaling" in parts:
            heading = f"One epoch | 1 worker | {workers} workers | Ratio"
            _print_table(heading, training.scaling(text, workers))
        if "tasks" in parts:
            vectors = Word2Vec(**training.REFERENCE).fit(text, progress=False).vectors
            rows = (
                tasks.reading(lines),
                tasks.scoring(vectors),
                tasks.files(vectors, Path(folder)),
                tasks.finetuning(vectors),
            )
            _print_table("Task | w2vlab | Peer | Ratio", itertools.chain(*rows))


def _write_lines(corpus: Corpus, path: Path) -> None:
    with path.open("w", encoding="utf-8") as file:
        for words in corpus.sentences():
            for start in range(0, len(words), _WORDS_IN_A_LINE):
                print(*words[start : start + _WORDS_IN_A_LINE], file=file)


def _print_table(heading: str, rows: Iterable[str]) -> None:
    print(f"\n| {heading} | Core to core |\n|" + "---|" * (heading.count("|") + 2), flush=True)
    for row in rows:
        print(f"{row} {_core_to_core_nanoseconds():.0f} ns |", flush=True)


@bare_kernel
def _meet(barrier, times):
    for _ in range(times):
        wait_for_all(barrier)


def _core_to_core_nanoseconds(times: int = 50_000) -> float:
    """How long two threads take to meet. It doubles when their cores share no cache."""
    durations = []
    for _ in range(3):
        barrier = new_barrier(2)
        other = threading.Thread(target=_meet, args=(barrier, times))
        began = time.perf_counter()
        other.start()
        _meet(barrier, times)
        other.join()
        durations.append(time.perf_counter() - began)
    return min(durations) / times * 1e9


if __name__ == "__main__":
    try:
        cyclopts.run(main)
    except InputError as error:
        sys.exit(str(error))
