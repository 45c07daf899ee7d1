"""Can I trust this neighbour? The same run with other seeds."""

from typing import Any

from markupsafe import Markup

from w2vlab.errors import InputError
from w2vlab.experiments import stability
from w2vlab.experiments.stability import Seeds
from w2vlab.model import Word2Vec
from w2vlab.plots.explore import cosine_spread
from w2vlab.plots.style import BLUE, GREEN, GREY, ORANGE, RED
from w2vlab.runs import queue
from w2vlab.storage import Run
from w2vlab.ui import shared, text
from w2vlab.ui.controls import button
from w2vlab.ui.explore.subject import Explorer, Given, Picker, Subject
from w2vlab.ui.jobs import Job
from w2vlab.ui.menus import Menu
from w2vlab.ui.progress import StatusBar
from w2vlab.ui.session import Session
from w2vlab.ui.text import Notice, Text
from w2vlab.ui.view import Plot, column, row

_MOST_LISTED = 16
_INVITATION = (
    "Another seed means another random start and other random draws, on the same text with the "
    "same settings. A neighbour that stays comes from the text. One that goes was chance."
)


class TrustView(Explorer):
    """How a word's neighbours vary between seeds. It takes `train_seeds`' result too."""

    def __init__(
        self, subject: Seeds | Given | Picker | None = None, *, session: Session | None = None
    ) -> None:
        self._seeds = subject if isinstance(subject, Seeds) else None
        super().__init__(subject.vectors[0] if isinstance(subject, Seeds) else subject, session)
        self._found: list[Run] = []
        self._word = self.word_input("Word", shared=True)
        self._count = Menu("Seeds in all", lambda _: self.refresh(), width=120)
        self._count.show({str(count): count for count in (3, 5, 10)}, 3)
        self._train = button("Train the seeds", self._start, variant="contained", icon="play_arrow")
        self._stop = button("Stop", self._stop_all, icon="stop", visible=False)
        self._status, self._hint = StatusBar(), Notice()
        self._verdict, self._table, self._scores, self._legend = Text(), Text(), Text(), Text()
        self._plot = Plot()
        self._controls = row(self._count.widget, self._train, self._stop, self._status.layout)
        self._results = column(
            self._verdict, row(self._table, column(self._plot, self._legend)), self._scores
        )
        self.arrange(
            row(column(self._word.widget, max_width=260), self._controls, margin=(6, 0, 0, 0)),
            *(self.notice, self._hint, self._results),
        )

    def look(self, subject: Subject) -> None:
        """Follow the subject's other seeds, and show the word's neighbours in them."""
        origin, hint = subject.origin, _INVITATION
        if subject.description and self.changed("origin", origin, subject.description.created):
            self._seeds = None
            self.forget("seeds")
            self.notice.say()
        try:
            if subject.description is None:
                raise InputError("Bare vectors cannot be trained again. Give a model or a run.")
            stability.require_repeatable(subject.description)
            self._controls.visible = True
            self._follow(origin)
        except InputError as error:
            self._controls.visible, hint = False, str(error)
        seeds, word = self._seeds, self._word.word
        self._hint.say("" if seeds else hint)
        self._results.visible = seeds is not None
        if seeds and self.changed("answer", seeds, word):
            self._answer(seeds, word)

    def _follow(self, origin: Any) -> None:
        launch, active = self.launching, []
        line, progress = ("Training the seeds…", launch.state.progress) if launch else ("", None)
        if isinstance(origin, Run):
            states = {
                run: self.session.states.get(run) or run.state() for run in self._twins(origin)
            }
            finished = [run for run, state in states.items() if state.status == "finished"]
            active = [state for state in states.values() if state.active]
            ready = finished if origin in finished and len(finished) > 1 else []

            def loaded(seeds: Seeds | None) -> None:
                if self.picker.subject and self.picker.subject.origin == origin:
                    self._seeds = seeds

            def load(_: Job) -> Seeds | None:
                return shared.seeds(ready) if ready else None

            self.fetch("seeds", (origin, ready), load, loaded, self.notice.fail)
            if active:
                planned = len(finished) + len(active)
                line = f"{len(finished)} of {planned} seeds finished"
                progress = (len(finished) + sum(state.progress for state in active)) / planned
            elif failed := [state for state in states.values() if state.status == "failed"]:
                line = f"A seed failed: {failed[0].message}"
        self._status.show(line, progress)
        self._stop.visible = bool(launch or active)
        self._train.disabled = self._stop.visible or len(self._seeds or ()) >= self._count.value

    def _twins(self, run: Run) -> list[Run]:
        states = self.session.states
        if self.changed("twins", run, [(each, state.status) for each, state in states.items()]):
            self._found = stability.seed_runs(run, states)
        return self._found

    def _start(self) -> None:
        subject, count, among = self.picker.subject, self._count.value, list(self.session.states)
        if subject is None:
            return
        origin = subject.origin

        def launch(job: Job) -> Seeds | None:
            corpus = self.picker.corpus_of(subject)()
            if isinstance(origin, Word2Vec):
                return stability.train_seeds(origin, count, progress=job)
            assert origin is not None
            missing = stability.missing_seeds(origin, among, corpus, count)
            queue.submit(*missing, limits=self.session.library.limits)
            return None

        def launched(seeds: Seeds | None) -> None:
            if seeds and self.picker.subject is subject:
                self._seeds = seeds

        self.launch(launch, self.notice, launched)

    def _stop_all(self) -> None:
        subject = self.picker.subject
        if launch := self.launching:
            launch.stop()
        twins = self._twins(subject.origin) if subject and isinstance(subject.origin, Run) else []
        self.act(lambda: queue.stop(twins), self.notice)

    def _answer(self, seeds: Seeds, word: str) -> None:
        self._scores.show(_score_spread(seeds))
        if word not in seeds.vectors[0] or len(seeds.vectors[0]) < 2:
            self._verdict.show(text.hint("Type a word of the vocabulary."))
            for part in self._table, self._plot, self._legend:
                part.show()
            return
        table, count = seeds.neighbours(word), len(seeds)
        own = table.dropna(subset="rank")
        sentence = Markup(
            "<p>The {} seeds agree on <b>{} of the {}</b> nearest neighbours of <b>{}</b>. The "
            "other seeds bring in {} more.</p>"
        )
        always = (own["kept"] == count).sum()
        self._verdict.show(sentence.format(count, always, len(own), word, len(table) - len(own)))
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
        self._table.show(text.small_table(headers, rows))
        self._plot.show(cosine_spread(seeds, word, _MOST_LISTED))
        self._legend.show(
            text.legend([("In that seed's top ten", BLUE, False), ("Outside it", GREY, False)])
        )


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
