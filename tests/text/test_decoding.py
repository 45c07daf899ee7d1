import gzip
import io
import tarfile
import zipfile

import pytest
from xopen import xopen

from w2vlab.errors import InputError
from w2vlab.text.decoding import read_text
from w2vlab.text.unpacking import open_binary

WESTERN = "The café in Zürich wasn’t naïve.\nSeñor Núñez agreed.\n"
CHINESE = "这家酒店的房间很干净，服务也不错。\n我们下次还会再来。\n"
NUMBERS = " ".join(map(str, range(50_000))).encode()


def compress(path, data):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("folder/inner.txt", data)
            archive.writestr("__MACOSX/folder/._inner.txt", b"\0\5")
    else:
        with xopen(path, "wb", threads=0) as file:
            file.write(data)
    return path


@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst", ".zip"])
class TestCompressed:
    def test_opens_whatever_it_is_called(self, tmp_path, suffix):
        path = compress(tmp_path / f"a{suffix}", NUMBERS).rename(tmp_path / "upload")
        with open_binary(path) as stream:
            assert stream.read() == NUMBERS

    def test_cut_off(self, tmp_path, suffix):
        path = compress(tmp_path / f"a{suffix}", NUMBERS)
        path.write_bytes(path.read_bytes()[:-30])
        with pytest.raises(InputError, match=rf"a\{suffix} is cut off"):
            read_text(path)

    def test_limit_counts_unpacked_bytes(self, tmp_path, suffix):
        path = compress(tmp_path / f"a{suffix}", b"a " * 50_000)
        assert len(read_text(path, max_bytes=100_000)) == 100_000
        with pytest.raises(InputError, match="too large"):
            read_text(path, max_bytes=99_999)


def test_a_download_that_the_browser_already_unpacked(write):
    assert read_text(write("a.txt.gz", "plain")) == "plain"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((WESTERN, e) for e in ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"]),
        *((CHINESE, e) for e in ["gb18030", "utf-16"]),
        ("café naïve résumé\n" * 20, "cp1252"),
        ("Мороз и солнце, день чудесный.\n", "cp1251"),
        ("Příliš žluťoučký kůň úpěl ďábelské ódy a potom šel domů\n", "cp1250"),
    ],
)
@pytest.mark.parametrize("ascii_lines", [0, 40_000])
def test_encodings_are_detected_however_late_they_show(write, text, encoding, ascii_lines):
    text = "some plain words here\n" * ascii_lines + text
    assert read_text(write("a.txt", text.encode(encoding)))[-200:] == text[-200:]


@pytest.mark.parametrize("word", ["Ångström", "œuvre", "São", "þing", "€10", "già", "Øresund"])
def test_a_few_western_accents_are_not_taken_for_another_script(write, word):
    for text in word, f"man woman king queen\n{word} a b c\n" * 3:
        assert read_text(write("a.txt", text.encode("cp1252"))) == text


def test_a_named_encoding_wins(write):
    assert read_text(write("a.txt", "café".encode("cp437")), encoding="cp437") == "café"
    with pytest.raises(InputError, match="not a text encoding"):
        read_text(write("a.txt", "café"), encoding="klingon")


@pytest.mark.parametrize("copies", [3, 20_000])
def test_a_stray_byte_is_refused_rather_than_garbling_the_rest(write, copies):
    data = WESTERN.encode() * copies + b"bad caf\xe9 here"
    with pytest.raises(InputError, match=r"a\.txt is not valid utf-8 after .*bad caf"):
        read_text(write("a.txt", data))


def test_line_endings_and_boms_also_across_blocks(write):
    assert read_text(write("a.txt", "\ufeffa\r\nb\rc\n\ufeffd\r")) == "a\nb\nc\nd\n"
    assert read_text(write("b.txt", "é\r\n\r" * 400_000)).count("\n") == 800_000


def tarball():
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        archive.addfile(tarfile.TarInfo("a.txt"))
    return gzip.compress(buffer.getvalue())


def zipped(*members):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for member in members:
            archive.writestr(member, "text")
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"%PDF-1.4\n1 0 obj\n", "PDF"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "image"),
        (b"", "empty"),
        (bytes(range(256)) * 4, "binary"),
        (b"\x80\2]q\0(" + b"X\3\0\0\0onesX\3\0\0\0two" * 50, "binary"),
        (tarball(), "tar archive"),
        (zipped("[Content_Types].xml", "word/document.xml"), "office document"),
        (zipped("a.txt", "b.txt"), "holds 2 files"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_text_is_named(write, content, cause):
    with pytest.raises(InputError, match=f"^thing .*{cause}"):
        read_text(write("thing", content))


def test_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"no file gone\.txt"):
        read_text(tmp_path / "gone.txt")
