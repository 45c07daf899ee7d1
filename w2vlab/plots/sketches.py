"""Small pictures as SVG. They redraw at every keystroke, so each takes microseconds."""

from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from w2vlab.embedding import AnalogyProbe
from w2vlab.plots.style import BLUE, GREEN, GREY, ORANGE
from w2vlab.training import Settings, learning_rate, pair_probability

_WIDTH, _LEFT, _TOP, _BASE = 270, 40, 5, 37
_ROLE_COLORS = {"answer": GREEN, "expected": ORANGE, "other": GREY, "query": GREY}


def schedule(settings: Settings) -> Markup:
    """The learning rate from the first word of the run to the last."""
    done = np.linspace(0, 1, 231)
    rates = np.array([learning_rate(settings, share) for share in done])
    xs, ys = _LEFT + done * (_WIDTH - _LEFT), _BASE - rates / rates.max() * (_BASE - _TOP)
    line = svg_path(list(zip(xs, ys, strict=True)))
    shape = Markup(
        '<path d="{0}V{1}H{2}Z" fill="{3}" opacity=".15"/>'
        '<path d="{0}" fill="none" stroke="{3}" stroke-width="2"/>'
    ).format(line, _BASE, _LEFT, BLUE)
    ends = "0", f"epoch {settings.epochs}"
    return _framed("Learning rate over the run", shape, f"{rates.max():.3g}", *ends)


def window(settings: Settings) -> Markup:
    """The chance that a word is paired with the centre, against its distance."""
    chances = pair_probability(settings.window, settings.window_shape)
    step = (_WIDTH - _LEFT) / len(chances)
    bar = Markup('<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" fill="{}"/>')
    bars = Markup().join(
        bar.format(_LEFT + (place + 0.1) * step, _BASE - height, 0.8 * step, height, BLUE)
        for place, height in enumerate(chances * (_BASE - _TOP))
    )
    ends = "distance 1", str(settings.window)
    return _framed("Pair probability against distance", bars, "100%", *ends)


def parallelogram(probe: AnalogyProbe, width: int = 520, height: int = 300) -> Markup:
    """An analogy in the plane of its three inputs, where the parallelogram has its true shape."""
    places = np.array([(point.x, -point.y) for point in probe.points])
    low, high = places.min(axis=0), places.max(axis=0)
    scale = (np.array([width - 190, height - 60]) / np.maximum(high - low, 1e-6)).min()
    places = (places - (low + high) / 2) * scale + (width / 2 - 10, height / 2)
    a, b, c, query = places[:4]
    parts = [
        Markup('<path d="{}Z" fill="{}" opacity=".08"/>').format(svg_path([a, b, query, c]), BLUE),
        Markup('<path d="{}{}" stroke="{}" stroke-dasharray="4 4"/>').format(
            svg_path([a, c]), svg_path([b, query]), GREY
        ),
        _arrow(a, b),
        _arrow(c, query),
    ]
    taken: list[tuple[float, float]] = []
    drawn = sorted(zip(probe.points, places, strict=True), key=lambda pair: pair[0].role == "other")
    for point, (x, y) in drawn:
        color = _ROLE_COLORS.get(point.role, BLUE)
        radius, fill = 2 if point.role == "other" else 4, "none" if point.role == "query" else color
        dot = Markup('<circle cx="{:.1f}" cy="{:.1f}" r="{}" fill="{}" stroke="{}"/>')
        parts.append(dot.format(x, y, radius + 0.5, fill, color))
        if point.role in ("a", "b", "c", "query"):
            y += 22 if point.role in ("a", "b") else -12
            anchor = "middle"
        else:
            x, y, anchor = x + 9, y + 4, "start"
            crowded = any(abs(x - left) < 70 and abs(y - top) < 14 for left, top in taken)
            if crowded and point.role == "other":
                continue
            y += 14 * crowded
        taken.append((x, y))
        weight = 400 if point.role in ("other", "query") else 600
        parts.append(
            Markup(
                '<text x="{:.1f}" y="{:.1f}" text-anchor="{}" fill="{}" font-weight="{}">{}</text>'
            ).format(x, y, anchor, color, weight, point.label)
        )
    return svg("The analogy as a parallelogram", Markup().join(parts), width, height, 14)


def _arrow(start: np.ndarray, end: np.ndarray) -> Markup:
    along = (end - start) / max(float(np.linalg.norm(end - start)), 1e-6)
    across, tip = np.array([-along[1], along[0]]), end - 6 * along
    head = svg_path([tip - 10 * along + 5 * across, tip, tip - 10 * along - 5 * across])
    return Markup('<path d="{}{}" fill="none" stroke="{}" stroke-width="2"/>').format(
        svg_path([start, tip]), head, BLUE
    )


def svg_path(points: Sequence[Sequence[float] | np.ndarray]) -> str:
    """The `d` attribute of a line through these points."""
    return "M" + "L".join(f"{x:.1f} {y:.1f}" for x, y in points)


def _framed(title: str, shape: Markup, top: str, first: str, last: str) -> Markup:
    axes = Markup(
        '<path d="M{left} 2V{base}H{width}" fill="none" stroke="{grey}"/><g fill="{grey}">'
        '<text x="{beside}" y="11" text-anchor="end">{top}</text>'
        '<text x="{beside}" y="{base}" text-anchor="end">0</text>'
        '<text x="{left}" y="49">{first}</text>'
        '<text x="{width}" y="49" text-anchor="end">{last}</text></g>'
    ).format(
        left=_LEFT, beside=_LEFT - 5, base=_BASE, width=_WIDTH, grey=GREY,
        top=top, first=first, last=last,
    )  # fmt: skip
    return svg(title, shape + axes, _WIDTH, 52, 10)


def svg(title: str, content: Markup, width: int, height: int, font_size: int) -> Markup:
    """A picture that scales with its container. `title` is what a screen reader says."""
    return Markup(
        '<svg role="img" aria-label="{0}" viewBox="0 0 {1} {2}" font-size="{3}" style="display:'
        'block;width:100%;max-width:{4}px;overflow:visible"><title>{0}</title>{5}</svg>'
    ).format(title, width, height, font_size, round(1.3 * width), content)
