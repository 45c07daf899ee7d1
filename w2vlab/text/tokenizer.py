"""How text was cut into words: what a corpus and a model remember, and apply to queries."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, NamedTuple

from w2vlab.errors import InputError, did_you_mean

SplitFunction = Callable[[str], Iterable[str]]  # a user's own, from a line to its tokens

# Part of the key of cached corpora. Raise it whenever the same files would be encoded otherwise.
TOKENIZER_VERSION = 2
KINDS = ("words", "whitespace", "custom")
_MAX_PHRASE_PASSES = 5
# Typographic apostrophes, and invisible marks that would make two words of one.
_RESPELLINGS = {"’": "'", "ʼ": "'", "\ufeff": "", "\u00ad": "", "\u2060": ""}


Joins = Sequence[tuple[str, str, float]]  # the pairs of words that a pass joins, and their scores


class Findings(NamedTuple):
    """What reading a corpus showed, and what it takes to read another text alike. All is JSON."""

    wrapped: bool = False  # its lines end where the page did
    segmented: bool = False  # its Chinese came with spaces between the words
    joins: Sequence[Joins] = ()  # for each pass


@dataclass(frozen=True, repr=False)
class Tokenizer:
    """Tokenising options.

    kind: "words" finds Unicode words and sentences; "whitespace" keeps tokens as written;
        "custom" records that the user's own function did the work.
    keep_case: whether "words" leaves capitals alone. The other kinds always do.
    stop_words: words that are left out.
    phrases: passes that join collocations, such as new_york.
    phrase_threshold: the normalised PMI, up to 1, above which two words are joined.
    findings: no option, but what the corpus showed. Releases up to 0.2.0 did not keep them.
    """

    kind: str = "words"
    keep_case: bool = False
    stop_words: frozenset[str] = frozenset()
    phrases: int = 0
    phrase_threshold: float = 0.5
    findings: Findings = field(default=Findings(), compare=False)

    def __post_init__(self) -> None:
        if self.kind not in KINDS:
            raise InputError(
                f"There is no tokenizer {self.kind!r}. Use 'words', 'whitespace' or a function."
                + did_you_mean(str(self.kind), KINDS)
            )
        if not (isinstance(self.phrases, Integral) and 0 <= self.phrases <= _MAX_PHRASE_PASSES):
            raise InputError(
                f"phrases is a number of passes from 0 to {_MAX_PHRASE_PASSES}, "
                f"not {self.phrases!r}."
            )
        if not (isinstance(self.phrase_threshold, Real) and 0 < self.phrase_threshold < 1):
            raise InputError(
                f"phrase_threshold must lie between 0 and 1, not {self.phrase_threshold!r}."
            )
        if isinstance(self.stop_words, str) or not all(isinstance(w, str) for w in self.stop_words):
            raise InputError("stop_words must be a list of words, each one a string.")
        # Equal options must give equal JSON, since that names the encoded corpus.
        object.__setattr__(self, "keep_case", bool(self.keep_case))
        object.__setattr__(self, "phrases", int(self.phrases))
        object.__setattr__(self, "phrase_threshold", float(self.phrase_threshold))
        object.__setattr__(self, "stop_words", frozenset(self.stop_words))

    def fold(self, text: str) -> str:
        """Give each word of a text its one spelling: composed, and lower-case unless kept."""
        if self.kind != "words":
            return text
        if not self.keep_case:
            text = text.lower().replace("i\u0307", "i")  # Turkish İ lower-cases to two characters
        for written, meant in _RESPELLINGS.items():
            text = text.replace(written, meant)
        return unicodedata.normalize("NFC", text)

    def normalize(self, word: str) -> str:
        """How the vocabulary spells a query: "King" as "king", "New York" as "new_york"."""
        word = self.fold(word).strip() or word
        parts = word.split()
        if not self.phrases or (len(parts) < 2 and "_" not in word):
            return word
        if self.kind == "words":
            from w2vlab.text.words import split_words

            parts = split_words(word)  # "St. Louis" lost its full stop in the corpus too
        return "_".join(parts) or word

    def to_dict(self) -> dict[str, Any]:
        """The options as JSON values."""
        options = {each.name: getattr(self, each.name) for each in fields(self) if each.compare}
        return options | {"stop_words": sorted(self.stop_words)}

    @classmethod
    def from_dict(
        cls, options: Mapping[str, Any], findings: Mapping[str, Any] | None = None
    ) -> "Tokenizer":
        """The reverse of `to_dict`, and of `findings._asdict`."""
        try:
            return cls(**options, findings=Findings(**findings or {}))
        except TypeError as error:
            raise InputError(f"These are not tokenizer options: {error}.") from None

    def __repr__(self) -> str:
        options = [repr(self.kind)]
        if self.keep_case:
            options.append("keep_case=True")
        if self.stop_words:
            options.append(f"{len(self.stop_words)} stop words")
        if self.phrases:
            options.append(f"phrases={self.phrases}, phrase_threshold={self.phrase_threshold}")
        return f"Tokenizer({', '.join(options)})"
