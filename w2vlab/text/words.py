"""The default tokeniser: words and sentence ends, and how a text is laid out.

It sees one whitespace-free piece at a time, so its verdict on a piece can be reused.
"""

import regex

BREAK = "\0end of sentence"  # no piece of text holds a control character

_LETTER = r"[[\p{L}\p{N}]--\p{Han}]"
_RUN = rf"{_LETTER}[[\p{{L}}\p{{M}}\p{{N}}]--\p{{Han}}]*+"
_CASED = r"[\p{Lu}\p{Ll}]"
_WORD = (
    rf"(?:{_CASED}\.){{2,}}+(?!{_LETTER})"  # u.s.
    rf"|{_CASED}(?:\.{_CASED})++(?!{_LETTER})"  # u.s
    rf"|{_RUN}(?:(?:['\u200c\u200d]|_++|(?<=\d)[.,](?=\d)){_RUN})*+"  # don't, new_york, 3.14
)
_HAN = r"[\p{Han}&&[\p{L}\p{N}]]"
_STOPS = "!?。！？｡؟۔।॥։።\u2028\u2029\x85"
_TOKEN = regex.compile(
    # A full stop with a letter right behind it is part of an address or a file name.
    rf"({_WORD})|({_HAN}++)|([{_STOPS}]|[.．](?!{_LETTER}))",
    regex.V1,
)
_SPACED_HAN_TOKEN = regex.compile(
    # Someone else's segmenter may have left words such as t恤 or 卡拉ok.
    rf"((?=[\p{{L}}\p{{N}}_]{{0,20}}{_HAN})[\p{{L}}\p{{N}}][\p{{L}}\p{{M}}\p{{N}}_]*+|{_WORD})"
    rf"|({_HAN}++)|([{_STOPS}]|[.．](?!{_LETTER}))",
    regex.V1,
)
_TITLES = (
    "mr mrs ms messrs dr prof rev hon st mt jr sr gen col capt lt sgt gov sen rep "
    "vs cf fig vol pp inc ltd co corp mme mlle hr bzw ca nr vgl sra"
)
_ABBREVIATION = regex.compile(rf"\W*(?:{_TITLES.replace(' ', '|')}|{_CASED})\.\W*", regex.I)
_SENTENCE_END = regex.compile(rf"[{_STOPS}]|\.(?!\w)")
_LINE_ENDS_SENTENCE = regex.compile(rf"[.{_STOPS}][\p{{Pe}}\p{{Pf}}\p{{Pi}}\"'_*]*$")
_HAN_RUN = regex.compile(rf"{_HAN}+", regex.V1)
_SPACE_BETWEEN_HAN = regex.compile(rf"(?<={_HAN})[ \t\u3000]+(?={_HAN})", regex.V1)
_LINE_END_BETWEEN_HAN = regex.compile(r"\n(?<=\p{Han}\n)(?=\p{Han})")
_SAMPLE = 100_000


def split_piece(piece: str, segment: bool) -> list[str]:
    """The words of a folded piece, with BREAK where a sentence ends. `segment` cuts Chinese."""
    tokens = []
    for word, chinese, _ in (_TOKEN if segment else _SPACED_HAN_TOKEN).findall(piece):
        if word:
            tokens.append(word)
        elif chinese:
            import rjieba  # loading its dictionary takes a moment

            tokens += rjieba.cut(chinese)
        elif not (len(piece) < 12 and _ABBREVIATION.fullmatch(piece)):
            tokens.append(BREAK)
    return tokens


def split_words(text: str) -> list[str]:
    """The words of a short folded text, with Chinese left as it is written."""
    return [token for token in split_piece(text, segment=False) if token != BREAK]


def needs_segmenting(text: str) -> bool | None:
    """Whether this text's Chinese lacks spaces between its words. None if it has no Chinese."""
    first = None if text.isascii() else _HAN_RUN.search(text)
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
    inner = [(line, after) for line, after in zip(lines, lines[1:], strict=False) if line and after]
    if not inner:
        return False
    width = sorted(len(line) for line, _ in inner)[len(inner) * 9 // 10]
    if not 15 <= width <= 200:
        return False
    full = sum(
        0.85 * width <= len(line) + 1 + min(len(after.split()[0]), 20) and len(line) <= 1.2 * width
        for line, after in inner
    )
    closed = sum(bool(_LINE_ENDS_SENTENCE.search(line)) for line, _ in inner)
    punctuated = len(_SENTENCE_END.findall(text)) >= len(inner) / 10
    return punctuated and full >= 0.7 * len(inner) and closed <= 0.5 * len(inner)
