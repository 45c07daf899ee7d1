"""What the visitors type and upload. All of it is tiny, so that no run takes long."""

import itertools
import random

PAIRS = [
    *[("man", "woman"), ("king", "queen"), ("he", "she"), ("boy", "girl"), ("son", "daughter")],
    *[("uncle", "aunt"), ("lord", "lady"), ("father", "mother"), ("国王", "女王"), ("cock", "hen")],
]
WORDS = [word for pair in PAIRS for word in pair]
MARKUP = "<img src=//outside.invalid/x onerror=alert(1)>"
ODD_TEXTS = ["", " ", "ki", "KING", "zzxq", "king queen", MARKUP, "**a** $$b$$ &lt", "=1+1", "你好"]
NUMBERS = ["1", "2", "3", "2", "1", "7"]
ODD_NUMBERS = ["", "0", "-1", "2.5", "1e3", "abc", "9" * 30, "２", MARKUP]
ANALOGIES = ": family\n" + "".join(
    " ".join([*first, *second]) + "\n" for first, second in itertools.permutations(PAIRS, 2)
)


def text(seed, lines=300):
    chance = random.Random(seed)

    def line():
        topic, side = chance.randrange(len(PAIRS)), chance.randrange(2)
        filler = " ".join(f"w{chance.randrange(40)}" for _ in range(3))
        return f"The {PAIRS[topic][side]} likes topic{topic} and side{side} {filler}.\n"

    return "".join(line() for _ in range(lines))


def _vectors():
    chance = random.Random(0)
    rows = (f"{x} {' '.join(f'{chance.gauss():.3f}' for _ in range(4))}\n" for x in WORDS)
    return f"{len(WORDS)} 4\n{''.join(rows)}"


_TABLE = "first,second\n" + "".join(f"{x},{x}\n" for x in text(3, 100).splitlines())
_RATINGS = "".join(f"{a}\t{b}\t{score}\n" for score, (a, b) in enumerate(PAIRS))
# By the kind that an upload's key names.
GOOD_FILES = {
    "corpus": [
        ("other.txt", text(1).encode()),
        ("<b>中文.txt", text(2).encode("gb18030")),
        ("table.csv", _TABLE.encode()),
    ],
    "analogies": [("mine.txt", ANALOGIES.encode()), ("wide.txt", ANALOGIES.encode("utf-16"))],
    "similarity": [("ratings.tsv", _RATINGS.encode())],
    "vectors": [("given.vec", _vectors().encode())],
}
BAD_FILES = [
    ("empty.txt", b""),
    ("noise.bin", random.Random(0).randbytes(500)),
    ("cut.zip", b"PK\x03\x04 cut short"),
    ("one.txt", b"word"),
]
