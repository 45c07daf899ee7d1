"""The Explore tab's views and the report, in a browser, on a workspace of their own."""

import itertools
import re
from types import SimpleNamespace

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.ui.using import (
    cells,
    choose,
    download,
    lasso,
    press,
    see,
    slide,
)
from w2vlab import Corpus, Word2Vec, compare, save_tuning, why_close
from w2vlab.embedding.passages import nearest_passages
from w2vlab.experiments import stability
from w2vlab.runs import workspace
from w2vlab.runs.labels import run_id

HOSTILE = "</script><img/src=x/onerror=alert(1)>"
LABELS = """() => [...Bokeh.documents[0].all_models].flatMap(model => model.data?.text ?? [])"""
# The dashboard, or with ?alone=1 the components by themselves: one server starts sooner than two.
SCRIPT = """
import panel as pn
from w2vlab import Word2Vec, ui
from w2vlab.ui.server import page

if "alone" in pn.state.session_args:
    model = Word2Vec.load({folder!r})
    views = [ui.MapView(model.vectors), ui.WhyView(model), ui.ReplayView(model.run)]
    views += [ui.TrustView(model), ui.CompareView(model, model.vectors)]
    pn.Column(*views, width=1100).servable()
else:
    page([{offered!r}]).servable()
"""


@pytest.fixture(scope="module")
def lab(browser, serve, tmp_path_factory):
    """Runs on a text that the dashboard offers, and one on a text that it does not."""
    folder = tmp_path_factory.mktemp("explore")
    with pytest.MonkeyPatch.context() as patch:
        lines = map(" ".join, itertools.islice(Corpus.load("demo").sentences(), 12_000))
        text = re.sub(r"\bking\b", f"king {HOSTILE}", "\n".join(lines))
        (folder / "offered.txt").write_text(text)
        (folder / "private.txt").write_text(text[:100_000])
        patch.setenv("W2VLAB_HOME", str(folder / "home"))

        def fit(name, follow=(), **settings):
            corpus = Corpus.load(folder / name, tokenizer="whitespace")
            model = Word2Vec(epochs=4, **settings)
            return model.fit(corpus, "demo", follow=follow, save=True, progress=False)

        model = fit("offered.txt", ["man woman king queen", HOSTILE])
        narrow, private = fit("offered.txt", window=1), fit("private.txt")
        save_tuning(model.finetune(epochs=2, similarity=()), parent=model.run)
        script = SCRIPT.format(folder=str(private.run.folder), offered=str(folder / "offered.txt"))
        (folder / "lab.py").write_text(script)
        url = serve(folder / "lab.py")
        yield SimpleNamespace(url=url, model=model, narrow=narrow)


def explore(page, lab, model, view=None, query=""):
    page.goto(f"{lab.url}?tab=explore&run={run_id(model.run)}{query}")
    if view:
        press(page, view)


def table_rows(page):
    return [row.split("\t") for row in page.locator("tr:has(td):visible").all_inner_texts()]


def test_the_map_is_searched_lassoed_and_laid_out_again(lab, page):
    vectors = lab.model.vectors
    explore(page, lab, lab.model)
    page.wait_for_function(f"window.Bokeh?.documents[0] && ({LABELS})().includes('king')")
    assert 20 < len(page.evaluate(LABELS)) < 250
    page.get_by_label("Find a word").first.fill("Paris")
    expect(page.get_by_text("Nearest to paris")).to_be_visible()
    page.wait_for_function(f"({LABELS})().includes('paris')")
    words, cosines = (max(page.plotted(name), key=len) for name in ("word", "cosine"))
    assert cosines == pytest.approx([vectors.similarity("paris", x) for x in words], abs=1e-6)

    lasso(page)
    expect(page.get_by_text(re.compile(r"\d lassoed"))).to_be_visible()
    lassoed = pd.read_csv(download(page, "CSV").path(), keep_default_na=False)
    xs = pd.Series(max(page.plotted("x"), key=len), index=words)
    inside = xs.index.isin(lassoed["word"])
    assert 0 < inside.sum() < len(words) and xs[inside].max() <= xs[~inside].median()

    choose(page, "Words", "30 around")
    choose(page, "Layout", "t-SNE")
    see(page, "t-SNE keeps neighbours together")
    choose(page, "Layout", "My own axes")
    expect(page.get_by_text("A place is a word's cosine")).to_be_visible()
    page.get_by_label("Left").first.fill("zzzz")
    expect(page.get_by_text("'zzzz' is not in the vocabulary")).to_be_visible()


def test_why_marks_real_passages_and_keeps_private_text_private(lab, page):
    explore(page, lab, lab.model, "Why close?")
    expect(page.get_by_text("The company they share")).to_be_visible()
    page.get_by_label("Second word").first.fill("prince")
    expect(page.get_by_text("Occurrences of prince")).to_be_visible()
    evidence = why_close(
        lab.model.run.corpus(), "king", "prince", window=lab.model.window, min_count=5
    )
    assert [row[0].split()[0] for row in table_rows(page)] == evidence.contexts["context"].tolist()
    context = evidence.contexts["context"][0]
    marked = page.locator("tr:has(td):visible").first.locator("mark").all_inner_texts()
    assert sorted(marked) == sorted([context] * 3 + ["king", "prince"])
    assert HOSTILE in table_rows(page)[0][1] and page.locator("table img").count() == 0

    page.get_by_label("Second word").first.fill("the")
    choose(page, "Vectors", "private.txt")
    expect(page.get_by_text("which this dashboard does not offer")).to_be_visible()
    assert page.locator("mark").count() == 0


def test_search_lists_passages_as_text_and_keeps_private_text_private(lab, page):
    explore(page, lab, lab.model, "Search")
    page.get_by_label("Phrase").fill("King zzyzx")
    expect(page.get_by_text("for lack of a vector: zzyzx")).to_be_visible()
    found = nearest_passages(lab.model.vectors, lab.model.run.corpus(), "King")
    assert [row[1] for row in table_rows(page)] == [" ".join(words) for words, _ in found]
    assert HOSTILE in str(table_rows(page)) and page.locator("table img").count() == 0
    page.get_by_label("Phrase").fill("zzyzx")
    expect(page.get_by_text("has a vector. Try commoner words")).to_be_visible()

    choose(page, "Vectors", "private.txt")
    expect(page.get_by_text("which this dashboard does not offer")).to_be_visible()


def test_one_click_trains_seeds_which_then_measure_a_comparison(lab, page):
    explore(page, lab, lab.model, "Can I trust it?", f"&compare={run_id(lab.narrow.run)}")
    press(page, "Train the seeds")
    see(page, "The 3 seeds agree")
    seeds = stability.load_seeds(stability.seed_runs(lab.model.run, workspace.list_runs()))
    expected = seeds.neighbours("king")[:16]
    assert [(row[1], row[2].strip()) for row in table_rows(page)] == [
        (found.neighbour, f"{found.kept} / 3") for found in expected.itertuples()
    ]
    page.wait_for_plotted("seed", 3 * len(expected))

    page.get_by_role("button", name="Compare", exact=True).click()
    comparison = compare(lab.model.vectors, lab.narrow.vectors, first_seeds=seeds.vectors[1:])
    expect(page.get_by_text(f"Neighbours of {comparison.table['word'][0]}")).to_be_visible()
    for share in comparison.overlap, comparison.seed_overlap:
        expect(page.get_by_text(f"{share:.1%}", exact=True)).to_be_visible()
    cells(page, "compared", "word").nth(2).click()
    see(page, f"Neighbours of {comparison.table['word'][2]}")

    press(page, "Between seeds")  # Sorted by a column that the next comparison lacks.
    choose(page, "Vectors", "private.txt")
    choose(page, "Compare with", "W=1")
    see(page, "Seeds alone change neighbours too")
    expect(cells(page, "compared", "seed_overlap")).to_have_count(0)


def test_a_run_is_trained_again_with_pins_and_replayed(lab, page):
    explore(page, lab, lab.narrow, "Watch it learn")
    expect(page.get_by_text("This run followed no words")).to_be_visible()
    pins, again = (
        page.get_by_label("Words and analogies"),
        page.get_by_role("button", name="Train again"),
    )
    pins.fill("king queen")
    again.click()
    expect(page.get_by_text("Put commas between pins")).to_be_visible()
    pins.fill("man woman king queen, paris")
    again.click()
    expect(page.get_by_text("Neighbours after epoch 4")).to_be_visible()
    page.wait_for_function(f"({LABELS})().includes('queen')")
    shown = [row[0] for row in table_rows(page)[21:31]]
    assert shown == [word for word, _ in lab.narrow.vectors.most_similar("king")]

    slide(page, "Epoch", "Home")
    expect(page.get_by_text("Neighbours after epoch 1")).to_be_visible()
    expect(page.get_by_text("After epoch 1", exact=True)).to_be_visible()
    first = workspace.list_runs()[0].trail().ranks.iloc[0]
    assert table_rows(page)[0] == [first["analogy"], f"{first['rank']:,.0f}", first["answer"]]
    page.get_by_role("button", name="Play").click()
    expect(page.get_by_text("Neighbours after epoch 4")).to_be_visible()


def test_the_report_downloads_and_opens_offline(lab, page, tmp_path):
    explore(page, lab, lab.model)
    expect(page.get_by_text("Nearest to king")).to_be_visible()
    download(page, "Report").save_as(tmp_path / "report.html")
    page.goto("about:blank")
    page.context.unroute_all()
    page.context.set_offline(True)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.locator(".bk-Figure")).to_have_count(9)
    expect(page.get_by_role("heading", name="Moved vectors")).to_be_visible()
    page.wait_for_function(
        "Bokeh.documents.some(d => [...d.all_models].some(m => m.data?.text?.includes('queen')))"
    )
    assert [url for url in requests if not url.startswith("data:")] == [page.url]
    assert page.locator("img").count() == 0


def test_each_view_works_alone_on_what_it_is_given(lab, page):
    page.goto(f"{lab.url}?alone=1")
    for sign in "Nearest to", "The company they share", "followed no words", "100.0%":
        see(page, sign)
    page.get_by_role("button", name="Train the seeds").click()
    expect(page.get_by_text("The 3 seeds agree")).to_be_visible()
