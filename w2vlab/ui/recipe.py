"""What the sidebar's choices come to: the corpus, the analogies and the settings of a new run."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import regex

from w2vlab import fitting
from w2vlab.datasets import CATALOGUE
from w2vlab.evaluation import Analogies
from w2vlab.model import Word2Vec
from w2vlab.progress import Progress
from w2vlab.storage import Contents, Run
from w2vlab.text import Corpus, Tokenizer
from w2vlab.training import PRESETS, Settings
from w2vlab.training.presets import settings_for_size
from w2vlab.ui.server.library import Library
from w2vlab.ui.session import Session

_BETWEEN_WORDS = re.compile(r"[\s,;，、；]+")
_AROUND_A_WORD = regex.compile(r"^\p{P}+|\p{P}+$")


@dataclass(frozen=True)
class Recipe:
    """The choices at one moment, with whatever was left unchosen filled in. Jobs may hold it."""

    library: Library
    corpus: str
    reading: Mapping[str, Any]
    analogies: str
    preset: str
    changes: Mapping[str, Any]
    follow: str

    @classmethod
    def of(cls, session: Session) -> "Recipe":
        library = session.library
        corpus = session.corpus or library.first_named("corpus") or "demo"
        preset = session.preset or ("demo" if corpus == "demo" else "default")
        usual = "demo-analogies" if corpus == "demo" else library.real_analogies(corpus == "text8")
        analogies = usual if session.analogies is None else session.analogies
        follow = (session.pins or "") * session.always_pin
        return cls(library, corpus, session.reading, analogies, preset, session.changes, follow)

    @property
    def options(self) -> dict[str, Any]:
        """For `Corpus.load`."""
        reading = self.reading
        chosen = {name: reading[name] for name in Tokenizer().to_dict() if name in reading}
        words = _BETWEEN_WORDS.split(str(chosen.pop("stop_words", "")))
        if chosen.get("kind", "words") == "words":  # In the text, "Mr." loses its full stop.
            words = [_AROUND_A_WORD.sub("", word) for word in words]
        tokenizer = Tokenizer(stop_words=frozenset(filter(None, words)), **chosen)
        names = () if self.corpus in CATALOGUE else ("column", "encoding")
        of_file = {name: str(reading.get(name, "")).strip() or None for name in names}
        return of_file | {"tokenizer": tokenizer.to_dict()}

    def model(self) -> Word2Vec:
        model = Word2Vec.preset(self.preset, **numbers(self.changes))
        model.check()
        return model

    def read(self, progress: Progress) -> tuple[Corpus, Analogies | None]:
        corpus = self.library.corpus(self.corpus, self.options, progress)
        return corpus, self.library.analogies(self.analogies, progress) if self.analogies else None

    def begin(self, progress: Progress) -> Contents:
        model = self.model()
        corpus, analogies = self.read(progress)
        progress.stage("Preparing the run")
        settings = Settings(**model.settings_for(corpus))
        return fitting.begin(corpus, settings, analogies, follow=self.follow)


def corpus_of(session: Session) -> Corpus:
    """The chosen corpus, once it has been read."""
    recipe = Recipe.of(session)
    source, options = recipe.corpus, recipe.options
    key = source, options, source in recipe.library.choices("corpus")
    return session.results.get("corpus", key, lambda x: recipe.library.corpus(source, options, x))


def numbers(changes: Mapping[str, Any]) -> dict[str, Any]:
    """A number field holds what was typed. What is no number stays text, to be refused."""
    return {name: number(value) for name, value in changes.items()}


def number(typed: Any) -> Any:
    with suppress(ValueError):
        return int(typed.replace("−", "-")) if isinstance(typed, str) else typed
    return typed


def copy_settings(session: Session, run: Run) -> str:
    """Put a training run's settings and inputs in the sidebar. Returns what could not be put."""
    about, library = run.description, session.library
    assert about.corpus is not None
    preset = "demo" if about.corpus.generated else "default"
    sized = settings_for_size(about.corpus.tokens)
    usual = Settings(**sized | PRESETS[preset]).to_dict()
    # A value that the corpus would give anyway is left to follow it, even against the preset.
    changes = {
        name: None if value == sized.get(name) else value
        for name, value in about.settings.items()
        if value != usual[name]
    }
    session.param.update(preset=preset, changes=changes)
    source = about.corpus.source or {}
    corpus = library.id_of("corpus", source.get("source"))
    if corpus:
        reading = source["tokenizer"] | {"stop_words": " ".join(source["tokenizer"]["stop_words"])}
        reading |= {name: source[name] or "" for name in ("column", "encoding")}
        session.param.update(corpus=corpus, reading=reading)
    analogies = library.id_of_analogies(run)
    if analogies is not None:
        session.analogies = analogies
    missing = ["corpus"] * (not corpus) + ["analogies"] * (analogies is None)
    lacks = f" This dashboard does not offer its {' or its '.join(missing)}." * bool(missing)
    grown = " It began from earlier vectors, but Train starts from random ones."
    return lacks + grown * (not about.is_from_scratch)
