"""The numbers of a step, laid out so that each can be worked out from those before it."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
from markupsafe import Markup

from w2vlab.plots.classroom import LABEL_COLORS, huffman_path
from w2vlab.plots.style import BLUE, ORANGE, PURPLE
from w2vlab.training.slow_motion import SlowMotion, Step
from w2vlab.ui.tabs.classroom.stages import Stage
from w2vlab.ui.widgets import text

_SUM = Markup(" + ")


def workings(run: SlowMotion, step: Step, stage: Stage) -> Markup:
    """What has been worked out by this stage."""
    parts = []
    if stage is Stage.SUBSAMPLE and run.settings.sample:
        parts.append(_keep_chances(run, step))
    if stage >= Stage.PAIR:
        parts.append(_hidden(step))
    if Stage.TERMS <= stage < Stage.UPDATE and not run.settings.applies("negative"):
        parts.append(text.tag("div", huffman_path(run, step), class_="tree"))
    if stage is Stage.TERMS and run.settings.applies("negative"):
        parts.append(_draws(run, step))
    elif stage >= Stage.TERMS:
        parts.append(_terms(run, step, stage))
    if stage is Stage.UPDATE:
        parts += [_hidden_move(run, step), _moves(run, step)]
    if stage >= Stage.SCORES:
        parts.append(text.hint("Numbers are shown rounded, so your last digits may differ."))
    return Markup().join(parts)


def matrices(run: SlowMotion, step: Step, stage: Stage) -> Markup:
    """All of H and Z, with the rows that the step uses picked out."""
    weights = step.after if stage is Stage.UPDATE else step.before
    inputs = dict.fromkeys(step.input_rows if stage >= Stage.PAIR else (), BLUE)
    outputs = _term_colors(step) if stage >= Stage.TERMS else {}
    counted = (
        name + text.tag("span", f" ({count})", class_="help")
        for name, count in zip(_names(run.words, inputs), run.corpus.frequencies, strict=True)
    )
    blocks = (
        text.heading("H, the input vectors", "What training is for, with each word's count")
        + _matrix(counted, weights.inputs),
        text.heading("Z, the output vectors", "Only used to train H")
        + _matrix(_names(run.output_names, outputs), weights.outputs),
    )
    return text.columns(blocks, 190)


def _keep_chances(run: SlowMotion, step: Step) -> Markup:
    counts, total = run.corpus.frequencies, run.corpus.n_tokens
    rows = (
        [run.words[row], counts[row], _number(counts[row] / total), f"{run.keep_chances[row]:.0%}"]
        for row in map(run.words.index, dict.fromkeys(step.place.words))
    )
    table = text.small_table(["Word", "Count", f"P = count / {total}", "Chance"], rows)
    formula = f"The chance is (√(P/ζ) + 1)·ζ/P with ζ = {run.settings.sample:g}, up to 100%."
    return text.tag("div", table, class_="chances") + text.hint(formula)


def _hidden(step: Step) -> Markup:
    parts = [_tinted("h", BLUE), _vector(step.hidden)]
    if len(rows := step.before.inputs[step.input_rows]) > 1:
        mean = Markup("[{}] / {}").format(_SUM.join(map(_vector, rows)), len(rows))
        parts.insert(1, mean)
    return text.tag("p", Markup(" = ").join(parts), class_="hidden-vector")


def _draws(run: SlowMotion, step: Step) -> Markup:
    """How likely each of the negatives was."""
    counts, (target, *negatives) = run.corpus.frequencies, step.rows
    shares = counts**run.settings.ns_exponent
    total = shares.sum() - shares[target]
    power = Markup("count<sup>¾</sup>")
    columns = _rows_and_labels(step) | {
        power.capitalize(): ["", *map(_number, shares[negatives])],
        "Chance": ["", *map(text.percent, shares[negatives] / total)],
    }
    formula = Markup("The chance is {0} / {1}, the sum of {0} for all words but the target.")
    return _by_term(columns) + text.hint(formula.format(power, _number(total)) if negatives else "")


def _terms(run: SlowMotion, step: Step, stage: Stage) -> Markup:
    """Columns fill in as their stages come."""
    later = [
        ("h·z", Stage.SCORES, step.scores),
        ("σ(h·z)", Stage.SCORES, step.sigmoids),
        ("Loss", Stage.LOSS, step.losses),
        ("η(t − σ)", Stage.UPDATE, run.settings.alpha * step.errors),
    ]
    shown = {header: map(_number, values) for header, due, values in later if stage >= due}
    return _by_term(_rows_and_labels(step) | shown)


def _rows_and_labels(step: Step) -> dict[str, Iterable[object]]:
    return {
        "Row of Z": map(_tinted, step.names, map(_term_colors(step).__getitem__, step.rows)),
        "t": step.labels,
        "z": map(_vector, step.before.outputs[step.rows]),
    }


def _by_term(columns: dict[str, Iterable[object]]) -> Markup:
    table = text.small_table(list(columns), zip(*columns.values(), strict=True))
    return text.tag("div", table, class_="terms")


def _hidden_move(run: SlowMotion, step: Step) -> Markup:
    rates, vectors = run.settings.alpha * step.errors, step.before.outputs[step.rows]
    products = (f"{_number(rate)}·{_vector(z)}" for rate, z in zip(rates, vectors, strict=True))
    total = _SUM.join(products).replace("+ −", "−\N{NO-BREAK SPACE}")
    line = Markup("{} = {} = {}").format(_tinted("Δh", BLUE), total, _vector(rates @ vectors))
    return text.tag("p", line, class_="hidden-move")


def _moves(run: SlowMotion, step: Step) -> Markup:
    before, after, colors = step.before, step.after, _term_colors(step)
    moved = [
        (f"H: {run.words[row]}", times, BLUE, before.inputs[row], after.inputs[row])
        for row, times in Counter(step.input_rows).items()
    ] + [
        (f"Z: {run.output_names[row]}", times, colors[row], before.outputs[row], after.outputs[row])
        for row, times in Counter(step.rows).items()
    ]
    rows = (
        [_tinted(name, color) + f" ×{times}" * (times > 1), *map(_vector, (old, new - old, new))]
        for name, times, color, old, new in moved
    )
    table = text.small_table(["Row", "Before", "+ change", "= after"], rows)
    if len(moved) < len(step.input_rows) + len(step.rows):
        table += text.hint("A row marked × occurs that many times, and gets its move each time.")
    return text.tag("div", table, class_="moves")


def _matrix(names: Iterable[str], matrix: np.ndarray) -> Markup:
    cell = Markup('<span class="cell" style="background: {}{:02x}">{}</span>')

    def shaded(value: float) -> Markup:
        opacity = round(130 * np.tanh(abs(value) / 2))
        return cell.format(ORANGE if value > 0 else PURPLE, opacity, _number(value))

    rows = ([name, *map(shaded, values)] for name, values in zip(names, matrix, strict=True))
    return text.tag("div", text.small_table((), rows), class_="matrix")


def _names(names: Sequence[str], colors: dict[int, str]) -> list[Markup]:
    return [
        _tinted(name, colors[row]) if row in colors else Markup.escape(name)
        for row, name in enumerate(names)
    ]


def _term_colors(step: Step) -> dict[int, str]:
    return {row: LABEL_COLORS[label] for row, label in zip(step.rows, step.labels, strict=True)}


def _tinted(name: str, color: str) -> Markup:
    return Markup('<b style="color: {}">{}</b>').format(color, name)


def _number(value: float) -> str:
    return f"{value:z.3f}".replace("-", "−")


def _vector(values: np.ndarray) -> str:
    return "({})".format(",\N{NO-BREAK SPACE}".join(map(_number, values)))
