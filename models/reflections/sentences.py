"""Cutting text at the ends of sentences."""

import re

from models import bounds

TITLES = ("Mr", "Mrs", "Ms", "Dr", "Prof")
_NOT_AFTER_TITLE = "".join(rf"(?<!\b{title})" for title in TITLES)
_SENTENCE_END = re.compile(_NOT_AFTER_TITLE + r"""[.!?…؟।]["'”’)\]]*(?=\s)|[。！？][」』”）]*""")


def opening_sentences(text: str) -> str:
    """Cut text to a lesson's length, at the end of a sentence or else between words."""
    limit = bounds.LESSON_TEXT
    if len(text) <= limit:
        return text
    ends = [match.end() for match in _SENTENCE_END.finditer(text[: limit + 1]) if match.end() <= limit]
    if ends and ends[-1] > limit // 20:
        return text[: ends[-1]]
    words = text[: limit - 1].rsplit(None, 1)[0]
    return (words if len(words) > limit // 2 else text[: limit - 1]) + "…"
