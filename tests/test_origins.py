"""Growing a model from earlier vectors."""

import json
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from safetensors import safe_open

from w2vlab import Corpus, InputError, Run, Vectors, Word2Vec, cli, washout
from w2vlab.progress import Progress
from w2vlab.runs.kinds import carry_on, kind_of
from w2vlab.runs.tunings import save_tuning
from w2vlab.training import Settings
from w2vlab.training.presets import PLAIN
from w2vlab.training.task import Task
from w2vlab.training.vocabulary import Vocabulary

SMALL = {"workers": 1, "epochs": 3, "center": True, "weight_decay": 0.05, "rate_exponent": 0.25}
TREE, SUBWORDS = {"objective": "hierarchical_softmax"}, {"subwords": True, "bucket": 5000}
KINDS = [{}, TREE, SUBWORDS, {"architecture": "cbow"} | SUBWORDS]


def sentences(topics, count, words=range(8)):
    random = np.random.default_rng(count)
    return [
        [f"{topic}{word}" for word in random.choice(words, 8)]
        for topic in random.choice(topics, count)
    ]


OLD = sentences(["ant", "bee", "cod", "doe"], 1500)
# It lacks two topics, has new words in the others, and has one old and one new word only once.
MORE = [*sentences(["ant", "bee"], 60, range(10)), ["cod0", "ant1", "rare", "ant2"]]
QUESTIONS = [(f"ant{a}", f"bee{a}", f"ant{b}", f"bee{b}") for a in range(8) for b in range(a)]


def fit(text, initial=None, **settings):
    own = {} if initial is not None else {"vector_size": 16}
    return Word2Vec(**SMALL | own | settings).fit(text, initial=initial, progress=False)


def start_of(text, initial, **settings):
    model = Word2Vec(**SMALL | settings)
    model.prepare(text, initial=initial)
    return model


def tensors(run):
    with safe_open(run.folder / "checkpoint.safetensors", "numpy") as file:
        return {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118


@pytest.fixture(scope="module")
def old():
    return fit(OLD)


@pytest.fixture
def format1(tmp_path, monkeypatch):
    monkeypatch.setenv("W2VLAB_HOME", str(tmp_path / "home"))
    return shutil.copytree(Path(__file__).parent / "released/format1", tmp_path / "home")


@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_old_words_stay_and_new_ones_follow(kind):
    before = fit(OLD, **kind)
    old, new = before.vectors, fit(MORE, before, **kind).vectors
    assert new.words[: len(old)] == old.words
    assert set(new.words[len(old) :]) == {"ant8", "ant9", "bee8", "bee9"}
    counts = Counter(word for sentence in OLD + MORE for word in sentence)
    assert list(new.counts) == [counts[word] for word in new.words]
    kept = {word for word in old.words if np.array_equal(old[word], new[word])}
    assert kept == set(old.words) - {word for sentence in MORE for word in sentence}


@pytest.mark.parametrize("source", [lambda model: model, lambda model: model.vectors])
def test_under_the_defaults_old_neighbours_survive_and_new_words_find_theirs(source):
    old = Word2Vec(vector_size=16, workers=1).fit(OLD, progress=False)
    grown = Word2Vec(workers=1).fit(MORE, initial=source(old), progress=False)
    assert grown.epochs < old.epochs / 5
    for word in grown.vectors.words:
        assert {x[:3] for x, _ in grown.vectors.most_similar(word, topn=7)} == {word[:3]}


def test_vectors_that_were_centred_elsewhere_do_not_drift(old):
    drift = fit(OLD, old.vectors).vectors.matrix.mean(axis=0)
    assert np.linalg.norm(drift) < 0.5 * np.linalg.norm(old.vectors.matrix, axis=1).mean()


def test_every_kind_of_initial_gives_its_vectors(old, tmp_path):
    run, [file] = old.save(tmp_path / "run"), old.vectors.save(tmp_path / "old.bin")
    whole, bare = [old, run, run.folder, str(run.folder)], [old.vectors, file, str(file)]
    for initial in whole + bare:
        start = start_of(MORE, initial)
        assert np.array_equal(start.vectors.matrix[:32], old.vectors.matrix)
        assert np.array_equal(start.output_vectors[:32], old.output_vectors) == (initial in whole)
    assert start.vectors.counts.sum() == sum(map(len, MORE)) - 1


def test_gensims_model_gives_its_output_weights_too():
    peer = pytest.importorskip("gensim").models.Word2Vec(OLD, vector_size=12, workers=1, epochs=1)
    assert np.array_equal(start_of(MORE, peer).output_vectors[:32], peer.syn1neg)
    assert np.array_equal(fit(MORE, peer.wv).vectors["doe3"], peer.wv["doe3"])


@pytest.mark.parametrize("initial", [5, False, {"a": [1]}, np.ones((2, 2)), "gone", Word2Vec()])
def test_what_is_no_origin_is_refused(initial):
    with pytest.raises(InputError, match=r"initial cannot be|gone|Call fit first"):
        fit(MORE, initial)


def test_vectors_with_none_of_the_words_are_refused():
    with pytest.raises(InputError, match="none of the words"):
        fit(MORE, Vectors(["other"], [[1, 2]]))


def test_an_unset_shape_follows_the_initial_vectors():
    before = fit(OLD, **SUBWORDS, max_n=4)
    grown = fit(MORE, before)
    assert (grown.vector_size, grown.subwords, grown.max_n, grown.bucket) == (16, True, 4, 5000)
    with pytest.raises(InputError, match="Set vector_size=16"):
        fit(MORE, before, vector_size=128)


def test_a_cased_word_is_trained_in_place_of_its_lower_case(tmp_path):
    (path := tmp_path / "text.txt").write_text("The Paris of the north is Riga.\n" * 30)
    old = Vectors(["The", "Paris", "PARIS", "the"], np.eye(4))
    new = fit(path, old).vectors
    assert set(new.words) - set(old.words) == {"of", "north", "is", "riga"}
    assert list(new.counts[:4]) == [0, 30, 0, 60]
    assert [np.array_equal(old[x], new[x]) for x in old.words] == [True, False, True, False]
    cased = start_of(Corpus.load(path, keep_case=True), Vectors(["the", "riga"], np.eye(2, 50)))
    assert cased.vectors.most_similar("Riga", topn=1) == [("riga", pytest.approx(1, abs=0.01))]


@given(st.lists(st.sampled_from("abcdefg"), min_size=1, unique=True))
def test_a_given_vocabulary_counts_its_words_in_the_corpus(words):
    text = "a b b c c c e e e e".split()  # noqa: SIM905
    corpus = Corpus.of([text])
    vocabulary = Vocabulary.given(corpus, words)
    assert list(vocabulary.in_corpus) == [text.count(word) for word in words]
    assert all(n < 0 or words[n] == x for x, n in zip(corpus.words, vocabulary.of_ids, strict=True))


def test_the_offset_carries_over_and_stays(old):
    offsets = [x.contents.checkpoint.arrays["offset"] for x in (old, fit(MORE, old))]
    assert np.array_equal(*offsets)


def test_a_trees_weights_carry_over_only_to_the_same_tree(old):
    tree = fit(OLD, **TREE)
    again = start_of(OLD, tree, **TREE)
    assert np.array_equal(again.output_vectors, tree.output_vectors)
    assert np.array_equal(again.vectors.counts, tree.vectors.counts)
    assert not start_of(MORE, tree, **TREE, min_count=1000).output_vectors.any()
    assert not start_of(OLD, tree).output_vectors.any()
    assert not start_of(OLD, old, **TREE).output_vectors.any()


@pytest.mark.parametrize("before", [{}, SUBWORDS])
@pytest.mark.parametrize("after", [{"subwords": False}, SUBWORDS, SUBWORDS | {"bucket": 99}])
def test_subwords_start_with_each_old_word_unchanged(before, after):
    origin = fit(OLD, **before)
    barely = fit(MORE, origin, **after, alpha=1e-9, min_alpha=0).vectors
    assert np.allclose(barely.matrix[:32], origin.vectors.matrix, atol=1e-4)
    if before == after:
        grams = origin.vectors.subwords
        rows = np.searchsorted(barely.subwords.buckets, grams.buckets)
        assert np.allclose(barely.subwords.matrix[rows], grams.matrix, atol=1e-4)


def test_each_row_of_a_subword_model_is_stored_once(tmp_path):
    model = fit(OLD, **SUBWORDS)
    stored = tensors(model.save(tmp_path / "run"))
    parts = Task(Corpus.of(OLD), Settings(**model.description.settings)).parts
    composed = parts.compose(np.concatenate([stored["own_rows"], stored["ngrams"]]))
    assert np.allclose(composed, stored["inputs"], atol=1e-5)
    assert {x for x in stored if stored[x].ndim == 2} == {"inputs", "outputs", "own_rows", "ngrams"}


@pytest.mark.parametrize("kind", KINDS, ids=str)
@pytest.mark.parametrize("done", [0, 1, 2])
def test_a_grown_run_resumes_to_the_same_bits(kind, done, tmp_path):
    before, settings = fit(OLD, **kind), SMALL | kind | {"locked_epochs": 1}
    options = {"initial": before, "follow": ["ant9", "doe1"]}
    whole = Word2Vec(**settings).fit(MORE, progress=False, **options)
    model = Word2Vec(**settings)
    model.prepare(MORE, save=tmp_path / "run", **options)
    if done:
        model.param.watch(lambda event: len(event.new) == done and model.stop(), "history")
        assert len(model.resume(progress=False).history) == done
    resumed = tensors(carry_on(Run(tmp_path / "run"), Progress()))
    expected = tensors(whole.save(tmp_path / "whole"))
    assert resumed.keys() == expected.keys()
    assert all(np.array_equal(resumed[name], expected[name]) for name in expected)


@pytest.mark.parametrize("kind", [{}, SUBWORDS], ids=str)
def test_a_fine_tuning_grows_with_the_rest_of_its_parent(kind, tmp_path):
    model = fit(OLD, **kind)
    tuning = model.finetune(QUESTIONS, fraction=1.0)
    tuned = save_tuning(tuning, tmp_path / "tuned", parent=model.save(tmp_path / "parent"))
    start = start_of(MORE, tuned)
    assert np.array_equal(start.output_vectors[:32], model.output_vectors)
    assert start.subwords == model.subwords
    grown = start.resume(progress=False).vectors
    assert np.array_equal(grown["doe1"], tuning.vectors["doe1"])
    assert np.array_equal(grown.counts, fit(MORE, model).vectors.counts)


def test_the_wash_out_of_a_grown_tree_is_plain_and_keeps_its_words_and_tree():
    grown = fit(MORE, fit(OLD, **TREE), **TREE)
    tuning = grown.finetune(QUESTIONS, fraction=1.0)
    washed = washout(grown, tuning, locked_epochs=0, free_epochs=1, alpha=1e-9, progress=False)
    assert washed.description.settings.items() >= PLAIN.items()
    assert washed.vectors.words == grown.vectors.words
    assert np.allclose(washed.output_vectors, grown.output_vectors, atol=1e-4)


def test_the_command_grows_a_run_and_its_script_repeats_that(old, tmp_path):
    (text := tmp_path / "more.txt").write_text("\n".join(map(" ".join, MORE)))
    parent, out = old.save(tmp_path / "old"), tmp_path / "new"
    flags = ["--initial", str(parent.folder), "--out", str(out), "--workers", "1"]
    assert cli.main(["train", str(text), *flags]) == 0
    run, names = Run(out), {}
    exec(kind_of(run.description).script(run), names)
    assert len(run.vectors()) == 36
    assert np.array_equal(names["model"].vectors.matrix, run.vectors().matrix)


def test_a_format_1_run_gets_its_counts_from_its_corpus_while_that_is_there(format1):
    run = Run(format1 / "runs/finished")
    words, counts = run.vectors().words, run.corpus().counts
    more = [[words[0], "newcomer"]] * 20
    grown = fit(more, run).vectors
    assert list(grown.counts) == [counts[words[0]] + 20, *(counts[x] for x in words[1:]), 20]
    shutil.rmtree(format1 / "corpora")
    assert list(fit(more, run).vectors.counts) == [20, *[0] * (len(words) - 1), 20]


def test_a_run_that_format_1_continued_resumes(format1):
    twin = shutil.copytree(format1 / "runs/stopped", format1 / "runs/continued")
    fields = json.loads((twin / "run.json").read_text())
    (twin / "run.json").write_text(json.dumps(fields | {"details": {"continued": True}}))
    plain, continued = (
        Word2Vec.load(folder).resume(progress=False) for folder in (format1 / "runs/stopped", twin)
    )
    assert plain.description.settings.items() >= PLAIN.items()
    assert np.array_equal(plain.vectors.matrix, continued.vectors.matrix)


def test_a_format_1_run_is_shown_and_copied_as_plain(format1):
    run = Run(format1 / "runs/finished")
    for text in str(Word2Vec.load(run)), kind_of(run.description).script(run):
        assert all(f"{name}={value}" in text for name, value in PLAIN.items())
        assert "follow the corpus" not in text
