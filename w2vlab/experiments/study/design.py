"""Which runs the study needs, at each of its scales."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies, AnalogySource
from w2vlab.experiments.washout import stages
from w2vlab.runs.sweep.grids import seed_list
from w2vlab.runs.sweep.planning import Plan
from w2vlab.runs.sweep.trials import Trial
from w2vlab.text import Corpus
from w2vlab.training import Settings
from w2vlab.training.presets import preset_settings, settings_for_size

VARIED = {
    "negative": (2, 5, 10, 15),
    "vector_size": (100, 200, 300, 500),
    "window": (2, 3, 4, 5, 10, 15, 20),
}
SMALL_WINDOWS, LARGE_WINDOWS = (2, 3, 4, 5), (5, 10, 15, 20)
_LIKE_TEXT8 = 10_000_000  # Tokens. The paper's subsampling leaves too little of a shorter text.
_POINTS_ON_A_CURVE = 10


@dataclass(frozen=True)
class Scale:
    """How much of the study to do. Each count of epochs is a separate, fully decayed run."""

    name: str
    seeds: int
    epochs: tuple[int, ...]  # Fig. 3.
    varied_epochs: tuple[int, ...]  # Figs. 4 and 5.
    schedule_alpha: float  # Fig. 2: the constant rate, and the start of the decaying one.
    schedule_epochs: int
    tuned_epochs: int  # Fig. 7: the run to fine-tune, and then the training that follows.
    washout_alpha: float
    locked_epochs: int
    free_epochs: int
    settings: dict[str, Any] = field(default_factory=dict)  # Changes to the "paper" preset.


# Each wash-out has the same product of rate and free epochs.
SCALES = {
    "quick": Scale(
        name="quick",
        seeds=2,
        epochs=(1, 3, 6, 12),
        varied_epochs=(1, 3),
        schedule_alpha=0.075,
        schedule_epochs=12,
        tuned_epochs=12,
        washout_alpha=0.005,
        locked_epochs=1,
        free_epochs=5,
        settings={"shared_negatives": True, "alpha": 0.075, "vector_size": 100},
    ),
    "standard": Scale(
        name="standard",
        seeds=2,
        epochs=(1, 2, 4, 8, 16, 40, 80),
        varied_epochs=(1, 4, 16),
        schedule_alpha=0.025,
        schedule_epochs=40,
        tuned_epochs=40,
        washout_alpha=0.0025,
        locked_epochs=2,
        free_epochs=10,
        settings={"shared_negatives": True},
    ),
    "full": Scale(
        name="full",
        seeds=5,
        epochs=(1, 2, 5, 10, 20, 40, 80, 160, 300, 500),
        varied_epochs=(1, 2, 5, 10, 20, 40, 80, 160, 300, 500),
        schedule_alpha=0.01,
        schedule_epochs=300,
        tuned_epochs=40,
        washout_alpha=0.0001,
        locked_epochs=10,
        free_epochs=250,
    ),
}


def plan_study(
    corpus: Any = "text8",
    scale: str | Scale = "standard",
    *,
    analogies: AnalogySource | None = None,
    seeds: int | None = None,
    workers: int | None = None,
) -> Plan:
    """The study's runs. One that several figures need is listed once."""
    if not isinstance(scale, Scale):
        if scale not in SCALES:
            raise InputError(f"There is no scale {scale!r}. Use {' or '.join(map(repr, SCALES))}.")
        scale = SCALES[scale]
    chosen = seed_list(scale.seeds if seeds is None else seeds, 0)
    if len(chosen) < 2:
        raise InputError("A verdict needs a spread, so the study needs at least 2 seeds.")
    scale, corpus = replace(scale, seeds=len(chosen)), Corpus.of(corpus)
    questions = Analogies.load(analogies or ("demo" if corpus.generated else "google"))

    changes = {} if workers is None else {"workers": workers}
    if corpus.n_tokens < _LIKE_TEXT8:
        changes["sample"] = settings_for_size(corpus.n_tokens)["sample"]
    settings = Settings(**preset_settings("paper") | changes | scale.settings).to_dict()
    trials = [
        replace(trial, changes=trial.changes | {"seed": seed})
        for seed in chosen
        for trial in _trials(scale, settings)
    ]
    vocabulary = corpus.vocabulary_size(settings["min_count"])
    _require_both_groups(questions, corpus, vocabulary)
    details = {"study": asdict(scale), "vocabulary": vocabulary}
    plan = Plan(corpus, settings, trials, questions, details=details)
    plan.check()
    return plan


def _trials(scale: Scale, settings: dict[str, Any]) -> list[Trial]:
    trials: dict[frozenset[tuple[str, Any]], Trial] = {}

    def need(changes: dict[str, Any], **extras: Any) -> None:
        changes = {
            name: value
            for name, value in changes.items()
            if name == "epochs" or value != settings[name]
        }
        key = frozenset(changes.items())
        trials[key] = replace(trials.get(key, Trial(changes)), **extras)

    for epochs in scale.epochs:
        need({"epochs": epochs})
    for name, values in VARIED.items():
        for value in values:
            for epochs in scale.varied_epochs:
                need({"epochs": epochs, name: value})
    for schedule in "linear", "constant":
        need(
            {"epochs": scale.schedule_epochs, "alpha": scale.schedule_alpha, "schedule": schedule},
            score_every=max(scale.schedule_epochs // _POINTS_ON_A_CURVE, 1),
        )
    washout = stages(scale.locked_epochs, scale.free_epochs, scale.washout_alpha)
    need({"epochs": scale.tuned_epochs}, washout=washout)
    return list(trials.values())


def _require_both_groups(questions: Analogies, corpus: Corpus, vocabulary: int) -> None:
    """Better now than after hours of training."""
    known = {word.casefold() for word in corpus.words[:vocabulary]}
    answerable = {
        questions.groups.get(category)
        for question, category in zip(questions, questions.question_categories, strict=True)
        if all(word.casefold() in known for word in question)
    }
    for group in "semantic", "syntactic":
        if group not in answerable:
            raise InputError(
                f"The study compares semantic and syntactic accuracy, but {questions.name} has no "
                f"{group} question whose words are all in {corpus.name}. Give a larger corpus, or "
                "analogies with both groups."
            )
