"""A step as HTML, revealed as far as one stage."""

from collections.abc import Iterable, Sequence

import numpy as np
from markupsafe import Markup

from w2vlab.plots.classroom import LABEL_COLORS, huffman_path, plane
from w2vlab.plots.style import BLUE, GREEN, ORANGE, PURPLE, RED
from w2vlab.training import keep_probability, noise_distribution
from w2vlab.training.slow_motion import SlowMotion, Step
from w2vlab.training.weights import Weights
from w2vlab.ui.tabs.classroom.stages import Stage, caption
from w2vlab.ui.widgets import text

STYLE = f"""
.stages {{ display: flex; flex-wrap: wrap; gap: 4px 0; margin: 0 0 10px; padding: 0; }}
.stages li {{ flex: 1; padding: 3px 14px; list-style: none; text-align: center; white-space: nowrap;
  font-size: 13px; background: #8882; opacity: .7;
  clip-path: polygon(0 0, calc(100% - 9px) 0, 100% 50%, calc(100% - 9px) 100%, 0 100%, 9px 50%); }}
.stages .done {{ background: {BLUE}38; opacity: 1; }}
.stages [aria-current] {{ background: {BLUE}; color: #fff; opacity: 1; font-weight: 600; }}
.board {{ display: flex; flex-wrap: wrap; gap: 8px 28px; align-items: start;
  min-height: 470px; }}
.story {{ flex: 3 1 440px; min-width: 0; }} .plane {{ flex: 5 1 260px; }}
.sentence {{ display: flex; flex-wrap: wrap; gap: 4px; margin: 4px 0 8px; max-height: 170px;
  overflow-y: auto; }}
.sentence > div {{ min-width: 46px; text-align: center; }}
.sentence span {{ display: block; padding: 2px 9px; font-size: 18px; border-radius: 6px;
  border: 2px solid transparent; background: #8881; }}
.sentence .dropped {{ text-decoration: line-through; opacity: .45; }}
.sentence .window {{ background: {ORANGE}38; opacity: 1; }}
.sentence .center {{ font-weight: 700; background: #8884; }}
.sentence .input {{ border-color: {BLUE}; }} .sentence .target {{ border-color: {GREEN}; }}
.caption {{ min-height: 42px; margin-bottom: 8px; }}
.story table {{ margin-top: 8px; table-layout: fixed; }}
.story td:not(:first-child) {{ white-space: nowrap; }}
.terms th:nth-child(1) {{ width: 17%; }} .terms th:nth-child(2) {{ width: 4%; }}
.terms th:nth-child(3) {{ width: 24%; }}
.matrix {{ max-height: 400px; overflow-y: auto; }}
.matrix table {{ table-layout: fixed; }} .matrix td {{ padding: 1px 4px 1px 0; }}
.cell {{ display: block; padding-right: 8px; text-align: right; border-radius: 3px; }}
"""
_KEY = Markup(
    '<div class="help"><b style="color: {}">●</b> a row of H, the word\'s vector &emsp;'
    "◇ a row of Z &emsp;"
    '<b style="color: {}">◇</b> t = 1 &emsp;<b style="color: {}">◇</b> t = 0</div>'
).format(BLUE, GREEN, RED)


def board(run: SlowMotion, step: Step, stage: Stage, since: Weights) -> Markup:
    """The stages, the story so far and the plane. At the update, rows glide from `since`."""
    story = [
        _sentence(run, step, stage),
        Markup('<div class="notice info caption">{}</div>').format(
            caption(stage, step, run.settings)
        ),
    ]
    if stage >= Stage.PAIR:
        story.append(Markup("<p>{} = {}</p>").format(_tinted("h", BLUE), _vector(step.hidden)))
    if Stage.TERMS <= stage < Stage.UPDATE and not run.settings.applies("negative"):
        story.append(huffman_path(run, step))
    if stage >= Stage.TERMS:
        story.append(_terms(run, step, stage))
    if stage is Stage.UPDATE:
        story.append(_moves(run, step))
        hidden = step.after.inputs[step.input_rows].mean(axis=0)
        picture = plane(run, step.after, since, hidden, step)
    else:
        shown = step.hidden if stage >= Stage.PAIR else None
        picture = plane(run, step.before, None, shown, step if stage >= Stage.TERMS else None)
    return Markup(
        '<ol class="stages">{}</ol><div class="board"><div class="story">{}</div>'
        '<div class="plane" data-fresh="{}">{}{}</div></div>'
    ).format(_stages(run, stage), Markup().join(story), f"{step.number} {stage}", picture, _KEY)


def matrices(run: SlowMotion, step: Step, stage: Stage) -> Markup:
    """All of H and Z, with the rows that the step uses picked out."""
    weights = step.after if stage is Stage.UPDATE else step.before
    inputs = dict.fromkeys(step.input_rows if stage >= Stage.PAIR else (), BLUE)
    outputs = _term_colors(step) if stage >= Stage.TERMS else {}
    blocks = (
        text.heading("H, the input vectors", "What training is for")
        + _matrix(run.words, weights.inputs, inputs),
        text.heading("Z, the output vectors", "Only used to train H")
        + _matrix(run.output_names, weights.outputs, outputs),
    )
    return text.columns(blocks, 190)


def _stages(run: SlowMotion, current: Stage) -> Markup:
    def item(stage: Stage) -> Markup:
        state = 'aria-current="step"' if stage is current else 'class="done"' * (stage < current)
        return Markup("<li {}>{} {}</li>").format(
            Markup(state), stage + 1, stage.label(run.settings)
        )

    return Markup().join(map(item, Stage))


def _sentence(run: SlowMotion, step: Step, stage: Stage) -> Markup:
    place = step.place
    chances = keep_probability(run.corpus.frequencies, run.settings.sample)
    roles: dict[str, Sequence[int]] = {}
    if stage >= Stage.WINDOW:
        roles |= {"center": [place.center], "window": place.window}
    if stage >= Stage.PAIR:
        roles |= {"input": place.inputs, "target": [place.target]}
    tokens = []
    for position, word in enumerate(place.words):
        own = [role for role, positions in roles.items() if position in positions]
        if stage is Stage.SUBSAMPLE:
            note = f"{chances[run.words.index(word)]:.0%}"
        else:
            note = own[-1].replace("center", "centre") if own else "\N{NO-BREAK SPACE}"
        classes = " ".join(own + ["dropped"] * (position not in place.kept))
        token = Markup('<div><span class="{}">{}</span>{}</div>')
        tokens.append(token.format(classes, word, text.hint(note)))
    where = (
        f"Epoch {step.epoch} · sentence {place.sentence + 1} of {run.corpus.n_sentences} · "
        f"prediction {step.number:,}"
    )
    return text.hint(where) + Markup('<div class="sentence">{}</div>').format(Markup().join(tokens))


def _terms(run: SlowMotion, step: Step, stage: Stage) -> Markup:
    """Columns fill in as their stages come."""
    colors = _term_colors(step)
    columns: list[tuple[str, Stage, Iterable[object]]] = [
        ("Row of Z", Stage.TERMS, map(_tinted, step.names, map(colors.get, step.rows))),
        ("t", Stage.TERMS, step.labels),
        ("z", Stage.TERMS, map(_vector, step.before.outputs[step.rows])),
        ("h·z", Stage.SCORES, map(_number, step.scores)),
        ("σ(h·z)", Stage.SCORES, map(_number, step.sigmoids)),
        ("Loss", Stage.LOSS, map(_number, step.losses)),
        ("η(t − σ)", Stage.UPDATE, map(_number, run.settings.alpha * step.errors)),
    ]
    if stage is Stage.TERMS and run.settings.applies("negative"):
        chances = noise_distribution(run.corpus.frequencies)
        chances /= 1 - chances[step.rows[0]]  # The target itself is never a negative.
        columns[3] = "Chance", Stage.TERMS, ["", *map(text.percent, chances[step.rows[1:]])]
    cells = [list(values) if stage >= due else [""] * len(step.rows) for _, due, values in columns]
    headers = [header if stage >= due else "" for header, due, _ in columns]
    table = text.small_table(headers, zip(*cells, strict=True))
    return Markup('<div class="terms">{}</div>').format(table)


def _moves(run: SlowMotion, step: Step) -> Markup:
    def moved(name: str, color: str, old: np.ndarray, new: np.ndarray) -> list[str]:
        return [_tinted(name, color), _vector(old), _vector(new - old), _vector(new)]

    before, after = step.before, step.after
    rows = [
        moved(f"H: {run.words[row]}", BLUE, before.inputs[row], after.inputs[row])
        for row in dict.fromkeys(step.input_rows)
    ] + [
        moved(f"Z: {run.output_names[row]}", color, before.outputs[row], after.outputs[row])
        for row, color in _term_colors(step).items()
    ]
    table = text.small_table(["Row", "Before", "+ change", "= after"], rows)
    if len(rows) < len(step.input_rows) + len(step.rows):
        table += text.hint("A row that occurs twice moves twice.")
    return table


def _matrix(names: Sequence[str], matrix: np.ndarray, colors: dict[int, str]) -> Markup:
    cell = Markup('<span class="cell" style="background: {}{:02x}">{}</span>')

    def shaded(value: float) -> Markup:
        opacity = round(130 * np.tanh(abs(value) / 2))
        return cell.format(ORANGE if value > 0 else PURPLE, opacity, _number(value))

    rows = (
        [_tinted(name, colors[row]) if row in colors else name, *map(shaded, matrix[row])]
        for row, name in enumerate(names)
    )
    return Markup('<div class="matrix">{}</div>').format(text.small_table((), rows))


def _term_colors(step: Step) -> dict[int, str]:
    return {row: LABEL_COLORS[label] for row, label in zip(step.rows, step.labels, strict=True)}


def _tinted(name: str, color: str | None) -> Markup:
    return Markup('<b style="color: {}">{}</b>').format(color, name)


def _number(value: float) -> str:
    return f"{value:z.3f}".replace("-", "−")


def _vector(values: np.ndarray) -> str:
    return f"({', '.join(map(_number, values))})"
