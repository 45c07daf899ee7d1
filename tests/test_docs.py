"""The docs' examples run, their links lead somewhere, and their tables match the code."""

import re
from importlib.util import find_spec
from pathlib import Path

import pytest

from w2vlab import Vectors, Word2Vec
from w2vlab.training import PRESETS, SETTING_NAMES, Settings
from w2vlab.training.presets import SIZED_SETTINGS
from w2vlab.training.settings import allowed_values

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# The docs have recipes for these, but the project does not install them.
OPTIONAL = "torch", "spacy"


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


def settings_table():
    defaults = dict.fromkeys(SIZED_SETTINGS, "follows the corpus")
    defaults |= {"workers": "the usable cores"}
    rows = ["| Setting | Default | Takes | Meaning |", "|---|---|---|---|"]
    for name in SETTING_NAMES:
        declared = Settings.param[name]
        default = defaults.get(name, f"`{declared.default!r}`")
        meaning = f"{declared.label}: {declared.doc}"
        rows.append(f"| `{name}` | {default} | {allowed_values(declared)} | {meaning} |")
    return "\n".join(rows)


def presets_table():
    rows = ["| Preset | Changes from the defaults |", "|---|---|"]
    for name, settings in PRESETS.items():
        changes = [
            f"`{key}={value!r}`"
            for key, value in settings.items()
            if key in SIZED_SETTINGS or value != Settings.param[key].default
        ]
        rows.append(f"| `{name}` | {', '.join(changes) or 'None'} |")
    return "\n".join(rows)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples(page):
        if not any(f"import {package}\n" in example for package in OPTIONAL):
            exec(compile(example, page.name, "exec"), names)


@pytest.mark.parametrize("package", OPTIONAL)
def test_recipes_for_other_packages_run_on_mapped_vectors(package, tmp_path, monkeypatch):
    [recipe] = [x for page in PAGES for x in examples(page) if f"import {package}\n" in x]
    if not find_spec(package):
        pytest.skip(f"{package} is not installed")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("w2vlab.training.weights._LARGEST_COPY_IN_MEMORY", 0)  # as a large model
    model = Word2Vec(vector_size=8, epochs=1, sample=0, workers=1)
    vectors = model.fit(["the king and the queen"] * 50, progress=False).vectors
    exec(recipe, {"vectors": vectors, "Vectors": Vectors})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", page.read_text("utf-8")):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


@pytest.mark.parametrize("table", [settings_table, presets_table])
def test_the_settings_page_matches_the_declarations(table):
    page = (ROOT / "docs/settings.md").read_text("utf-8")
    assert table() in page, f"docs/settings.md should hold:\n{table()}"
