"""Sentences and analogy questions, drawn from the demo's tables with a seed.

The forms of one row keep the same company (paris and france both appear with the seine), and so
do the words of one column (capitals appear with mayors). That is all the structure there is:
the parallelograms follow from it. Rows get rarer down a table, as words do in real text, so
training learns the first rows early, the later ones slowly and some never.
"""

from collections.abc import Iterator
from itertools import permutations
from random import Random
from string import Formatter

from w2vlab.datasets.demo import facts, grammar
from w2vlab.datasets.demo.topic import Topic

TOPICS = (
    facts.COUNTRIES,
    facts.STATES,
    facts.FAMILY,
    facts.ANIMALS,
    grammar.VERBS,
    grammar.ADJECTIVES,
    grammar.OPPOSITES,
    grammar.NOUNS,
)

_FILLERS = {
    "person": "anna, david, maria, james, sofia, omar, lena, peter, mei, carlos, nina, samuel, "
    "aisha, tom, clara, ivan, yuki, daniel, rosa, hugo, priya, felix, nora, leo, amara, victor",
    "job": "teacher, farmer, nurse, engineer, journalist, pilot, baker, lawyer, artist, tailor, "
    "sailor, plumber, scientist, librarian, carpenter, architect, musician, clerk",
    "when": "last week, this morning, on monday, last summer, in the spring, after lunch, "
    "on friday, before dawn, at noon, in the autumn, on sunday, late in the afternoon, "
    "early in january, at midnight, during the weekend, in october",
    "where": "at home, in town, at the market, outside the station, in the square, at the hotel, "
    "behind the school, by the fountain, at the festival, in the courtyard, on the terrace",
}
_CONJUNCTIONS = ("and", "but", "while", "and meanwhile")
_JOINED_SHARE = 0.06
_CLAUSES_A_ROW_AND_TEMPLATE = 100
_ROW_EXPONENT = 1.8  # steep, so that a table's last rows appear only a few times
_QUESTIONS_A_CATEGORY = 400


def corpus_lines(seed: int = 0) -> list[str]:
    """The corpus, a sentence a line, in random order."""
    random = Random(seed)
    clauses = [
        clause
        for topic in TOPICS
        for template in topic.sentences()
        for clause in _fill(template, topic, random)
    ]
    random.shuffle(clauses)
    # Some sentences join unrelated clauses, so a window can be too wide as well as too narrow.
    for link in random.choices(_CONJUNCTIONS, k=int(len(clauses) * _JOINED_SHARE)):
        last = clauses.pop()
        clauses[random.randrange(len(clauses))] += f" {link} {last}"
    return clauses


def analogy_lines(seed: int = 0) -> list[str]:
    """The questions in the Google set's format, semantic categories first."""
    random = Random(seed)
    categories = {
        name: [
            (row[left][0], row[right][0]) for row in topic.rows() if left in row and right in row
        ]
        for topic in TOPICS
        for name, (left, right) in topic.categories.items()
    }
    lines = []
    for name in sorted(categories, key=lambda name: (name.startswith("gram"), name)):
        # Two countries may share a language, but an answer may not be among the inputs.
        fair = [(*x, *y) for x, y in permutations(categories[name], 2) if len({*x, *y}) == 4]
        chosen = random.sample(range(len(fair)), min(len(fair), _QUESTIONS_A_CATEGORY))
        lines += [f": {name}", *(" ".join(fair[place]) for place in sorted(chosen))]
    return lines


def _fill(template: str, topic: Topic, random: Random) -> Iterator[str]:
    """Clauses from one template, about the rows that have every cell it names."""
    parts = list(Formatter().parse(template))
    slots = [slot for _, slot, _, _ in parts if slot]
    columns = {slot.removeprefix("other_") for slot in slots} - _FILLERS.keys()
    rows = [row for row in topic.rows() if columns <= row.keys()]
    count = _CLAUSES_A_ROW_AND_TEMPLATE * len(rows)
    weights = _zipf(len(rows), _ROW_EXPONENT)
    subjects, others = (random.choices(rows, weights, k=count) for _ in range(2))

    def draw(slot: str) -> list[str]:
        if slot in _FILLERS:
            choices = _FILLERS[slot].split(", ")
            return random.choices(choices, _zipf(len(choices), 1), k=count)
        column = slot.removeprefix("other_")
        return [random.choice(row[column]) for row in (subjects if slot == column else others)]

    pattern = "".join(text + ("{}" if slot else "") for text, slot, _, _ in parts)
    draws = zip(*map(draw, slots), strict=True)
    return (pattern.format(*words) for words in draws if len(set(words)) == len(words))


def _zipf(count: int, exponent: float) -> list[float]:
    return [rank**-exponent for rank in range(1, count + 1)]
