from numba.core import config

from w2vlab.compiled.jit import kernel


def test_a_kernel_runs_where_no_folder_takes_a_cache(monkeypatch):
    monkeypatch.setattr(config, "CACHE_LOCATOR_CLASSES", "UserProvidedCacheLocator")
    monkeypatch.setattr(config, "CACHE_DIR", "")

    @kernel
    def double(number):
        return 2 * number

    assert double(4) == 8
    assert double.stats.cache_path is None
