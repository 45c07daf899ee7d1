"""The Train tab, and the same curves for a model that trains in a notebook."""

from dataclasses import replace
from functools import partial

from markupsafe import Markup

from w2vlab.progress import Progress, State
from w2vlab.runs.labels import legend_labels, run_id, title
from w2vlab.ui.recipe import Recipe
from w2vlab.ui.session import FollowUp, Session
from w2vlab.ui.tabs.curves import Trace, curves
from w2vlab.ui.widgets.control import describe, job_control, runs_status, status, stop_button
from w2vlab.ui.widgets.fields import link
from w2vlab.ui.widgets.text import Hint, hint, in_page_words, join, notice, row

_WELCOME = Markup(
    '<div class="welcome"><h3>Watch word vectors learn</h3>'
    "<p>word2vec gives each word a vector, by predicting which words occur near it. Good vectors "
    "can answer analogies: <i>man</i> is to <i>woman</i> as <i>king</i> is to …?</p><ol>"
    "<li>Press <b>Train</b>. Loss and accuracy arrive epoch by epoch.</li>"
    "<li>Move a slider in the settings (☰) and train again. The runs are drawn together.</li>"
    "<li>Open <b>Probe</b> to ask the vectors your own questions.</li></ol></div>"
)
_MEANING = (
    "Each curve is one run, scored after every epoch while its learning rate is still falling. "
    "A separate, finished run for each number of epochs is a sweep."
)
_MOST_LISTED = 6


def train_tab(session: Session) -> Markup:
    recipe, chosen = Recipe.of(session), session.find(session.run)
    drawn = [run for run in session.found(session.runs) if run.description.is_training]
    if chosen and chosen.description.is_training and chosen not in drawn:
        drawn.append(chosen)
    focus = chosen if chosen in drawn else drawn[-1] if drawn else None

    def train(progress: Progress) -> FollowUp:
        [run] = session.submit(recipe.begin(progress))
        return lambda page: page.select(run)

    hide = partial(setattr, session, "runs", [run_id(focus)] if focus else [])
    others = [
        run
        for run, state in session.states.items()
        if state.active and run != focus and session.owns(run)
    ][::-1]
    more = len(others) - _MOST_LISTED
    traces = [
        Trace(label, run.description, session.states[run])
        for run, label in zip(drawn, legend_labels(drawn), strict=True)
    ]
    return join(
        job_control(
            "Train",
            train,
            recipe,
            [focus] if focus else [],
            link("Hide other runs", hide) if len(drawn) > 1 else "",
        ),
        hint("Your other runs in progress:") if others else "",
        *(row(runs_status([run])) for run in others[:_MOST_LISTED]),
        hint(f"The Runs tab lists {more} more.") if more > 0 else "",
        curves(traces, drawn.index(focus)) + hint(_MEANING) if focus else _WELCOME,
    )


def training_model(session: Session) -> Markup:
    model = session.given["run"]
    if model.status == "untrained":
        raise Hint("Call model.start(corpus, analogies) to train.")
    about, saved = model.description, model.contents.checkpoint
    state = State(model.status, model.message, model.progress, model.words_per_second)
    state = replace(
        state, seconds_left=model.seconds_left, history=saved.history, categories=saved.categories
    )
    return join(
        row(
            stop_button("model", model.stop if state.active else None),
            status(describe(about, state), state.progress),
        ),
        notice(in_page_words(model.message), "error") if model.status == "failed" else "",
        curves([Trace(title(about), about, state)], 0),
    )
