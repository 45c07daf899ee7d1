import pytest
from numba.core import config

from tests.full_disk import files_limited_to
from w2vlab.compiled.jit import kernel


def test_a_kernel_runs_where_no_folder_takes_a_cache(monkeypatch):
    monkeypatch.setattr(config, "CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
    monkeypatch.setattr(config, "CACHE_DIR", "")

    @kernel
    def double(number):
        return 2 * number

    assert double(4) == 8
    assert double.stats.cache_path is None


@pytest.fixture
def fresh(monkeypatch, tmp_path):
    """Makes one kernel anew, as another process would, with its cache in tmp_path."""
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path))

    def fresh():
        @kernel
        def double(number):
            return 2 * number

        return double

    return fresh


@pytest.mark.parametrize("ending", ["nbi", "nbc"])
@pytest.mark.parametrize("rest", [lambda half: b"", lambda half: bytes(64) + half[64:]])
def test_a_damaged_cache_is_made_again(fresh, tmp_path, ending, rest):
    fresh()(4)
    [path] = tmp_path.rglob(f"*.{ending}")
    whole = path.read_bytes()
    path.write_bytes(whole[: len(whole) // 2] + rest(whole[len(whole) // 2 :]))
    for hits in 0, 1:
        double = fresh()
        assert double(4) == 8
        assert len(double.stats.cache_hits) == hits


def test_a_kernel_runs_on_a_full_disk_and_never_loads_anothers_code(fresh, tmp_path):
    fresh()(4)
    next(tmp_path.rglob("*.nbi")).write_bytes(b"")
    with files_limited_to(3000):  # The new index fits, and points to the code for integers.
        assert fresh()(0.25) == 0.5
    assert fresh()(0.25) == 0.5
