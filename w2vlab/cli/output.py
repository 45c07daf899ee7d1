"""Printing results, as text or as JSON."""

import json
import math
import re
import sys
from pathlib import PurePath
from typing import Annotated, Any

from cyclopts import Parameter

Json = Annotated[bool, Parameter(name="--json", help="Print the result as JSON.")]
# Control codes, line breaks, marks that reverse text, and the stray bytes of a file's name.
_NOT_TEXT = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def escaped(value: object) -> str:
    """A name, word or message as one line, with whatever a terminal would obey spelled out."""
    return _NOT_TEXT.sub(lambda found: ascii(found[0])[1:-1], str(value))


def show(as_json: bool, result: Any, text: str) -> None:
    """Print a command's result, as JSON or else as its text."""
    say(json.dumps(_without_nan(result), indent=1) if as_json else text)


def say(text: str) -> None:
    """Print lines of text. Put each name in them through `escaped`, or it could add a line."""
    print("\n".join(map(escaped, text.split("\n"))))


def warn(text: object) -> None:
    """Print an error, a warning or a hint on stderr, as one line."""
    print(escaped(text), file=sys.stderr)


def table(frame: Any, **formats: str) -> str:
    """A DataFrame as aligned text, with a format such as ".1%" for any of its columns."""
    cells = frame.rename(columns=escaped)
    for name, column in cells.items():
        if any(isinstance(cell, str | PurePath) for cell in column):
            cells[name] = column.map(escaped, na_action="ignore")
    formatters = {name: f"{{:{spec}}}".format for name, spec in formats.items()}
    return str(cells.to_string(index=False, formatters=formatters, na_rep="-"))


def _without_nan(value: Any) -> Any:
    """JSON has no NaN, so a score that does not exist is null."""
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
