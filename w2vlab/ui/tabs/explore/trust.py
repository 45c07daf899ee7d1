"""Can I trust this neighbour? The same run with other seeds."""

from functools import partial

from markupsafe import Markup

from w2vlab.embedding.spelling import why_unknown
from w2vlab.experiments import stability
from w2vlab.experiments.stability import Seeds
from w2vlab.model import Word2Vec
from w2vlab.plots.explore import cosine_spread
from w2vlab.plots.style import BLUE, GREEN, GREY, ORANGE, RED
from w2vlab.progress import Progress
from w2vlab.storage import Run
from w2vlab.ui.server import shared
from w2vlab.ui.session import FollowUp, Session
from w2vlab.ui.subjects import Subject, text_of
from w2vlab.ui.widgets import text
from w2vlab.ui.widgets.control import job_control, section
from w2vlab.ui.widgets.fields import menu, word_field
from w2vlab.ui.widgets.plot import plot
from w2vlab.ui.widgets.text import Hint, columns, join, row

_MOST_LISTED = 16
_INVITATION = (
    "Another seed means another random start and other random draws, on the same text with the "
    "same settings. A neighbour that stays comes from the text. One that goes was chance."
)


def trust(session: Session, subject: Subject) -> Markup:
    word, origin, count = session.choice("word", subject.first_word), subject.origin, session.seeds
    field = word_field("Word", word, subject.vectors)
    if subject.contents is None:
        if "seeds" not in session.given:
            raise Hint("Bare vectors cannot be trained again. Give a model or a run.")
        return row(field) + section(_answer, session, session.given["seeds"], word.value.strip())
    stability.require_repeatable(subject.contents.description)
    among, twins = list(session.states), []
    if isinstance(origin, Run):
        statuses = [(run, state.status) for run, state in session.states.items()]
        twins = session.results.kept(
            "twins", (origin, statuses), lambda: stability.seed_runs(origin, among)
        )
    finished = [run for run in twins if session.state_of(run).status == "finished"]

    def train(progress: Progress) -> FollowUp:
        corpus = text_of(session, subject)
        if isinstance(origin, Word2Vec):
            seeds = stability.train_seeds(origin, count, progress=progress)
            return lambda page: page.given.update(seeds=seeds)
        assert isinstance(origin, Run)
        session.submit(*stability.missing_seeds(origin, among, corpus, count))
        return None

    def answer() -> Markup:
        seeds = session.given.get("seeds")
        if origin in finished and len(finished) > 1:
            seeds = session.results.get("seeds", origin, lambda _: shared.seeds(finished), finished)
        if not seeds:
            raise Hint(_INVITATION)
        return _answer(session, seeds, word.value.strip())

    is_due = len(finished) < count and not any(session.state_of(run).active for run in twins)
    return join(
        row(
            field,
            menu(
                "Seeds in all", session.choice("seeds"), {x: str(x) for x in (3, 5, 10)}, "narrow"
            ),
        ),
        job_control(
            "Train the seeds", train if is_due else None, origin, twins * (finished != twins)
        ),
        section(answer),
    )


def _answer(session: Session, seeds: Seeds, word: str) -> Markup:
    if seeds.vectors[0].built_from_parts(word):
        raise Hint(why_unknown(word, seeds.vectors[0]))
    if word not in seeds.vectors[0] or len(seeds.vectors[0]) < 2:
        raise Hint("Type a word of the vocabulary.")
    sentence, table, scores = session.results.kept(
        "agreement", (seeds, word), partial(_agreement, seeds, word)
    )
    spread = plot(
        "spread",
        (seeds, word),
        partial(cosine_spread, seeds, word, _MOST_LISTED),
        axes=(seeds, word),
    )
    key = text.legend([("In that seed's top ten", BLUE, False), ("Outside it", GREY, False)])
    return join(sentence, columns([table, spread + key], 340), scores)


def _agreement(seeds: Seeds, word: str) -> tuple[Markup, Markup, Markup]:
    table, count = seeds.neighbours(word), len(seeds)
    own = table.dropna(subset="rank")
    sentence = Markup(
        "<p>The {} seeds agree on <b>{} of the {}</b> nearest neighbours of <b>{}</b>. The "
        "other seeds bring in {} more.</p>"
    ).format(count, (own["kept"] == count).sum(), len(own), word, len(table) - len(own))
    rows = [
        (
            f"{found.rank:.0f}".replace("nan", "–"),
            found.neighbour,
            text.bar(found.kept / count, f"{found.kept} / {count}", _tone(found.kept / count)),
            f"{found.cosine:.3f}",
            f"{found.mean:.3f} ± {found.spread:.3f}",
        )
        for found in table[:_MOST_LISTED].itertuples()
    ]
    headers = ["Rank", "Neighbour", "In the top ten", "Cosine here", "Over the seeds"]
    return sentence, text.small_table(headers, rows), _score_spread(seeds)


def _tone(share: float) -> str:
    return GREEN if share == 1 else ORANGE if share > 0.5 else RED


def _score_spread(seeds: Seeds) -> Markup:
    tiles = {
        name.capitalize(): f"{scores.mean():.4f} ± {scores.std():.4f}"
        if name == "loss"
        else f"{100 * scores.mean():.1f} ± {scores.std():.1%}"
        for name, scores in seeds.scores.items()
    }
    meaning = (
        "Mean and standard deviation. A change of settings that moves a score by less than about "
        "twice that may be chance."
    )
    return text.heading(f"Scores over {len(seeds)} seeds", meaning) + text.figures(tiles)
