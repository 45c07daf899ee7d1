"""A student with a calculator, who sees only the page, can work out every number on it."""

import html
import re
from collections import Counter

import numpy as np
import pytest

from w2vlab import SlowMotion
from w2vlab.training.slow_motion import SENTENCES
from w2vlab.ui.tabs.classroom.board import board
from w2vlab.ui.tabs.classroom.stages import Stage
from w2vlab.ui.tabs.classroom.workings import matrices

HALF = 0.000501  # How far a number of three decimals can be from the truth.
ECHOES = "the cat the dog the cat\nthe the dog saw the bird"


def plain(markup):
    text = html.unescape(re.sub(r"<[^>]*>", "", markup))
    return " ".join(text.replace("−", "-").split())


def decimals(text):
    return np.array(re.findall(r"-?\d+\.\d+", text.replace("- ", "-")), float)


class Page:
    def __init__(self, run, step, stage):
        self.html = str(board(run, step, stage, step.before) + matrices(run, step, stage))
        self.text = plain(self.html)
        inputs, outputs = self.tables("matrix")
        self.counts = {name.split()[0]: int(name.split()[1][1:-1]) for name, *_ in inputs}
        self.H = {name.split()[0]: np.array(row, float) for name, *row in inputs}
        self.Z = {name: np.array(row, float) for name, *row in outputs}

    def tables(self, name):
        return [
            [list(map(plain, re.findall("<td>(.*?)</td>", row))) for row in table.split("<tr>")[1:]]
            for table in re.findall(f'class="{name}">(.*?)</table>', self.html)
        ]

    def columns(self, name):
        return list(zip(*self.tables(name)[0][1:], strict=True))

    def line(self, name):
        return plain(re.search(f'class="[^"]*{name}">(.*?)</(p|div)>', self.html)[1])

    def words(self, role):
        return re.findall(f'<span class="[^"]*{role}[^"]*">(.*?)</span>', self.html)

    def number_after(self, words):
        return float(re.search(re.escape(words) + r" (\d+(\.\d+)?)", self.text)[1])


def agree(shown, worked_out, slack=0.0):
    """`slack` is how much the rounding of the numbers that were used can matter."""
    assert np.all(np.abs(np.asarray(shown) - worked_out) <= HALF + slack), (shown, worked_out)


def check_subsampling(page):
    total, sample = sum(page.counts.values()), page.number_after("ζ =")
    assert page.number_after("count /") == total
    for word, count, share, chance in zip(*page.columns("chances"), strict=True):
        assert int(count) == page.counts[word]
        agree(float(share), p := int(count) / total)
        agree(float(chance[:-1]) / 100, min((np.sqrt(p / sample) + 1) * sample / p, 1), 0.0045)


def check_negatives(page):
    (target, *names), labels, _, (_, *powers), (_, *chances) = page.columns("terms")
    assert [target] == page.words("target") and target not in names
    assert labels == ("1", *"0" * int(page.number_after("N =")))
    total = sum(count**0.75 for word, count in page.counts.items() if word != target)
    agree(page.number_after("count¾ /"), total)
    for name, power, chance in zip(names, powers, chances, strict=True):
        agree(float(power), page.counts[name] ** 0.75)
        agree(float(chance[:-1]) / 100, page.counts[name] ** 0.75 / total)


def check_path(page):
    names, labels, _ = page.columns("terms")
    tree = re.search('class="tree">(.*?)</svg>', page.html)[1]
    assert [f"node {node}" for node in re.findall(r">(\d+)</text>", tree)] == list(names)
    assert tuple(re.findall(r">t = (\d)<", tree)) == labels


def check_update(before, after):
    """Returns how often the commonest input and output occur."""
    inputs, alpha = after.words("input"), after.number_after("η =")
    *parts, h = decimals(after.line("hidden-vector")).reshape(-1, 2)
    assert np.array_equal(parts or [h], [before.H[word] for word in inputs])
    agree(h, np.mean(parts or [h], axis=0), HALF)

    names, t, z, *rest = after.columns("terms")
    t, z = np.array(t, int), np.array([*map(decimals, z)])
    scores, sigmoids, losses, rates = np.array(rest, float)
    assert np.array_equal(z, [before.Z[name] for name in names])
    agree(scores, z @ h, HALF * (np.abs(z) + np.abs(h)).sum(axis=1))
    agree(sigmoids, 1 / (1 + np.exp(-scores)), HALF / 4)
    agree(losses, np.log1p(np.exp(np.where(t, -scores, scores))), HALF)
    agree(before.number_after("their sum,"), losses.sum(), HALF * len(t))
    agree(rates, alpha * (t - sigmoids), HALF * alpha)

    *products, move = np.split(decimals(after.line("hidden-move")), range(3, 3 * len(t) + 1, 3))
    assert np.array_equal(products, np.column_stack([rates, z]))
    agree(move, rates @ z, HALF * (np.abs(z) + np.abs(rates)[:, None]).sum(axis=0))

    moves = {}  # Each row's times, its change, and the slack in that.
    for word, times in Counter(inputs).items():
        moves["H", word] = times, times * move, times * HALF
    for name, times in Counter(names).items():
        rate = rates[names.index(name)]
        moves["Z", name] = times, times * rate * h, times * HALF * (abs(rate) + np.abs(h))
    unmoved = {"H": dict(before.H), "Z": dict(before.Z)}
    for label, *vectors in zip(*after.columns("moves"), strict=True):
        matrix, name, marked = re.fullmatch(r"(.): (.*?)(?: ×(\d+))?", label).groups()
        (old, change, new), (times, wanted, slack) = (
            map(decimals, vectors),
            moves.pop((matrix, name)),
        )
        assert int(marked or 1) == times
        agree(change, wanted, slack)
        agree(new, old + change, 2 * HALF)
        assert np.array_equal(old, unmoved[matrix].pop(name))
        assert np.array_equal(new, getattr(after, matrix)[name])
    assert not moves
    for matrix, rows in unmoved.items():
        assert all(np.array_equal(row, getattr(after, matrix)[name]) for name, row in rows.items())
    return max(Counter(inputs).values()), max(Counter(names).values())


@pytest.mark.parametrize("architecture", ["skipgram", "cbow"])
@pytest.mark.parametrize("objective", ["negative_sampling", "hierarchical_softmax"])
@pytest.mark.parametrize(
    ("text", "settings"),
    [
        (SENTENCES, {"subsampling": "centers"}),
        (SENTENCES, {"negative": 7, "window": 5, "alpha": 0.3, "seed": 1}),
        (ECHOES, {"negative": 12, "window": 3, "sample": 0}),
    ],
    ids=["centers", "wide", "echoes"],
)
def test_every_number_follows_from_those_shown(architecture, objective, text, settings):
    run = SlowMotion(text, architecture=architecture, objective=objective, **settings)
    check_terms = check_negatives if objective == "negative_sampling" else check_path
    repeats = []
    for _ in range(3):
        for step in [run.step() for _ in range(12)]:
            if run.settings.sample:
                check_subsampling(Page(run, step, Stage.SUBSAMPLE))
            check_terms(Page(run, step, Stage.TERMS))
            repeats.append(check_update(Page(run, step, Stage.LOSS), Page(run, step, Stage.UPDATE)))
        for _ in range(6):
            run.finish_epoch()
    assert np.abs(step.before.outputs).max() > 0.3
    inputs_repeat, outputs_repeat = np.max(repeats, axis=0) > 1
    assert outputs_repeat == (objective == "negative_sampling")
    assert inputs_repeat or architecture == "skipgram" or text != ECHOES


def test_h_stays_while_every_z_is_zero_though_a_negative_repeats():
    run = SlowMotion("cat chases mice", negative=7)
    page = Page(run, run.step(), Stage.UPDATE)
    names, _, changes, _ = page.columns("moves")
    assert "×" in "".join(names) and changes[0] == "(0.000, 0.000)"
    assert "H stays as it is" in page.line("caption")


def test_a_long_sentence_is_cut_down_to_the_words_around_the_window():
    run = SlowMotion([[f"w{at}" for at in range(60)]], architecture="cbow", window=1, sample=0)
    steps = [run.step() for _ in range(60)]
    for at, shown in (0, range(7)), (30, range(24, 37)), (59, range(53, 60)):
        page = Page(run, steps[at], Stage.PAIR)
        assert [word for word in page.words("") if word[0] == "w"] == [f"w{n}" for n in shown]
        assert page.words("target") == [f"w{at}"]
