"""A button that takes a file into the library."""

from collections.abc import Callable
from typing import Any

import panel_material_ui as pmui

from w2vlab.runs import library
from w2vlab.ui.controls import LINK_STYLE
from w2vlab.ui.session import Session
from w2vlab.ui.text import Notice


class BoundedFileInput(pmui.FileInput):
    """The browser checks the size as a courtesy. This keeps the server from trusting it."""

    _received = 0

    def _process_chunk(self, msg: dict[str, Any]) -> None:
        self._received += len(msg["data"])
        if self._received <= library.LARGEST_UPLOAD:
            super()._process_chunk(msg)

    def _flush_buffer(self) -> None:
        received, self._received = self._received, 0
        self._file_buffer.clear()
        library.require_uploadable("The file", received)
        super()._flush_buffer()


def upload_button(
    session: Session, kind: str, label: str, notice: Notice, done: Callable[[Any], None]
) -> Any:
    """`done` gets what `Library.upload` returns. Progress and errors go to `notice`."""
    widget = BoundedFileInput(
        label=label,
        uploaded_label=label,
        description=f"{label}: up to {library.LARGEST_UPLOAD / 1e6:,g} MB",
        max_file_size=library.LARGEST_UPLOAD,
        chunk_size=4_000_000,
        variant="text",
        size="small",
        sx=LINK_STYLE,
        align="center",
        margin=(0, 6),
    )

    def finish(result: Any) -> None:
        notice.say()
        done(result)

    def receive(_: Any) -> None:
        name, content, store = widget.filename, widget.value, session.library.upload
        if content is not None:
            widget.clear()  # Or the page would hold the bytes for as long as it is open.
            notice.say(f"Reading {name}…")
            session.in_background(lambda job: store(kind, name, content, job), finish, notice.fail)

    widget.param.watch(receive, "value")
    return widget
