"""The reference pages say what the code has: names, flags, stored fields and limits."""

import ast
import importlib
import inspect
import json
import pkgutil
import re
import shlex
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open

import w2vlab
import w2vlab.ui
from tests.test_docs import PAGES, ROOT, examples
from w2vlab import Corpus, InputError, SlowMotion, Vectors, Word2Vec, cli
from w2vlab.evaluation import TuningSettings
from w2vlab.storage import layout
from w2vlab.text import store
from w2vlab.training import SETTING_NAMES

# Members of public classes that only the package itself uses.
INTERNAL = {
    "Analogies.category_ids",
    "Vectors.caseless_index",
    "Vectors.rare_words",
    "Word2Vec.as_origin",
    "Word2Vec.of",
    "Word2Vec.contents",
    "Run.attach",
    "Run.parent",
    "Run.contents",
    "Run.reported",
    "Run.require_same",
    "Run.withdraw_stop",
}
# The first words of a row of the limits page, and the constant that it states with its unit.
LIMITS = {
    "A line of a table": ("text.tables:_MAX_CELL", 1),
    "Rows of title above a table": ("text.tables:_MAX_TITLE_ROWS", 1),
    "Passes that join": ("text.tokenizer:_MAX_PHRASE_PASSES", 1),
    "Words and analogies": ("evaluation.trail:MOST_PINS", 1),
    "A run's new name": ("storage.run:LONGEST_NAME", 1),
    "Dimensions": ("embedding.files.buffer:LARGEST_SIZE", 1),
    "A line of a vector": ("embedding.files.text_rows:LONGEST_LINE", 1),
    "A word with spaces": ("embedding.files.decimals:MOST_WORD_PARTS", 1),
    "Rows of title above a bench": ("evaluation.rows:HEADER_DEPTH", 1),
    "Words in a t-SNE": ("embedding.maps:MOST_FOR_TSNE", 1),
    "Words in `compare`": ("embedding.alignment:MOST_COMPARED", 1),
    "Seeds": ("experiments.stability:MOST_SEEDS", 1),
    "Runs in a sweep |": ("runs.sweep.grids:MOST_RUNS", 1),
    "An upload |": ("ui.server.library:LARGEST_UPLOAD", 1e6),
    "An uploaded corpus": ("ui.server.library:LARGEST_UNPACKED", 1e9),
    "An uploaded benchmark": ("ui.server.library:LARGEST_BENCHMARK", 1e6),
    "Vectors trained": ("runs.kinds:Limits.model_mb", 1),
    "One visitor's runs in the queue": ("runs.queue:LONGEST_QUEUE", 1),
    "Runs in a sweep begun": ("runs.kinds:Limits.sweep_runs", 1),
    "Typed analogies": ("ui.widgets.fields:LONGEST_TYPED", 1),
    "Overlaid": ("ui.session:MOST_OVERLAID", 1),
    "Categories in the Train": ("ui.tabs.curves:_MOST_CATEGORIES", 1),
    "Lines in a sweep": ("ui.tabs.sweeps:_MOST_LINES", 1),
    "Arrows": ("ui.tabs.moved:_MOST_ARROWS", 1),
    "Categories in an HTML": ("reports.run:_MOST_CATEGORIES", 1),
}


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def rows(text):
    """The cells of each table row that begins with code."""
    lines = re.findall(r"^\|( `.*)\|$", text, re.MULTILINE)
    return [[cell.strip() for cell in line.split("|")] for line in lines]


def resolve(name):
    owner, _, last = f"w2vlab.{name}".rpartition(".")
    return getattr(pkgutil.resolve_name(owner), last)


def written(name):
    """A name as the API page gives it: with no annotations, and no long defaults."""
    found = resolve(name)
    if not callable(found) or (inspect.isclass(found) and issubclass(found, Exception)):
        return name
    signature = inspect.signature(found)
    parameters = [
        each.replace(annotation=each.empty)
        for each in signature.parameters.values()
        if each.name != "self"
    ]
    bare = signature.replace(parameters=parameters, return_annotation=signature.empty)
    return name + re.sub(r"='[^']{40,}'", "=...", str(bare)).replace("'", '"')


def api():
    entries = [row[0].strip("`") for row in rows(page("api"))]
    return {entry.partition("(")[0]: entry for entry in entries}


def test_the_api_page_has_true_signatures():
    assert api() == {name: written(name) for name in api()}


def test_the_api_page_has_every_public_name():
    public = {*w2vlab.__all__, *(f"ui.{name}" for name in w2vlab.ui.__all__)}
    for name in filter(lambda name: inspect.isclass(resolve(name)), w2vlab.__all__):
        members = vars(resolve(name)).keys() - {"name"} - set(getattr(resolve(name), "param", ()))
        public |= {f"{name}.{member}" for member in members if not member.startswith("_")}
    assert public - api().keys() == INTERNAL


def test_the_api_page_has_whatever_the_examples_and_notebooks_import():
    code = [example for each in PAGES for example in examples(each)]
    for path in ROOT.glob("notebooks/*.ipynb"):
        cells = json.loads(path.read_bytes())["cells"]
        code += ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    listed = [resolve(name) for name in api()]
    listed += [resolve(name.rpartition(".")[0]) for name in api() if re.search(r"[A-Z].*\.", name)]
    for node in ast.walk(ast.parse("\n".join(code))):
        if isinstance(node, ast.ImportFrom) and node.module.startswith("w2vlab"):
            for alias in node.names:
                imported = getattr(importlib.import_module(node.module), alias.name)
                assert any(imported is each for each in listed), f"{node.module}.{alias.name}"


def test_the_commands_page_has_every_command_and_flag(capsys, monkeypatch):
    def in_help(*command):
        monkeypatch.setenv("COLUMNS", "400")
        assert cli.main([*command, "--help"]) == 0
        return capsys.readouterr().out

    def flags(text):
        return set(re.findall(r"--[a-z-]+", text))

    table = rows(page("commands"))
    commands = {re.search(r"\w+", row[0])[0]: row[2] for row in table if row[0][1].islower()}
    assert list(commands) == re.findall(r"^\W ([a-z]+) ", in_help(), re.MULTILINE)
    for command, shared in commands.items():
        takers = {command, *shared.split(", ")}
        listed = flags(" ".join(row[0] for row in table if takers & set(row[1].split(", "))))
        if "Settings" in takers:
            listed |= {"--" + name.replace("_", "-") for name in SETTING_NAMES}
        assert listed == flags(in_help(command)), command


def test_the_commands_page_has_examples_that_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for line in re.findall(r"^w2vlab (.*)", page("commands"), re.MULTILINE):
        capsys.readouterr()
        assert cli.main(shlex.split(line)) == 0, line
    assert "queen" in str(json.loads(capsys.readouterr().out))


def test_the_gensim_page_has_every_argument_and_method():
    peer = pytest.importorskip("gensim").models
    names = {*inspect.signature(peer.Word2Vec).parameters}
    names |= {name for name in dir(peer.Word2Vec) + dir(peer.KeyedVectors) if name[0] != "_"}
    table = rows(page("gensim"))
    assert not names - set(re.findall(r"\w+", " ".join(row[0] for row in table)))
    [same] = [row[0] for row in table if row[1].startswith("The same.")]
    shared = set(SETTING_NAMES) & {*inspect.signature(peer.Word2Vec).parameters}
    assert set(re.findall(r"\w+", same)) == shared


@pytest.mark.parametrize("seed", range(10))
def test_the_gensim_page_pairs_queries_with_the_same_result(seed):
    pytest.importorskip("gensim")
    random = np.random.default_rng(seed)
    words = ["the", "man", "woman", "king", "queen", *map(str, range(1 + seed**2))]
    matrix = random.normal(size=(len(words), 3 + seed)) * random.lognormal(size=(len(words), 1))
    vectors = Vectors(random.permutation(words), matrix)
    names = {"vectors": vectors, "wv": vectors.to_gensim()}
    pairs = [row for row in rows(page("gensim")) if row[0].startswith(("`wv.", "`wv["))]
    assert pairs
    for row in pairs:
        theirs, ours = (np.array(eval(cell.strip("`"), names), object).ravel() for cell in row)
        assert list(ours) == pytest.approx(list(theirs), abs=1e-5), row


def test_the_formats_page_has_every_stored_file_and_field(tmp_path):
    (text := tmp_path / "text.txt").write_text("the man woman king queen\n" * 50)
    corpus = Corpus.load(text)
    model = Word2Vec(vector_size=4, epochs=1, sample=0)
    run = model.fit(corpus, follow=["man woman king queen"], progress=False).save(tmp_path / "run")
    about = json.loads((run.folder / "run.json").read_bytes())
    manifest = store.read_manifest(corpus.folder)
    stored = {
        *(x for name, x in vars(layout).items() if name.isupper()),
        *about,
        *about["corpus"],
        *about["tokenizer"],
        *manifest,
    }
    stored |= {*about["details"]}
    with safe_open(run.folder / "checkpoint.safetensors", "numpy") as file:
        stored |= {*file.keys(), *file.metadata(), *json.loads(file.metadata()["w2vlab"])}
    stored |= {path.name for path in Path(corpus.folder).iterdir()}
    assert not stored - set(re.findall(r"`([\w.-]+)/?`", page("formats")))
    versions = re.findall(r"^\| An? \[.*\| (\d+) \|", page("formats"), re.MULTILINE)
    assert versions == [str(about["format"]), str(manifest["format"])]


def stated_limit(row):
    [line] = [line for line in page("limits").splitlines() if line.startswith(f"| {row}")]
    return int(re.search(r"\d[\d,]*", line.split("|")[2])[0].replace(",", ""))


@pytest.mark.parametrize("row", LIMITS)
def test_the_limits_page_has_the_values_of_the_code(row):
    constant, unit = LIMITS[row]
    assert stated_limit(row) * unit == pkgutil.resolve_name(f"w2vlab.{constant}")


def prepare(words=20, **settings):
    model = Word2Vec(**{"vector_size": 2, "epochs": 1, "min_count": 1, "sample": 0} | settings)
    model.prepare([[f"w{number}" for number in range(words)]])


ATTEMPTS = {
    "`vector_size`": lambda size: prepare(vector_size=size),
    "The vocabulary under": lambda size: prepare(size, objective="softmax"),
    "Epochs of fine-tuning": lambda size: TuningSettings(epochs=size),
    "Words in the classroom": lambda size: SlowMotion("cat dog " + "cat " * (size - 2)),
    "Characters": lambda size: SlowMotion("cat dog ".ljust(size, "s")),
}


@pytest.mark.parametrize("row", ATTEMPTS)
def test_the_limits_page_has_the_most_that_is_accepted(row):
    ATTEMPTS[row](stated_limit(row))
    with pytest.raises(InputError):
        ATTEMPTS[row](stated_limit(row) + 1)
