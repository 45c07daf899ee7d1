"""The command that serves the dashboard."""

from pathlib import Path


def serve(*paths: Path, port: int = 5006) -> None:
    """Serve the dashboard."""
    from w2vlab.ui.server import serve

    serve(paths, port=port)
