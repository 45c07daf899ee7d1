"""Products of a few vectors with the whole vocabulary, a cache-sized tile at a time.

Analogy sets reuse their words: the Google set asks 19,544 questions about 905. A query is a sum of
three of them, so its products with a tile are three rows of one small matrix product, added up.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from w2vlab.compiled.rows import padded_zeros
from w2vlab.embedding.cosines import unit_rows
from w2vlab.errors import require_count
from w2vlab.machine import usable_cores

Tiles = Iterator[tuple[slice, np.ndarray]]
Result = TypeVar("Result")

_TILE_FLOATS = 1 << 19
_WORK_FOR_A_THREAD = 1 << 24  # multiplications; for fewer, starting it costs more than it saves
_blas_lock = threading.Lock()  # the limit on BLAS threads is the whole process's


def map_tiles(
    basis: np.ndarray,
    rows: np.ndarray,
    visit: Callable[[Tiles], Result],
    workers: int | None,
    *,
    normalize: bool = False,
) -> list[Result]:
    """Call `visit` once a thread, with that thread's share of `(span, basis @ rows[span].T)`.

    `normalize` takes each row at unit length. The tiles are the same for any number of threads.
    A visitor may overwrite its products.
    """
    if workers is not None:
        require_count("workers", workers)
    width = int(np.clip(_TILE_FLOATS // len(basis) // 128 * 128, 128, 2048))
    starts = range(0, len(rows), width)
    worthwhile = 1 + len(basis) * rows.size // _WORK_FOR_A_THREAD
    threads = min(workers or usable_cores(), len(starts), worthwhile)
    unclaimed = iter(starts)

    def tiles() -> Tiles:
        scratch = padded_zeros(len(basis), width).ravel()
        for start in unclaimed:
            tile = rows[start : start + width]
            products = scratch[: len(basis) * len(tile)].reshape(len(basis), len(tile))
            np.matmul(basis, (unit_rows(tile) if normalize else tile).T, out=products)
            yield slice(start, start + len(tile)), products

    with _blas_lock, _blas().limit(limits=1, user_api="blas"):
        if threads == 1:
            return [visit(tiles())]
        with ThreadPoolExecutor(threads) as pool:
            return list(pool.map(visit, [tiles() for _ in range(threads)]))


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()
