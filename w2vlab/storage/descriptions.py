"""run.json in every released format, and the files that it lists as ours."""

import dataclasses
import itertools
import json
import os
from pathlib import Path
from typing import Any, get_args

import xxhash

from w2vlab import disk
from w2vlab.errors import InputError
from w2vlab.evaluation import TuningSettings
from w2vlab.storage.layout import ANALOGIES, DESCRIPTION
from w2vlab.storage.records import CorpusRecord, Description, KindName
from w2vlab.text import Tokenizer
from w2vlab.training import Settings

FORMAT = 2
# What a stored run means by leaving a setting out. These never follow a change of default, and a
# new setting joins them with the value under which training goes as it did before.
NOT_IN_FORMAT_1: dict[str, Any] = {
    "weight_decay": 0.0,
    "rate_exponent": 0.0,
    "center": False,
    "subwords": False,
    "min_n": 3,
    "max_n": 6,
    "bucket": 2_000_000,
}
UNSTATED_TRAINING: dict[str, Any] = {
    "architecture": "skipgram",
    "objective": "negative_sampling",
    "alpha": 0.05,
    "min_alpha": 0.0001,
    "schedule": "linear",
    "negative": 5,
    "vector_size": 128,
    "window": 5,
    "epochs": 5,
    "window_shape": "uniform",
    "min_count": 5,
    "sample": 1e-4,
    "subsampling": "corpus",
    "shared_negatives": True,
    "ns_exponent": 0.75,
    "validation": 0.0,
    "locked_epochs": 0,
    "seed": 0,
    "workers": 1,
    "word_classes": 16,
} | NOT_IN_FORMAT_1
UNSTATED_TUNING = {"epochs": 15, "alpha": 0.01, "fraction": 0.2, "split": "random", "seed": 0}
_SETTINGS: dict[str, tuple[Any, dict[str, Any]]] = {
    "training": (Settings, UNSTATED_TRAINING),
    "sweep": (Settings, UNSTATED_TRAINING),
    "finetune": (TuningSettings, UNSTATED_TUNING),
}
_LATEST_TIME = 2**33  # Past this, pandas has no date for it.


class NewerFormatError(InputError):
    """A folder that is not damaged, but that only a later release can read."""


def write_description(folder: Path, description: Description) -> None:
    text = json.dumps({"format": FORMAT} | dataclasses.asdict(description), indent=1)
    with disk.replacing(folder / DESCRIPTION) as scratch:
        scratch.write_text(text)


def read_description(folder: Path) -> Description:
    """Checked, and completed to today's format. Damage raises whichever error it causes."""
    fields = json.loads((folder / DESCRIPTION).read_bytes())
    if (version := fields.pop("format")) > FORMAT:
        raise NewerFormatError(
            f"{folder.name} has format {version}, from a newer w2vlab. This one reads formats up "
            f"to {FORMAT}. Upgrade w2vlab to open it."
        )
    if version == 1:
        fields |= _added_in_format_2(fields)
    if fields["kind"] in _SETTINGS:
        declared, unstated = _SETTINGS[fields["kind"]]
        fields["settings"] = declared(**unstated | fields["settings"]).to_dict()
    corpus = fields["corpus"] and CorpusRecord(**fields["corpus"])
    about = Description(**fields | {"corpus": corpus, "id": fields["id"]})
    _check(about)
    return about


def _added_in_format_2(fields: dict[str, Any]) -> dict[str, Any]:
    names = [ANALOGIES] * (fields["analogies"] is not None)
    names += ["results.csv"] * (fields["kind"] == "sweep")
    names += ["study.html", "study.csv"] * ("study" in fields["details"])
    return {"id": repr(fields["created"]), "files": {name: [name, None] for name in names}}


def _check(about: Description) -> None:
    corpus, optional_text = about.corpus, str | None
    if about.tokenizer:
        Tokenizer.from_dict(about.tokenizer)
    sound = {
        "name": isinstance(about.name, str),
        "kind": about.kind in get_args(KindName),
        "settings": isinstance(about.settings, dict),
        "created": isinstance(about.created, int | float) and 0 <= about.created < _LATEST_TIME,
        "corpus": (isinstance(corpus.name, str) and corpus.tokens > 0)
        if corpus
        else about.kind not in ("training", "sweep"),
        "analogies": isinstance(about.analogies, optional_text),
        "parent": isinstance(about.parent, optional_text),
        "owner": isinstance(about.owner, optional_text),
        "details": isinstance(about.details, dict)
        and (about.kind != "sweep" or all(each["changes"] for each in about.details["trials"])),
        "files": all(Path(name).name == name for name, _ in about.files.values()),
    }
    for name, is_sound in sound.items():
        if not is_sound:
            raise ValueError(f"its {name} field makes no sense")


def checksum(content: bytes) -> str:
    """Of a text file, whichever line ends a version control system has given it."""
    return xxhash.xxh3_64_hexdigest(content.replace(b"\r\n", b"\n"))


def own_files(folder: Path) -> set[str]:
    """The listed files that still hold what we wrote. One that was edited is the user's.

    So is a format 1 table, which has no checksum, until `attach` finds that it is unedited.
    """
    listed = read_description(folder).files if (folder / DESCRIPTION).exists() else {}
    return {
        name
        for name, written in listed.values()
        if (folder / name).is_file()
        and (
            written == checksum((folder / name).read_bytes())
            or (name, written) == (ANALOGIES, None)
        )
    }


def is_users(path: Path) -> bool:
    return os.path.lexists(path) and path.name not in own_files(path.parent)


def attach(folder: Path, usual_name: str, content: bytes, *also_free_in: Path) -> Path:
    """Write and list a file, under its usual name unless the user has a file of that name."""
    about, usual = read_description(folder), Path(usual_name)
    if about.files.get(usual_name) == [usual_name, None]:
        about = dataclasses.replace(
            about, files=about.files | {usual_name: [usual_name, checksum(content)]}
        )
        write_description(folder, about)
    numbered = (f"{usual.stem}-{number}{usual.suffix}" for number in itertools.count(2))
    names = itertools.chain(about.files.get(usual_name, [])[:1], [usual_name], numbered)
    name = next(x for x in names if not any(is_users(at / x) for at in (folder, *also_free_in)))
    with disk.replacing(folder / name) as scratch:
        scratch.write_bytes(content)
    files = about.files | {usual_name: [name, checksum(content)]}
    write_description(folder, dataclasses.replace(about, files=files))
    return folder / name
