"""What is stored is what was on the screen at the click: new runs, deletions and names."""

import re

from tests.ui.walk.choices import matches, moved_by
from w2vlab.runs.labels import folder_id, title
from w2vlab.runs.sweep.grids import parse_grid

_KIND_MADE_BY = {"Train": "training", "Fine-tune": "finetune", "Start sweep": "sweep"}
_KEPT_BY_SWEEP = re.compile(r": (\w+=\S+, )*seed=\d+( #\d+)?$")  # These come in their own time.
_OTHER_MAKERS = "upload.vectors.*", "Run the wash-out", "Train the seeds", "Train again with these"


def check_stored(window, keys, before, after):
    """`before` and `after` are the runs by id, around a step that used the controls `keys`."""
    new = [after[x].description for x in after.keys() - before.keys()]
    _check_new(window, keys, [about for about in new if not _KEPT_BY_SWEEP.search(about.name)])
    _check_deleted(window, before, after)
    _check_names(window, keys, before, after)


def note_question(window, earlier, runs):
    """Work out which runs a new question names, before any of them can be renamed."""
    question = window.seen.question or ""
    if _agreements(window.seen) != _agreements(earlier):
        found = re.fullmatch(r"Delete \d+ runs? \((.*)\)\?", question)
        names = {x.split(", which belongs to")[0] for x in found[1].split("; ")} if found else ()
        window.doomed = {name for name, run in runs.items() if title(run.description) in names}


def _agreements(seen):
    return [x["key"] for x in seen.controls if x["key"].startswith("agree.")], seen.question


def _has_left(keys):
    """Whether a quick tap has asked for another view, whose buttons are not those on the screen."""
    return any(matches(name, moved_by(keys)) for name in ("tab", "ticked"))


def _check_new(window, keys, new):
    seen = window.seen
    for about in new:
        assert about.owner == seen.visitor, f"{seen.visitor} made a run for {about.owner}."
    if any(matches(key, _OTHER_MAKERS) for key in keys):
        return
    clicks = [x for x in seen.clicks if x["key"] in _KIND_MADE_BY and x["count"] < 2]
    most = sum(2 if click["key"] == "Fine-tune" else 1 for click in clicks)
    assert len(new) <= most, f"{len(clicks)} presses made {[about.name for about in new]}."
    if keys[-1:] in (["Train"], ["Fine-tune"]) and clicks and not _has_left(keys):
        assert new or seen.errors, f"{keys[-1]} made no run, and gave no reason."
    # In quick taps, the screen has not yet caught up with what an earlier one brings about.
    stale = [x for key in keys for x in moved_by([key]) if x != key and key not in _KIND_MADE_BY]
    for about in new:
        alike = [click for click in clicks if _KIND_MADE_BY[click["key"]] == about.kind]
        wrong = [_differences(about, click, keys, stale) for click in alike]
        assert not all(wrong), f"{about.name} differs from the screen (shown, stored): {wrong}"


def _differences(about, click, keys, stale):
    fields, labels = click["fields"], click["labels"]
    group = "tuning_changes" if about.kind == "finetune" else "changes"
    grid = about.details.get("grid", {})
    pairs = {
        key: (type(value)(fields[key]), value)
        for name, value in about.settings.items()
        if (key := f"{group}.{name}") in fields
        and name not in grid
        and labels[key] != "follows the corpus"
    }
    if about.kind == "finetune":
        pairs["run"] = fields["run"], folder_id(about.parent.encode())
    else:
        pairs["corpus"] = _stem(labels["corpus"]), _stem(about.corpus.name)
        pairs["analogies"] = _stem(labels["analogies"]), _stem(about.analogies or "None")
        if click["size"] and not matches("changes.sample", stale):
            pairs["size"] = click["size"], f"{about.corpus.tokens:,}"
    if about.kind == "sweep" and not {"vary", "vary_too"} & set(keys):
        typed = [(x.removeprefix("values."), fields[x]) for x in fields if x.startswith("values.")]
        pairs["grid"] = parse_grid(typed), grid
        seeds = {trial["changes"]["seed"] for trial in about.details["trials"]}
        pairs["sweep_seeds"] = int(fields["sweep_seeds"]), len(seeds)
        pairs["keep_weights"] = fields["keep_weights"], about.details["keep_weights"]
    return {key: x for key, x in pairs.items() if x[0] != x[1] and not matches(key, stale)}


def _stem(label):
    """What a file's name and its title in a menu have in common."""
    return re.match(r"[^\s.-]*", label.lower())[0]


def _check_deleted(window, before, after):
    seen, gone = window.seen, before.keys() - after.keys()
    agreed = any(click["key"].startswith("agree.") for click in seen.clicks)
    named = window.doomed & before.keys() if agreed else set()
    is_refused = any(before[name].state().active for name in named - gone) or seen.errors
    assert gone == named or (gone < named and is_refused), (
        f"The question named {[before[x].name for x in named]}, "
        f"and {[before[x].name for x in gone]} went."
    )


def _check_names(window, keys, before, after):
    wanted = {name: run.name for name, run in before.items()}
    for click in window.seen.clicks:
        action, _, name = click["key"].partition(".")
        if action == "rename":
            wanted[name] = " ".join(click["fields"][f"drafts.{name}"].split()) or wanted.get(name)
            window.typed.discard(f"drafts.{name}")
    for name in before.keys() & after.keys():
        allowed = [wanted[name], *[before[name].name] * _has_left(keys)]
        assert after[name].name in allowed, f"{wanted[name]!r} is stored as {after[name].name!r}."
