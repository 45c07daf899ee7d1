import numpy as np
import pytest

from w2vlab.compiled.crew import Crew
from w2vlab.compiled.jit import bare_kernel
from w2vlab.compiled.threads import wait_for_all


@bare_kernel
def _pass_along(thread, values, barrier):
    """Each round, a thread takes its neighbour's value of the round before, plus one."""
    for turn in range(1, len(values)):
        if not wait_for_all(barrier):
            return
        values[turn, thread] = values[turn - 1, thread - 1] + 1


def test_threads_see_each_others_writes_after_a_barrier():
    values = np.zeros((200, 3), np.int64)
    Crew(3).run(lambda thread, _, barrier: _pass_along(thread, values, barrier))
    assert values[-1].tolist() == [199] * 3


def test_an_interrupt_releases_the_threads_that_wait():
    def work(thread, _, barrier):
        if thread == 0:
            raise KeyboardInterrupt
        _pass_along(thread, np.zeros((200, 2), np.int64), barrier)

    with pytest.raises(KeyboardInterrupt):
        Crew(2).run(work)


def test_a_crew_shrinks_to_the_cores_it_gets_and_tries_again():
    crew, sizes = Crew(8), []
    for seconds, cores in (1, 7.5), (0.1, 2.5), (0.3, 2.5), (1, 2), (3, 2):
        crew.account(seconds, seconds * cores)
        sizes.append(crew.size)
    assert sizes == [8, 8, 2, 2, 8]
