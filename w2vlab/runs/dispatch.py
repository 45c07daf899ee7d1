"""Carrying a run of any kind on from where its folder says that it is."""

from w2vlab.model import Word2Vec
from w2vlab.runs import sweep, tunings
from w2vlab.storage import Run


def carry_on(run: Run, progress: bool = False) -> None:
    """Work on a run in this process, until it is finished or someone stops it."""
    kind = run.description.kind
    if kind == "training":
        Word2Vec.load(run).resume(progress=progress)
    elif kind == "finetune":
        tunings.carry_on(run)
    elif kind == "sweep":
        sweep.carry_on(run, progress)
