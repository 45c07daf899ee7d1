"""The verdict rules, on made-up points whose right verdicts are known."""

import math

import pandas as pd
import pytest

from w2vlab import Corpus, InputError
from w2vlab.experiments.study import SCALES, plan_study
from w2vlab.experiments.study.claims import CLOSE, FAILS, HOLDS, UNMEASURED, Check, judge
from w2vlab.experiments.study.design import VARIED
from w2vlab.training import PRESETS
from w2vlab.training.presets import PLAIN

SCALE = SCALES["standard"]
MOST = max(SCALE.varied_epochs)


def as_the_paper_says():
    rows = [("2", "constant", 40, {"loss": 1.0, "average": 0.27})]
    rows += [("2", "decaying", 40, {"loss": 1.1, "average": 0.32})]
    rows += [("3", "base", e, {"average": 0.4 - 0.3 / e**2}) for e in SCALE.epochs]
    for epochs in SCALE.varied_epochs:
        rows += [
            ("4a", f"N={n}", epochs, {"average": n / epochs / 100}) for n in VARIED["negative"]
        ]
        rows += [("5", f"W={w}", epochs, {"average": w / 400}) for w in VARIED["window"]]
        rows += [
            ("4b", f"M={m}", epochs, {"semantic": 0.5 - abs(m - 270) / 2e3, "syntactic": 20 / m})
            for m in VARIED["vector_size"]
        ]
    rows += [("7", "fine-tuning", 0, {"accuracy": 0.3})]
    rows += [("7", "fine-tuning", 15, {"accuracy": 0.97, "moved": 450})]
    rows += [("7", "H free", epoch, {"accuracy": 0.35}) for epoch in (20, 21)]
    return pd.DataFrame(
        {"figure": figure, "series": series, "epochs": epochs, "seed": seed, "syntactic": 0.3} | x
        for seed in (0, 1)
        for figure, series, epochs, x in rows
    )


def verdicts(points, vocabulary=71_290):
    return [finding.verdict for finding in judge(points, SCALE, vocabulary)]


def test_the_papers_numbers_hold():
    assert verdicts(as_the_paper_says()) == [HOLDS] * 8


@pytest.mark.parametrize(
    ("claim", "series", "epochs", "measure", "value", "expected"),
    [
        (0, "constant", 40, "loss", 1.2, FAILS),
        (0, "constant", 40, "average", 0.4, FAILS),
        (0, "constant", 40, "average", 0.318, CLOSE),
        (1, "base", 80, "syntactic", 0.36, FAILS),
        (2, "base", 80, "average", 0.35, FAILS),  # It falls.
        (2, "base", 80, "average", 0.5, FAILS),  # It speeds up.
        (3, "N=15", MOST, "average", 0.03, CLOSE),  # Apart, but less so than before.
        (3, "N=15", MOST, "average", 0.3, FAILS),
        (3, "N=15", MOST, "average", math.nan, UNMEASURED),
        (4, "M=500", MOST, "semantic", 0.6, FAILS),
        (4, "M=500", MOST, "syntactic", 0.6, FAILS),
        (5, "W=3", MOST, "average", 0.2, FAILS),
        (5, "W=20", MOST, "average", 0.0, FAILS),
        (5, "W=2", MOST, "average", 0.9, HOLDS),
        (6, "fine-tuning", 15, "accuracy", 0.9, FAILS),
        (6, "fine-tuning", 15, "moved", 100, FAILS),
        (6, "fine-tuning", 15, "moved", 2000, FAILS),
        (7, "H free", 21, "accuracy", 0.9, FAILS),
    ],
)
def test_a_change_moves_its_own_verdict_alone(claim, series, epochs, measure, value, expected):
    points = as_the_paper_says()
    points.loc[(points["series"] == series) & (points["epochs"] == epochs), measure] = value
    assert verdicts(points) == [HOLDS] * claim + [expected] + [HOLDS] * (7 - claim)


def test_missing_runs_give_no_verdict():
    points = as_the_paper_says()
    assert verdicts(points[points["seed"] == 0]) == verdicts(points[:0]) == [UNMEASURED] * 8
    assert verdicts(points, vocabulary=2000)[4] == UNMEASURED


def test_a_wide_spread_is_too_close_to_call():
    def verdict(*values):
        return Check("", pd.Series(values), "above", 0).verdict

    assert (verdict(0.04, 0.06), verdict(-0.01, 0.11), verdict(-0.04, -0.06)) == (
        HOLDS,
        CLOSE,
        FAILS,
    )


def test_the_full_scale_is_the_papers():
    plan = plan_study("demo", "full")
    settings = [plan.settings_of(trial) for trial in plan.trials]
    assert len(set(plan.keys)) == len(plan.trials)
    assert all(plan.settings[k] == v for k, v in PRESETS["paper"].items() if k != "sample")
    for name, values in VARIED.items():
        assert {each[name] for each in settings if each["epochs"] > 300} == set(values)


@pytest.mark.parametrize("scale", SCALES)
def test_every_run_of_the_study_is_plain_word2vec(scale):
    plan, plain = plan_study("demo", scale), PLAIN | {"subwords": False}
    for trial in plan.trials:
        assert (plan.settings_of(trial) | (trial.washout or {})).items() >= plain.items()


def test_a_study_that_cannot_give_verdicts_is_refused_at_once():
    with pytest.raises(InputError, match="no scale 'huge'"):
        plan_study("demo", "huge")
    with pytest.raises(InputError, match="at least 2 seeds"):
        plan_study("demo", seeds=1)
    with pytest.raises(InputError, match="no semantic question"):
        plan_study(Corpus.from_sentences([["a", "b"]] * 100), analogies="demo")
