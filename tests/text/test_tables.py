import csv
import gzip
import io
import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from w2vlab.errors import InputError
from w2vlab.text import ColumnError, Corpus, records, tables

TWO = ["the room was clean", "we would come again"]


def cut(text, size):
    return (text[start : start + size] for start in range(0, len(text), size))


@pytest.mark.parametrize(
    "content",
    [
        "id,opinion\n1,The room was clean\n2,We would come again\n",
        "id;stars;opinion\r\n1;4,5;The room, was clean\r\n2;3,5;We would, come again\r\n",
        "opinion\tid\nThe room was clean\t1\nWe would come again\t2",
        "id|opinion\n1|The room was clean\n2|We would come again\n",
        "sep=;\nid;opinion\n1;The room was clean\n2;We would come again\n",
        "Guest survey, spring\n\nid,n,opinion\n1,1,The room was clean\n2,1,We would come again\n",
        "Guest survey,\n,\nid,opinion\n1,The room was clean\n,\n2,\n3,We would come again\n",
        "\ufeffid,opinion\n1,\ufeffThe room was clean\nid,opinion\n2,We would come again\n",
        ",opinion\n0,The room was clean\n1,We would come again\n",
        'id, opinion, n\n1, "The room, was clean", 1\n2, "We would come again", 2\n',
        "id,What did you like about your stay?\n1,The room was clean\n2,We would come again\n",
        "ham\tThe room was clean\nspam\tWe would come again\n",
        'id\topinion\n1\t"The room was clean\n2\t"We" would come again\n',
        'id,opinion,n\n1,"The \\"room\\", was clean",1\n2,We would come again,2\n',
        "id,review\n1,The room, was clean\n2,We would, come again\n",
        "review\nThe room,was clean\nWe would,come again\n",
        "The room, was clean\nWe would, come again\n",
        "title,text\nA fine place to stay,The room was clean\nNot too bad,We would come again\n",
    ],
)
def test_tables_as_people_save_them(read, content):
    assert read(content, "a.csv") == TWO


@pytest.mark.parametrize(
    "content",
    [
        '{"id": 1, "say": "The room was clean"}\n\n{"say": null}\n{"say": "We would come again"}',
        json.dumps([{"id": "a", "say": text} for text in TWO], indent=2),
        json.dumps({"data": [{"id": "a", "say": text} for text in TWO]}),
        "\n".join(json.dumps({"post": {"by": "me", "say": text}}) for text in TWO),
        "\n".join(json.dumps({"tokens": text.split()}) for text in TWO),
        "\n".join(json.dumps(text.split()) for text in TWO),
        "\n".join(map(json.dumps, TWO)),
        json.dumps(TWO),
        '{"say": "The room was clean \\ud83d"}\n{"say": "\\ufeffWe would come again"}',
    ],
)
def test_json_as_people_save_it(read, content):
    assert read(content, "a.jsonl") == TWO


def test_quoted_line_breaks_a_huge_cell_and_the_word_null(write):
    content = f'id,text\n1,"first\nsecond ""line"""\n2,null\n3,NaN\n4,{"long " * 250_000}\n'
    corpus = Corpus.load(write("Reviews.CSV.gz", gzip.compress(content.encode())))
    assert corpus.counts == {"long": 250_000} | dict.fromkeys(
        ["first", "second", "line", "null", "nan"], 1
    )
    assert corpus.column == "text"


def test_chinese_reviews_beside_labels(read):
    content = "cat,label,评论\n酒店,1,\ufeff这家酒店的房间很干净\n书籍,0,作者的观点很有意思\n"
    assert read(content.encode("gb18030"), "a.csv")[0] == "这家 酒店 的 房间 很 干净"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "id,Question,answer\n1,where is it,over there now\n"),
        ("a.jsonl", '{"id": 1, "Question": "where is it", "answer": "over there now"}'),
    ],
)
def test_the_column_is_asked_for_unless_obvious(read, name, content):
    with pytest.raises(ColumnError, match="'id', 'Question', 'answer'") as caught:
        read(content, name)
    assert pickle.loads(pickle.dumps(caught.value)).columns == ["id", "Question", "answer"]
    for column in "Question", "question ", "2", 2:
        assert read(content, name, column=column) == ["where is it"]
    assert read(content, "upload.txt", column="answer") == ["over there now"]
    with pytest.raises(ColumnError, match="Did you mean 'answer'"):
        read(content, name, column="anwser")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,city\n1,Rome\n2,Oslo\n", "not obvious"),
        ("a.csv", "id,text\n", "no rows"),
        ("a.csv", "\n\n", "empty"),
        ("a.csv", "text,n\na b,1\nc d,2\ne, f,3\n", "Line 4 of a.csv has 3 cells"),
        ("a.jsonl", '{"text": "a b"}\n\n{"text": oops}\n{"text": "c"}', "line 3 of a.jsonl"),
        ("a.jsonl", '{"text": "a b"}\n{"text": "cut o', "line 2 of a.jsonl"),
        ("a.json", "[" * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_tables(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(content, name)


CELLS = st.lists(st.text('ab ,;\t|"\né\u2028'), min_size=1, max_size=30)


@given(CELLS, st.sampled_from(",;\t"), st.booleans(), st.integers(1, 50))
def test_reads_back_whatever_csv_writes(cells, delimiter, quote_all, size):
    file = io.StringIO()
    quoting = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    writer = csv.writer(file, delimiter=delimiter, quoting=quoting, lineterminator="\n")
    writer.writerows([["id", "say", "n"], *([n, cell, 0] for n, cell in enumerate(cells))])
    _, found = tables.read_column(cut(file.getvalue(), size), "a.csv", "say")
    assert list(found) == cells


@given(st.lists(st.text(), min_size=1), st.booleans(), st.integers(1, 50))
def test_reads_back_whatever_json_writes(cells, as_array, size):
    rows = [{"ok": True, "n": -1.5e10, "say": cell} for cell in cells]
    text = json.dumps(rows, indent=1) if as_array else "\n".join(map(json.dumps, rows))
    _, found = records.read_field(cut(text, size), "a.json", "say")
    assert list(found) == cells


@given(st.text('ab1 ,;\t"\n\\{}[]:'), st.sampled_from([tables.read_column, records.read_field]))
def test_noise_gives_text_or_a_message(noise, read_cells):
    try:
        cells = list(read_cells(cut(noise, 7), "noise", None)[1])
    except InputError as error:
        assert "noise" in str(error)
    else:
        assert sum(cell.count("a") for cell in cells) <= noise.count("a")
