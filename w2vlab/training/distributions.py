"""The probabilities that training draws from, and what it does for each row by its count."""

import numpy as np

_HIGHEST_RATE = 4


def keep_probability(counts: np.ndarray, sample: float) -> np.ndarray:
    """The chance that a word survives subsampling: (√(P/ζ) + 1)·ζ/P, at most 1 (Eq. 7)."""
    if sample == 0:
        return np.ones(len(counts))
    ratio = np.maximum(counts, 1) / counts.sum() / sample
    return np.minimum((np.sqrt(ratio) + 1) / ratio, 1.0)


def noise_distribution(counts: np.ndarray, exponent: float = 0.75) -> np.ndarray:
    """The chance that a word is drawn as a negative: count^exponent, normalised (Eq. 6)."""
    weights = np.maximum(counts, 1.0) ** exponent * (np.asarray(counts) > 0)
    return weights / weights.sum()


def pair_probability(window: int, shape: str = "uniform") -> np.ndarray:
    """The chance that a word at distance d = 1..W is paired with the centre.

    Uniform: (W − d + 1) / W (Eq. 12). Fixed: 1. Gaussian: exp(−2(d − 1)² / W²).
    """
    gap = np.arange(window)
    if shape == "gaussian":
        return np.exp(-2 * gap**2 / window**2)
    return np.ones(window) if shape == "fixed" else 1 - gap / window


def row_rates(uses: np.ndarray, exponent: float) -> np.ndarray:
    """What η is multiplied by for each row: (its uses / the mean uses)^−exponent, at most 4."""
    shares = np.maximum(uses / uses[uses > 0].mean(), 1e-9)
    return np.minimum(shares**-exponent, _HIGHEST_RATE)


def decay_rates(uses: np.ndarray, weight_decay: float, predictions: float) -> np.ndarray:
    """How fast each row shrinks in an epoch, for each unit of η: λ · (p + 1) · √uses.

    p is the `predictions` that a centre makes, so that decay keeps pace with learning.
    """
    return weight_decay * (predictions + 1) * np.sqrt(uses)
