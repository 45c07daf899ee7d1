"""The one upload, and downloads."""

import base64
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import pandas as pd
from markupsafe import Markup

from w2vlab.errors import InputError
from w2vlab.progress import Progress
from w2vlab.reports.run import report_page
from w2vlab.runs.labels import file_stem
from w2vlab.ui import compat
from w2vlab.ui.server import library
from w2vlab.ui.session import FollowUp, Session
from w2vlab.ui.state import Choice
from w2vlab.ui.widgets.control import launched, status, stop_button
from w2vlab.ui.widgets.fields import button, link, note, text_field
from w2vlab.ui.widgets.frame import acts, current
from w2vlab.ui.widgets.text import join, tag

LARGEST_DOWNLOAD = 400_000_000  # It is held whole, by the server and then by the browser.
ENCODINGS = (
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "gb18030",
    "big5",
    "shift_jis",
    "euc-kr",
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


@dataclass
class _Upload:
    """A file on its way in. One that is refused stays, to be tried with another encoding."""

    name: str
    size: int
    content: bytearray = field(default_factory=bytearray)
    encoding: str = ""


def upload(label: str, kind: str, use: Callable[[Session, Any], object]) -> Markup:
    """`use` gets the id that `Library.upload` returns, or the run that vectors became."""
    session, key = current().session, f"upload.{kind}.{label.count(' ')}"
    held: _Upload | None = session.uploads.get(key)

    def store(file: _Upload) -> None:
        def work(progress: Progress) -> FollowUp:
            progress.stage(f"Reading {file.name}")
            encoding = file.encoding.strip() or None
            stored, warned = session.library.upload(
                kind, file.name, file.content, session.visitor, encoding
            )

            def finish(page: Session) -> None:
                page.uploads.pop(key, None)
                use(page, stored)
                if warned:
                    page.notes[key] = " ".join(warned), "warning"

            return finish

        session.launch(key, work)

    def receive(part: dict[str, Any]) -> None:
        if "data" not in part:
            give_up()
            library.require_uploadable(part["name"], part["size"])
            session.uploads[key] = _Upload(part["name"], part["size"])
        elif (file := session.uploads.get(key)) and len(file.content) < file.size:
            file.content += base64.b64decode(part["data"])
            if not part["data"] or len(file.content) > file.size:
                give_up()
                raise InputError(f"{file.name} changed or could not be read. Choose it again.")
            if len(file.content) == file.size:
                store(file)

    def give_up() -> None:
        session.uploads.pop(key, None)
        if job := session.jobs.pop(key, None):
            job.stop()

    field_ = tag("input", "", acts(key, receive), type="file", aria_label=label)
    limit = f"Up to {library.LARGEST_UPLOAD / 1e6:,g} MB"
    parts = [tag("label", field_ + label, class_="upload", title=limit, data_icon="⬆"), note(key)]
    if held and len(held.content) < held.size:
        sending = status(f"Sending {held.name}…", len(held.content) / held.size)
        parts += [stop_button(key, give_up), sending, tag("span", data_receiving=key)]
    elif held and session.failure(key):
        typed = Choice(f"{key}.encoding", held.encoding, partial(setattr, held, "encoding"))
        retry = join(
            text_field(
                "Encoding of this file", typed, suggestions=ENCODINGS, placeholder="automatic"
            ),
            button("Try again", partial(store, held), key=f"{key}.again"),
            link("Dismiss", give_up, f"{key}.dismiss"),
        )
        parts += [launched(key), tag("div", retry, class_="row notice info")]
    return join(*parts, "" if session.failure(key) else launched(key))


def download(
    label: str, name: str, ending: str, content: Callable[[], bytes] | None, look: str = ""
) -> Markup:
    """The file is named after `name`, a run's. `content` runs on a thread."""
    session, filename = current().session, file_stem(name) + ending
    key = f"download.{filename}"

    def work(progress: Progress) -> FollowUp:
        assert content is not None
        progress.stage(f"Writing {filename}")
        if len(made := content()) > LARGEST_DOWNLOAD:
            raise InputError(
                f"That file has {len(made) / 1e6:,.0f} MB, and a page can receive "
                f"{LARGEST_DOWNLOAD / 1e6:,g} MB. Write it on the server, with `w2vlab export`."
            )
        return lambda page: page.downloads.append((filename, made))

    busy = (job := session.jobs.get(key)) and not job.ended
    start = partial(session.launch, key, work) if content and not busy else None
    failed = session.failure(key)
    return button(label, start, look, key, data_once=1, data_icon="…" if busy else "⬇") + (
        launched(key) if failed else ""
    )


def csv_download(name: str, what: str, rows: pd.DataFrame) -> Markup:
    return download("CSV", name, f"-{what}.csv", partial(csv_bytes, rows), "quiet")


def report_download(name: str, subject: Any, label: str = "Report") -> Markup:
    """The report on a run or a model."""
    among = list(current().session.states)

    def content() -> bytes:
        compat.forget_dead_documents()
        return report_page(subject, among).html().encode(errors="replace")

    return download(label, name, "-report.html", content if subject else None)


def csv_bytes(rows: pd.DataFrame) -> bytes:
    """A CSV file that a spreadsheet opens as UTF-8, and in which no word becomes a formula."""

    def as_text(cell: Any) -> Any:
        return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell

    text = rows.map(as_text).rename(columns=as_text).to_csv(index=False)
    return text.encode("utf-8-sig", errors="replace")
