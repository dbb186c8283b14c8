"""Cutting text at the ends of sentences."""

import re

from models import bounds
from models.reflections.names import TITLES

_NOT_AFTER_TITLE = "".join(rf"(?<!\b{title})" for title in TITLES)
_SENTENCE_END = re.compile(_NOT_AFTER_TITLE + r"""[.!?…؟।]["'”’)\]]*(?=\s)|[。！？][」』”）]*""")


def sentences(text: str) -> list[str]:
    """The end of a line ends a sentence too. The pieces join to the whole text."""
    ends = [match.end() for match in re.finditer(rf"{_SENTENCE_END.pattern}|(?=\n)", text)]
    return [text[start:end] for start, end in zip([0, *ends], [*ends, len(text)], strict=True)]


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
