"""The Runs tab: every run of the workspace, and what can be done with each."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import panel_material_ui as pmui
from markupsafe import Markup

from w2vlab.fitting import SCORES
from w2vlab.runs import queue, workspace
from w2vlab.runs.kinds import kind_of
from w2vlab.runs.labels import SYMBOLS
from w2vlab.storage import Run
from w2vlab.ui import text
from w2vlab.ui.controls import button
from w2vlab.ui.downloads import csv_button, download_button, report_button
from w2vlab.ui.menus import WITH_VECTORS, Menu
from w2vlab.ui.session import MOST_OVERLAID, Session
from w2vlab.ui.tables import Table
from w2vlab.ui.text import Notice, Text
from w2vlab.ui.uploads import upload_button
from w2vlab.ui.view import View, column, row

_SCORES = ["loss", *SCORES]
_FORMATS = dict.fromkeys(_SCORES, "0.0%") | {"loss": "0.000", "disk": "0.0 b", "epoch": "0"}
_WIDTHS = dict.fromkeys(_SCORES[1:], 80) | {
    "loss": 54,
    "disk": 72,
    "epoch": 60,
    "status": 84,
    "settings": 214,
}
_FILES = {
    "word2vec binary (.bin)": ".bin",
    "word2vec text (.vec)": ".vec",
    "Projector (.tsv, zipped)": ".tsv",
}
_SHOWN_SETTINGS = ("alpha", "negative", "vector_size", "window")
_SECONDS_BETWEEN_EPOCHS_SHOWN = 2
_SCRIPT = Markup(
    '<pre style="user-select: all" onclick="navigator.clipboard?.writeText(this.textContent)">'
    "{}</pre>"
)


class RunsView(View):
    """Runs from the dashboard, notebooks and the command line alike."""

    def __init__(self, session: Session | None = None) -> None:
        super().__init__(session)
        self._full = pd.DataFrame()
        self._listed_at = 0.0
        self._notice, self._empty, self._about, self._script = Notice(), Notice(), Text(), Text()
        self._table = Table(_FORMATS, selectable="checkbox", widths=_WIDTHS)
        self._table.param.watch(lambda _: self._show_selection(), "selection")
        self._table.on_click(self._clicked)
        actions: dict[str, Callable[[], None]] = {
            "Overlay": self._overlay,
            "Probe": self._probe,
            "Copy settings": self._copy_settings,
            "Copy as Python": self._copy_script,
            "Resume": self._resume,
            "Stop": self._stop,
            "Delete": self._ask_to_delete,
        }
        self._buttons = {name: self._action(name, act) for name, act in actions.items()}
        for name in "Overlay", "Probe", "Copy settings":
            self._buttons[name].visible = self.session.in_dashboard
        self._doomed: list[Path] = []
        self._question = Text(align="center")
        self._confirm = row(
            self._question,
            self._action("Delete for good", self._delete, color="error", variant="contained"),
            self._action("Cancel", self._show_selection),
            visible=False,
        )
        self._name = pmui.TextInput(label="Name", size="small", sizing_mode="stretch_width")
        self._format = Menu("Vector file", self._choose_format, width=220)
        self._format.show(_FILES, ".bin")
        self._download = download_button("Download", "vectors.bin", self._vectors, self._notice)
        self._one = row(
            *(self._name, self._action("Rename", self._rename), self._format.widget),
            self._download,
            report_button(self.session, lambda: self._selected()[0], self._notice),
        )
        upload = upload_button(
            self.session, "vectors", "Upload vectors", self._notice, self.session.select
        )
        self._body = column(
            row(*self._buttons.values()),
            self._confirm,
            self._table,
            *(self._about, self._one, self._script),
        )
        download = csv_button(lambda: self._full.drop(columns="folder"), "runs.csv")
        self.layout = column(self._notice, self._empty, self._body, row(upload, download))

    def refresh(self) -> None:
        """List the runs again when one changes. New epochs alone wait up to two seconds."""
        session, folders = self.session, self.session.library.run_folders()
        statuses = [(run.name, state.status) for run, state in session.states.items()]
        due = time.monotonic() - self._listed_at > _SECONDS_BETWEEN_EPOCHS_SHOWN
        epochs = [len(state.history) for state in session.states.values()]
        if self.changed("runs", folders, statuses) or (due and self.changed("epochs", epochs)):
            self.changed("epochs", epochs)
            self._list(folders)

    def _list(self, folders: list[Path]) -> None:
        session, self._listed_at = self.session, time.monotonic()
        first = [session.run.folder] if session.run and self._full.empty else []
        selected = set(map(str, self._folders() or first))
        self._full = full = workspace.runs_table(folders)
        self._empty.say("" if folders else "There are no runs yet. Train one, or upload vectors.")
        self._body.visible = bool(folders)
        places = {str(folder): f"queued, {n}" for n, folder in enumerate(queue.waiting(), 1)}
        shown = pd.DataFrame(
            {
                "name": [
                    f"{x.name}{' (generated)' * (x.generated is True)}" for x in full.itertuples()
                ],
                "status": [places.get(x.folder, x.status) for x in full.itertuples()],
                "settings": list(map(_main_settings, full.to_dict("records"))),
            }
        )
        self._table.show(shown.join(full[["epoch", *_SCORES]]).assign(disk=full["disk_bytes"]))
        self._table.selection = full.index[full["folder"].isin(selected)].tolist()
        self._show_selection(keep=True)

    def _folders(self) -> list[Path]:
        rows = [place for place in self._table.selection if place < len(self._full)]
        return [Path(self._full["folder"][place]) for place in rows]

    def _selected(self, *kinds: str) -> list[Run]:
        """The selected runs of these kinds, or of all, oldest first."""
        folders = self._folders()
        runs = self.session.runs(*kinds) if kinds else list(self.session.states)
        return [run for run in runs[::-1] if run.folder in folders]

    def _clicked(self, event: Any) -> None:
        if event.column in self._table.value.columns:  # And not the tick box.
            self._table.selection = [event.row]

    def _show_selection(self, keep: bool = False) -> None:
        """`keep` leaves an open question and a half-typed name alone."""
        folders, runs, trained = self._folders(), self._selected(), self._selected("training")
        states = [self.session.states[run] for run in runs]
        one = runs[0] if len(runs) == len(folders) == 1 else None
        possible = {
            "Overlay": trained,
            "Probe": 0 < len(self._selected(*WITH_VECTORS)) <= 2,
            "Copy settings": one and trained,
            "Copy as Python": one and self._selected("training", "finetune"),
            "Resume": any(not x.active and x.status != "finished" for x in states),
            "Stop": any(state.active for state in states),
            "Delete": folders,
        }
        for name, enabled in possible.items():
            self._buttons[name].disabled = not enabled
        self._one.visible = one is not None
        self._download.disabled = not (one and states[0].saved is not None)
        rows = self._full.iloc[self._table.selection]
        self._about.show(_details(rows.iloc[0], one) if len(rows) == 1 else "")
        if self.changed("selection", folders):
            self._name.value = one.name if one else ""
            self._script.show()
        elif keep:
            return
        self._confirm.visible = False

    def _action(self, label: str, action: Callable[[], None], **params: Any) -> Any:
        return button(label, lambda: self.act(action, self._notice), **params)

    def _overlay(self) -> None:
        runs = self._selected("training")[-MOST_OVERLAID:]
        self.session.param.update(overlaid=runs, run=runs[-1], tab="train")

    def _probe(self) -> None:
        first, *others = self._selected(*WITH_VECTORS)
        self.session.select(first)
        self.session.param.update(compared=next(iter(others), None), tab="probe")

    def _copy_settings(self) -> None:
        [run] = self._selected()
        self.session.copy_settings(run)
        self._notice.say(f"The sidebar now has the settings of {run.name}.", "success")

    def _copy_script(self) -> None:
        [run] = self._selected()
        script = _SCRIPT.format(kind_of(run.description).script(run))
        self._script.show(text.hint("This repeats the run exactly. Click it to copy it.") + script)

    def _resume(self) -> None:
        queue.submit(*self._selected())

    def _stop(self) -> None:
        queue.stop(self._selected())

    def _rename(self) -> None:
        [run] = self._selected()
        Run(run.folder).rename(self._name.value)

    def _ask_to_delete(self) -> None:
        self._doomed = self._folders()
        names = ", ".join(self._full["name"][self._table.selection][:5])
        count = len(self._doomed)
        question = f"Delete {count} run{'s' * (count != 1)} ({names}), for everyone on this server?"
        self._question.show(text.notice(question, "warning"))
        self._confirm.visible = True

    def _delete(self) -> None:
        self._confirm.visible = False
        while self._doomed:
            workspace.delete_run(self._doomed.pop())

    def _choose_format(self, suffix: str) -> None:
        self._download.filename = "vectors" + (".zip" if suffix == ".tsv" else suffix)

    def _vectors(self) -> bytes:
        return workspace.vector_file(self._selected()[0], self._format.value)


def _main_settings(run: dict[str, Any]) -> str:
    if run["kind"] != "training":
        return run["kind"].replace("finetune", "fine-tuning") if pd.notna(run["kind"]) else ""
    shown = " ".join(f"{SYMBOLS[name]}={run[name]:g}" for name in _SHOWN_SETTINGS)
    return shown + (f" seed={run['seed']:.0f}" if run["seed"] else "")


def _details(listed: pd.Series, run: Run | None) -> Markup:
    failed = listed["status"] in ("failed", "unreadable")
    message = text.notice(listed["message"], "error") if failed else Markup()
    if run is None:
        return message
    about = run.description
    facts = {"corpus": about.corpus and about.corpus.name, "analogies": about.analogies}
    settings = ", ".join(
        f"{name}={x}" for name, x in (facts | about.settings).items() if x is not None
    )
    created = time.strftime("%Y-%m-%d %H:%M", time.localtime(about.created))
    return message + text.hint(f"Created {created}. {settings}")
