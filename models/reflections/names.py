"""Finding the names and identifiers in a text. It is a heuristic, made for scripts that have capital letters."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from spylls.hunspell import Dictionary

_PART = re.compile(r"[^\W_]+")
_WORD = re.compile(r"@?[^\W_]+(?:[-_.@/+][^\W_]+)*")
_OPENS_SENTENCE = re.compile(r"(?:\A|[.!?:\n])\W*\Z")
TITLES = ("Mr", "Mrs", "Ms", "Dr", "Prof")
_TITLE = re.compile(rf"\b(?:{'|'.join(TITLES)})\. \Z")
# A sentence's first word is a verb if one of these follows, as in "Mark each invoice".
_OBJECT = re.compile(r" (?:the|an?|each|every|all|any|your|their|its?|them|this|these|those)\b")
_STANDARD = re.compile(r"(?:iso|rfc|sha|aes|utf|base|u?int|float|x|arm|amd|win|es|http)-?\d[\d_]*")
_HANDLE = re.compile(r"[^\W\d]{3,}\d\d+")
_REPOSITORY = re.compile(r"([^\W\d_]{5,})/.+")
# Years, round amounts, prices and dates.
_COMMON_NUMBER = re.compile(r"(?:19|20)\d\d|\d{1,4}00|\d+\.\d\d|\d{4}-\d\d-\d\d|\d\d?[./]\d\d?[./]\d{2,4}")
_CALENDAR = re.compile(
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)days?|mon|tues?|wed|thu(?:rs)?|fri|sat|sun|jan(?:uary)?|feb(?:ruary)?"
    r"|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)


class Word(NamedTuple):
    """One occurrence of a word. `text` is in lower case. It is `capitalised` if it has a capital as a name would."""

    text: str
    capitalised: bool
    mid_sentence: bool


def words(text: str, among: frozenset[str] | None = None) -> Iterator[Word]:
    """Each word, or each that is `among` these. An address or a code counts as a whole, and as its parts too."""
    for whole in _WORD.finditer(text):
        indivisible = whole[0].isalnum() or _STANDARD.fullmatch(whole[0].casefold())
        parts = () if indivisible else _PART.finditer(text, *whole.span())
        for match in (whole, *parts):
            spelling, folded = match[0], match[0].casefold()
            if among is None or folded in among:
                before = text[max(match.start() - 8, 0) : match.start()]
                mid_sentence = not _OPENS_SENTENCE.search(before) or bool(_TITLE.search(before))
                is_verb = not mid_sentence and _OBJECT.match(text, match.end())
                capitalised = spelling[0].isupper() and not (spelling.isupper() or is_verb or spelling in TITLES)
                yield Word(folded, capitalised, mid_sentence)


def is_identifier(word: str) -> bool:
    """An email address, a user name, a repository, or an order number, a ticket or a part of a phone number."""
    if _STANDARD.fullmatch(word):
        return False
    is_repository = (path := _REPOSITORY.fullmatch(word)) and not is_ordinary(path[1])
    is_code = len(word) >= 4 and sum(map(str.isdigit, word)) >= 3 and not _COMMON_NUMBER.fullmatch(word)
    return bool("@" in word or is_code or is_repository or _HANDLE.fullmatch(word))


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
