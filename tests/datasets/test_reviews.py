import csv

from w2vlab import Corpus, Word2Vec
from w2vlab.datasets.reviews import generated_reviews


def test_the_table_is_always_the_same_and_says_that_it_is_generated():
    written = generated_reviews().read_text(encoding="utf-8")
    assert generated_reviews().read_text(encoding="utf-8") == written
    rows = list(csv.DictReader(written.splitlines()))
    assert {row["source"] for row in rows} == {"generated"}
    assert {row["label"] for row in rows if "失望" in row["review"]} == {"0"}
    assert not any(set(row["review"]) & set("{} |") for row in rows)


def test_cbow_finds_its_kinds_of_word():
    corpus = Corpus.load(generated_reviews(), column="review")
    model = Word2Vec(architecture="cbow", vector_size=32, epochs=10).fit(corpus, progress=False)
    nearest = {word for word, _ in model.vectors.most_similar("北京", topn=3)}
    assert nearest < {"上海", "广州", "深圳", "杭州", "成都"}
