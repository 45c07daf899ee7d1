"""Rows as a Markdown table or a chart, and the state of the machine that they came from."""

import threading
from collections.abc import Callable
from html import escape

import numpy as np

from benchmarks.measure import Row, timed
from w2vlab.compiled.jit import noalloc_kernel
from w2vlab.compiled.threads import new_barrier, wait_for_all

_MEETINGS = 50_000
_LABELS, _BARS, _LINE = 370, 360, 22  # Pixels.


def _duration(seconds: float | None) -> str | None:
    if seconds is None:
        return None
    unit, length = next(
        ((u, n) for u, n in (("s", 0.1), ("ms", 1e-4)) if seconds >= n), ("ns", 1e-10)
    )
    value = seconds / length / 10
    return f"{value:,.0f} {unit}" if value >= 100 else f"{value:.3g} {unit}"


def _ratio(row: Row) -> str | None:
    return f"{row.peer_seconds / row.seconds:.3g}x" if row.peer_seconds else None


_COLUMNS: dict[str, Callable[[Row], str | None]] = {
    "": lambda row: row.name,
    "w2vlab": lambda row: _duration(row.seconds),
    "Peer": lambda row: _duration(row.peer_seconds),
    "Ratio": _ratio,
    "Goal": lambda row: row.goal,
    "Memory": lambda row: None if row.megabytes is None else f"{row.megabytes:,.0f} MB",
    "Quality": lambda row: row.quality,
}


def table(rows: list[Row]) -> str:
    columns = {name: cell for name, cell in _COLUMNS.items() if any(map(cell, rows))}
    cells = ([cell(row) or "" for cell in columns.values()] for row in rows)
    return "\n".join(
        f"| {' | '.join(line)} |" for line in (columns, ["---"] * len(columns), *cells)
    )


def chart(groups: list[list[Row]]) -> str:
    """A bar for each row's ratio to its peer, as SVG."""
    ratios = [row.peer_seconds / row.seconds for rows in groups for row in rows]
    scale, y = _BARS / max(*ratios, 20), 2 * _LINE
    marks = [f'<text x="{_LABELS}" y="{_LINE}">Times as fast as gensim.</text>']
    for rows in groups:
        for row in rows:
            name, width = escape(row.name), scale * row.peer_seconds / row.seconds
            marks += [
                f'<text x="{_LABELS - 56}" y="{y + 12}" text-anchor="end">{name}</text>',
                f'<rect x="{_LABELS}" y="{y}" width="{width:.0f}" height="16" fill="#3b76af"/>',
                f'<text x="{_LABELS - 6}" y="{y + 12}" text-anchor="end">{_ratio(row)}</text>',
            ]
            y += _LINE
        y += _LINE // 2
    size = f'width="{_LABELS + _BARS + 60}" height="{y}"'
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    )
    return "\n".join([opening, f'<rect {size} fill="white"/>', *marks, "</svg>\n"])


def meeting_nanoseconds() -> float:
    """How long two threads take to meet. It doubles when their cores share no cache."""

    def meet() -> None:
        barrier = new_barrier(2)
        other = threading.Thread(target=_meet, args=(barrier,))
        other.start()
        _meet(barrier)
        other.join()

    return timed(meet, 3) / _MEETINGS * 1e9


@noalloc_kernel
def _meet(barrier: np.ndarray) -> None:
    for _ in range(_MEETINGS):
        wait_for_all(barrier)
