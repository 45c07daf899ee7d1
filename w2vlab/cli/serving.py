"""The command that serves the dashboard."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from w2vlab.cli.startup import importing
from w2vlab.runs.kinds import Limits


def serve(
    *paths: Path,
    port: int = 5006,
    address: str = "127.0.0.1",
    show: Annotated[bool, Parameter(negative="--no-show")] = True,
    password: Annotated[str | None, Parameter(env_var="W2VLAB_PASSWORD")] = None,
    allow_remote: bool = False,
    hosts: list[str] | None = None,
    prefix: str = "",
    max_model_mb: float = Limits.model_mb,
) -> None:
    """Serve the dashboard.

    Args:
        paths: Corpora, vector files, benchmarks and run folders to offer in it.
        port: The port to listen on.
        address: Where to listen. Any but loopback needs --password or --allow-remote.
        show: Open it in a browser.
        password: What visitors log in with, under any name.
        allow_remote: Let in everyone who can reach the address, with no login.
        hosts: Another name or URL that visitors reach it by, such as a proxy's. May be repeated.
        prefix: The path to serve under, for a proxy that passes its own path on.
        max_model_mb: The largest vectors that a visitor may train or upload.
    """
    with importing():
        from w2vlab.ui import server

    server.serve(
        paths,
        port=port,
        address=address,
        show=show,
        password=password,
        allow_remote=allow_remote,
        hosts=hosts or (),
        prefix=prefix,
        max_model_mb=max_model_mb,
    )
