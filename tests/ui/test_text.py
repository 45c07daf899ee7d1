import csv
import html
import io

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from w2vlab.ui.session import Session
from w2vlab.ui.view import View
from w2vlab.ui.widgets import text
from w2vlab.ui.widgets.files import csv_bytes
from w2vlab.ui.widgets.table import table


@given(st.text(min_size=1))
def test_a_string_is_shown_as_written(words):
    shown = str(text.join(words))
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
    rows = pd.DataFrame({word: [word]}, index=[word])
    view = View(Session(), main=lambda _: table("rows", rows, on_click=print))
    blocks.append(view.settled().regions["main"])
    assert all(word not in block and "&lt;script&gt;" in block for block in blocks)


def test_csv_keeps_numbers_and_defuses_formulas():
    table = pd.DataFrame({"=word": ["=cmd()", "-x", "酒店"], "angle": [-1.5, 2, 3]})
    rows = list(csv.reader(io.StringIO(csv_bytes(table).decode("utf-8-sig"))))
    assert rows == [["'=word", "angle"], ["'=cmd()", "-1.5"], ["'-x", "2.0"], ["酒店", "3.0"]]
