import os
import subprocess
import sys

import proclimits
import pytest
from proclimits import _cgroup

from w2vlab import InputError, Vectors, Word2Vec
from w2vlab.machine import free_memory, usable_cores

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="These limits are Linux's")
MB = 1 << 20


@pytest.fixture
def container(tmp_path, monkeypatch):
    """`container(**files)` puts this process in a made-up cgroup, on a host with 64 cores."""
    group = tmp_path / "cgroup" / "job"
    group.mkdir(parents=True)
    for name, text in {
        "_PROC_SELF_CGROUP": "0::/job\n",
        "_PROC_SELF_MOUNTINFO": f"30 20 0:26 / {group.parent} rw - cgroup2 cgroup2 rw\n",
        "_SYS_CPU_ONLINE": "0-63\n",
    }.items():
        (tmp_path / name).write_text(text)
        monkeypatch.setattr(_cgroup, name, tmp_path / name)
    monkeypatch.setattr("loky.cpu_count", lambda: 64)

    def limit(**files):
        defaults = {"cgroup_controllers": "cpu memory", "cpu_stat": "usage_usec 1"}
        for name, text in (defaults | files).items():
            (group / name.replace("_", ".")).write_text(f"{text}\n")
        proclimits.clear_cache()

    yield limit
    proclimits.clear_cache()


@pytest.mark.parametrize(("quota", "cores"), [(200_000, 2), (150_000, 2), (10_000, 1), ("max", 64)])
def test_cores_are_the_containers(container, quota, cores):
    container(cpu_max=f"{quota} 100000")
    assert usable_cores() == cores


def test_memory_is_the_containers_and_its_file_cache_counts_as_free(container):
    container(memory_max=100 * MB, memory_current=70 * MB, memory_stat=f"inactive_file {20 * MB}")
    assert free_memory() == 50 * MB


def test_what_does_not_fit_the_container_is_refused(container, tmp_path):
    (path := tmp_path / "vectors.txt").write_text("2 2\ncat 1 0\ndog 0 1\n")
    container(memory_max=100 * MB, memory_current=100 * MB, memory_stat="inactive_file 0")
    with pytest.raises(InputError, match="is free"):
        Word2Vec(sample=0).fit(["the cat sat on the mat"] * 50)
    with pytest.raises(InputError, match="free memory"):
        Vectors.load(path)


def test_affinity_and_an_address_space_limit_count():
    code = f"""
import os, psutil
from w2vlab.machine import free_memory, usable_cores
os.sched_setaffinity(0, [{min(os.sched_getaffinity(0))}])
process = psutil.Process()
process.rlimit(psutil.RLIMIT_AS, (process.memory_info().vms + {64 * MB},) * 2)
print(usable_cores(), free_memory())
"""
    cores, free = map(int, subprocess.check_output([sys.executable, "-c", code]).split())
    assert cores == 1
    assert 48 * MB < free <= 64 * MB
