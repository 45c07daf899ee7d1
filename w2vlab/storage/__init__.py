"""Run folders: what they hold, how to read them, and how to write them so that nothing is lost."""

from w2vlab.storage.records import Checkpoint, CorpusRecord, Description, Row, State, history_table
from w2vlab.storage.run import Run, is_run
from w2vlab.storage.writer import RunWriter, StoppedError, create_run

__all__ = [
    "Checkpoint",
    "CorpusRecord",
    "Description",
    "Row",
    "Run",
    "RunWriter",
    "State",
    "StoppedError",
    "create_run",
    "history_table",
    "is_run",
]
