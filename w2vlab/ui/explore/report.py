"""The button that downloads a run's report."""

import asyncio
import io
from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui

from w2vlab.plots.report import report_page
from w2vlab.ui.session import Session
from w2vlab.ui.text import Notice


def report_button(session: Session, chosen: Callable[[], Any], notice: Notice) -> Any:
    """`chosen` gives the run or model when the button is clicked."""

    async def write() -> io.BytesIO:
        subject, among = chosen(), list(session.states)
        try:
            # Not `to_thread`: with the visitor's context, HoloViews would restyle their page.
            in_thread = asyncio.get_running_loop().run_in_executor
            page = await in_thread(None, lambda: report_page(subject, among).html())
        except Exception as error:
            notice.fail(error)
            raise
        return io.BytesIO(page.encode(errors="replace"))

    return pmui.FileDownload(
        callback=write, filename="report.html", label="Report", variant="outlined", align="center"
    )
