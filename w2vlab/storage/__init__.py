"""Run folders: what they hold, how to read them, and how to write them so that nothing is lost."""

from w2vlab.storage.creating import create_run
from w2vlab.storage.layout import is_run
from w2vlab.storage.records import Checkpoint, Contents, CorpusRecord, Description, history_table
from w2vlab.storage.run import Run
from w2vlab.storage.writer import RunWriter

__all__ = [
    "Checkpoint",
    "Contents",
    "CorpusRecord",
    "Description",
    "Run",
    "RunWriter",
    "create_run",
    "history_table",
    "is_run",
]
