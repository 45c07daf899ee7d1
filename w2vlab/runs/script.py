"""The parts of a script that repeats a run.

Every name and word in it is a Python literal, so users' text can never become code.
"""

from typing import Any

from w2vlab import datasets, disk
from w2vlab.storage import Run
from w2vlab.text import Tokenizer
from w2vlab.text.store import digest_of

_MOST_INLINE = 50  # Questions.


def corpus(run: Run) -> str:
    """The line that reads its corpus."""
    assert run.description.corpus is not None
    source, encoded = run.description.corpus.source, run.description.corpus.encoded
    if source is None:
        return f"corpus = Corpus.open({encoded!r})\n"
    plain = (None, Tokenizer().to_dict())
    options = {name: value for name, value in source.items() if value not in plain}
    return call("corpus = Corpus.load", [repr(options.pop("source"))], options)


def analogies(run: Run) -> str:
    """The catalogue's name for the run's analogies, or else a copy that outlasts the run."""
    name, questions = run.description.analogies, run.analogies
    if questions is None:
        return "None"
    listed = datasets.CATALOGUE.get(f"{name}-analogies") or datasets.CATALOGUE.get(str(name))
    if (
        listed
        and listed.kind == "analogies"
        and datasets.is_available(listed.name)
        and questions.load(listed.name).to_text() == questions.to_text()
    ):
        return repr(name)
    text = questions.to_text()
    if len(questions) <= _MOST_INLINE:
        return f"Analogies.from_text({text!r}, name={name!r})"
    copy = disk.home("kept") / f"analogies-{digest_of(text)}.txt"
    questions.save(copy)
    return repr(str(copy))


def call(function: str, arguments: list[str], options: dict[str, Any]) -> str:
    parts = [
        *arguments,
        *(f"{name}={value!r}" for name, value in options.items() if name.isidentifier()),
    ]
    line = f"{function}({', '.join(parts)})\n"
    return (
        line
        if len(line) < 90
        else f"{function}(\n" + "".join(f"    {part},\n" for part in parts) + ")\n"
    )
