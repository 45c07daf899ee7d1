"""No choice changes by itself: a page differs from before only as its visitor's actions explain."""

import json
from fnmatch import fnmatchcase
from urllib.parse import parse_qsl, urlsplit

_SELECTS = "run runs lasso epoch tuning washout"
_REOPENS = "tuning washout moved_word moved_search"
_CORPUS = "corpus reading.column reading.encoding"
# What a control may write in the address, besides the choice that its key names.
_WRITES = {
    "corpus": _CORPUS,
    "Use text8": _CORPUS,
    "upload.corpus.*": _CORPUS,
    "upload.analogies.*": "analogies scored_on tune_on",
    "upload.similarity.*": "rated",
    "upload.vectors.*": f"{_SELECTS} ticked compare",
    "preset": "changes.*",
    "Reset": "changes.* steps stage",
    "unset.*": "changes.*",
    "Use these settings": "changes.*",
    "Copy settings": "preset changes.* corpus reading.* analogies",
    "run": _SELECTS,
    "Train": _SELECTS,
    "Train again with these": _SELECTS,
    "Hide other runs": "runs",
    "Overlay": f"{_SELECTS} tab",
    "Probe": f"{_SELECTS} compare tab",
    "Compare in Probe": "run compare tab",
    "Fine-tune": _REOPENS,
    "tuning": _REOPENS,
    "Run the wash-out": "washout",
    "Start sweep": "sweep along",
    "agree.*": "ticked",
    "rename.*": "drafts.*",
    "runs.row": "ticked",
    "*.row": "question word moved_word compared_word",
    "*.sort": "tables.*",
    **dict.fromkeys(["*.First", "*.Previous", "*.Next", "*.Last"], "tables.*"),
    "plot.map": "lasso",
    "Clear*": "lasso",
    "plot.arrows": "moved_word moved_search",
    "always_pin": "pins",
    **dict.fromkeys(["play", "beat", "Step"], "epoch steps stage"),
    "changes.*": "steps stage",
    "Use these sentences": "sentences steps stage",
}
# The fields that show something derived from a choice, until they are set themselves.
_DERIVED = {
    "corpus": "preset analogies changes.*",
    "reading.*": "changes.epochs changes.sample changes.weight_decay changes.rate_exponent",
    "preset": "changes.*",
    "tune_on": "tuning_changes.fraction",
    "run": "tuning_changes.fraction",
    "sentences": "retyped changes.*",
}
_LISTS = "ticked", "question"  # Each has a field for each item.
# These show something derived from runs, and so follow the news until they are set.
_FROM_RUNS = (
    "question.* word second_word phrase axes.* pins scored_on tuning drafts.* upload.*.encoding "
    "tuning_changes.fraction"
)
# These show a stand-in while the run in view lacks what was chosen.
_STAND_INS = "epoch pin_group tune_on split along category moved_category scored_on turned"


def chosen(url):
    """The choices in an address. A dict's entries count one by one."""
    parts, found = urlsplit(url), {}
    for name, text in parse_qsl(f"{parts.query}&{parts.fragment}", keep_blank_values=True):
        if text.startswith('{"'):
            found |= {f"{name}.{key}": value for key, value in json.loads(text).items()}
        else:
            found[name] = text
    return found


def written_by(keys):
    own = [part for key in keys for part in (key, key.split(".")[0])]
    return own + _looked_up(_WRITES, keys)


def moved_by(keys):
    """Patterns for the fields that may show something else after these controls were used."""
    written, whole = written_by(keys), _looked_up(_WRITES, keys)
    return written + _looked_up(_DERIVED, written) + [f"{x}.*" for x in _LISTS if x in whole]


def matches(name, patterns):
    return any(fnmatchcase(name, pattern) for pattern in patterns)


def check_same_address(who, old, new, allowed=()):
    old, new = chosen(old), chosen(new)
    for name in old.keys() | new.keys():
        assert old.get(name) == new.get(name) or matches(name, allowed), (
            f"In the address of {who}, {name} went from {old.get(name)!r} to {new.get(name)!r}."
        )


def check_choices(window, before, keys=()):
    """`keys` are those of the controls that were used in this window since `before`."""
    after = window.seen
    keys = [*keys, *["beat"] * (before.playing or after.playing)]
    check_same_address(window.name, before.url, after.url, written_by(keys))
    named = chosen(after.url)
    free = moved_by(keys) + _STAND_INS.split()
    for key in before.fields.keys() & after.fields.keys():
        is_set = named.get(key) is not None or key.split(".")[0] in named
        is_set |= key.startswith("drafts.") and key in window.typed
        is_unknown = "follows the corpus" in (before.labels[key], after.labels[key])
        if matches(key, free) or is_unknown or (not is_set and matches(key, _FROM_RUNS.split())):
            continue
        old, new = before.fields[key], after.fields[key]
        assert old == new, f"In {window.name}, the field {key} went from {old!r} to {new!r}."


def check_kept(window, key, value, later_keys):
    """A field shows what it was set to, unless the page says why not."""
    seen = window.seen
    if key in seen.fields and not matches(key, moved_by([*later_keys, *["beat"] * seen.playing])):
        is_typed = isinstance(value, str) and seen.labels[key] is None
        # The classroom refuses some values, and later actions may have cleared its reason.
        is_refused = seen.errors or (later_keys and "page=classroom" in seen.url)
        assert seen.fields[key] == value or (is_refused and not is_typed), (
            f"In {window.name}, {key} was set to {value!r} and shows {seen.fields[key]!r}."
        )


def _looked_up(table, keys):
    rows = (names for pattern, names in table.items() if any(fnmatchcase(x, pattern) for x in keys))
    return " ".join(rows).split()
