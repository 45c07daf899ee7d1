import json
import textwrap
import unicodedata

import pytest

from w2vlab.errors import InputError
from w2vlab.text import Corpus, Tokenizer

PROSE = [
    "The ferry left the harbour long before anyone in the village was awake",
    "Mr Holt watched it from the window of the mill and said nothing to his sister",
    "By noon the wind had turned and the gulls came inland over the barley",
]
HOTEL = "这家酒店的房间很干净。服务也不错！"


@pytest.mark.parametrize(
    ("text", "sentences"),
    [
        ("Hello, World! It works.", ["hello world", "it works"]),
        ("“Stop.” She did.", ["stop", "she did"]),
        ("Mr. Darcy met J. Smith in the U.S. today.", ["mr darcy met j smith in the u.s. today"]),
        ("It’s John's. So is this.", ["it's john's", "so is this"]),
        ("pi is 3.14, not 1,000 . right ?", ["pi is 3.14 not 1,000", "right"]),
        ("new_york _very_ well-known—yes", ["new_york very well known yes"]),
        ("see example.com now", ["see example com now"]),
        ("don’t don't 'quoted'", ["don't don't quoted"]),
        ("café " + unicodedata.normalize("NFD", "CAFÉ"), ["café café"]),
        ("हिन्दी भाषा। नमस्ते", ["हिन्दी भाषा", "नमस्ते"]),
        ("İstanbul ΟΔΟΣ", ["istanbul οδος"]),
        ("no\u00a0break hy\u00adphen \ufeffbom ❤️", ["no break hyphen bom"]),
        ("good<br /><br />film &amp; caf&eacute; <unk>", ["good film café unk"]),
        ("\x1b[1;32mpassed\x1b(B\x1b[m in \x1b[31mr\x1b[0med\x1b[K", ["passed in red"]),
        ("one\n\n\ntwo\r\nthree\rfour", ["one", "two", "three", "four"]),
        (HOTEL, ["这家 酒店 的 房间 很 干净", "服务 也 不错"]),
        ("我喜欢用Python写程序，iPhone也不错", ["我 喜欢 用 python 写 程序 iphone 也 不错"]),
        ("这家酒店 的 房间很 干净 。 T恤 不 错", ["这家酒店 的 房间很 干净", "t恤 不 错"]),
    ],
)
def test_default_tokeniser(read, text, sentences):
    assert read(text) == sentences


@pytest.mark.parametrize("width", [30, 72, 100])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_sentences_of_wrapped_prose_run_across_lines(read, width, newline):
    paragraph = textwrap.fill(". ".join(PROSE) + ".", width)
    text = f"Chapter 1\n\n{paragraph}\n \n{paragraph}\n".replace("\n", newline)
    assert read(text) == ["chapter 1", *map(str.lower, PROSE * 2)]


def test_wrapping_does_not_cut_a_chinese_word(read):
    assert read(textwrap.fill(HOTEL * 20, 20)) == read(HOTEL * 20)


@pytest.mark.parametrize(
    "lines",
    [
        PROSE,
        ["the cat sat on the mat", "the dog sat on the log"] * 20,
        ["A heading", *(f"{sentence}." for sentence in PROSE)],
        ["nice", f"{PROSE[0]}.", "would not stay again", "ok I guess", PROSE[1], "bad"],
    ],
)
def test_a_sentence_a_line_keeps_its_lines(read, lines):
    assert read("\n".join(lines)) == [line.lower().rstrip(".") for line in lines]


def test_each_file_of_a_folder_has_its_own_layout(write, tmp_path):
    write("a.txt", "房间很干净服务也不错")
    write("b.txt", "房间很干净服务也不错 的 了 是 我")
    first, second = Corpus.load(tmp_path).sentences()
    assert first[0] == "房间"
    assert second[0] == "房间很干净服务也不错"


def test_whitespace_keeps_tokens_as_written(read):
    line = "c++ new_york <unk> U.S. Don’t <br> 酒店房间 ."
    assert read(f"{line}\nnext\u3000line", tokenizer="whitespace") == [line, "next line"]


def test_keep_case(read):
    assert read("The King, MR. Lear.", keep_case=True) == ["The King MR Lear"]


def test_stop_words_from_a_list_or_a_file(read, write):
    text = "The cat didn’t go.\nThe.\nthe end"
    expected = ["cat go", "end"]
    assert read(text, stop_words=["THE", "didn't"]) == expected
    assert read(text, stop_words=write("stop.txt", "# cat list\r\nthe\r\ndidn’t\r\n")) == expected
    with pytest.raises(InputError, match="no stop-word file 'english'"):
        read(text, stop_words="english")
    with pytest.raises(InputError, match="no words but stop words"):
        read("the", stop_words=["the"])


def test_own_function_is_called_on_each_line_and_never_cached(write):
    path = write("a.txt", "A b|c\n\nd|e")
    corpus = Corpus.load(path, tokenizer=lambda line: line.split("|"))
    assert list(corpus.sentences()) == [["A b", "c"], ["d", "e"]]
    assert (corpus.tokenizer.kind, corpus.source) == ("custom", None)
    assert Corpus.load(path, tokenizer=str.split).words == ["A", "b|c", "d|e"]
    with pytest.raises(InputError, match="must return a list"):
        Corpus.load(path, tokenizer=str.lower)
    with pytest.raises(InputError, match="function itself"):
        Corpus.load(path, tokenizer=corpus.tokenizer)


@pytest.mark.parametrize(
    ("tokenizer", "query", "spelled"),
    [
        (Tokenizer(), " King ", "king"),
        (Tokenizer(), "Don’t", "don't"),
        (Tokenizer(), "cafe\u0301", "café"),
        (Tokenizer(), "C++", "c++"),
        (Tokenizer(keep_case=True), "King", "King"),
        (Tokenizer("whitespace"), "King", "King"),
        (Tokenizer(phrases=1), "New York", "new_york"),
        (Tokenizer(phrases=1), "St._Louis_Blues", "st_louis_blues"),
        (Tokenizer("whitespace", phrases=1), "St. Louis", "St._Louis"),
    ],
)
def test_queries_are_spelled_like_the_vocabulary(tokenizer, query, spelled):
    assert tokenizer.normalize(query) == spelled


def test_options_survive_json():
    tokenizer = Tokenizer(keep_case=True, stop_words=["b", "a"], phrases=2, phrase_threshold=0.7)
    assert Tokenizer.from_dict(json.loads(json.dumps(tokenizer.to_dict()))) == tokenizer


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tokenizer": "white space"}, "Did you mean 'whitespace'"),
        ({"phrases": -1}, "number of passes"),
        ({"phrases": 1.5}, "number of passes"),
        ({"phrase_threshold": 100}, "between 0 and 1"),
        ({"stop_words": [1]}, "each one a string"),
        ({"stop_words": True}, "each one a string"),
    ],
)
def test_bad_options(read, options, message):
    with pytest.raises(InputError, match=message):
        read("text", **options)
