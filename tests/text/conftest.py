import pytest

from w2vlab.text import Corpus


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(write):
    """The sentences of a file with this content, each as its words joined by spaces."""

    def read(content, name="sample.txt", **options):
        return list(map(" ".join, Corpus.load(write(name, content), **options).sentences()))

    return read
