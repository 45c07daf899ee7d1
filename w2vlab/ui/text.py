"""Text on a page. A `str` is always shown as it is written, and only `Markup` is HTML.

Build HTML with `Markup("<b>{}</b>").format(word)`, which escapes what it is given. Never hand
users' words, names or error messages to Markdown, Typography, Alert or a title.
"""

import logging
import math
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import panel as pn
from markupsafe import Markup, escape

from w2vlab.errors import InputError
from w2vlab.plots.style import BLUE, GREEN, ORANGE, RED

_STYLE = f"""
:host {{ font-size: 14px; line-height: 1.45; overflow-wrap: anywhere; min-width: 0; }}
h3 {{ font-size: 15px; font-weight: 600; margin: 6px 0 2px; }}
p {{ margin: 4px 0; }}
pre {{ margin: 0; padding: 12px; border-radius: 6px; background: #8882; white-space: pre-wrap; }}
.help {{ font-size: 12px; line-height: 1.3; opacity: .72; }}
.notice {{ padding: 8px 12px; border-radius: 6px; border-left: 4px solid var(--tone);
  background: color-mix(in srgb, var(--tone) 12%, transparent); }}
.notice + .notice {{ margin-top: 6px; }}
.info {{ --tone: {BLUE}; }} .success {{ --tone: {GREEN}; }}
.warning {{ --tone: {ORANGE}; }} .error {{ --tone: {RED}; }}
.figures {{ display: flex; flex-wrap: wrap; gap: 10px; }}
.figures > div {{ flex: 1 1 110px; padding: 7px 12px; border-radius: 8px; background: #8881; }}
.figures > div:only-child {{ flex: 0 1 220px; }}
.help + .figures {{ margin-top: 6px; }}
.figures b {{ display: block; font-size: 21px; font-weight: 500; line-height: 1.25; }}
.legend {{ display: flex; flex-wrap: wrap; gap: 2px 18px; font-size: 13px; }}
.legend i {{ display: inline-block; width: 20px; margin-right: 6px; vertical-align: middle; }}
.columns {{ display: grid; gap: 0 32px; align-items: start;
  grid-template-columns: repeat(auto-fit, minmax(min(var(--least), 100%), 1fr)); }}
table {{ width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }}
th, td {{ padding: 2px 10px 2px 0; text-align: left; border-bottom: 1px solid #8882; }}
th {{ font-size: 12px; font-weight: 500; opacity: .72; }}
.bar {{ display: flex; align-items: center; gap: 8px; min-width: 80px; white-space: nowrap; }}
.bar > span:first-child {{ flex: 1; height: 8px; border-radius: 4px; background: #8882; }}
.bar > span:last-child {{ width: 46px; text-align: right; }}
td:not(:last-child) > .bar {{ padding-right: 20px; }}
.bar i {{ display: block; height: 100%; border-radius: 4px; }}
.token {{ display: inline-block; margin: 1px; padding: 0 5px; border-radius: 4px;
  background: #8882; }}
"""


class Text(pn.pane.HTML):
    """A block of text, which takes no room while it is empty."""

    priority = False  # Never Panel's choice for a plain string.

    def __init__(self, content: str = "", **params: Any) -> None:
        defaults = {
            "margin": (4, 10),
            "sizing_mode": None if "width" in params else "stretch_width",
        }
        super().__init__(stylesheets=[_STYLE], disable_math=True, **defaults | params)
        self.show(content)

    def show(self, content: str = "") -> None:  # type: ignore[override]
        """Replace the content. A `str` is escaped, and `Markup` is not."""
        html = str(escape(content))
        if html != self.object or self.visible != bool(content):
            self.param.update(object=html, visible=bool(content))


class Notice(Text):
    """A message in a tinted box."""

    def say(self, message: str = "", tone: str = "info") -> None:
        """`tone` is "info", "success", "warning" or "error". No message clears the box."""
        self.show(message and notice(message, tone))

    def fail(self, error: BaseException) -> None:
        """Show an error, as `explain` words it."""
        self.say(explain(error), "error")

    def warn(self, error: BaseException) -> None:
        """`fail`, but gentle about bad input, as suits a word that is still being typed."""
        self.say(explain(error), "warning" if isinstance(error, InputError) else "error")

    @contextmanager
    def catching(self) -> Iterator[None]:
        """Clear the box, and show in it whatever the block raises."""
        self.say()
        try:
            yield
        except Exception as error:
            self.fail(error)


def explain(error: BaseException) -> str:
    """What to tell a visitor. A fault of ours goes to the server's log in full."""
    if isinstance(error, InputError):
        return str(error)
    logging.getLogger("w2vlab").error("An action failed", exc_info=error)
    return f"That failed ({type(error).__name__}: {error}). The server's log has the details."


def notice(message: str, tone: str = "info") -> Markup:
    """A message in a box that is tinted by its tone, as in `Notice.say`."""
    role = "alert" if tone == "error" else "status"
    return Markup('<div class="notice {}" role="{}">{}</div>').format(tone, role, message)


def heading(title: str, help_line: str = "") -> Markup:
    """A section's title, with a line of help under it."""
    return Markup("<h3>{}</h3>").format(title) + (hint(help_line) if help_line else "")


def hint(line: str) -> Markup:
    """A line in small, faint type."""
    return Markup('<div class="help">{}</div>').format(line)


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
    """A few rows to read. `tables.Table` is for many rows, to sort, search or click."""

    def line(tag: str, cells: Sequence[Any]) -> Markup:
        tagged = (Markup("<{0}>{1}</{0}>").format(tag, cell) for cell in cells)
        return Markup("<tr>{}</tr>").format(Markup().join(tagged))

    body = Markup().join(line("td", row) for row in rows)
    return Markup("<table>{}{}</table>").format(line("th", headers) if headers else "", body)


def columns(blocks: Iterable[str], narrowest: int = 320) -> Markup:
    """Blocks side by side, or one above another where the page is narrow."""
    cells = Markup().join(Markup("<div>{}</div>").format(block) for block in blocks)
    return Markup('<div class="columns" style="--least: {}px">{}</div>').format(narrowest, cells)


def bar(share: float, label: str, color: str = BLUE) -> Markup:
    """A cell with a bar for a share from 0 to 1."""
    width = 100 * min(share, 1) if share > 0 else 0
    return Markup(
        '<div class="bar"><span><i style="width: {:.1f}%; background: {}"></i></span>'
        "<span>{}</span></div>"
    ).format(width, color, label)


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
