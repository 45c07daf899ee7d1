"""What to call runs in legends and menus."""

import hashlib
import time
from collections import Counter
from collections.abc import Sequence
from typing import Any

from w2vlab.storage import Description, Run
from w2vlab.training import Settings

SYMBOLS = {
    "alpha": "η",
    "min_alpha": "η end",
    "negative": "N",
    "vector_size": "M",
    "window": "W",
    "min_count": "T",
    "sample": "ζ",
}
_NOT_A_DIFFERENCE = ("workers", "word_classes")


def run_id(run: Run) -> str:
    """A run's name in a URL, which tells nothing about the server's folders."""
    return "r" + hashlib.sha256(bytes(run.folder)).hexdigest()[:8]


def title(about: Description) -> str:
    """A run's name, marked if its text is generated."""
    return about.name + _mark(about)


def legend_labels(runs: Sequence[Run]) -> list[str]:
    """`differences`, with generated text marked unless several runs all have it."""
    marks = [_mark(run.description) for run in runs]
    needed = len(runs) == 1 or not all(marks)
    return [label + mark * needed for label, mark in zip(differences(runs), marks, strict=True)]


def menu_labels(runs: Sequence[Run]) -> dict[str, Run]:
    """Runs, newest first, by title, time, and how each differs from those of the same name."""
    trained = [run for run in runs if run.description.is_training]
    apart: dict[Run, str] = {}
    for name in {run.name for run in trained}:
        namesakes = [run for run in trained if run.name == name][::-1]
        apart |= zip(namesakes, differences(namesakes), strict=True)
    labelled: dict[str, Run] = {}
    for run in runs:
        difference = apart.get(run, run.name)
        says_more = run.name not in (difference, difference.rsplit(" (", 1)[0])
        created = time.strftime("%b %d %H:%M", time.localtime(run.description.created))
        label = " · ".join([title(run.description), *[difference] * says_more, created])
        while label in labelled:
            label += "′"
        labelled[label] = run
    return labelled


def differences(runs: Sequence[Run]) -> list[str]:
    """A distinct label for each run, made of the settings in which the runs differ."""
    facts = [_comparable(run) for run in runs]
    names = dict.fromkeys(name for fact in facts for name in fact)
    differing = [name for name in names if len({fact[name] for fact in facts if name in fact}) > 1]
    texts = [
        ", ".join(_phrase(name, fact[name]) for name in differing if name in fact) or run.name
        for run, fact in zip(runs, facts, strict=True)
    ]
    seen: Counter[str] = Counter()
    distinct = []
    for text in texts:
        seen[text] += 1
        distinct.append(text if seen[text] == 1 else f"{text} ({seen[text]})")
    return distinct


def _mark(about: Description) -> str:
    return " (generated text)" if about.corpus and about.corpus.generated else ""


def _comparable(run: Run) -> dict[str, Any]:
    description = run.description
    # "demo" and "demo-analogies" name one set.
    analogies = description.analogies and description.analogies.removesuffix("-analogies")
    facts = {"name": description.name, "analogies": analogies}
    if not description.is_training:
        return facts
    settings = Settings(**description.settings)
    return facts | {
        name: value
        for name, value in description.settings.items()
        if settings.applies(name) and name not in _NOT_A_DIFFERENCE
    }


def _phrase(name: str, value: Any) -> str:
    if isinstance(value, str):
        return value if name in ("name", "analogies") else value.replace("_", " ")
    if value is None or isinstance(value, bool):
        return f"{'' if value else 'no '}{name.replace('_', ' ')}"
    symbol = SYMBOLS.get(name, name.replace("_", " "))
    return f"{symbol}={value:.3g}" if isinstance(value, float) else f"{symbol}={value}"
