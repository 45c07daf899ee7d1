"""Tables to sort, search and click."""

from collections.abc import Mapping
from typing import Any

import pandas as pd
import panel as pn
from bokeh.models import NumberFormatter
from markupsafe import escape

_STYLE = """
.tabulator, .tabulator * { font-size: 13px !important; }
.tabulator .tabulator-cell { padding: 5px 6px !important; height: 29px !important;
  min-height: 0 !important; }
.tabulator .tabulator-row { min-height: 0 !important; }
.tabulator .tabulator-col { padding: 0 !important; }
.tabulator .tabulator-col-content { padding: 6px !important; }
.tabulator .tabulator-col-title { padding-right: 10px !important; font-weight: 500; }
.tabulator .tabulator-col[aria-sort="none"]:not(:hover) .tabulator-col-sorter { opacity: 0; }
.tabulator .tabulator-col-sorter { right: -4px !important; }
.tabulator .tabulator-page { padding: 2px 9px !important; margin-top: 0 !important; }
.tabulator-footer:has([data-page="first"]:disabled):has([data-page="last"]:disabled) {
  display: none; }
"""


class Table(pn.widgets.Tabulator):
    """A read-only table whose cells and headings stay text. Only one page is sent at a time.

    `formats` gives numbers a format by column, such as "0.0%" or "0.000".
    """

    def __init__(
        self,
        formats: Mapping[str, str] | None = None,
        titles: Mapping[str, str] | None = None,
        **params: Any,
    ) -> None:
        self._formats, self._titles = formats or {}, titles or {}
        defaults = {
            "disabled": True,
            "show_index": False,
            "pagination": "remote",
            "page_size": 10,
            "layout": "fit_columns",
            "sizing_mode": "stretch_width",
            "stylesheets": [_STYLE],
        }
        super().__init__(pd.DataFrame(), **defaults | params)

    def show(self, table: pd.DataFrame) -> None:  # type: ignore[override]
        """Replace the rows, and the columns too if they differ."""
        changes: dict[str, Any] = {"value": table.reset_index(drop=True)}
        if list(table.columns) != list(self.value.columns):
            changes["titles"] = {
                name: str(escape(self._titles.get(name, name.replace("_", " ").capitalize())))
                for name in table.columns
            }
            changes["formatters"] = {
                name: NumberFormatter(format=self._formats[name], nan_format="–", null_format="–")
                if name in self._formats
                else {"type": "plaintext"}
                for name in table.columns
            }
        self.param.update(changes)


def containing(table: pd.DataFrame, typed: str | None) -> pd.DataFrame:
    """The rows whose word contains what was typed, in any case."""
    found = table["word"].str.contains((typed or "").strip(), case=False, regex=False)
    return table[found].reset_index(drop=True)
