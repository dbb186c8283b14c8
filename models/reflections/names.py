"""Finding the names and identifiers in a text. It is a heuristic, made for scripts that have capital letters."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from spylls.hunspell import Dictionary

_PART = re.compile(r"[^\W_]+")
_WORD = re.compile(r"[^\W_]+(?:[-_.@/+][^\W_]+)*")
_OPENS_SENTENCE = re.compile(r"(?:\A|[.!?:\n])\W*\Z")
_TITLE = re.compile(r"\b(?:Mrs?|Ms|Dr|Prof)\. \Z")
# Years, round amounts, prices and dates.
_COMMON_NUMBER = re.compile(r"(?:19|20)\d\d|\d{1,4}00|\d+\.\d\d|\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}")
_CALENDAR = re.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|mon|tues?|wed|thu(?:rs)?|fri|sat|sun|jan(?:uary)?|feb(?:ruary)?"
    r"|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)


class Word(NamedTuple):
    """One occurrence of a word. `text` is in lower case."""

    text: str
    capitalised: bool
    mid_sentence: bool


def words(text: str, among: frozenset[str] | None = None) -> Iterator[Word]:
    """Each word, or each that is `among` these. An address or a code counts as a whole, and as its parts too."""
    for whole in _WORD.finditer(text):
        parts = () if whole[0].isalnum() else _PART.finditer(text, *whole.span())
        for match in (whole, *parts):
            spelling, folded = match[0], match[0].casefold()
            if among is None or folded in among:
                before = text[max(match.start() - 8, 0) : match.start()]
                mid_sentence = not _OPENS_SENTENCE.search(before) or bool(_TITLE.search(before))
                yield Word(folded, spelling[0].isupper() and not spelling.isupper(), mid_sentence)


def is_identifier(word: str) -> bool:
    """An email address, or an order number, a ticket or a part of a phone number."""
    is_code = len(word) >= 4 and sum(map(str.isdigit, word)) >= 3 and not _COMMON_NUMBER.fullmatch(word)
    return "@" in word or is_code


def is_calendar_word(word: str) -> bool:
    return bool(_CALENDAR.fullmatch(word))


def is_ordinary(word: str) -> bool:
    """Whether it is an English word in lower case, as "delivery" and "mark" are, and "anna" is not."""
    return bool(_english().lookup(word))


def is_proper(word: str) -> bool:
    """Whether the dictionary lists it with a capital, as it does "Mark" and not "Delivery"."""
    return bool(_english().dic.homonyms(word.capitalize()))


@cache
def _english() -> Dictionary:
    """Reading it takes half a second."""
    return Dictionary.from_files("en_US")
