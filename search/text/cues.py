"""English words that signal a change, the past or a question. Other languages have no such cues, and still match."""

import re

_CHANGE = re.compile(
    r"""\b(?:now|nowadays|these\ days|no\ longer|any\ ?more|instead|henceforth|going\ forward|as\ of|effective
    |actually|correction|update|(?:'s|’s|the|our|my|their|his|her)\ new|(?:chang|switch|mov|relocat|migrat|replac|renam
    |updat|upgrad|downgrad|revis|correct|reschedul|postpon|delay|extend|shorten|rais|lower|increas|decreas|reduc
    |cancell?|stopp|dropp|retir|resign|promot|transferr|reassign|supersed|revok|swapp|shift|join|divorc|discontinu
    |deprecat|abandon)ed|bec[ao]me|quit|left|(?:took|taken|takes|handed)\ over|(?:gave|given)\ up
    |(?:cut|rose|fell|grew|pushed|went\ up|went\ down)\ (?:back|to))\b""",
    re.VERBOSE,
)
_PAST = re.compile(
    r"""\b(?:did|was|were|had|happened|ago|used\ to|previous(?:ly)?|former(?:ly)?|originally
    |(?:has|have)(?:\ \S+){0,3}\ (?:\w+ed|been|done|made|seen|taken|given|written|gone))\b""",
    re.VERBOSE,
)
_LATEST = re.compile(r"\b(?:now|current(?:ly)?|latest|last(?! (?:week|month|year))|newest|still|changed?)\b")
_QUESTION = re.compile(r"[?？؟]|^\W*(?:who|whom|whose|what|which|when|where|why|how|is|are|do|does|did)\b")


def announces_change(note: str) -> bool:
    """Whether a note says that something is no longer as it was."""
    return bool(_CHANGE.search(note.lower()))


def asks_about_past(query: str) -> bool:
    """Whether a query asks what once happened, to which a newer note is no better an answer."""
    query = query.lower()
    return bool(_PAST.search(query)) and not _LATEST.search(query)


def is_question(query: str) -> bool:
    return bool(_QUESTION.search(query.lower()))
