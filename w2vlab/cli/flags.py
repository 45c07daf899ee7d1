"""Flags that several commands share. Those for settings come from the settings' declarations."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any, Literal

import param
from cyclopts import Parameter

from w2vlab.model import Word2Vec
from w2vlab.text import Corpus
from w2vlab.training import PRESETS, Settings
from w2vlab.training.presets import SIZED_SETTINGS


def flags_for(settings: type[param.Parameterized], group: str, sized: tuple[str, ...] = ()) -> Any:
    """A dataclass with an optional flag for each setting. See `given`."""
    fields = []
    for name, declared in settings.param.objects(instance=False).items():
        if name == "name":
            continue
        default = "follows the corpus's size" if name in sized else declared.default
        flag = Parameter(
            help=f"{declared.doc} [default: {default}]",
            negative=f"--no-{name.replace('_', '-')}"
            if isinstance(declared, param.Boolean)
            else (),
        )
        fields.append((name, Annotated[_type_of(declared) | None, flag], None))
    flags = dataclasses.make_dataclass(
        f"{settings.__name__}Flags", fields, frozen=True, kw_only=True
    )
    flags.__module__ = __name__  # cyclopts takes a class in the module `types` for a built-in.
    return Parameter(name="*", group=group)(flags)


def _type_of(declared: param.Parameter) -> Any:
    if isinstance(declared, param.Selector):
        return Literal[tuple(declared.objects)]
    if isinstance(declared, param.Boolean):
        return bool
    return int if isinstance(declared, param.Integer) else float


def given(flags: Any) -> dict[str, Any]:
    """The flags that were on the command line."""
    return {
        name: value for name, value in (vars(flags) if flags else {}).items() if value is not None
    }


SettingFlags = flags_for(Settings, "Settings", SIZED_SETTINGS)
Preset = Annotated[str, Parameter(help=f"Settings to start from: {', '.join(PRESETS)}.")]


def build_model(preset: str, settings: Any) -> Word2Vec:
    """A model with a preset's settings and the flags' changes to them."""
    model = Word2Vec.preset(preset, **given(settings))
    model.check()  # Before a large corpus is read for nothing.
    return model


@Parameter(name="*", group="Reading the corpus")
@dataclasses.dataclass(frozen=True, kw_only=True)
class CorpusFlags:
    """The options of `Corpus.load`."""

    column: Annotated[str | None, Parameter(help="A table's text column.")] = None
    encoding: Annotated[str | None, Parameter(help="Overrides the detected encoding.")] = None
    tokenizer: Annotated[
        Literal["words", "whitespace"] | None,
        Parameter(help="whitespace keeps every token as written. [default: words]"),
    ] = None
    keep_case: Annotated[bool | None, Parameter(help="Do not lower-case.")] = None
    stop_words: Annotated[Path | None, Parameter(help="A file of words to leave out.")] = None
    phrases: Annotated[int | None, Parameter(help="Passes that join words, as in new_york.")] = None


def load_corpus(source: str, reading: CorpusFlags | None) -> Corpus:
    """Read a corpus as the flags say."""
    return Corpus.load(source, **given(reading))
