"""A step as HTML, revealed as far as one stage."""

from collections.abc import Sequence

from markupsafe import Markup

from w2vlab.plots.classroom import plane
from w2vlab.plots.style import BLUE, GREEN, ORANGE, RED
from w2vlab.training.reference import hidden_vector
from w2vlab.training.slow_motion import SlowMotion, Step
from w2vlab.training.weights import Weights
from w2vlab.ui.tabs.classroom.stages import Stage, caption
from w2vlab.ui.tabs.classroom.workings import workings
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
.sentence {{ display: flex; flex-wrap: wrap; gap: 4px; margin: 4px 0 8px; }}
.sentence > div {{ min-width: 46px; text-align: center; }}
.sentence span {{ display: block; padding: 2px 9px; font-size: 18px; border-radius: 6px;
  border: 2px solid transparent; background: #8881; }}
.sentence .dropped {{ text-decoration: line-through; opacity: .45; }}
.sentence .window {{ background: {ORANGE}38; opacity: 1; }}
.sentence .center {{ font-weight: 700; background: #8884; }}
.sentence .input {{ border-color: {BLUE}; }} .sentence .target {{ border-color: {GREEN}; }}
.caption {{ min-height: 42px; margin-bottom: 8px; }}
.story p {{ margin: 6px 0; }} .story .help {{ margin-top: 3px; }}
.story :is(th, td:not(:first-child)) {{ white-space: nowrap; }}
.story td:first-child {{ overflow-wrap: anywhere; min-width: 5em; }}
.story .table {{ margin-top: 8px; }}
/* Not stretched, so that the columns stay where they are while more are added. */
@media (min-width: 761px) {{
  .terms table {{ width: auto; }} .terms :is(th, td) {{ padding-right: min(22px, 1.4vw); }}
}}
.chances {{ max-height: 260px; overflow-y: auto; }}
.tree {{ overflow-x: auto; }}
.hidden-move {{ font-size: 13px; }}
.key {{ display: flex; flex-wrap: wrap; gap: 0 14px; }}
.stride {{ display: flex; gap: 10px; align-items: center; }}
.matrix {{ max-height: 400px; overflow-y: auto; }}
.matrix table {{ table-layout: fixed; }} .matrix td {{ padding: 1px 4px 1px 0; }}
.matrix td:first-child {{ width: 40%; overflow-wrap: anywhere; }}
.cell {{ display: block; padding-right: 8px; text-align: right; border-radius: 3px; }}
"""
_WORDS_BESIDE_WINDOW = 5  # The rest of a long sentence would push the numbers off the screen.
_KEY = Markup(
    '<div class="help key"><span><b style="color: {}">●</b> a row of H, the word\'s vector</span>'
    '<span>◇ a row of Z</span><span><b style="color: {}">◇</b> t = 1</span>'
    '<span><b style="color: {}">◇</b> t = 0</span></div>'
).format(BLUE, GREEN, RED)


def board(run: SlowMotion, step: Step, stage: Stage, since: Weights) -> Markup:
    """The stages, the story so far and the plane. At the update, rows glide from `since`."""
    story = [
        _sentence(run, step, stage),
        Markup('<div class="notice info caption">{}</div>').format(
            caption(stage, step, run.settings)
        ),
        workings(run, step, stage),
    ]
    if stage is Stage.UPDATE:
        hidden = hidden_vector(step.after.inputs, step.input_rows)
        picture = plane(run, step.after, since, hidden, step)
    else:
        shown = step.hidden if stage >= Stage.PAIR else None
        picture = plane(run, step.before, None, shown, step if stage >= Stage.TERMS else None)
    return Markup(
        '<ol class="stages">{}</ol><div class="board"><div class="story">{}</div>'
        '<div class="plane" data-fresh="{}">{}{}</div></div>'
    ).format(_stages(run, stage), Markup().join(story), f"{step.number} {stage}", picture, _KEY)


def _stages(run: SlowMotion, current: Stage) -> Markup:
    def item(stage: Stage) -> Markup:
        state = 'aria-current="step"' if stage is current else 'class="done"' * (stage < current)
        return Markup("<li {}>{} {}</li>").format(
            Markup(state), stage + 1, stage.label(run.settings)
        )

    return Markup().join(map(item, Stage))


def _sentence(run: SlowMotion, step: Step, stage: Stage) -> Markup:
    place = step.place
    roles: dict[str, Sequence[int]] = {}
    if stage >= Stage.WINDOW:
        roles |= {"center": [place.center], "window": place.window}
    if stage >= Stage.PAIR:
        roles |= {"input": place.inputs, "target": [place.target]}
    tokens = []
    for position, word in enumerate(place.words):
        own = [role for role, positions in roles.items() if position in positions]
        if stage is Stage.SUBSAMPLE:
            note = f"{run.keep_chances[run.words.index(word)]:.0%}"
        else:
            note = own[-1].replace("center", "centre") if own else "\N{NO-BREAK SPACE}"
        classes = " ".join(own + ["dropped"] * (position not in place.kept))
        token = Markup('<div><span class="{}">{}</span>{}</div>')
        tokens.append(token.format(classes, word, text.hint(note)))
    if stage >= Stage.WINDOW:
        start = max(min(place.center, *place.window) - _WORDS_BESIDE_WINDOW, 0)
        stop = max(place.center, *place.window) + 1 + _WORDS_BESIDE_WINDOW
        cut = [Markup("<div>…</div>")]
        tokens = cut * (start > 0) + tokens[start:stop] + cut * (stop < len(tokens))
    where = (
        f"Epoch {step.epoch} · sentence {place.sentence + 1} of {run.corpus.n_sentences} · "
        f"prediction {step.number:,}"
    )
    return text.hint(where) + Markup('<div class="sentence">{}</div>').format(Markup().join(tokens))
