"""Watch it learn: pinned words and analogies, replayed epoch by epoch."""

from dataclasses import replace
from functools import partial

from markupsafe import Markup

from w2vlab.errors import InputError
from w2vlab.evaluation.trail import Trail, parse_pins, pin_label
from w2vlab.experiments import stability
from w2vlab.plots.explore.trails import pin_colors, rank_curves, trail_map
from w2vlab.progress import Progress
from w2vlab.storage import Run
from w2vlab.ui.session import FollowUp, Session
from w2vlab.ui.subjects import Subject, text_of
from w2vlab.ui.widgets import text
from w2vlab.ui.widgets.control import job_control
from w2vlab.ui.widgets.fields import checkbox, menu, player, slider, text_field
from w2vlab.ui.widgets.plot import plot
from w2vlab.ui.widgets.text import columns, hint, join, notice, row

_EXAMPLES = "man woman king queen", "france paris japan tokyo"
_MILLISECONDS_A_FRAME = 700
_SIDE_BY_SIDE = 4
_NO_PINS = "This run followed no words. "
_HOW_TO_PIN = (
    "List some above and train it again: the same seed gives the same run, this time recorded."
)
_HOW_TO_PIN_IN_CODE = "Pin some before it starts: model.fit(corpus, follow=['king', 'queen'])."
_STEADY = "One projection serves every epoch. Lines are the paths so far."


def replay(session: Session, subject: Subject) -> Markup:
    can_pin = not session.given and isinstance(subject.origin, Run)
    return join(
        pinning(session, subject) if can_pin else "",
        _replay(session, subject.trail)
        if subject.trail
        else notice(_NO_PINS + (_HOW_TO_PIN if can_pin else _HOW_TO_PIN_IN_CODE)),
    )


def pinning(session: Session, subject: Subject | None) -> Markup:
    """Words can be pinned for new runs before there is any run."""
    offered = session.results.kept(
        "offered pins", subject and subject.origin, lambda: _usual_pins(subject)
    )
    pins, always = session.choice("pins", offered), session.choice("always_pin")

    def train_again(_: Progress) -> FollowUp:
        assert subject and subject.contents
        stability.require_repeatable(subject.contents.description)
        if not parse_pins(pins.value, subject.vectors):
            raise InputError("List a word or an analogy to follow, such as king.")
        [run] = session.submit(
            stability.repeat(subject.contents, text_of(session, subject), pins.value)
        )
        return lambda page: page.select(run)

    def pin_always(wanted: bool) -> None:
        session.param.update(
            always_pin=wanted, pins=pins.value if session.pins is None else session.pins
        )

    label = "Words and analogies to follow, with commas between"
    return join(
        row(
            text_field(label, pins, "wide", placeholder="man woman king queen, paris"),
            checkbox("Also in new runs", replace(always, set=pin_always))
            if session.in_dashboard
            else "",
        ),
        job_control("Train again with these", train_again, (subject.origin, pins.value), look="")
        if subject
        else "",
    )


def _usual_pins(subject: Subject | None) -> str:
    if subject is None:
        return ""
    vectors, word = subject.vectors, subject.first_word
    pins = [pin for pin in _EXAMPLES if all(part in vectors for part in pin.split())]
    if subject.trail:
        pins = [" ".join(pin) for pin in subject.trail.pins]
    return ", ".join(pins or [word, *dict(vectors.most_similar(word, topn=3))])


def _replay(session: Session, trail: Trail) -> Markup:
    last, groups = trail.epochs, _groups(trail)
    epoch = max(min(session.epoch or last, last), 1)
    group = session.pin_group if session.pin_group in groups else next(iter(groups))
    words, key = groups[group], (trail, epoch, group)

    def advance() -> None:
        session.param.update(epoch=epoch % last + 1, playing=epoch % last + 1 < last)

    stops = {x: str(x) for x in sorted({*range(1, last, 1 + last // 500), epoch, last})}
    blocks = [plot("trail", key, partial(trail_map, trail, epoch, words, 300)) + hint(_STEADY)]
    if not (ranks := session.results.kept("ranks", trail, lambda: trail.ranks.dropna())).empty:
        rows = [
            (x.analogy, f"{x.rank:,.0f}", x.answer)
            for x in ranks[ranks["epoch"] == epoch].itertuples()
        ]
        answers = text.small_table([f"After epoch {epoch}", "Rank", "Winner"], rows)
        blocks.append(plot("ranks", key, partial(rank_curves, trail, epoch, 220)) + answers)
    return join(
        row(
            player(advance, _MILLISECONDS_A_FRAME),
            slider("Epoch", replace(session.choice("epoch"), value=epoch), stops, "wide"),
            menu(
                "Look at", replace(session.choice("pin_group"), value=group), {x: x for x in groups}
            ),
        ),
        text.legend((pin, hue, False) for pin, hue in pin_colors(trail).items()),
        columns(blocks),
        session.results.kept(
            "followed", key, lambda: _neighbours(trail, words[:_SIDE_BY_SIDE], epoch)
        ),
    )


def _groups(trail: Trail) -> dict[str, list[str]]:
    """Words to show together: each analogy's, a few single ones at a time, and then all."""
    single = [pin[0] for pin in trail.pins if len(pin) == 1]
    batches = (single[at : at + _SIDE_BY_SIDE] for at in range(0, len(single), _SIDE_BY_SIDE))
    groups = {pin_label(pin): list(pin) for pin in trail.pins if len(pin) == 4}
    groups |= {", ".join(words): words for words in batches}
    return groups | ({"All the words": trail.words} if len(groups) > 1 else {})


def _neighbours(trail: Trail, words: list[str], epoch: int) -> Markup:
    table, blocks = trail.neighbours, []
    for word in dict.fromkeys(words):
        own = table[table["word"] == word]
        before = set(own[own["epoch"] == max(epoch - 1, 1)]["neighbour"])
        now = dict(own[own["epoch"] == epoch][["neighbour", "cosine"]].to_numpy())
        blocks.append(text.ranking_table(f"Near {word}", now.items(), now.keys() - before))
    title = text.heading(f"Neighbours after epoch {epoch}", "Green ones are new since the last.")
    return title + text.columns([*blocks, *[""] * (_SIDE_BY_SIDE - len(blocks))], 200)
