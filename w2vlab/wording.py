"""Phrases that messages and reprs share."""


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """As in "1 word" and "2,000 words". Give `plural` where an s does not make it."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
