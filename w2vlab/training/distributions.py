"""The probabilities that training draws from."""

import numpy as np


def keep_probability(counts: np.ndarray, sample: float) -> np.ndarray:
    """The chance that a word survives subsampling: (√(P/ζ) + 1)·ζ/P, at most 1 (Eq. 7)."""
    if sample == 0:
        return np.ones(len(counts))
    ratio = counts / counts.sum() / sample
    return np.minimum((np.sqrt(ratio) + 1) / ratio, 1.0)


def noise_distribution(counts: np.ndarray, exponent: float = 0.75) -> np.ndarray:
    """The chance that a word is drawn as a negative: count^exponent, normalised (Eq. 6)."""
    weights = np.asarray(counts, np.float64) ** exponent
    return weights / weights.sum()


def pair_probability(window: int, shape: str = "uniform") -> np.ndarray:
    """The chance that a word at distance d = 1..W is paired with the centre.

    Uniform: (W − d + 1) / W (Eq. 12). Fixed: 1. Gaussian: exp(−2(d − 1)² / W²).
    """
    gap = np.arange(window)
    if shape == "gaussian":
        return np.exp(-2 * gap**2 / window**2)
    return np.ones(window) if shape == "fixed" else 1 - gap / window
