"""The command that writes a run's report."""

from pathlib import Path

from w2vlab.cli.files import require_new
from w2vlab.cli.output import escaped, say
from w2vlab.cli.startup import importing
from w2vlab.storage import Run


def report(run: Path, /, *, out: Path | None = None, overwrite: bool = False) -> None:
    """Write a run's settings, curves, scores and moved vectors as one page that opens offline.

    Args:
        run: A run folder.
        out: The HTML file to write. By default it is named after the folder, and written here.
        overwrite: Replace the file if it exists.
    """
    opened = Run(run)
    out = out or Path(f"{opened.folder.resolve().name}.html")
    require_new(out, overwrite)
    with importing():
        from w2vlab.reports.run import report as write

    say(f"Wrote {escaped(write(opened, out))}")
