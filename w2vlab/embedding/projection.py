"""A map of vectors in a few dimensions, by principal component analysis."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from w2vlab.errors import InputError


@dataclass(frozen=True, eq=False)
class Projection:
    """One fixed view, so that the places of a word before and after a change can be compared."""

    mean: np.ndarray
    axes: np.ndarray  # a row for each dimension of the map
    explained: np.ndarray  # the share of the variance along each axis

    @classmethod
    def fit(cls, *matrices: np.ndarray, dimensions: int = 2) -> Self:
        """The view that keeps most of the variance of all these rows together.

        Where the rows span fewer dimensions than the map, the remaining coordinates are zero.
        """
        if not any(len(matrix) for matrix in matrices):
            raise InputError("A map needs at least one vector.")
        rows = np.concatenate(matrices, dtype=np.float64)
        mean = rows.mean(axis=0)
        rows -= mean
        # A tall matrix has the same axes as its small scatter matrix, which is far quicker.
        if len(rows) > rows.shape[1]:
            _, variances, directions = np.linalg.svd(rows.T @ rows, hermitian=True)
        else:
            _, spreads, directions = np.linalg.svd(rows, full_matrices=False)
            variances = spreads**2
        kept = np.count_nonzero(variances[:dimensions] > 1e-12 * variances[0])
        axes, explained = np.zeros((dimensions, len(mean))), np.zeros(dimensions)
        axes[:kept] = directions[:kept]
        explained[:kept] = variances[:kept] / variances.sum()
        # An axis's sign is arbitrary. Fixing it keeps the map from flipping between fits.
        axes *= np.sign(axes[np.arange(dimensions), np.abs(axes).argmax(axis=1)])[:, None]
        return cls(mean, axes, explained)

    def apply(self, matrix: np.ndarray) -> np.ndarray:
        """The rows' coordinates on the map."""
        return (matrix - self.mean) @ self.axes.T
