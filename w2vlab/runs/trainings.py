"""Training as a kind of run."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from w2vlab import fitting
from w2vlab.embedding.subwords import ngram_buckets
from w2vlab.errors import InputError
from w2vlab.progress import Progress, State, StoppedError
from w2vlab.runs import script
from w2vlab.runs.kinds import Kind, Limits
from w2vlab.storage import Contents, Run, RunWriter
from w2vlab.text import Corpus


def input_rows(
    corpus: Corpus, settings: Mapping[str, Any], words: Sequence[str] | None = None
) -> int:
    """The vectors that a run keeps: its words', by default the corpus's, and their n-grams'."""
    words = words or corpus.words[: corpus.vocabulary_size(settings["min_count"])]
    if not settings["subwords"]:
        return len(words)
    _, buckets = ngram_buckets(words, settings["min_n"], settings["max_n"], settings["bucket"])
    return len(words) + len(np.unique(buckets))


class Training(Kind):
    title = "training"

    def work(self, writer: RunWriter, progress: Progress, **options: Any) -> None:
        """`corpus` says where the text is now, and `workers` how many threads to use."""
        record = writer.run.description.corpus
        assert record is not None
        corpus, workers = record.reload(options.get("corpus")), options.get("workers")
        gives_way = options.get("gives_way")
        for checkpoint, _ in fitting.epochs(corpus, writer.run.contents(), progress, workers):
            writer.offer(checkpoint)
            if gives_way and not checkpoint.finished and gives_way():
                raise StoppedError

    def check_size(self, new: Contents, limits: Limits) -> None:
        record, settings = new.description.corpus, new.description.settings
        assert record is not None
        words = new.checkpoint.vectors.words if new.checkpoint.vectors else None
        limits.check_vectors(input_rows(record.open(), settings, words), settings["vector_size"])

    def describe(self, state: State) -> str:
        return fitting.figures(state)

    def script(self, run: Run) -> str:
        about = run.description
        settings = {name: value for name, value in about.settings.items() if name != "workers"}
        options = {"follow": about.details["pins"]} if "pins" in about.details else {}
        arguments = ["corpus", script.analogies(run)]
        if not about.is_from_scratch:
            if run.parent() is None:
                raise InputError(
                    f"{run.name} began from weights that are not stored, so no script can "
                    "repeat it."
                )
            arguments.append(f"initial=Word2Vec.load({about.parent!r})")
        return (
            "from w2vlab import Analogies, Corpus, Word2Vec\n\n"
            + script.corpus(run)
            + script.call("model = Word2Vec", [], settings)
            + script.call("model.fit", arguments, options)
        )
