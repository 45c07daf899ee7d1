"""The vectors that a view looks at: those given in a notebook, or those of the chosen run."""

from dataclasses import dataclass
from functools import cached_property

from w2vlab.embedding import Vectors
from w2vlab.errors import InputError
from w2vlab.evaluation.trail import Trail
from w2vlab.model import Word2Vec
from w2vlab.progress import Progress
from w2vlab.runs.kinds import kind_of
from w2vlab.runs.labels import provenance
from w2vlab.storage import Contents, Run
from w2vlab.text import Corpus
from w2vlab.ui.server import shared
from w2vlab.ui.session import Session
from w2vlab.ui.widgets.text import Hint

_USUAL_RANK = 200  # Past the function words, and still well trained.
_WAITING = "Waiting for vectors. They arrive with the first epoch."


@dataclass(frozen=True, eq=False)
class Subject:
    """Vectors at one moment, with their own record of where they came from."""

    vectors: Vectors
    origin: Run | Word2Vec | Vectors
    contents: Contents | None = None

    @property
    def name(self) -> str:
        return self.contents.description.name if self.contents else "vectors"

    @property
    def title(self) -> str:
        if self.contents and self.contents.description.is_training:
            return f"{self.name}, after epoch {len(self.contents.checkpoint.history)}"
        return self.name

    @cached_property
    def about(self) -> str:
        if not (run := self.contents):
            return ""
        return f"{self.title} · {provenance(run.description, run.checkpoint.categories)}"

    @cached_property
    def trail(self) -> Trail | None:
        return self.contents.trail if self.contents else None

    @property
    def first_word(self) -> str:
        """A word to show before the visitor has typed one."""
        words = self.vectors.words
        return "king" if "king" in self.vectors else words[min(_USUAL_RANK, len(words) // 4)]


def subject_of(session: Session, role: str = "run") -> Subject:
    """`role` is "run" or "compare". It keeps up with whatever is training."""
    source = session.given.get(role)
    if isinstance(source, Vectors):
        return session.results.kept(role, source, lambda: Subject(source, source))
    if isinstance(source, Word2Vec):
        if (vectors := source.vectors) is None:
            raise Hint(_WAITING)
        return session.results.kept(
            role, vectors, lambda: Subject(vectors, source, source.contents)
        )
    if not (source or getattr(session, role)):
        raise Hint("Choose vectors above. To get some, train a model or upload a vector file.")
    run = source or session.require(getattr(session, role))
    state = session.state_of(run)
    if state.saved is None or not kind_of(run.description).has_vectors(state):
        raise Hint(_WAITING if state.active else f"{run.name} has no vectors.")

    def read(_: Progress) -> Subject:
        contents = shared.contents(run)
        assert contents.checkpoint.vectors is not None
        return Subject(contents.checkpoint.vectors, run, contents)

    return session.results.get(role, (run, run.description.id), read, (state.saved, run.name))


def text_of(session: Session, subject: Subject) -> Corpus:
    """The text behind some vectors. Call it on a thread.

    A run in the workspace may have been trained on a private file, which no browser may read.
    """
    if corpus := session.given.get("corpus"):
        return corpus
    if not (record := subject.contents and subject.contents.description.corpus):
        raise InputError("These vectors were not trained here, so their text is not known.")
    if not (session.given or session.library.offers_text(record)):
        raise InputError(
            f"This needs the run's text, {record.name}, which this dashboard does not offer. "
            "Upload it and choose it as the corpus, or name it when you start the dashboard: "
            "w2vlab serve FILE."
        )
    return shared.corpus(record)
