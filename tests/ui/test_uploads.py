import pytest

from w2vlab.errors import InputError
from w2vlab.runs import library
from w2vlab.ui.uploads import BoundedFileInput


def test_the_server_stops_keeping_chunks_at_the_limit(monkeypatch):
    monkeypatch.setattr(library, "LARGEST_UPLOAD", 1000)
    widget = BoundedFileInput()
    for number in 1, 2, 3:
        chunk = {
            "name": "a",
            "chunk": number,
            "total_chunks": 3,
            "mime_type": "",
            "data": bytes(600),
        }
        widget._process_chunk(chunk)
    with pytest.raises(InputError, match="upload limit"):
        widget._flush_buffer()
    assert widget.value is None
