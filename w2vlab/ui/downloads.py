"""Buttons that make a file when they are clicked."""

import asyncio
import io
from collections.abc import Callable
from typing import Any

import pandas as pd
import panel_material_ui as pmui

from w2vlab.errors import InputError
from w2vlab.reports.run import report_page
from w2vlab.ui.controls import LINK_STYLE
from w2vlab.ui.session import Session
from w2vlab.ui.text import Notice

LARGEST_DOWNLOAD = 400_000_000  # It goes as one base64 string, and Chromium's end at 537 MB.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SECONDS_TO_SEND = 5


def download_button(
    label: str,
    filename: str,
    content: Callable[[], bytes],
    notice: Notice | None = None,
    **params: Any,
) -> Any:
    """`content` runs on a thread, so it must change no widget. Its error goes to `notice`."""
    clicks = 0

    def release(click: int) -> None:
        if click == clicks:  # Or the server would hold the file for as long as the page is open.
            widget.data = None

    async def write() -> io.BytesIO:
        nonlocal clicks
        clicks, loop = clicks + 1, asyncio.get_running_loop()
        widget.data = None  # The browser saves a file only when this changes.
        try:
            # Not `to_thread`: with the visitor's context, HoloViews would restyle their page.
            made = await loop.run_in_executor(None, content)
            _require_sendable(len(made))
        except Exception as error:
            if notice is not None:
                notice.fail(error)
            raise
        loop.call_later(_SECONDS_TO_SEND, release, clicks)
        return io.BytesIO(made)

    widget = pmui.FileDownload(callback=write, filename=filename, label=label, align="center")
    widget.param.update({"variant": "outlined"} | params)  # Its constructor warns about `variant`.
    return widget


def _require_sendable(size: int) -> None:
    if size > LARGEST_DOWNLOAD:
        raise InputError(
            f"That file has {size / 1e6:,.0f} MB, and a page can receive "
            f"{LARGEST_DOWNLOAD / 1e6:,g} MB. Write it on the server, with `w2vlab export`."
        )


def report_button(
    session: Session,
    chosen: Callable[[], Any],
    notice: Notice,
    label: str = "Report",
    filename: str = "report.html",
) -> Any:
    """A button for the report on the run or model that `chosen` gives."""

    def content() -> bytes:
        return report_page(chosen(), list(session.states)).html().encode(errors="replace")

    return download_button(label, filename, content, notice)


def csv_button(table: Callable[[], pd.DataFrame], filename: str) -> Any:
    """A quiet button for whatever `table` gives."""
    style = {"variant": "text", "size": "small", "sx": LINK_STYLE}
    return download_button("CSV", filename, lambda: csv_bytes(table()), None, **style)


def csv_bytes(table: pd.DataFrame) -> bytes:
    """A CSV file that a spreadsheet opens as UTF-8, and in which no word becomes a formula."""

    def as_text(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell

    return table.map(as_text).rename(columns=as_text).to_csv(index=False).encode("utf-8-sig")
