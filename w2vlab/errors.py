"""The errors that users can cause, and mend. Each message names the cause and the remedy."""

import difflib
from collections.abc import Iterable
from numbers import Integral


class InputError(ValueError):
    """A file, word or setting that cannot be used. Interfaces show its message alone."""


class DivergenceError(InputError):
    """Training blew up. The model still holds its last good epoch."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence to append to a message, or nothing where no known name is close."""
    close = difflib.get_close_matches(name, list(known), n=3)
    return f" Did you mean {' or '.join(map(repr, close))}?" if close else ""


def require_count(name: str, value: object) -> None:
    """Refuse an argument that is not a positive whole number."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < 1:
        raise InputError(f"{name} must be a whole number of at least 1, not {value!r}.")
