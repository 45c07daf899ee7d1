"""One HTML page of text, tables and plots, which opens anywhere and asks for nothing.

Every string given here stays text, whatever markup it holds.
"""

import html
import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import holoviews as hv
import pandas as pd
from bokeh.embed import components
from bokeh.resources import Resources

from w2vlab.disk import PathLike, replacing

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2128; background: #fff;
  max-width: 1180px; margin: 2rem auto; padding: 0 1rem; overflow-wrap: break-word; }
h1 { line-height: 1.2; } h2 { margin-top: 2.5rem; border-bottom: 1px solid #d5dae0; }
p, ul { max-width: 52rem; } .note, figcaption { color: #57606a; font-size: .9rem; }
.table { overflow-x: auto; margin: 1rem 0; } table { border-collapse: collapse; font-size: .92rem; }
th, td { padding: .35rem .8rem; border-bottom: 1px solid #e3e7eb; text-align: left;
  vertical-align: top; }
.number { text-align: right; font-variant-numeric: tabular-nums; white-space: nowrap; }
.good, .bad, .unsure { font-weight: 600; white-space: nowrap; }
.good { color: #116329; } .bad { color: #a40e26; } .unsure { color: #7d4e00; }
figure { margin: 1rem 0; }
.plots { display: grid; gap: 1rem;
  grid-template-columns: repeat(auto-fit, minmax(min(340px, 100%), 1fr)); }
.plots > div { min-width: 0; }
"""


class Document:
    """Add parts from top to bottom, then `save`. Each method returns the document."""

    def __init__(self, title: str) -> None:
        self.title = title
        self._parts: list[str] = [_tag("h1", title)]
        self._scripts: list[str] = []

    def heading(self, text: str, level: int = 2) -> Self:
        """A heading. The page's title is level 1."""
        return self._add(_tag(f"h{level}", text))

    def text(self, text: str) -> Self:
        """A paragraph."""
        return self._add(_tag("p", text))

    def note(self, text: str) -> Self:
        """Small print."""
        return self._add(_tag("p", text, "note"))

    def items(self, texts: Iterable[str]) -> Self:
        """A list with bullets."""
        return self._add("<ul>", *(_tag("li", text) for text in texts), "</ul>")

    def table(
        self,
        frame: pd.DataFrame,
        formats: Mapping[str, str] | None = None,
        tones: Mapping[str, str] | None = None,
    ) -> Self:
        """`formats` gives columns a format such as ".1%". `tones` colours the cells that hold a
        given text as "good", "bad" or "unsure"."""
        formats, tones = formats or {}, tones or {}
        kinds = ["number" if dtype.kind in "iuf" else "" for dtype in frame.dtypes]
        head = (_tag("th", name, kind) for name, kind in zip(frame, kinds, strict=True))
        self._add('<div class="table"><table><thead><tr>', *head, "</tr></thead><tbody>")
        for row in frame.itertuples(index=False):
            texts = map(_cell, row, (formats.get(name) for name in frame))
            cells = zip(texts, kinds, strict=True)
            self._add("<tr>", *(_tag("td", t, tones.get(t, kind)) for t, kind in cells), "</tr>")
        return self._add("</tbody></table></div>")

    def plots(self, *plots: Any, caption: str = "") -> Self:
        """HoloViews plots side by side, as far as the page is wide."""
        script, places = components([hv.render(plot, backend="bokeh") for plot in plots])
        self._scripts.append(script)
        return self._add(
            '<figure><div class="plots">',
            *(f"<div>{place}</div>" for place in places),
            "</div>",
            _tag("figcaption", caption) if caption else "",
            "</figure>",
        )

    def html(self) -> str:
        """The whole page. If it has plots, that includes Bokeh's own code."""
        bokeh = Resources("inline", components=["bokeh", "bokeh-gl"], log_level="warn")
        # Its own code alone: `render_js` would also link the files of any imported extension.
        library = [f"<script>{code}</script>" for code in bokeh.js_raw]
        return "\n".join(
            [
                '<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">',
                '<meta name="viewport" content="width=device-width, initial-scale=1">',
                '<link rel="icon" href="data:,">',
                f"{_tag('title', self.title)}<style>{_STYLE}</style></head><body>",
                *self._parts,
                *([*library, *self._scripts] if self._scripts else []),
                "</body></html>\n",
            ]
        )

    def save(self, path: PathLike) -> Path:
        """Write the page whole or not at all, and return its path."""
        path = Path(path).expanduser()
        with replacing(path) as scratch:
            scratch.write_text(self.html(), encoding="utf-8", errors="replace")
        return path

    def _add(self, *markup: str) -> Self:
        self._parts.append("".join(markup))
        return self


def _tag(name: str, text: object, kind: str = "") -> str:
    attribute = f' class="{html.escape(kind)}"' if kind else ""
    return f"<{name}{attribute}>{html.escape(str(text))}</{name}>"


def _cell(value: Any, spec: str | None) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "–"
    if isinstance(value, str | bool):
        return str(value)
    if spec is None:
        spec = ".4g" if isinstance(value, float) else "," if isinstance(value, int) else ""
    return format(value, spec)
