"""Named sets of settings, and the defaults that follow a corpus's size."""

from typing import Any

from w2vlab.datasets import DEMO_SETTINGS
from w2vlab.errors import InputError

# What word2vec does without, as it was published.
PLAIN: dict[str, Any] = {"weight_decay": 0.0, "rate_exponent": 0.0, "center": False}
_CLASSIC: dict[str, Any] = {
    "alpha": 0.025,
    "min_alpha": 0.0001,
    "window": 5,
    "negative": 5,
    "min_count": 5,
    "epochs": 5,
    "shared_negatives": False,
} | PLAIN
PRESETS: dict[str, dict[str, Any]] = {
    "default": {},
    "demo": DEMO_SETTINGS | PLAIN,
    "paper": _CLASSIC | {"vector_size": 300, "sample": 1e-5, "subsampling": "centers"},
    "gensim": _CLASSIC | {"vector_size": 100, "sample": 1e-3, "architecture": "cbow"},
}
SIZED_SETTINGS = ("epochs", "sample", *PLAIN)
_TOY = 50_000  # Tokens. A text with fewer is for seeing how word2vec works, so it stays plain.
_VECTOR_SIZES = (10_000, 16), (500_000, 64), (100_000_000, 128), (float("inf"), 300)


def preset_settings(name: str) -> dict[str, Any]:
    if name not in PRESETS:
        raise InputError(f"There is no preset {name!r}. Use {' or '.join(map(repr, PRESETS))}.")
    return dict(PRESETS[name])


def settings_for_size(tokens: int) -> dict[str, Any]:
    """The `SIZED_SETTINGS` for a text. A small one is thinned less, read more, and decays more."""
    sample = 0.0 if tokens < 10_000 else float(f"{min(max(500 / tokens, 1e-5), 1e-3):.0e}")
    epochs = round(min(max(11 * (17e6 / tokens) ** 0.4, 3), 30))
    decay = round(min(0.14 * (17e6 / tokens) ** 0.27, 0.3), 2)
    refined = {"weight_decay": decay, "rate_exponent": 0.3, "center": True}
    return {"epochs": epochs, "sample": sample} | (PLAIN if tokens < _TOY else refined)


def suggested_settings(tokens: int) -> dict[str, Any]:
    """`settings_for_size`, and a model small enough for so little text to pin down."""
    size = next(size for limit, size in _VECTOR_SIZES if tokens < limit)
    min_count = 1 if tokens < 10_000 else 3 if tokens < 300_000 else 5 if tokens < 1e8 else 10
    return {"vector_size": size, "min_count": min_count} | settings_for_size(tokens)
