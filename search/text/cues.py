"""What the wording of a text or a query signals. The words are English: other languages lack them, and still match."""

import json
import re
from enum import StrEnum

from search.text.dates import written_dates
from search.text.terms import document_terms, has_identifier
from search.text.words import STOP_WORDS

_CHANGE = re.compile(
    r"""\b(?:now|nowadays|these\ days|no\ longer|any\ ?more|instead|henceforth|going\ forward|as\ of|effective
    |actually|correction|update|(?:'s|’s|the|our|my|their|his|her)\ new|(?:chang|switch|mov|relocat|migrat|replac|renam
    |updat|upgrad|downgrad|revis|correct|reschedul|postpon|delay|extend|shorten|rais|lower|increas|decreas|reduc
    |cancell?|stopp|dropp|retir|resign|promot|transferr|reassign|supersed|revok|swapp|shift|join|divorc|discontinu
    |deprecat|abandon)ed|bec[ao]me|quit|left|(?:took|taken|takes|handed)\ over|(?:gave|given)\ up
    |(?:cut|rose|fell|grew|pushed|went\ up|went\ down)\ (?:back|to))\b
    |(?:\Bed|\bup|\bdown)(?:\ \S{1,20}){0,4}\ to\ \W?\d""",
    re.VERBOSE,
)
_MENTION = re.compile(
    r"\b(?:asked|discussed|mentioned"
    r"|(?:wrote|written|sent|spoke|talked|told|[a-z]*mailed)(?: \S+){0,4} (?:about|regarding))\b"
)
_PAST = re.compile(
    r"^\W*ha(?:s|ve)\b|\b(?:did|was|were|had|happened|ago|between|used to|previous(?:ly)?|former(?:ly)?|originally)\b"
)
_LATEST = re.compile(r"\b(?:now|current(?:ly)?|latest|last(?! (?:week|month|year))|newest|still|changed?)\b")
OUTSTANDING = re.compile(
    r"""\b(?:ow(?:e[sd]?|ing)|outstanding|overdue|due|pending|unfinished|remain(?:s|ing)|promis(?:e[sd]?|ing)
    |commit(?:ted|ments?)|to-?dos?|still|yet|(?:need|have|has|left|supposed)\ to(?:\ do)?|waiting|open|left|late|behind
    |un(?:fulfilled|paid|done|kept|resolved)|obligations?|expect(?:s|ing)?
    |(?:should|must)\ (?:i|we)|(?:i|we)(?:\ would|['’]d))\b""",
    re.VERBOSE,
)
_SETTLED = re.compile(r"\b(?:ke(?:pt|ep)|br(?:oken?|eak)|fulfill?(?:ed)?|completed?|finished|done|already)\b")
# What is not done, or has to be done, is outstanding although the query speaks of doing it.
_NOT_DONE = re.compile(
    r"""\b(?:ha(?:ve|s)(?:n['’]?t|(?:\ \w+)?\ not)
    |(?:(?:is|are)(?:n['’]?t|\ not)|(?:needs?|ha(?:ve|s)|yet|left)\ to|must|should)
        (?:\ \w+){0,2}\ (?:ke(?:pt|ep)|fulfil|complete|finish|done))""",
    re.VERBOSE,
)
_QUESTION = re.compile(r"[?？؟]|^\W*(?:who|whom|whose|what|which|when|where|why|how|is|are|do|does|did)\b")
_CAPITALISED = re.compile(r"\b[^\W\d_a-z]\w+")
_ANY_SUBJECT = {"what", "which", "anything"}
_DIGIT = re.compile(r"\d")


class Flag(StrEnum):
    """What the index records about a document beside its terms. The sign keeps a flag apart from any term."""

    CHANGE = "#change"
    NAMELESS_CHANGE = "#nameless"
    ASIDE = "#aside"
    NUMBER = "#number"
    IDENTIFIER = "#identifier"


def flags(document: str) -> list[Flag]:
    """Flag a text. A change says that something is no longer so. An aside speaks of a subject, and gives no value."""
    change, number = bool(_CHANGE.search(document.lower())), bool(_DIGIT.search(document))
    applies = {
        Flag.CHANGE: change,
        Flag.NAMELESS_CHANGE: change and not any(map(_may_be_name, set(_CAPITALISED.findall(document)))),
        Flag.ASIDE: not change and not number and speaks_about(document),
        Flag.NUMBER: number,
        Flag.IDENTIFIER: number and has_identifier(document),
    }
    return [flag for flag in Flag if applies[flag]]


def tagged_terms(text: str, tags_json: str) -> list[str]:
    return document_terms("\n".join([text, *json.loads(tags_json)]))


def spaced_terms(text: str, tags_json: str = "[]") -> str:
    """Return the terms and flags by which the index would find a document, with a space on both sides of each."""
    return f" {' '.join([*tagged_terms(text, tags_json), *flags(text)])} "


def speaks_about(text: str) -> bool:
    return bool(_MENTION.search(text.lower()))


def asks_about_past(query: str) -> bool:
    """Whether a query asks what once happened, to which a newer document is no better an answer."""
    query = query.lower()
    return bool(_PAST.search(query)) and not _LATEST.search(query)


def asks_what_is_outstanding(query: str) -> bool:
    query = query.lower()
    return bool(_NOT_DONE.search(query) or (OUTSTANDING.search(query) and not _SETTLED.search(query)))


def names_no_subject(query: str) -> bool:
    """Whether it asks "what" or "anything", with only stop words beside those which say that it is outstanding."""
    rest = _SETTLED.sub("", OUTSTANDING.sub("", query.lower()))
    words = set(re.findall(r"\w+", rest))
    return bool(words & _ANY_SUBJECT) and words <= STOP_WORDS | _ANY_SUBJECT


def is_question(query: str) -> bool:
    return bool(_QUESTION.search(query.lower()))


def _may_be_name(word: str) -> bool:
    return word.lower() not in STOP_WORDS and not written_dates(word)
