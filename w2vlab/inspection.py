"""The corpus report: what training would see, and what it would cost, before any is done."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, AnalogySource
from w2vlab.evaluation.matching import match
from w2vlab.model import Word2Vec
from w2vlab.text import Corpus
from w2vlab.training import Settings, Workload, check_workload, estimate_workload, keep_probability
from w2vlab.training.presets import SIZED_SETTINGS, suggested_settings
from w2vlab.training.workload import duration
from w2vlab.wording import counted

if TYPE_CHECKING:
    import pandas as pd

_ENOUGH_FOR_ANALOGIES = 5_000_000
_ENOUGH_COVERAGE = 0.25
_SAMPLE_SENTENCES, _SAMPLE_WORDS, _ZIPF_POINTS = 5, 30, 400


@dataclass(frozen=True, repr=False, eq=False)
class CorpusReport:
    """What `inspect` found. Its `repr` is the report as text."""

    corpus: Corpus
    settings: Settings
    workload: Workload
    analogies: Analogies | None
    answerable: int
    refusal: str | None  # Why training with these settings would be refused.
    following: dict[str, Any]  # The settings that follow the corpus, as they come out for it.

    @property
    def samples(self) -> list[list[str]]:
        """The first sentences, as they were tokenised."""
        return list(self.corpus.sentences(_SAMPLE_SENTENCES, max_words=_SAMPLE_WORDS))

    @property
    def suggested(self) -> dict[str, Any]:
        """Settings that suit a corpus of this size."""
        return suggested_settings(self.corpus.n_tokens)

    @property
    def zipf(self) -> pd.DataFrame:
        """Words at evenly spread log ranks. Columns: rank, word, count and kept (an epoch)."""
        import pandas as pd

        counts = self.corpus.frequencies
        ranks = np.unique(np.geomspace(1, len(counts), _ZIPF_POINTS).round().astype(int))
        kept, vocabulary = np.zeros(len(counts)), counts[: self.workload.vocabulary]
        kept[: len(vocabulary)] = vocabulary * keep_probability(vocabulary, self.settings.sample)
        words = [self.corpus.words[rank - 1] for rank in ranks]
        columns = {
            "rank": ranks,
            "word": words,
            "count": counts[ranks - 1],
            "kept": kept[ranks - 1],
        }
        return pd.DataFrame(columns)

    @property
    def facts(self) -> dict[str, str]:
        """The figures, labelled and formatted for reading."""
        corpus, load, settings = self.corpus, self.workload, self.settings
        facts = {
            "Corpus": corpus.name + (" (generated)" if corpus.generated else ""),
            "Encoding": corpus.encoding,
            "Column": corpus.column,
            "Tokens": f"{corpus.n_tokens:,} in {corpus.n_sentences:,} "
            f"sentence{'s' * (corpus.n_sentences != 1)}",
            "Vocabulary": f"{load.vocabulary:,} of {len(corpus.frequencies):,} distinct words at "
            f"min_count={settings.min_count}, {load.tokens / corpus.n_tokens:.1%} of the tokens",
            "Subsampling keeps": f"{load.centers:,.0f} centres an epoch "
            f"({load.centers / max(load.tokens, 1):.0%}) at sample={settings.sample:g}",
            "Follow the corpus": _listed(self.following),
            "Subwords": settings.subwords
            and f"n-grams of {settings.min_n} to {settings.max_n} characters, in at most "
            f"{settings.bucket:,} buckets",
            "Pairs an epoch": f"about {float(f'{load.pairs:.2g}'):,.0f}",
            "Analogy coverage": self.analogies
            and f"{self.answerable:,} of {len(self.analogies):,} questions in "
            f"{self.analogies.name} ({self.answerable / len(self.analogies):.0%})",
            "Estimated time": f"about {duration(load.seconds)} for "
            + counted(settings.epochs, "epoch"),
            "Estimated memory": f"{max(load.memory_bytes / 1e6, 1):,.0f} MB for the vectors",
        }
        return {label: text for label, text in facts.items() if text}

    @property
    def warnings(self) -> list[str]:
        """What to know before trusting a run on this corpus."""
        corpus, warnings = self.corpus, [self.refusal] if self.refusal else []
        if corpus.generated:
            warnings.append(
                "This corpus is generated to teach its analogies. Its scores say nothing about "
                "real text."
            )
        elif corpus.n_tokens < _ENOUGH_FOR_ANALOGIES:
            warnings.append(
                f"With {corpus.n_tokens:,} tokens, this corpus is too small for analogies to mean "
                "much: they need millions. The nearest neighbours of its frequent words can still "
                "be telling."
            )
        if self.analogies and self.answerable < _ENOUGH_COVERAGE * len(self.analogies):
            warnings.append(
                f"Only {self.answerable:,} of the {len(self.analogies):,} questions in "
                f"{self.analogies.name} have all four words in the vocabulary. Accuracy counts "
                "those alone."
            )
        if corpus.skipped:
            shown = ", ".join(corpus.skipped[:5])
            warnings.append(
                f"Files passed over as empty or not text: {len(corpus.skipped)} ({shown})."
            )
        return warnings

    def to_dict(self) -> dict[str, Any]:
        """The report as plain values, fit for JSON."""
        corpus, load = self.corpus, self.workload
        return {
            "name": corpus.name,
            "generated": corpus.generated,
            "encoding": corpus.encoding,
            "column": corpus.column,
            "tokens": corpus.n_tokens,
            "sentences": corpus.n_sentences,
            "distinct_words": len(corpus.frequencies),
            "vocabulary": load.vocabulary,
            "centers_per_epoch": round(load.centers),
            "pairs_per_epoch": round(load.pairs),
            "answerable": self.answerable if self.analogies else None,
            "questions": len(self.analogies) if self.analogies else None,
            "estimated_seconds": load.seconds,
            "estimated_bytes": load.memory_bytes,
            "samples": self.samples,
            "warnings": self.warnings,
            "following": self.following,
            "suggested": self.suggested,
        }

    def __repr__(self) -> str:
        facts = self.facts | {"Suits this size": _listed(self.suggested)}
        lines = [f"{label:<19}{text}" for label, text in facts.items()]
        lines += ["", "As tokenised:", *("  " + " | ".join(words) for words in self.samples)]
        return "\n".join(lines + [f"\n{warning}" for warning in self.warnings])


def _listed(settings: dict[str, Any]) -> str:
    return ", ".join(f"{name}={value}" for name, value in settings.items())


def inspect(
    corpus: Any, model: Word2Vec | None = None, analogies: AnalogySource | None = None
) -> CorpusReport:
    """Report on whatever `fit` takes, under a model's settings or else the defaults."""
    corpus, model = Corpus.of(corpus), model or Word2Vec()
    settings, given = Settings(**model.settings_for(corpus)), model.to_dict()
    following = {name: getattr(settings, name) for name in SIZED_SETTINGS if given[name] is None}
    load, refusal = estimate_workload(corpus, settings), None
    try:
        check_workload(corpus, settings)
    except InputError as error:
        refusal = str(error)
    questions, answerable = None if analogies is None else Analogies.load(analogies), 0
    if questions and load.vocabulary:
        words = Vectors(
            corpus.words[: load.vocabulary], np.ones((load.vocabulary, 1)), corpus.tokenizer
        )
        answerable = len(match(words, questions).questions)
    return CorpusReport(corpus, settings, load, questions, answerable, refusal, following)
