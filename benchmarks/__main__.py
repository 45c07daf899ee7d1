"""Time w2vlab beside gensim, and print Markdown tables. Run it on an otherwise idle machine."""

import os

# These make OpenBLAS, and so gensim and NumPy, slower than users have them.
for variable in "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE":
    os.environ.pop(variable, None)

import sys
import tempfile
from pathlib import Path

import cyclopts

from benchmarks import dashboard, quality, report, startup, tasks, threads, training
from benchmarks.measure import Inputs
from w2vlab import InputError, datasets

PARTS = {
    "goals": training.goals,
    "variations": training.variations,
    "corpora": training.corpora,
    "defaults": training.defaults,
    "quality": quality.rows,
    "subwords": training.subwords,
    "workers": threads.workers,
    "many-cores": threads.many_cores,
    "tasks": tasks.rows,
    "startup": startup.rows,
    "dashboard": dashboard.rows,
}


def main(
    corpus: str = "text8",
    *,
    novel: Path | None = None,
    chinese: Path | None = None,
    msr: Path | None = None,
    only: list[str] | None = None,
    seeds: int = 3,
    workers: int = 2,
    chart: Path | None = None,
) -> None:
    """Time w2vlab beside gensim.

    Args:
        corpus: English text, as a path or a catalogue name.
        novel: A book. Its rows are left out without one.
        chinese: Chinese text. Its rows are left out without one.
        msr: The MSR analogies, to score the quality part on too.
        only: goals, variations, corpora, defaults, quality, subwords, workers, many-cores, tasks,
            startup or dashboard.
        seeds: How many seeds to average the goals over.
        workers: Threads for both trainers.
        chart: An SVG file to draw the ratios of the training rows in.
    """
    if unknown := set(only or ()) - set(PARTS):
        raise InputError(f"There is no part {unknown.pop()!r}. Use {', '.join(PARTS)}.")
    source, measured = datasets.locate(corpus, "corpus"), {}
    with tempfile.TemporaryDirectory() as folder:
        os.environ["W2VLAB_HOME"] = folder
        inputs = Inputs(source, novel, chinese, Path(folder), workers, seeds, msr)
        print(f"{source.name}, {workers} workers, {seeds} seeds")
        for name in only or PARTS:
            measured[name] = list(PARTS[name](inputs))
            print(f"\n## {name}\n\n{report.table(measured[name])}\n", flush=True)
            print(f"Two threads took {report.meeting_nanoseconds():.0f} ns to meet.", flush=True)
    if chart:
        drawn = [measured[name] for name in ("goals", "variations", "corpora") if name in measured]
        chart.write_text(report.chart(drawn), encoding="utf-8")


if __name__ == "__main__":
    try:
        cyclopts.run(main)
    except InputError as error:
        sys.exit(str(error))
