"""The Runs tab: every run of the workspace, and what can be done with each."""

import math
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd
from markupsafe import Markup

from w2vlab.fitting import SCORES
from w2vlab.runs import workspace
from w2vlab.runs.kinds import kind_of
from w2vlab.runs.labels import SYMBOLS, folder_id, provenance, run_id, title
from w2vlab.storage import Run
from w2vlab.ui.recipe import copy_settings
from w2vlab.ui.session import MOST_OVERLAID, Question, Session
from w2vlab.ui.widgets.control import can_resume, section
from w2vlab.ui.widgets.fields import button, menu, text_field
from w2vlab.ui.widgets.files import csv_bytes, download, report_download, upload
from w2vlab.ui.widgets.table import table
from w2vlab.ui.widgets.text import hint, in_page_words, join, notice, row, tag
from w2vlab.wording import counted

_FORMATS = {"epoch": ".0f", "loss": ".3f", "accuracy": ".1%", "coverage": ".0%"}
_FILES = {
    ".bin": "word2vec binary (.bin)",
    ".vec": "word2vec text (.vec)",
    ".tsv": "Projector (.tsv, zipped)",
}
_SHOWN_SETTINGS = ("alpha", "negative", "vector_size", "window")
_MOST_NAMED = 10


def runs_tab(session: Session) -> Markup:
    folders = {folder_id(folder): folder for folder in session.library.run_folders()}
    ticked = {name: folder for name, folder in folders.items() if name in session.ticked}

    def ticked_only(page: Session, run: Run) -> None:
        page.select(run)
        page.ticked = [run_id(run)]

    def listing() -> bytes:
        return csv_bytes(workspace.runs_table(folders.values()).drop(columns="folder"))

    uploader = upload("Upload vectors", "vectors", ticked_only)
    if not folders:
        return join(notice("There are no runs yet. Train one, or upload vectors."), row(uploader))
    rows = pd.DataFrame([_row(session, *item) for item in folders.items()], index=list(folders))
    rows = rows.sort_values("created", ascending=False).drop(columns="created")
    if set(rows["owner"]) <= {"you", ""}:
        rows = rows.drop(columns="owner")
    return join(
        _actions(session, ticked, rows["name"]),
        table(
            "runs",
            rows,
            _FORMATS,
            on_click=lambda name: setattr(session, "ticked", [name]),
            marked=ticked,
            ticks=partial(session.member, "ticked"),
        ),
        section(_details, session, *next(iter(ticked.items()))) if len(ticked) == 1 else "",
        row(uploader, download("CSV", "runs", ".csv", listing, "quiet")),
    )


def _row(session: Session, name: str, folder: Path) -> dict[str, Any]:
    blank = {"name": folder.name, "owner": "", "status": "unreadable", "settings": "", "created": 0}
    if (run := session.find(name)) is None:
        return blank | dict.fromkeys(_FORMATS, math.nan)
    about, state = run.description, session.states[run]
    kind, status = kind_of(about), state.status
    place = f", {session.queued.index(folder) + 1}" if folder in session.queued else ""
    settings = kind.title
    if about.is_training:
        settings = " ".join(f"{SYMBOLS[x]}={about.settings[x]:g}" for x in _SHOWN_SETTINGS)
    answerable, total = (sum(x[key] for x in state.categories) for key in ("answerable", "total"))
    latest = kind.figures(state) | {
        "coverage": answerable / total if total else math.nan,
    }
    known = [title(about), session.owner_of(run), status + place, settings, about.created]
    return dict(zip(blank, known, strict=True)) | {x: latest.get(x, math.nan) for x in _FORMATS}


def _actions(session: Session, ticked: dict[str, Path], names: pd.Series) -> Markup:
    runs, states = session.found(ticked)[::-1], session.states  # The oldest first.
    trained = [run for run in runs if run.description.is_training][-MOST_OVERLAID:]
    probed = [run for run in runs if kind_of(run.description).has_vectors(states[run])]
    resumable = [run for run in runs if can_resume(states[run])]
    active = [run for run in runs if states[run].active]
    one = runs[0] if len(runs) == len(ticked) == 1 else None

    def overlay() -> None:
        session.select(trained[-1])
        session.param.update(runs=list(map(run_id, trained)), tab="train")

    def probe() -> None:
        session.select(probed[0])
        session.param.update(compare=run_id(probed[1]) if probed[1:] else "", tab="probe")

    def copy() -> None:
        missing = copy_settings(session, trained[0])
        said = f"The sidebar now has the settings of {trained[0].name}.{missing}"
        session.notes["Copy settings"] = said, "warning" if missing else "success"

    def script() -> None:
        assert one is not None
        session.entry("drafts", f"script.{run_id(one)}").set(kind_of(one.description).script(one))

    def delete() -> None:
        for name, folder in ticked.items():
            if folder.exists():  # Or someone else has deleted it meanwhile.
                workspace.delete_run(folder)
            session.member("ticked", name).set(False)

    def ask() -> None:
        def named(name: str) -> str:
            run = session.find(name)
            return names[name] + (
                f", which belongs to {session.owner_of(run)}"
                if run and not session.owns(run)
                else ""
            )

        listed = "; ".join(map(named, list(ticked)[:_MOST_NAMED])) + " …" * (
            len(ticked) > _MOST_NAMED
        )
        asked = f"Delete {counted(len(ticked), 'run')} ({listed})?"
        session.asking = Question(asked, "Delete for good", delete)

    actions: dict[str, tuple[object, Callable[[], object]]] = {
        "Overlay": (trained, overlay),
        "Probe": (0 < len(probed) <= 2, probe),
        "Copy settings": (one and trained, copy),
        "Copy as Python": (one and one.description.kind in ("training", "finetune"), script),
        "Resume": (resumable, lambda: session.submit(*resumable)),
        "Stop": (active, partial(session.stop_runs, active)),
        "Delete": (ticked, ask),
    }
    offered = list(actions.items())[0 if session.in_dashboard else 3 :]
    return row(*(button(label, act if able else None) for label, (able, act) in offered))


def _details(session: Session, name: str, folder: Path) -> Markup:
    if (run := session.find(name)) is None:
        Run(folder).state()  # It raises, with the reason.
        return Markup()
    about, state, ending = run.description, session.states[run], session.vector_file
    typed, script = session.entry("drafts", name, run.name), session.drafts.get(f"script.{name}")
    has_vectors = state.saved is not None and kind_of(about).has_vectors(state)
    created = time.strftime("%Y-%m-%d %H:%M", time.localtime(about.created))
    latest = kind_of(about).figures(state)
    size = session.results.kept("size", (run, state.saved, state.status), run.disk_bytes)
    scores = [f"{x} {latest[x]:.1%}" for x in SCORES if not math.isnan(latest.get(x, math.nan))]

    def rename() -> None:
        Run(folder).rename(typed.value)
        session.drafts = {key: value for key, value in session.drafts.items() if key != name}

    return join(
        notice(in_page_words(state.message), "error") if state.status == "failed" else "",
        hint(
            " · ".join(
                [
                    f"Created {created}",
                    f"{size / 1e6:,.1f} MB on disk",
                    provenance(about, state.categories),
                    *scores,
                ]
            )
        ),
        row(
            text_field("Name", typed, "wide"),
            button("Rename", rename, key=f"rename.{name}"),
            menu("Vector file", session.choice("vector_file"), _FILES),
            download(
                "Download",
                run.name,
                ".zip" if ending == ".tsv" else ending,
                partial(workspace.vector_file, run, ending) if has_vectors else None,
            ),
            report_download(run.name, run),
        ),
        hint("This repeats the run exactly. Click it to copy it.") if script else "",
        tag("pre", script, data_local="copy") if script else "",
    )
