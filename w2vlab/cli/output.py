"""Printing results, as text or as JSON."""

import json
import math
import unicodedata
from typing import Annotated, Any

from cyclopts import Parameter

Json = Annotated[bool, Parameter(name="--json", help="Print the result as JSON.")]


def show(as_json: bool, result: Any, text: str) -> None:
    print(json.dumps(_without_nan(result), indent=1) if as_json else _printable(text))


def table(frame: Any, **formats: str) -> str:
    """A DataFrame as aligned text, with a format such as ".1%" for any of its columns."""
    formatters = {name: f"{{:{spec}}}".format for name, spec in formats.items()}
    return str(frame.to_string(index=False, formatters=formatters, na_rep="-"))


def _without_nan(value: Any) -> Any:
    """JSON has no NaN, so a score that does not exist is null."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _printable(text: str) -> str:
    """Words come from users' files, and must not reach a terminal as control codes."""
    return "".join(
        repr(letter)[1:-1]
        if unicodedata.category(letter) == "Cc" and letter not in "\n\t"
        else letter
        for letter in text
    )
