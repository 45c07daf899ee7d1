"""The Corpus tab: what training would see, and what it would cost."""

from typing import Any

import panel_material_ui as pmui
from markupsafe import Markup

from w2vlab.evaluation import AnalogySource
from w2vlab.inspection import CorpusReport, inspect
from w2vlab.model import Word2Vec
from w2vlab.plots import corpus as plots
from w2vlab.text import Corpus, Tokenizer
from w2vlab.training.costs import rows_touched
from w2vlab.ui import text
from w2vlab.ui.controls import button, folded, link
from w2vlab.ui.jobs import Job
from w2vlab.ui.session import Session
from w2vlab.ui.text import Notice, Text
from w2vlab.ui.view import Plot, View, column, row

_KINDS = {"Find words and sentences": "words", "Split at white space only": "whitespace"}
_PHRASES = {"None": 0, "Up to two words": 1, "Up to four words": 2}


class CorpusView(View):
    """The report on `corpus` under a model's settings, or else on what the sidebar has chosen."""

    def __init__(
        self,
        corpus: Any = None,
        model: Word2Vec | None = None,
        analogies: AnalogySource | None = None,
        *,
        session: Session | None = None,
    ) -> None:
        super().__init__(session)
        self._given = None if corpus is None else (Corpus.of(corpus), model, analogies)
        self._suggested: dict[str, Any] = {}
        self._fields: dict[str, Any] = {}
        self._notice, self._warnings, self._facts, self._advice = Notice(), Text(), Text(), Text()
        self._zipf, self._costs = Plot(), Plot()
        self._advice.align = "center"
        in_dashboard = self.session.in_dashboard
        adopt = link("Use these settings", self._adopt, visible=in_dashboard)
        self._report = column(
            *(self._warnings, self._facts, row(self._advice, adopt), row(self._zipf, self._costs)),
            visible=False,
        )
        options = [folded("How the text is read", self._build_options)] if in_dashboard else []
        self.layout = column(*options, self._notice, self._report)

    def refresh(self) -> None:
        """Make the report again if the corpus, the analogies or the settings have changed."""
        session, given = self.session, self._given
        choices = session.corpus_source, session.text_options
        if self.changed("corpus", choices):
            self._report.visible = False
            self._notice.say("Reading the corpus…")
            self._show_options()
        marks = choices, session.analogy_source, session.preset, session.changes
        read, model = session.inputs(), session.model

        def work(job: Job) -> tuple[CorpusReport, Any, Any]:
            if given:
                report = inspect(*given)
            else:
                corpus, analogies = read(job)
                report = inspect(corpus, model(), analogies)
            return report, report.zipf, rows_touched(report.corpus, report.settings)

        self.fetch("report", marks, work, lambda result: self._show(*result), self._notice.fail)

    def _show(self, report: CorpusReport, zipf: Any, costs: Any) -> None:
        self._notice.say()
        self._warnings.show(Markup().join(text.notice(line, "warning") for line in report.warnings))
        facts = [(Markup("<nobr>{}</nobr>").format(name), x) for name, x in report.facts.items()]
        token = Markup('<span class="token">{}</span>')
        samples = Markup().join(
            Markup("<p>{}</p>").format(Markup(" ").join(map(token.format, words)))
            for words in report.samples
        )
        left = text.heading("With the current settings") + text.small_table([], facts)
        self._facts.show(
            text.columns([left, text.heading("The first sentences, as tokenised") + samples])
        )
        self._suggested = report.suggested
        listed = ", ".join(f"{name}={value:g}" for name, value in self._suggested.items())
        self._advice.show(Markup("<b>Suits a corpus of this size:</b> {}").format(listed))
        self._zipf.show(plots.zipf(zipf))
        self._costs.show(plots.rows_touched(costs))
        self._report.visible = True

    def _adopt(self) -> None:
        self.session.changes = self.session.changes | self._suggested
        self.session.poll()

    def _build_options(self) -> list[Any]:
        shared = {"size": "small", "sizing_mode": "stretch_width"}
        self._fields = fields = {
            "kind": pmui.Select(label="Tokeniser", options=_KINDS, **shared),
            "phrases": pmui.Select(
                label="Join phrases, as in new_york", options=_PHRASES, **shared
            ),
            "keep_case": pmui.Switch(label="Keep case", align="center", **shared),
            "stop_words": pmui.TextInput(label="Stop words, apart by spaces", **shared),
            "column": pmui.TextInput(
                label="Text column of a table", placeholder="automatic", **shared
            ),
            "encoding": pmui.TextInput(label="Encoding", placeholder="automatic", **shared),
        }
        self._show_options()
        widgets = list(fields.values())
        return [row(*widgets[:3]), row(*widgets[3:], button("Apply", self._apply, margin=10))]

    def _show_options(self) -> None:
        options = self.session.text_options
        values = options.get("tokenizer") or Tokenizer().to_dict()
        values = values | {"stop_words": " ".join(values.get("stop_words", ()))}
        values |= {name: str(options.get(name) or "") for name in ("column", "encoding")}
        for name, field in self._fields.items():
            field.value = values[name]

    def _apply(self) -> None:
        values = {name: field.value for name, field in self._fields.items()}
        options = {name: values.pop(name).strip() or None for name in ("column", "encoding")}
        values["stop_words"] = frozenset(values["stop_words"].replace(",", " ").split())
        self.session.text_options = options | {"tokenizer": Tokenizer(**values).to_dict()}
        self.session.poll()
