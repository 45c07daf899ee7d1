import csv
import html
import io

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from w2vlab.ui import text
from w2vlab.ui.downloads import csv_bytes
from w2vlab.ui.tables import Table


@given(st.text(min_size=1))
def test_a_string_is_shown_as_written(words):
    shown = text.Text(words).object
    assert "<" not in shown
    assert html.unescape(shown) == words


def test_every_block_escapes_its_words():
    word = "<script>"
    blocks = [
        text.notice(word),
        text.heading(word, word),
        text.figures({word: word}),
        text.legend([(word, "red", False)]),
        text.small_table([word], [[word]]),
        text.columns([word]),
        text.bar(0.5, word),
    ]
    assert all(word not in block and "&lt;script&gt;" in block for block in blocks)
    table = Table()
    table.show(pd.DataFrame({word: [word]}))
    assert table.titles[word] == "&lt;script&gt;"


def test_csv_keeps_numbers_and_defuses_formulas():
    table = pd.DataFrame({"=word": ["=cmd()", "-x", "酒店"], "angle": [-1.5, 2, 3]})
    rows = list(csv.reader(io.StringIO(csv_bytes(table).decode("utf-8-sig"))))
    assert rows == [["'=word", "angle"], ["'=cmd()", "-1.5"], ["'-x", "2.0"], ["酒店", "3.0"]]
