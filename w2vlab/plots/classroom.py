"""One step of training as SVG: the vectors in the plane, and the path down the Huffman tree."""

import itertools
from collections.abc import Sequence

import numpy as np
from markupsafe import Markup

from w2vlab.plots.sketches import svg, svg_path
from w2vlab.plots.style import BLUE, GREEN, GREY, RED
from w2vlab.training.slow_motion import SlowMotion, Step
from w2vlab.training.weights import Weights

LABEL_COLORS = RED, GREEN  # Of a term whose σ should be 0, and 1.
_WIDTH, _HEIGHT, _FONT = 440, 380, 13
_ORIGIN = np.array([_WIDTH, _HEIGHT]) / 2
_LONGEST_LABEL, _MOST_LISTED = 14, 3
_GLIDE = Markup(
    "<style>@keyframes glide { from { transform: translate(var(--x), var(--y)) } }"
    "@media not (prefers-reduced-motion) { .glide { animation: glide .4s ease-out } }</style>"
)


def plane(
    run: SlowMotion,
    weights: Weights | None = None,
    since: Weights | None = None,
    hidden: np.ndarray | None = None,
    terms: Step | None = None,
) -> Markup:
    """The first two columns of H as dots and of Z as diamonds, by default as they are now.

    since: earlier weights, from which each row that has moved glides and leaves a trail.
    hidden: h, to draw as a line from the origin.
    terms: a step whose rows of Z are picked out.
    """
    weights = weights or run.weights
    earlier = since or weights
    matrices = weights.inputs, weights.outputs, earlier.inputs, earlier.outputs
    # In whole halves, so that the view holds still between steps.
    reach = np.ceil(2 * max(np.abs(matrix[:, :2]).max() for matrix in matrices)) / 2
    scale = np.array([1, -1]) * (_HEIGHT / 2 - 14) / reach
    inputs, outputs, old_inputs, old_outputs = (_ORIGIN + m[:, :2] * scale for m in matrices)
    colors = {} if terms is None else dict(zip(terms.rows, _colors(terms), strict=True))

    parts = [_GLIDE, _axes(reach, scale[0])]
    named = [(run.output_names[row], outputs[row], color) for row, color in colors.items()]
    if hidden is not None:
        named.append(("h", _ORIGIN + hidden[:2] * scale, BLUE))
    parts += [_ray(place, color) for _, place, color in named]
    for row, (place, old) in enumerate(zip(outputs, old_outputs, strict=True)):
        color = colors.get(row, GREY)
        diamond = Markup(
            '<path d="{}m0-5l5 5-5 5-5-5z" fill="none" stroke="{}" stroke-width="{}"/>'
        )
        mark = diamond.format(svg_path([place]), color, 2 if row in colors else 0.8)
        parts.append(_arriving(mark, f"z: {run.output_names[row]}", old, place, color))
    for word, place, old in zip(run.words, inputs, old_inputs, strict=True):
        dot = Markup('<circle cx="{:.1f}" cy="{:.1f}" r="4" fill="{}"/>').format(*place, BLUE)
        parts.append(_arriving(dot, f"h: {word}", old, place, BLUE))

    words = [(word, place, "currentColor") for word, place in zip(run.words, inputs, strict=True)]
    parts += _labels(named + words, np.vstack([inputs, outputs[list(colors)]]))
    return svg("The vectors in the plane", Markup().join(parts), _WIDTH, _HEIGHT, _FONT)


def huffman_path(run: SlowMotion, step: Step) -> Markup:
    """The way from the root to the target. Each branch not taken lists the words under it."""
    under: dict[tuple[int, bool], list[str]] = {}
    for word, path in zip(run.words, run.paths, strict=True):
        for node, turn in zip(*path, strict=True):
            under.setdefault((node, turn > 0), []).append(_short(word, 9))

    stride = 76
    fork = Markup(
        '<path d="M{x} 24m13 0h{gap}" stroke="{color}" stroke-width="2"/>'
        '<path d="M{x} 37v20" stroke="{grey}"/>'
        '<circle cx="{x}" cy="24" r="13" fill="none" stroke="{color}" stroke-width="2"/>'
    )
    parts = []
    for depth, (node, label) in enumerate(zip(step.rows, step.labels, strict=True)):
        x, color, others = 34 + depth * stride, LABEL_COLORS[label], under[node, not label]
        if len(others) > _MOST_LISTED:
            others = [*others[: _MOST_LISTED - 1], f"+{len(others) - _MOST_LISTED + 1} more"]
        parts += [
            fork.format(x=x, gap=stride - 26, color=color, grey=GREY),
            _text(str(node), x, 28.5, "currentColor"),
            _text(f"t = {label}", x + stride / 2, 17, color),
            *(_text(word, x, 71 + 15 * line, GREY) for line, word in enumerate(others)),
        ]
    end, target = 25 + len(step.rows) * stride, step.place.words[step.place.target]
    parts.append(_text(_short(target), end, 28.5, "currentColor", "start"))
    title = "The path from the root of the Huffman tree"
    width = end + 8 * len(_short(target)) + 10
    picture = svg(title, Markup().join(parts), width, 106, _FONT)
    # It may shrink a little to fit a phone, but its words stay legible.
    frame = Markup('<div style="max-width: {}px; min-width: {:.0f}px">{}</div>')
    return frame.format(width, 0.75 * width, picture)


def _colors(step: Step) -> list[str]:
    return [LABEL_COLORS[label] for label in step.labels]


def _axes(reach: float, pixels: float) -> Markup:
    (x, y), end = _ORIGIN, reach * pixels
    lines = Markup('<path d="M0 {0}H{1}M{2} 0V{3}M{4} {0}v5M{2} {5}h-5" stroke="#8886"/>')
    return (
        lines.format(y, _WIDTH, x, _HEIGHT, x + end, y - end)
        + _text(f"{reach:g}", x + end, y + 18, GREY)
        + _text(f"{reach:g}", x - 9, y - end + 4, GREY, "end")
    )


def _ray(end: np.ndarray, color: str) -> Markup:
    line = Markup('<path d="{}" stroke="{}" stroke-width="2" opacity=".55"/>')
    return line.format(svg_path([_ORIGIN, end]), color)


def _arriving(mark: Markup, title: str, old: np.ndarray, place: np.ndarray, color: str) -> Markup:
    mark = Markup("<title>{}</title>{}").format(title, mark)
    if np.array_equal(old, place):
        return Markup("<g>{}</g>").format(mark)
    return Markup(
        '<path d="{}" stroke="{}" stroke-width="5" stroke-linecap="round" opacity=".25"/>'
        '<g class="glide" style="--x: {:.1f}px; --y: {:.1f}px">{}</g>'
    ).format(svg_path([old, place]), color, *(old - place), mark)


def _labels(entries: Sequence[tuple[str, np.ndarray, str]], dots: np.ndarray) -> list[Markup]:
    """Each label in the nearest free spot, tied to its mark if that is far. A crowd loses some."""
    # Boxes, as a centre and half a size.
    centers, halves, parts = [*dots], [np.array([4.0, 4.0])] * len(dots), []
    for word, place, color in entries:
        label = _short(word)
        half = np.array([sum(6.5 if ord(char) > 0x2E80 else 3.4 for char in label) + 1, 7])
        outward = 1 if place[0] >= _ORIGIN[0] else -1
        offsets = itertools.product((0, -14, 14, -28, 28, -42, 42), (outward, -outward))
        spots = place + np.array([(side * (half[0] + 7), rise) for rise, side in offsets])
        clear = (np.abs(spots[:, None] - centers) >= half + halves).any(axis=2).all(axis=1)
        clear &= (np.abs(spots - _ORIGIN) <= _ORIGIN + 4 - half).all(axis=1)
        if not clear.any():
            continue
        x, y = spot = spots[clear.argmax()]
        centers.append(spot)
        halves.append(half)
        if y != place[1]:
            edge = x - np.sign(x - place[0]) * half[0], y
            parts.append(Markup('<path d="{}" stroke="#8888"/>').format(svg_path([place, edge])))
        parts.append(_text(label, x, y + 4, color))
    return parts


def _text(words: str, x: float, y: float, color: str, anchor: str = "middle") -> Markup:
    tag = Markup('<text x="{:.1f}" y="{:.1f}" fill="{}" text-anchor="{}">{}</text>')
    return tag.format(x, y, color, anchor, words)


def _short(word: str, most: int = _LONGEST_LABEL) -> str:
    return str(word) if len(word) <= most else word[: most - 1] + "…"
