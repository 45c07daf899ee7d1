"""What to call runs in legends, menus and downloads, and how to say what they came from."""

import hashlib
import re
import time
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from w2vlab.evaluation import TuningSettings
from w2vlab.progress import Row
from w2vlab.storage import Description, Run
from w2vlab.text import Tokenizer
from w2vlab.training import Settings
from w2vlab.training.presets import SIZED_SETTINGS
from w2vlab.training.settings import applies
from w2vlab.wording import counted

SYMBOLS = {
    "alpha": "η",
    "min_alpha": "η end",
    "negative": "N",
    "vector_size": "M",
    "window": "W",
    "min_count": "T",
    "sample": "ζ",
}
_OPTIONS = {
    "skipgram": "Skip-gram",
    "cbow": "CBOW",
    "softmax": "Full softmax",
    "centers": "Centres",
}
_ALWAYS_STATED = {*SYMBOLS, "architecture", "objective", "schedule", "seed", *SIZED_SETTINGS}
_MOST_DIFFERENCES, _MOST_STOP_WORDS, _LONGEST_STEM_BYTES = 4, 5, 150


def run_id(run: Run) -> str:
    """A run's name in a URL, which tells nothing about the server's folders."""
    return folder_id(run.folder)


def folder_id(folder: Path) -> str:
    return "r" + hashlib.sha256(bytes(folder)).hexdigest()[:8]


def title(about: Description) -> str:
    """A run's name, marked if its text is generated."""
    return about.name + _mark(about)


def option_name(value: str) -> str:
    """A choice of a setting, as its menu shows it."""
    return _OPTIONS.get(value, value.replace("_", " ").capitalize())


def file_stem(name: str) -> str:
    """A run's name as a file name that every system takes. Letters of any script are kept."""
    kept = "".join(x if unicodedata.category(x)[0] in "LMN" or x == "_" else " " for x in name)
    stem = "-".join(kept.split()).encode()[:_LONGEST_STEM_BYTES].decode(errors="ignore")
    is_device = re.fullmatch(r"con|prn|aux|nul|(com|lpt)\d", stem, re.IGNORECASE)  # On Windows.
    return f"{stem}-run" if is_device else stem or "run"


def provenance(about: Description, categories: Sequence[Row] = ()) -> str:
    """What a result came from, in a line of plain text. `categories` are those of its `State`."""
    if about.kind == "imported":
        return "Imported vectors"
    parts = ["Imported vectors"]
    if corpus := about.corpus:
        size = counted(corpus.tokens, "token") + ", generated text" * corpus.generated
        options = _text_options(Tokenizer.from_dict(about.tokenizer or {}), corpus.source or {})
        parts = [f"Corpus {corpus.name} ({size})", ", ".join(options) or "usual text options"]
    parts += ["continued from earlier vectors"] * bool(about.details.get("continued"))
    benchmark = f"benchmark {about.analogies}" if about.analogies else "no benchmark"
    if total := sum(row["total"] for row in categories):
        known = sum(row["answerable"] for row in categories)
        benchmark += f" (coverage {known / total:.1%}, {known:,} of {counted(total, 'question')})"
    return " ".join(" · ".join([*parts, benchmark, *_stated_settings(about)]).split())


def legend_labels(runs: Sequence[Run]) -> list[str]:
    """Each run's name and how it differs. Generated text is marked unless several all have it."""
    marks = [_mark(run.description) for run in runs]
    needed = len(runs) == 1 or not all(marks)
    return _distinct(
        " · ".join(filter(None, [run.name + mark * needed, difference]))
        for run, mark, difference in zip(runs, marks, differences(runs), strict=True)
    )


def menu_labels(runs: Sequence[Run]) -> dict[str, Run]:
    """Runs by title, then how each differs from its like on its corpus, then a namesake's time."""
    alike, names = defaultdict(list), Counter(run.name for run in runs)
    for run in runs:
        about = run.description
        alike[about.kind, about.corpus and about.corpus.name].append(run)
    apart = {
        run: x for like in alike.values() for run, x in zip(like, differences(like), strict=True)
    }

    def label(run: Run) -> str:
        parts = [title(run.description), apart[run]]
        if names[run.name] > 1:
            parts.append(time.strftime("%b %d %H:%M", time.localtime(run.description.created)))
        return " · ".join(filter(None, parts))

    # The oldest first, so that a new run never takes another's label.
    by_age = sorted(runs, key=lambda run: (run.description.created, run.description.id))
    labels = dict(zip(by_age, _distinct(map(label, by_age)), strict=True))
    return {labels[run]: run for run in runs}


def differences(runs: Sequence[Run]) -> list[str]:
    """For each run, the few settings in which the runs differ. Of many, its least usual ones."""
    facts = [_comparable(run.description) for run in runs]
    having = Counter(name for fact in facts for name in fact)
    sharing = Counter(item for fact in facts for item in fact.items())
    texts = []
    for fact in facts:
        differing = [item for item in fact.items() if sharing[item] < having[item[0]]]
        rarest = sorted(differing, key=sharing.__getitem__)[:_MOST_DIFFERENCES]
        texts.append(", ".join(_phrase(*item) for item in differing if item in rarest))
    return texts


def _distinct(texts: Iterable[str]) -> list[str]:
    labels: dict[str, None] = {}
    seen: Counter[str] = Counter()
    for text in texts:
        label = text
        while label in labels:
            seen[text] += 1
            label = f"{text} ({seen[text] + 1})"
        labels[label] = None
    return list(labels)


def _mark(about: Description) -> str:
    return " (generated text)" if about.corpus and about.corpus.generated else ""


def _comparable(about: Description) -> dict[str, Any]:
    # "demo" and "demo-analogies" name one set.
    facts = {"analogies": about.analogies and about.analogies.removesuffix("-analogies")}
    unsaid = {"workers", "split", *about.details.get("grid", ())}  # Names say the last two.
    return facts | {
        name: value
        for name, value in about.settings.items()
        if name not in unsaid and applies(name, about.settings)
    }


def _phrase(name: str, value: Any) -> str:
    if isinstance(value, str):
        return value if name == "analogies" else value.replace("_", " ")
    if name == "center":
        return "centred" if value else "not centred"
    if value is None or isinstance(value, bool):
        return f"{'' if value else 'no '}{name.replace('_', ' ')}"
    symbol = SYMBOLS.get(name, name.replace("_", " "))
    return f"{symbol}={value:.3g}" if isinstance(value, float) else f"{symbol}={value}"


def _text_options(tokenizer: Tokenizer, source: Mapping[str, Any]) -> list[str]:
    stop_words = sorted(tokenizer.stop_words)
    listed = " ".join(stop_words[:_MOST_STOP_WORDS]) + " …" * (len(stop_words) > _MOST_STOP_WORDS)
    passes = counted(tokenizer.phrases, "pass", "passes")
    options = {
        f"{tokenizer.kind} tokeniser": tokenizer.kind != "words",
        "case kept": tokenizer.keep_case,
        f"{counted(len(stop_words), 'stop word')} ({listed})": stop_words,
        f"phrases ({passes}, threshold {tokenizer.phrase_threshold:g})": tokenizer.phrases,
    }
    options |= {f"{x} {source.get(x)}": source.get(x) is not None for x in ("column", "encoding")}
    return [text for text, is_used in options.items() if is_used]


def _stated_settings(about: Description) -> list[str]:
    is_tuning = about.kind == "finetune"
    declared = (TuningSettings if is_tuning else Settings).param
    points = [about.settings | trial["changes"] for trial in about.details.get("trials", ())]
    fixed, varied = [], []
    for name in (name for name in about.settings if name != "workers"):
        used = [at[name] for at in points or [about.settings] if applies(name, at)]
        values, label = list(dict.fromkeys(used)), declared[name].label
        if len(values) > 1:
            varied.append(f"{label} = {' / '.join(map(_shown, values))}")
        elif values and (is_tuning or name in _ALWAYS_STATED or values != [declared[name].default]):
            fixed.append(f"{label} = {_shown(values[0])}")
    stated = ["fine-tuned with " * is_tuning + "; ".join(fixed)]
    return stated + [f"varying {'; '.join(varied)}"] * bool(varied)


def _shown(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, str):
        return option_name(value)
    return f"{value:g}" if isinstance(value, float) else str(value)
