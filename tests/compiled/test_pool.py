import numpy as np
import pytest

from w2vlab.compiled.jit import noalloc_kernel
from w2vlab.compiled.pool import AdaptivePool
from w2vlab.compiled.threads import wait_for_all


@noalloc_kernel
def _pass_along(thread, values, barrier):
    """Each round, a thread takes its neighbour's value of the round before, plus one."""
    for turn in range(1, len(values)):
        if not wait_for_all(barrier):
            return
        values[turn, thread] = values[turn - 1, thread - 1] + 1


def test_threads_see_each_others_writes_after_a_barrier():
    values = np.zeros((200, 3), np.int64)
    AdaptivePool(3).run(lambda thread, _, barrier: _pass_along(thread, values, barrier), 1)
    assert values[-1].tolist() == [199] * 3


def test_an_interrupt_releases_the_threads_that_wait():
    def work(thread, _, barrier):
        if thread == 0:
            raise KeyboardInterrupt
        _pass_along(thread, np.zeros((200, 2), np.int64), barrier)

    with pytest.raises(KeyboardInterrupt):
        AdaptivePool(2).run(work, 1)


def test_a_pool_finds_the_fastest_size_as_the_machine_changes():
    pool = AdaptivePool(8)
    for free_cores in 8, 2, 1, 8:
        sizes = []
        for _ in range(3000):
            sizes.append(pool.size)
            pool.account(0.1 / pool.size if pool.size <= free_cores else 0.5, amount=1)
        assert sizes[2000:].count(free_cores) > 970
