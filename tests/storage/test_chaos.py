"""Writers are killed, raced and starved at random. No finished model or user's file is ever lost.

CHAOS_SEEDS=20 runs more seeds than the usual one.
"""

import importlib
import multiprocessing
import os
import random
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from w2vlab import InputError, Run, Word2Vec

USERS_FILES = "analogies.txt", "results.csv", ".tmp_notes", "stop", "queued", "notes/a.txt"


@pytest.fixture(scope="module")
def writers():
    return importlib.import_module("tests.storage.writers")


@pytest.fixture(scope="module")
def processes():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.storage.writers"])
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))
        yield context


@pytest.fixture(scope="module")
def bits(writers):
    models = (writers.model_of(seed).fit(writers.SENTENCES, progress=False) for seed in range(6))
    return [model.vectors.matrix.tobytes() for model in models]


def assert_whole(folder, writers, bits):
    model = Word2Vec.load(folder)
    assert model.status == "finished"
    assert model.vectors.matrix.tobytes() == bits[model.seed]
    assert model.output_vectors.shape[1] == model.vector_size
    assert list(model.contents.analogies or ()) == (writers.questions_of(model.seed) or [])
    return model.seed


@pytest.mark.parametrize("seed", range(int(os.environ.get("CHAOS_SEEDS", 1))))
def test_overwriting_never_loses_a_model_or_a_users_file(tmp_path, writers, processes, bits, seed):
    chance, folder = random.Random(seed), tmp_path / "model"
    writers.model_of(0).fit(writers.SENTENCES, save=folder, progress=False)
    (folder / "notes").mkdir()
    for name in USERS_FILES:
        (folder / name).write_text(f"my {name}")
    inodes = [(folder / name).stat().st_ino for name in (".", *USERS_FILES)]
    winners, endings = set(), set()
    for _ in range(50):
        racers = []
        for _ in range(chance.choice([1, 2, 2, 3])):
            what = chance.choice(writers.ACTIONS), chance.randrange(len(bits))
            when = chance.choice(writers.MISHAPS), chance.randint(1, chance.choice([50, 150]))
            racers.append(processes.Process(target=writers.write, args=(folder, *what, *when)))
            racers[-1].start()
        while any(racer.is_alive() for racer in racers):
            assert_whole(folder, writers, bits)
            time.sleep(0.005)
        winners.add(assert_whole(folder, writers, bits))
        endings |= {racer.exitcode for racer in racers}
        assert Run(folder).state().status == "finished"
        assert all((folder / name).read_text() == f"my {name}" for name in USERS_FILES)
        assert [(folder / name).stat().st_ino for name in (".", *USERS_FILES)] == inodes
    assert len(winners) > 2 and endings == {0, -signal.SIGKILL}

    writers.model_of(1).fit(writers.SENTENCES, save=folder, overwrite=True, progress=False)
    assert [path.name for path in folder.glob(".w2vlab-*") if path.is_dir()] == []


def test_a_kill_at_every_moment_of_a_save_leaves_the_old_model_or_the_new(
    tmp_path, writers, processes, bits
):
    folder, found = tmp_path / "model", []
    old = writers.model_of(1).fit(writers.SENTENCES, writers.questions_of(1), progress=False)
    for moment in range(1, 1000):
        old.save(folder, overwrite=True)
        writer = processes.Process(target=writers.write, args=(folder, "save", 2, "kill", moment))
        writer.start()
        writer.join()
        found.append(assert_whole(folder, writers, bits))
        if writer.exitcode == 0:
            break
    assert found == sorted(found) and found.count(1) > 5 and found.count(2) > 5


def test_of_two_that_start_in_one_new_folder_one_wins(tmp_path, writers, bits):
    def train(folder, seed):
        try:
            model = writers.model_of(seed)
            model.fit(writers.SENTENCES, writers.questions_of(seed), save=folder, progress=False)
        except InputError:
            return None
        return seed

    with ThreadPoolExecutor(2) as pool:
        for attempt in range(40):
            folder = tmp_path / str(attempt)
            [winner] = filter(None, pool.map(train, [folder] * 2, [1, 2]))
            assert assert_whole(folder, writers, bits) == winner
