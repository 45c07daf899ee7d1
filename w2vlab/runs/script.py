"""The parts of a script that repeats a run.

Every name and word in it is a Python literal, so users' text can never become code.
"""

from typing import Any

from w2vlab import datasets
from w2vlab.storage import Run
from w2vlab.storage.layout import ANALOGIES
from w2vlab.text import Tokenizer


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
    """The catalogue's name for the run's analogies, or else the path of its own copy."""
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
    return repr(str(run.path_of(ANALOGIES)))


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
