"""Text on a page. A `str` is always shown as it is written, and only `Markup` is HTML.

Build HTML with `tag`, or with `Markup("<b>{}</b>").format(word)`. Both escape what they are given.
"""

import logging
import math
import re
from collections.abc import Container, Iterable, Sequence
from typing import Any

from markupsafe import Markup, escape

from w2vlab.errors import InputError
from w2vlab.evaluation import TuningSettings
from w2vlab.plots.style import BLUE, GREEN
from w2vlab.training import SETTING_NAMES, Settings

_LABELS = {name: Settings.param[name].label for name in SETTING_NAMES} | {
    "fraction": TuningSettings.param.fraction.label,
    "column": "Text column",
    "encoding": "Encoding",
    "seeds": "Seeds",
}
_NAME = "|".join(_LABELS)
# Where a message names a Python argument. What it quotes is the user's, and is matched to be kept.
_ARGUMENT = re.compile(
    rf"(?<!\w)'[^']*'|(?:the (?:file's )?)?`({_NAME})`(?: option)?|(?<![\w./-])(?:"
    rf"(?:(?<=[Ll]ower )|(?<=[Rr]aise )|(?<=above ))({_NAME})|({_NAME})(?==| cannot be| must be)|"
    rf"({'|'.join(name for name in _LABELS if '_' in name)}))(?!\w|\.\w)(=?)"
)


class Hint(InputError):
    """There is nothing to show yet. It is no one's mistake."""


def tag(name: str, content: Any = "", tied: str = "", **attributes: Any) -> Markup:
    """An element. `data_key` stands for data-key, and None and False leave an attribute out."""
    written = "".join(
        f' {key.strip("_").replace("_", "-")}="{escape(value)}"'
        for key, value in attributes.items()
        if value is not None and value is not False
    )
    end = "" if name == "input" else f"{escape(content)}</{name}>"
    return Markup(f"<{name}{tied}{written}>{end}")


def join(*parts: str) -> Markup:
    return Markup().join(parts)


def row(*parts: str) -> Markup:
    """Controls side by side, on as many lines as they need."""
    return tag("div", join(*parts), class_="row") if any(parts) else Markup()


def columns(blocks: Iterable[str], narrowest: int = 320, shares: Sequence[int] = ()) -> Markup:
    """Blocks side by side, or one above another where the page is narrow."""
    cells = (
        tag("div", block, class_="column", style=f"--share: {shares[at] if shares else 1}")
        for at, block in enumerate(blocks)
    )
    return tag("div", join(*cells), class_="columns", style=f"--least: {narrowest}px")


def explain(error: BaseException) -> str:
    """What to tell a visitor. A fault of ours also goes to the server's log, once."""
    if isinstance(error, InputError):
        return in_page_words(str(error))
    if not hasattr(error, "__notes__"):
        logging.getLogger("w2vlab").error("An action failed", exc_info=error)
        error.add_note("Logged.")
    return f"That failed ({type(error).__name__}: {error}). The server's log has the details."


def in_page_words(message: str) -> str:
    """A message with the labels of controls in place of Python's arguments."""

    def label(found: re.Match[str]) -> str:
        name = next(filter(None, found.groups()), None)
        return f"“{_LABELS[name]}”{' = ' * bool(found[5])}" if name else found[0]

    return _ARGUMENT.sub(label, message)


def failure(error: BaseException) -> Markup:
    return notice(explain(error), "info" if isinstance(error, Hint) else "error")


def notice(message: str, tone: str = "info") -> Markup:
    """A message in a tinted box. `tone` is "info", "success", "warning" or "error"."""
    role = "alert" if tone == "error" else "status"
    return tag("div", message, class_=f"notice {tone}", role=role) if message else Markup()


def heading(title: str, help_line: str = "") -> Markup:
    """A section's title, with a line of help under it."""
    return tag("div", tag("h3", title) + hint(help_line))


def hint(line: str) -> Markup:
    """A line in small, faint type."""
    return tag("div", line, class_="help") if line else Markup()


def figures(values: dict[str, str]) -> Markup:
    """A row of large numbers, each under its label."""
    tile = Markup('<div><span class="help">{}</span><b>{}</b></div>')
    tiles = Markup().join(tile.format(*item) for item in values.items())
    return Markup('<div class="figures">{}</div>').format(tiles)


def legend(entries: Iterable[tuple[str, str, bool]]) -> Markup:
    """Labels with their colours, and whether each line is dashed. It wraps, and hides no curve."""
    entry = Markup('<span><i style="border-top: 3px {} {}"></i>{}</span>')
    spans = (entry.format("dashed" if dash else "solid", hue, text) for text, hue, dash in entries)
    return Markup('<div class="legend">{}</div>').format(Markup().join(spans))


def small_table(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> Markup:
    """A few rows to read. `table.table` is for many rows, to sort, search or click."""

    def line(name: str, cells: Sequence[Any]) -> Markup:
        return tag("tr", join(*(tag(name, cell) for cell in cells)))

    body = Markup().join(line("td", row) for row in rows)
    return tag(
        "div", tag("table", join(line("th", headers) if headers else "", body)), class_="table"
    )


def bar(share: float, label: str = "", color: str = BLUE) -> Markup:
    """A bar for a share from 0 to 1."""
    filled = tag(
        "i", style=f"width: {100 * min(share, 1) if share > 0 else 0:.1f}%; background: {color}"
    )
    return tag("div", tag("span", filled) + (tag("span", label) if label else ""), class_="bar")


def ranking_table(
    title: str,
    ranking: Iterable[tuple[str, float]],
    marked: Container[object] = (),
    rest: str = BLUE,
) -> Markup:
    """Words with their cosines. The bars of the `marked` ones are green, and the others `rest`."""
    rows = (
        (word, bar(cosine, f"{cosine:.3f}", GREEN if word in marked else rest))
        for word, cosine in ranking
    )
    return small_table([title, "Cosine"], rows)


def percent(share: float | None) -> str:
    """A share as a percentage, or a dash if there is none."""
    return "–" if share is None or math.isnan(share) else f"{share:.1%}"
