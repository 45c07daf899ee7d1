"""The command that writes a run's report."""

from pathlib import Path

from w2vlab.cli.output import show
from w2vlab.errors import InputError
from w2vlab.storage import Run


def report(run: Path, /, *, out: Path | None = None, overwrite: bool = False) -> None:
    """Write a run's settings, curves, scores and moved vectors as one page that opens offline.

    Args:
        run: A run folder.
        out: The HTML file to write. By default it is named after the folder, and written here.
        overwrite: Replace the file if it exists.
    """
    opened = Run(run)
    out = (out or Path(f"{opened.folder.resolve().name}.html")).expanduser()
    if out.exists() and not overwrite:
        raise InputError(f"{out} already exists. Choose another with --out, or add --overwrite.")
    from w2vlab.plots.report import report as write  # Bokeh is slow to import.

    show(False, None, f"Wrote {write(opened, out)}")
