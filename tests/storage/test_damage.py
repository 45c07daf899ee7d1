"""Damage is refused by name, and settings that a run leaves out keep their old meaning."""

import json
import shutil

import numpy as np
import pytest

from w2vlab import InputError, Run, Word2Vec, cli, runs_table
from w2vlab.evaluation import TuningSettings
from w2vlab.experiments.stability import seed_runs
from w2vlab.growing import GrowingArrays
from w2vlab.storage import descriptions
from w2vlab.training import SETTING_NAMES

TEXT = ["the man is a king", "the woman is a queen"] * 20


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    monkeypatch.setenv("W2VLAB_HOME", str(tmp_path / "home"))


def saved(**settings):
    model = Word2Vec(vector_size=2, epochs=2, min_count=1, **settings)
    return model.fit(TEXT, [("man", "woman", "king", "queen")], save=True, progress=False).run


def edit(run, change):
    fields = json.loads((run.folder / "run.json").read_text())
    change(fields)
    (run.folder / "run.json").write_text(json.dumps(fields))


@pytest.mark.parametrize("name", ["checkpoint.safetensors", "analogies.txt"])
def test_any_changed_byte_is_noticed(name):
    path = saved().folder / name
    whole = path.read_bytes()
    for place in range(len(whole)):
        path.write_bytes(whole[:place] + bytes([whole[place] ^ 1]) + whole[place + 1 :])
        with pytest.raises(InputError, match=f"{path.parent.name} is damaged: {name}"):
            Word2Vec.load(path.parent)


def test_another_runs_checkpoint_is_refused():
    first, second = saved(), saved(seed=1)
    shutil.copy(second.folder / "checkpoint.safetensors", first.folder)
    with pytest.raises(InputError, match="another run"):
        Word2Vec.load(first)


def test_weights_that_do_not_fit_the_settings_reach_no_kernel():
    run = saved()
    model = Word2Vec(vector_size=2, epochs=2, min_count=1)
    model.prepare(TEXT, initial=run.vectors(), save=True)
    edit(model.run, lambda fields: fields["settings"].update(vector_size=64))
    with pytest.raises(InputError, match="do not fit"):
        Word2Vec.load(model.run).resume()


def test_every_setting_has_a_value_for_runs_that_predate_it():
    assert set(descriptions.UNSTATED_TRAINING) == set(SETTING_NAMES)
    assert set(descriptions.UNSTATED_TUNING) == set(TuningSettings().to_dict())


@pytest.mark.parametrize("name", ["window_shape", "ns_exponent", "word_classes"])
def test_a_run_that_lacks_a_setting_keeps_its_seed_twins(name):
    old, twin = saved(), saved(seed=1)
    edit(old, lambda fields: fields["settings"].pop(name))
    assert seed_runs(Run(old), [twin]) == [old, twin]


def test_no_field_of_one_run_breaks_the_listing():
    good, bad = saved(), saved()
    whole = (bad.folder / "run.json").read_text()
    fields = json.loads(whole)
    places = [(None, name) for name in fields]
    places += [(part, name) for part in ("settings", "corpus") for name in list(fields[part])[:9]]
    for part, name in places:
        for value in "gone", None, "x", -1e300, [1], {"a": 1}:

            def harm(fields, part=part, name=name, value=value):
                holder = fields[part] if part else fields
                holder.pop(name) if value == "gone" else holder.update({name: value})

            edit(bad, harm)
            table = runs_table().set_index("folder")
            assert len(table) == 2 and table["status"][str(good.folder)] == "finished"
            assert value != "gone" or cli.main(["runs"]) == 0
            (bad.folder / "run.json").write_text(whole)


def test_growing_arrays_keep_what_they_returned():
    growing = GrowingArrays({"x": np.array([1])})
    found = [growing.add({"x": value})["x"] for value in (2, 3, 0.5, 4, 5)]
    assert [list(each) for each in found] == [[1, 2, 3, 0.5, 4, 5][:end] for end in range(2, 7)]
