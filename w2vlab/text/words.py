"""The default tokeniser: words and sentence ends, and how a text is laid out.

No rule looks across white space, so the verdict on a piece of text can be reused.
"""

import html
import itertools
from collections.abc import Iterator
from typing import Any

import regex

from w2vlab.text.decoding import without_terminal_codes

# Marks among the tokens. No piece of text holds a control character.
BREAK = "\0sentence"
GAP = "\0piece"
# ASCII that no rule below tells from a space: anywhere, and at the end of a piece.
INERT, INERT_AT_END = '"#$%&()*+-/;<=>@[\\]{|}~', ",:"

_LETTER = r"[[\p{L}\p{N}]--\p{Han}]"
_RUN = rf"{_LETTER}[[\p{{L}}\p{{M}}\p{{N}}]--\p{{Han}}]*+"
_CASED = r"[\p{Lu}\p{Ll}]"
_WORD = (
    rf"(?:{_CASED}\.){{2,8}}+(?!{_LETTER})"  # u.s.
    rf"|{_CASED}(?:\.{_CASED}){{1,7}}+(?!{_LETTER})"  # u.s
    rf"|{_RUN}(?:(?:['\u200c\u200d]|_++|(?<=\d)[.,](?=\d)){_RUN})*+"  # don't, new_york, 3.14
)
_HAN = r"[\p{Han}&&[\p{L}\p{N}]]"
_STOPS = "!?。！？｡؟۔।॥։።\u2028\u2029\x85"
_TITLES = (
    "mr|mrs|ms|messrs|dr|prof|rev|hon|st|mt|jr|sr|gen|col|capt|lt|sgt|gov|sen|rep|"
    "vs|cf|fig|vol|pp|inc|ltd|co|corp|mme|mlle|hr|bzw|ca|nr|vgl|sra"
)
_ABBREVIATION = rf"(?<![\p{{L}}\p{{M}}\p{{N}}'])(?:{_CASED}|(?i:{_TITLES}))"
# A full stop with a letter right behind it is part of an address or a file name.
_END = rf"[{_STOPS}]|[.．](?!{_LETTER})(?<!{_ABBREVIATION}.)"
_COMMON = r" |[a-z0-9]++(?= )"  # only a short cut
_TOKEN = regex.compile(rf"{_COMMON}|{_HAN}++|{_WORD}|{_END}", regex.V1)
# Someone else's segmenter may have left words such as t恤 or 卡拉ok.
_HAN_WORD = rf"{_LETTER}*+{_HAN}[\p{{L}}\p{{M}}\p{{N}}_]*+"
_SEGMENTED_TOKEN = regex.compile(rf"{_COMMON}|{_HAN_WORD}|{_WORD}|{_END}", regex.V1)
_MARKS = {" ": GAP} | dict.fromkeys(_STOPS + ".．", BREAK)
# What scraping leaves in reviews and posts. Other angle brackets, as in <unk>, are text.
_TAG = regex.compile(
    r"</?(?:br|p|b|i|u|em|strong|a|span|div|ul|ol|li)(?: [a-z]+=[^<>\n]{0,500})? ?/?>", regex.I
)
_ENTITY = regex.compile(r"&(?:[a-zA-Z]{2,8}|#\d{2,7}|#x[0-9a-fA-F]{2,6});")
_SENTENCE_END = regex.compile(rf"[{_STOPS}]|\.(?!\w)")
_LINE_ENDS_SENTENCE = regex.compile(rf"[.{_STOPS}][\p{{Pe}}\p{{Pf}}\p{{Pi}}\"'_*]*$")
_HAN_RUN = regex.compile(rf"{_HAN}+", regex.V1)
_SPACE_BETWEEN_HAN = regex.compile(rf"(?<={_HAN})[ \t\u3000]+(?={_HAN})", regex.V1)
_LINE_END_BETWEEN_HAN = regex.compile(r"\n(?<=\p{Han}\n)(?=\p{Han})")
_SAMPLE = 100_000


def split_pieces(text: str, segment: bool) -> Iterator[str]:
    """The words of a folded text, with BREAK where a sentence ends and GAP for each space."""
    found = (_TOKEN if segment else _SEGMENTED_TOKEN).findall(text)
    tokens: Iterator[Any] = map(_MARKS.get, found, found)
    if not (segment and may_hold_chinese(text.encode(errors="ignore"))):
        return tokens
    from rjieba import cut  # loading its dictionary takes a moment

    han = {first for first in {token[0] for token in found} if _HAN_RUN.match(first)}
    return itertools.chain.from_iterable(cut(t) if t[0] in han else (t,) for t in tokens)


def may_hold_chinese(utf8: bytes) -> bool:
    """Far quicker than a search: common Han characters start with one of six bytes."""
    return any(first in utf8 for first in range(0xE4, 0xEA))


def split_words(text: str) -> list[str]:
    """The words of a short folded text, with Chinese left as it is written."""
    return [token for token in split_pieces(text, segment=False) if token not in (BREAK, GAP)]


def without_formatting(text: str) -> str:
    """Drop <br /> and colour codes, and spell out &amp;, lest such things count as words."""
    text = without_terminal_codes(text)
    if "<" in text:
        text = _TAG.sub(" ", text)
    if "&" in text:
        text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
    return text


def needs_segmenting(text: str) -> bool | None:
    """Whether this text's Chinese lacks spaces between its words. None if it has no Chinese."""
    first = _HAN_RUN.search(text)
    if first is None:
        return None
    sample = text[first.start() : first.start() + _SAMPLE]
    characters = sum(map(len, _HAN_RUN.findall(sample)))
    # Segmented text has a space for every two characters or so.
    return characters > 5 * len(_SPACE_BETWEEN_HAN.findall(sample))


def rejoin_chinese(text: str) -> str:
    """Mend the Chinese words that hard wrapping cut in two."""
    return _LINE_END_BETWEEN_HAN.sub("", text)


def is_hard_wrapped(text: str) -> bool:
    """Whether lines end where the page did, rather than where a sentence does.

    In wrapped prose, a line within a paragraph has no room for the next line's first word, and
    punctuation rather than the line's end closes the sentences.
    """
    text = text[:_SAMPLE]
    lines = [line.rstrip() for line in text.split("\n")]
    inner = [(line, after) for line, after in itertools.pairwise(lines) if line and after]
    if not inner:
        return False
    width = sorted(len(line) for line, _ in inner)[len(inner) * 9 // 10]
    if not 15 <= width <= 200:
        return False
    closed = {line for line in lines if _LINE_ENDS_SENTENCE.search(line[-10:])}
    running = [(line, after) for line, after in inner if line not in closed]
    full = sum(
        len(line) + 1 + min(len(after.split()[0]), 20) >= 0.85 * width and len(line) <= 1.2 * width
        for line, after in running
    )
    punctuated = bool(closed) and len(_SENTENCE_END.findall(text)) >= len(inner) / 10
    return punctuated and len(running) >= 0.3 * len(inner) and full >= 0.7 * len(running)
