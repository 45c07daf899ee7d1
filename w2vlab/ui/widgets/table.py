"""The one table to sort, page, click and tick. Rows are known by their index, never their place."""

import math
from collections.abc import Callable, Container, Mapping
from functools import partial
from typing import Any

import pandas as pd
from markupsafe import Markup

from w2vlab.ui.state import Choice
from w2vlab.ui.widgets.fields import link, note
from w2vlab.ui.widgets.frame import acts, current
from w2vlab.ui.widgets.text import hint, join, tag


def table(
    name: str,
    rows: pd.DataFrame,
    formats: Mapping[str, str] | None = None,
    titles: Mapping[str, str] | None = None,
    *,
    length: int = 10,
    scope: str = "",
    on_click: Callable[[Any], object] | None = None,
    marked: Container[Any] = (),
    ticks: Callable[[str], Choice] | None = None,
) -> Markup:
    """`formats` are for numbers, as ".1%". A new `scope`, as of a search, goes to page 1."""
    session, formats, titles = current().session, formats or {}, titles or {}
    order, paging = session.entry("tables", name), session.entry("tables", f"{name}.page")
    by, descending = order.value if isinstance(order.value, list) else (None, False)
    if by in rows:
        rows = rows.sort_values(by, ascending=not descending, kind="stable")
    last = max(math.ceil(len(rows) / length) - 1, 0)
    page = min(paging.value[0], last) if paging.value and paging.value[1] == scope else 0
    shown = rows.iloc[page * length :][:length]
    looks = {x: "number" if rows[x].dtype.kind in "iuf" else None for x in rows}

    def sort(column: str) -> None:
        order.set([column, order.value == [column, False]])
        paging.set(None)

    def heading(column: str) -> Markup:
        title = titles.get(column, column.replace("_", " ").capitalize())
        arrow = ("▼" if descending else "▲") if column == by else None
        sorter = tag("button", title, acts(f"{name}.sort", sort, column), data_icon=arrow)
        return tag("th", sorter, class_=looks[column])

    def line(key: Any, values: dict[str, Any]) -> Markup:
        cells = [
            tag("td", _cell(value, formats.get(x, "")), class_=looks[x], data_column=x)
            for x, value in values.items()
        ]
        if ticks:
            tied = acts((tick := ticks(key)).key, tick.set, tick.value)
            label = f"Tick {next(iter(values.values()))}"
            cells.insert(
                0,
                tag(
                    "td", tag("input", "", tied, type="checkbox", aria_label=label), class_="ticks"
                ),
            )
        if on_click is None:
            return tag("tr", join(*cells))
        tied, selected = acts(f"{name}.row", on_click, key), str(key in marked).lower()
        return tag("tr", join(*cells), tied, tabindex=0, aria_selected=selected)

    def turn(label: str, to: int) -> Markup:
        action = partial(paging.set, [to, scope]) if 0 <= to <= last and to != page else None
        return link(label, action, f"{name}.{label}")

    headings = tag("tr", join(tag("th") if ticks else "", *map(heading, rows.columns)))
    lines = map(line, shown.index.tolist(), shown.to_dict("records"))
    whole = tag("table", tag("thead", headings) + tag("tbody", join(*lines)), class_="sortable")
    place = hint(f"{page * length + 1:,}–{page * length + len(shown):,} of {len(rows):,}")
    turns = turn("First", 0), turn("Previous", page - 1), place, turn("Next", page + 1)
    pager = tag("div", join(*turns, turn("Last", last)), class_="row pager") if last else ""
    return join(tag("div", whole, class_="table", data_table=name), pager, note(f"{name}.row"))


def containing(rows: pd.DataFrame, typed: str) -> pd.DataFrame:
    """The rows whose word contains what was typed, in any case, by word."""
    found = rows[[typed.strip().casefold() in word.casefold() for word in rows["word"]]]
    return (found if len(rows) else rows).set_index("word", drop=False).rename_axis(None)


def _cell(value: Any, spec: str) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return "–"
    return value if isinstance(value, str) else format(value, spec)
