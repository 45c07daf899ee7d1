"""Names reach the terminal as text, and the system's refusals as messages."""

import errno
import subprocess
import sys
import warnings
from unittest import mock

import pandas as pd
import pytest

from w2vlab import Vectors
from w2vlab.cli import main
from w2vlab.cli.output import escaped, table

NAME, SHOWN = "a\x1b[2J\nb", r"a\x1b[2J\nb"


def test_only_what_a_terminal_would_obey_is_escaped():
    assert escaped("é 酒\u200d\r\x9b\u202e\udcff") == "é 酒\u200d" + r"\r\x9b\u202e\udcff"


@pytest.mark.parametrize(
    "arguments",
    [
        [NAME],
        ["similar", NAME, "word"],
        ["similar", "v.vec", f"--{NAME}"],
        ["similar", "v.vec", "--topn", NAME],
        ["export", "v.vec", "out.vec", NAME],
    ],
)
def test_errors_show_names_as_text(arguments, capsys):
    assert main(arguments) == 2
    error = capsys.readouterr().err
    assert SHOWN in error and error[:-1].isprintable()


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such file names.")
def test_results_and_warnings_show_names_as_text(tmp_path, capsys):
    (tmp_path / f"{NAME}.vec").write_text("2 2\nsame 1 0\nsame 0 1\n")
    with warnings.catch_warnings(action="always"):
        assert main(["export", f"{tmp_path}/{NAME}.vec", f"{tmp_path}/{NAME}.bin"]) == 0
    for printed in capsys.readouterr():
        assert SHOWN in printed and printed[:-1].isprintable()


def test_a_table_is_escaped_before_it_is_aligned():
    frame = pd.DataFrame({NAME: [NAME, None], "share": [0.5, None]})
    lines = table(frame, share=".0%").split("\n")
    assert [line.split() for line in lines] == [[SHOWN, "share"], [SHOWN, "50%"], ["-", "-"]]
    assert len(set(map(len, lines))) == 1
    assert frame[NAME][0] == NAME


@pytest.mark.parametrize(
    ("error", "message"),
    [
        (MemoryError(), "Out of memory"),
        (RuntimeError("can't start new thread"), "can't start new thread"),
        (ImportError("lib.so: failed to map segment from shared object"), "Out of memory"),
        (SystemError("<function _find_and_load at 0x7f> returned NULL"), "Out of memory"),
        (OSError(errno.ENOSPC, "No space left", NAME), f"No space left: {SHOWN}"),
    ],
)
def test_a_refusal_by_the_system_is_a_message(error, message, capsys):
    with mock.patch.object(Vectors, "load", side_effect=error):
        assert main(["similar", "v.vec", "word"]) == 1
    assert message in capsys.readouterr().err


def test_a_bug_keeps_its_traceback():
    with mock.patch.object(Vectors, "load", side_effect=RuntimeError), pytest.raises(RuntimeError):
        main(["similar", "v.vec", "word"])


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces this limit.")
def test_an_address_space_limit_is_a_message(tmp_path):
    code = """
import resource, sys, psutil
from w2vlab.cli import main
main(["similar", sys.argv[1], "a"])
limit = psutil.Process().memory_info().vms + (4 << 20)
resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
sys.exit(main(["similar", sys.argv[1], "a"]))  # The reader asks for 16 MB of spare rows.
"""
    Vectors(["a", "b"], [[1, 0], [0, 1]]).save(tmp_path / "small.bin")
    command = [sys.executable, "-c", code, tmp_path / "small.bin"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode == 1 and result.stderr.startswith("Out of memory")
    assert "Traceback" not in result.stderr
