import asyncio
import warnings
from concurrent.futures import ThreadPoolExecutor

from w2vlab.errors import InputError
from w2vlab.ui import downloads
from w2vlab.ui.text import Notice


def test_a_file_that_no_page_can_take_is_refused_with_advice(monkeypatch):
    monkeypatch.setattr(downloads, "LARGEST_DOWNLOAD", 10)
    notice, contents = Notice(), iter([bytes(10), bytes(11)])
    with warnings.catch_warnings(action="error"):
        button = downloads.download_button("Download", "a.bin", lambda: next(contents), notice)
    with ThreadPoolExecutor(1) as thread:  # Playwright may have a loop running on this one.
        fits, too_large = (thread.submit(asyncio.run, button.callback()) for _ in range(2))
    assert fits.result().read() == bytes(10)
    assert isinstance(too_large.exception(), InputError)
    assert "w2vlab export" in notice.object
