"""Printing results, as text or as JSON."""

import json
import math
import re
from typing import Annotated, Any

from cyclopts import Parameter

Json = Annotated[bool, Parameter(name="--json", help="Print the result as JSON.")]
_CONTROL_CODE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def show(as_json: bool, result: Any, text: str) -> None:
    """Print a command's result, as JSON or else as its text."""
    say(json.dumps(_without_nan(result), indent=1) if as_json else text)


def say(text: str) -> None:
    """Print text. Words come from users' files, and must not reach a terminal as control codes."""
    print(_CONTROL_CODE.sub(lambda found: repr(found[0])[1:-1], text))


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
