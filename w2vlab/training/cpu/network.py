"""All rows that training moves, in one matrix, so that a step can fetch whichever come next."""

from typing import NamedTuple

import numpy as np

from w2vlab.compiled.jit import noalloc
from w2vlab.compiled.simd import LANES, load, store


class Network(NamedTuple):
    """A row of Z with the rate η·r is stored divided by √r.

    A step multiplies that row's score and gradient by √r, which gives it its rate with no more
    work for each column.
    """

    matrix: np.ndarray  # Z, H, the parts of words, a row of zeros, copies, and a row to work in.
    first_input: int
    first_part: int
    zeros: int
    factors: np.ndarray  # For each row: √r in Z, and r elsewhere.
    decays: np.ndarray  # For each row: how fast it shrinks, for each unit of η and epoch.
    alpha: float
    gain: float  # The share of its move that an input makes: 1, or 0 while H is locked.


@noalloc
def shrink(network: Network, start: int, stop: int, amount: float) -> None:
    """Weight decay for some rows. `amount` is η times the epochs since the last time."""
    matrix, width = network.matrix, network.matrix.shape[1]
    for row in range(start, stop):
        if network.decays[row]:
            divisor = np.float32(1) + network.decays[row] * np.float32(amount)
            for place in range(row * width, (row + 1) * width, LANES):
                store(matrix, place, load(matrix, place) / divisor)
