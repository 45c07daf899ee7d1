"""A run as the Python that repeats it."""

from typing import Any

from w2vlab import datasets
from w2vlab.errors import InputError
from w2vlab.storage import Run
from w2vlab.storage.run import ANALOGIES
from w2vlab.text import Tokenizer


def as_python(run: Run) -> str:
    """A script that gives the same vectors on this machine, bit for bit.

    Every name and word in it is a Python literal, so users' text can never become code.
    """
    description = run.description
    if description.kind == "finetune":
        return (
            "from w2vlab import finetune, load_tuning\n\n"
            f"original = load_tuning({str(run.folder)!r}).original\n"
            + _call("tuning = finetune", ["original", _analogies(run)], description.settings)
        )
    if description.kind != "training" or description.corpus is None:
        raise InputError(f"{run.name} was not trained here, so there is no script that repeats it.")

    settings = {name: value for name, value in description.settings.items() if name != "workers"}
    options = {"follow": description.details["pins"]} if "pins" in description.details else {}
    arguments = ["corpus", _analogies(run)]
    if description.details.get("continued"):
        if description.parent is None:
            raise InputError(
                f"{run.name} began from weights that were never saved, so no script can repeat it."
            )
        arguments.append(f"initial=Word2Vec.load({description.parent!r})")
    return (
        "from w2vlab import Corpus, Word2Vec\n\n"
        + _corpus(description.corpus.source, description.corpus.encoded)
        + _call("model = Word2Vec", [], settings)
        + _call("model.fit", arguments, options)
    )


def _corpus(source: dict[str, Any] | None, encoded: str) -> str:
    if source is None:
        return f"corpus = Corpus.open({encoded!r})\n"
    plain = (None, Tokenizer().to_dict())
    options = {name: value for name, value in source.items() if value not in plain}
    return _call("corpus = Corpus.load", [repr(options.pop("source"))], options)


def _analogies(run: Run) -> str:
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
    return repr(str(run.folder / ANALOGIES))


def _call(function: str, arguments: list[str], options: dict[str, Any]) -> str:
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
