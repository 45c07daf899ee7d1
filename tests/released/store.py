"""Store a tiny workspace with the installed release: `python store.py NEW_FOLDER`.

Each format keeps one such workspace beside this file, for tests/test_released_formats.py. Its
`contents.json` has what the release that wrote it read back. Runs record the folder's path, so
store it as /tmp/formatN and then move it here.
"""

import itertools
import json
import os
import shutil
import sys
import threading
from concurrent.futures import Executor, Future
from pathlib import Path

import w2vlab
from w2vlab import Corpus, Run, Word2Vec
from w2vlab.runs.sweep import sweep_table

PAIRS = [("man", "woman"), ("king", "queen"), ("boy", "girl"), ("prince", "princess")]
DEEDS = ["rides to New York.", "didn’t pay 3.14 at the café!", "wears a crown."]
READING = {"stop_words": ["a"], "phrases": 1, "phrase_threshold": 0.9}
SETTINGS = {"vector_size": 4, "window": 2, "epochs": 6, "alpha": 0.05, "min_count": 1, "sample": 0}


def corpus_contents(corpus):
    return {
        "name": corpus.name,
        "fingerprint": corpus.fingerprint,
        "counts": dict(corpus.counts),
        "sizes": [corpus.n_tokens, corpus.n_sentences],
        "sentences": [" ".join(sentence) for sentence in corpus.sentences(3)],
        "spelling": corpus.tokenizer.normalize("New York"),
    }


def run_contents(folder):
    """What a user can read from a run, as lists and dicts. Of a matrix, its shape and row sums."""
    run = Run(folder)
    about, state = run.description, run.state()
    found = {"name": run.name, "kind": about.kind, "status": state.status}
    found["questions"] = run.analogies and run.analogies.to_text()
    found["corpus"] = about.corpus and run.corpus().fingerprint
    if about.kind == "sweep":
        return found | {"table": _table(sweep_table(folder))}
    model = Word2Vec.load(folder)
    found["words"], found["inputs"] = " ".join(model.vectors.words), _sums(model.vectors.matrix)
    found["King"] = model.vectors["King"].tolist()
    found["history"], found["categories"] = _table(model.history), list(state.categories)
    if about.kind == "training":
        found["settings"] = {name: getattr(model, name) for name in about.settings}
        found["outputs"] = _sums(model.output_vectors)
        found["ranks"] = model.trail and _table(model.trail.ranks)
    if about.kind == "finetune":
        tuning = w2vlab.load_tuning(folder)
        found["original"] = _sums(tuning.original.matrix)
        found["split"] = [list(map(int, tuning.trained)), list(map(int, tuning.held_out))]
        found["similarity"], found["moved"] = _table(tuning.similarity), list(tuning.moved["word"])
    return found


def _sums(matrix):
    return [list(matrix.shape), [round(float(total), 6) for total in matrix.sum(axis=1)]]


def _table(frame):
    return json.loads(frame.to_json(orient="columns", double_precision=6))


class _StopsAfterOne(Executor):
    def __init__(self, folder):
        self._folder, self._begun = folder, False

    def submit(self, function, *arguments):
        future = Future()
        if self._begun:
            threading.Timer(2, Run(self._folder).stop).start()
        else:
            future.set_result(function(*arguments))
        self._begun = True
        return future


def _store_stopped(corpus, folder, **settings):
    model = Word2Vec(**SETTINGS, **settings)
    model.param.watch(lambda event: len(event.new) == 3 and model.stop(), "history")
    model.fit(corpus, save=folder)


def store(home):
    os.environ["W2VLAB_HOME"] = str(home)
    runs, text = home / "runs", home / "text.txt"
    runs.mkdir(parents=True)
    lines = [f"The {who.title()} {deed}" for pair in PAIRS for who in pair for deed in DEEDS]
    text.write_text("\n".join([*lines, "我喜欢北京。"] * 4), "utf-8")
    corpus = Corpus.load(text, **READING)
    questions = [(*first, *second) for first, second in itertools.permutations(PAIRS, 2)]
    ratings = w2vlab.WordPairs.from_text("king queen 9\nman boy 7\nking girl 2")

    model = Word2Vec(**SETTINGS | {"epochs": 2})
    model.fit(corpus, questions, follow=["man woman king queen"], save=runs / "finished")
    tuning = model.finetune(epochs=2, fraction=0.5, similarity=ratings)
    w2vlab.save_tuning(tuning, runs / "tuned", parent=model.run)
    w2vlab.import_vectors(model.vectors, "imported", runs / "imported")
    _store_stopped(corpus, runs / "stopped")
    _store_stopped(
        corpus, runs / "stopped-tree", architecture="cbow", objective="hierarchical_softmax"
    )
    for name, stop in ("sweep", None), ("stopped-sweep", _StopsAfterOne(runs / "stopped-sweep")):
        grid = {"negative": [1, 2]} if stop else {"window": [1, 3]}
        w2vlab.sweep(corpus, model, grid, 1, stop, analogies=questions, save=runs / name)

    contents = {folder.name: run_contents(folder) for folder in sorted(runs.iterdir())}
    contents["corpus"] = corpus_contents(corpus)
    (home / "contents.json").write_text(json.dumps(contents) + "\n")
    for cache in "results", "corpora/.index":
        shutil.rmtree(home / cache)
    for path in list(home.rglob(".w2vlab-*")):
        path.unlink()


if __name__ == "__main__":
    store(Path(sys.argv[1]).absolute())
