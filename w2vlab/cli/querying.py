"""Commands that ask vectors a question, or write them in another format."""

from pathlib import Path

from w2vlab.cli.files import open_vectors, require_new
from w2vlab.cli.output import Json, escaped, say, show, warn
from w2vlab.embedding import Ranking, Vectors


def similar(
    vectors: Path,
    /,
    *words: str,
    negative: list[str] | None = None,
    topn: int = 10,
    limit: int | None = None,
    as_json: Json = False,
) -> None:
    """List the words nearest to one word, or to the mean of several.

    Args:
        vectors: A run folder or a vector file.
        words: The words to be near.
        negative: A word to be far from. May be repeated.
        topn: How many words to list.
        limit: Read only this many vectors.
    """
    opened = open_vectors(vectors, limit)
    found = opened.most_similar(list(words), negative=negative, topn=topn)
    _show(opened, [*words, *(negative or ())], found, as_json)


def analogy(
    vectors: Path,
    a: str,
    b: str,
    c: str,
    /,
    *,
    topn: int = 10,
    limit: int | None = None,
    as_json: Json = False,
) -> None:
    """Answer "A is to B as C is to ?".

    Args:
        vectors: A run folder or a vector file.
        a: For example, man.
        b: For example, woman.
        c: For example, king.
        topn: How many answers to list.
        limit: Read only this many vectors.
    """
    opened = open_vectors(vectors, limit)
    _show(opened, [a, b, c], opened.analogy(a, b, c, topn=topn), as_json)


def export(
    vectors: Path, /, out: Path, *, limit: int | None = None, overwrite: bool = False
) -> None:
    """Write vectors as word2vec text (.vec, .txt), binary (.bin) or Projector files (.tsv).

    Args:
        vectors: A run folder or a vector file.
        out: The file to write. Its ending chooses the format.
        limit: Write only this many of the most frequent words.
        overwrite: Replace the file if it exists.
    """
    require_new(out, overwrite)
    opened = open_vectors(vectors, limit)
    for path in opened.save(out):
        say(f"Wrote {escaped(path)}")
    if opened.subwords:
        warn("That format cannot hold n-grams, so the file has no vectors for unseen words.")


def _show(vectors: Vectors, asked: list[str], found: Ranking, as_json: bool) -> None:
    built = list(filter(vectors.built_from_parts, dict.fromkeys(asked)))
    for word in built:
        warn(f"{word!r} is not in the vocabulary, so its vector is built from its parts.")
    mark = {"inputs_built_from_parts": built} if vectors.subwords else {}
    rows = [{"word": word, "cosine": cosine, **mark} for word, cosine in found]
    show(as_json, rows, "\n".join(f"{cosine:6.3f}  {escaped(word)}" for word, cosine in found))
