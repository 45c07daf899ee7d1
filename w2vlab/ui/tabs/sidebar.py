"""What the next run will train on, and with which settings."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from markupsafe import Markup

from w2vlab.datasets import CATALOGUE
from w2vlab.errors import InputError
from w2vlab.plots import sketches
from w2vlab.text import ColumnError
from w2vlab.training import PRESETS, SETTING_NAMES, Settings
from w2vlab.training.presets import SIZED_SETTINGS, preset_settings, settings_for_size
from w2vlab.training.settings import applies
from w2vlab.ui.jobs import UnreadyError
from w2vlab.ui.recipe import Recipe, corpus_of
from w2vlab.ui.session import Session
from w2vlab.ui.state import Choice
from w2vlab.ui.widgets.control import section
from w2vlab.ui.widgets.fields import folded, link, menu, setting, sized_setting, text_field
from w2vlab.ui.widgets.files import ENCODINGS, upload
from w2vlab.ui.widgets.text import failure, hint, join, notice, row
from w2vlab.wording import counted

_MAIN = ("alpha", "min_alpha", "negative", "vector_size", "window", "epochs")
_SKETCHES = {"min_alpha": sketches.schedule, "window": sketches.window}
_PRESET_HELP = {
    "default": "For real text. Some settings follow its size.",
    "demo": "Gentle settings for the generated demo.",
    "paper": "The paper's settings: plain word2vec.",
    "gensim": "gensim's defaults: plain word2vec.",
}


def sidebar(session: Session) -> Markup:
    recipe, library = Recipe.of(session), session.library
    corpus = Choice("corpus", recipe.corpus, partial(choose_corpus, session))
    questions = library.choices("analogies") | {"": "None"}
    changed = f"With {counted(len(session.changes), 'setting')} changed."

    def choose_preset(name: str) -> None:
        session.param.update(preset=name, changes={})

    return join(
        menu("Corpus", corpus, library.choices("corpus", recipe.corpus)),
        section(_about_corpus, session, recipe),
        row(
            upload("Upload text", "corpus", choose_corpus),
            upload("Upload analogies", "analogies", lambda page, x: setattr(page, "analogies", x)),
        ),
        menu("Analogies", session.choice("analogies", recipe.analogies), questions),
        menu("Preset", Choice("preset", recipe.preset, choose_preset), {x: x for x in PRESETS}),
        row(
            hint(changed if session.changes else _PRESET_HELP.get(recipe.preset, "")),
            link("Reset", partial(setattr, session, "changes", {})) if session.changes else "",
        ),
        section(_settings, session, recipe),
    )


def choose_corpus(session: Session, name: str) -> None:
    """A column and an encoding belong to one file. The other text options stay."""
    before = Recipe.of(session).corpus
    if before not in CATALOGUE and before != name:
        session.reading = session.reading | {"column": "", "encoding": ""}
    session.corpus = name


def file_options(session: Session, recipe: Recipe) -> Markup:
    """How to read a file: the same two fields wherever they show."""
    if recipe.corpus in CATALOGUE:
        return Markup()
    source, encoding, columns = recipe.corpus, recipe.options["encoding"], []
    with suppress(UnreadyError):
        read = partial(recipe.library.columns, source, encoding)
        columns = session.results.get("columns", (source, encoding), lambda _: read())
    column = session.entry("reading", "column", "")
    options = {"": "Automatic"} | {name: name for name in columns or [column.value] if name}
    return join(
        menu("Text column", column, options) if len(options) > 1 else "",
        text_field(
            "Encoding",
            session.entry("reading", "encoding", ""),
            suggestions=ENCODINGS,
            placeholder="automatic",
            data_lazy=1,
        ),
    )


def _about_corpus(session: Session, recipe: Recipe) -> Markup:
    try:
        corpus = corpus_of(session)
    except UnreadyError as unready:
        error = unready.job.error
        if isinstance(error, ColumnError) and error.columns:
            said = notice("Which column holds the text?", "warning")
        else:
            said = section(corpus_of, session)
        options = file_options(session, recipe) if error or session.reading.get("encoding") else ""
        return join(said, options)
    size = hint(f"{'Generated, ' * corpus.generated}{corpus.n_tokens:,} words")
    real = link("Use text8", partial(choose_corpus, session, "text8")) if corpus.generated else ""
    is_set = corpus.column or session.reading.get("encoding")
    return join(row(size, real), file_options(session, recipe) if is_set else "")


def _settings(session: Session, recipe: Recipe) -> Markup:
    preset, sized = preset_settings(recipe.preset), {}
    with suppress(UnreadyError, InputError):
        sized = settings_for_size(corpus_of(session).n_tokens)
    chosen = {name: x for name, x in (preset | session.changes).items() if x is not None}
    shown: dict[str, Any] = {name: Settings.param[name].default for name in SETTING_NAMES}
    shown |= sized | chosen
    model, problem = None, Markup()
    try:
        model = session.results.kept("model", shown, lambda: _checked(recipe, sized))
    except InputError as error:
        problem = failure(error)

    def unset(name: str) -> None:
        others = {key: value for key, value in session.changes.items() if key != name}
        session.changes = others | ({name: None} if name in preset else {})

    def control(name: str) -> Markup:
        if not applies(name, shown) and (model or name not in session.changes):
            return Markup()
        declared = Settings.param[name]
        choice = replace(session.entry("changes", name), value=shown[name])
        if name in SIZED_SETTINGS:
            return sized_setting(
                declared, choice, name not in chosen, sized.get(name), partial(unset, name)
            )
        is_drawn = name in _SKETCHES and "epochs" in sized | chosen
        return setting(declared, choice) + (_SKETCHES[name](model) if model and is_drawn else "")

    others = [name for name in SETTING_NAMES if name not in _MAIN]
    advanced = folded("Advanced", lambda: join(*map(control, others)))
    return join(*map(control, _MAIN[:2]), problem, *map(control, _MAIN[2:]), advanced)


def _checked(recipe: Recipe, sized: dict[str, Any]) -> Settings:
    chosen = {name: x for name, x in recipe.model().to_dict().items() if x is not None}
    return Settings(**sized | chosen)
