"""What the wording of English text says about time. Text in other languages says nothing here, and loses nothing."""

import re

_CHANGE = re.compile(
    r"""\b(?:now|nowadays|currently|no\ longer|any\ ?more|instead|henceforth|going\ forward|as\ of|effective|actually
    |correction|used\ to|(?:chang|switch|mov|relocat|migrat|replac|renam|updat|upgrad|downgrad|revis|correct|reschedul
    |postpon|delay|extend|shorten|rais|lower|increas|decreas|reduc|cancell?|stopp|dropp|retir|resign|promot|transferr
    |reassign|supersed|revok|swapp|shift|join|becam)(?:e|ed|es)|quit|left|(?:took|taken|takes|handed)\ over
    |(?:gave|given)\ up)\b""",
    re.VERBOSE,
)
_PAST = re.compile(r"\b(?:did|was|were|had|happened|ago|used to|previous(?:ly)?|former(?:ly)?|originally)\b")
_LATEST = re.compile(r"\b(?:now|current(?:ly)?|latest|last(?! (?:week|month|year))|recent(?:ly)?|newest|still)\b")


def tells_of_change(text: str) -> bool:
    """Whether a note says that something is no longer as it was."""
    return bool(_CHANGE.search(text.lower()))


def asks_about_past(query: str) -> bool:
    """Whether a query asks what once happened, to which a newer note is no better an answer."""
    query = query.lower()
    return bool(_PAST.search(query)) and not _LATEST.search(query)
