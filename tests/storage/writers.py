"""Writers for test_chaos.py. Each runs in a process of its own, and meets one mishap."""

import errno
import os
import resource
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

from w2vlab import InputError, Run, Word2Vec, sweep
from w2vlab.storage.layout import REPLACEMENT

SENTENCES = ["the man is a king", "the woman is a queen", "a boy and a girl"] * 20
QUESTIONS = [("man", "woman", "king", "queen"), ("boy", "girl", "king", "queen")]
ACTIONS = "fit", "fit", "save", "resume", "rename", "diverge", "failing sweep"
MISHAPS = "kill", "kill", "ctrl-c", "no space", "small disk", "stall", "none"
_FILE_EVENTS = {"open", "os.rename", "os.remove", "os.mkdir", "os.rmdir", "fcntl.flock"}


def model_of(seed):
    """Runs differ in shape and in questions, so that any mixture of two shows."""
    return Word2Vec(vector_size=4 + seed, epochs=3, min_count=1, seed=seed, workers=1)


def questions_of(seed):
    return QUESTIONS[: seed % 3] or None


def write(folder, action, seed, mishap, moment):
    model, questions = model_of(seed), questions_of(seed)
    options = {"save": folder, "overwrite": True, "progress": False}
    if action == "save":
        model.fit(SENTENCES, questions, progress=False)
    _meet(mishap, moment, str(folder))
    with suppress(InputError, KeyboardInterrupt, _NoSpaceError):
        if action == "fit":
            model.fit(SENTENCES, questions, **options)
        elif action == "save":
            model.save(folder, overwrite=True)
        elif action == "resume":
            Word2Vec.load(folder / REPLACEMENT).resume(progress=False)
        elif action == "rename":
            Run(folder).rename(f"name {seed}")
        elif action == "diverge":
            model.alpha = 1000
            model.fit(SENTENCES, **options)
        else:
            sweep(SENTENCES, model, {"alpha": [1000]}, 1, ThreadPoolExecutor(1), **options)


class _NoSpaceError(OSError):
    pass


def _meet(mishap, moment, folder):
    """Strike at the `moment`-th use of the folder, so that no window is too narrow to hit."""

    def on_event(event, arguments):
        nonlocal moment
        if event not in _FILE_EVENTS or folder not in str(arguments):
            return
        if moment := moment - 1:
            return
        if mishap == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        elif mishap == "ctrl-c":
            os.kill(os.getpid(), signal.SIGINT)
        elif mishap == "no space" and event in ("os.mkdir", "os.rename"):
            raise _NoSpaceError(errno.ENOSPC, "No space left on device")
        elif mishap == "no space":
            moment = 1
        elif mishap == "small disk":
            resource.setrlimit(resource.RLIMIT_FSIZE, (600, 600))
        elif mishap == "stall":
            time.sleep(0.15)

    sys.addaudithook(on_event)


# Each writer is forked from a process that has done this, and so starts at once.
model_of(2).fit(SENTENCES, QUESTIONS, progress=False)
