import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from w2vlab.errors import InputError
from w2vlab.evaluation import Analogies

QUESTIONS = (("man", "woman", "king", "queen"), ("Köln", "Rhein", "Wien", "Donau"))


@pytest.mark.parametrize(
    "text",
    [
        "man woman king queen\nKöln Rhein Wien Donau",
        "\ufeff# two\r\n\r\n man  woman king queen \r\n// more\r\nKöln Rhein Wien Donau\r\n",
        "man\twoman\tking\tqueen\t\rKo\u0308ln Rhein\tWien Donau",
        'man,woman,king,queen\n,,,\n"Köln", "Rhein", "Wien", "Donau"',
        "sep=;\nSet;;;\nWord 1;Word 2;Word 3;Word 4\nman;woman;king;queen\nKöln;Rhein;Wien;Donau",
        "a,b,c,d\nman,woman,king,queen\nKöln,Rhein,Wien,Donau",
        ",target,word1,word2,word3\n#REF!,queen,man,woman,king\n1,Donau,Köln,Rhein,Wien",
        "\ttarget\tword1\tword2\tword3\n0\tqueen\tman\twoman\tking\n1\tDonau\tKöln\tRhein\tWien",
        "man is to woman as king is to queen.\nKöln IS TO Rhein, as Wien is to Donau",
        "man:woman::king:queen\nKöln : Rhein = Wien : Donau",
    ],
)
def test_every_form_gives_the_same_questions(text):
    analogies = Analogies.from_text(text)
    assert analogies.questions == QUESTIONS
    assert (analogies.categories, analogies.groups) == (("uncategorized",), {})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_compressed_file_in_any_encoding(tmp_path, encoding):
    path = tmp_path / "mine.txt.gz"
    path.write_bytes(gzip.compress(Analogies(QUESTIONS).to_text().encode(encoding)))
    analogies = Analogies.load(path)
    assert (analogies.name, analogies.questions) == ("mine.txt.gz", QUESTIONS)


@pytest.mark.parametrize(
    "text",
    [
        ": royal\nman woman king queen\n:rivers\nKöln Rhein Wien Donau",
        '": royal",,,\nman,woman,king,queen\n: rivers,,,\nKöln,Rhein,Wien,Donau',
        "type,a,b,c,d\nroyal,man,woman,king,queen\nrivers,Köln,Rhein,Wien,Donau",
    ],
)
def test_categories_invent_no_group(text):
    analogies = Analogies.from_text(text)
    assert (analogies.question_categories, analogies.groups) == (("royal", "rivers"), {})


def test_words_that_look_like_syntax_stay_words():
    assert Analogies.from_text("a b c d\nis to as 1,000\nnull nan x y").questions == (
        ("a", "b", "c", "d"),
        ("is", "to", "as", "1,000"),
        ("null", "nan", "x", "y"),
    )
    [question] = Analogies.from_text("New York is to USA as Lyon is to France")
    assert question == ("New York", "USA", "Lyon", "France")


@pytest.mark.parametrize(
    "line", ["man woman king", "a b c d e", "new york\tusa\tparis", "a, b, c d", "a,b,,d"]
)
def test_a_bad_line_is_named(line):
    with pytest.raises(InputError, match=r"Line 3 of mine\.txt"):
        Analogies.from_text(f": family\n\n{line}\n", name="mine.txt")


@pytest.mark.parametrize("questions", [[], [("a", "b", "c")], [("a", "b", "c", 4)], [7]])
def test_bad_lists_are_refused(questions):
    with pytest.raises(InputError, match="four words"):
        Analogies.load(questions)


def test_groups():
    plain = Analogies(QUESTIONS, ["royal", "rivers"])
    assert Analogies.load(plain) is plain
    assert Analogies.load(plain, {"rivers": "Orte"}).groups == {"rivers": "Orte"}
    assert Analogies.load(plain, {"Orte": ["rivers"]}).groups == {"rivers": "Orte"}
    assert Analogies.load(plain, "semantic").groups == {"royal": "semantic", "rivers": "semantic"}
    assert Analogies(QUESTIONS, ["x", "gram1"]).groups == {"x": "semantic", "gram1": "syntactic"}
    assert Analogies(QUESTIONS, ["x", "grammy"], groups={"grammy": ""}).groups == {"x": "semantic"}
    with pytest.raises(InputError, match="Did you mean 'rivers'"):
        Analogies.load(plain, {"river": "Orte"})


def test_the_google_set():
    pytest.importorskip("gensim")
    google = Analogies.load("google")
    groups = [google.groups[category] for category in google.question_categories]
    assert (groups.count("semantic"), groups.count("syntactic")) == (8869, 10675)
    assert (google.name, len(google.words)) == ("google", 905)


awkward = st.one_of(
    st.sampled_from(["word1", "word2", "word3", "target", "is", "to", "as", "gram", "sep=;"]),
    st.text('ab "#/:=;,|[]\t\né酒', min_size=1, max_size=4).filter(str.strip),
)


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.tuples(*[awkward] * 4), awkward), min_size=1, max_size=4),
    st.sampled_from([None, "", "semantic", "my group"]),
)
def test_any_set_survives_its_own_text(rows, groups):
    original = Analogies(*zip(*rows, strict=True), groups=groups)
    copy = Analogies.from_text(original.to_text())
    assert copy.questions == original.questions
    assert (copy.question_categories, copy.groups) == (
        original.question_categories,
        original.groups,
    )


@settings(max_examples=200)
@given(st.text('ab "#:=;,[]\t\n\r\0', max_size=30))
def test_any_text_gives_questions_or_a_message(text):
    try:
        analogies = Analogies.from_text(text)
    except InputError as error:
        assert "the text" in str(error)
    else:
        assert all(len(question) == 4 and all(question) for question in analogies)


def test_colour_codes_and_nuls_are_no_part_of_a_word():
    analogies = Analogies.from_text("\x1b[32mman woman king\0 queen\x1b[0m")
    assert analogies.questions == (("man", "woman", "king", "queen"),)
