"""The study as a kind of run: a sweep, in which some runs go on to be tuned and washed out."""

import math

from w2vlab import fitting
from w2vlab.evaluation import finetune
from w2vlab.experiments.washout import begin_washout
from w2vlab.progress import Progress, Row
from w2vlab.runs.sweep.running import Sweep
from w2vlab.runs.sweep.trials import Task
from w2vlab.storage import Contents
from w2vlab.text import Corpus

_POINTS_ON_A_WASHOUT = 50


def _tune_and_wash_out(task: Task, corpus: Corpus, trained: Contents, progress: Progress) -> Row:
    vectors, settings = trained.checkpoint.vectors, task.settings
    if not (task.trial.washout and trained.analogies and vectors):
        return {}
    options = {"seed": settings["seed"], "workers": settings["workers"], "similarity": ()}
    tuning = finetune(vectors, trained.analogies, on_epoch=lambda _: progress(0), **options)
    start = begin_washout(trained, tuning, task.trial.washout, corpus)
    every = math.ceil(start.description.planned / _POINTS_ON_A_WASHOUT)
    return {
        "tuning": tuning.history.to_dict("records"),
        "moved": len(tuning.moved),
        "washout": fitting.to_the_end(corpus, start, progress, every).checkpoint.history,
    }


class StudySweep(Sweep):
    title = "study"
    afterwards = staticmethod(_tune_and_wash_out)
