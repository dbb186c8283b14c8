"""The parse stage. A query is plain text: no character in it is syntax."""

import re
from dataclasses import dataclass, replace
from datetime import datetime

from search.text.cues import asks_about_past, is_question
from search.text.dates import Period, periods
from search.text.terms import STOP_WORDS, Term, query_terms

# "What happened yesterday?" is about yesterday alone.
_ANY_EVENT = STOP_WORDS | {
    term.text for term in query_terms("happen go new news say tell talk discuss learn note event anything everything")
}


@dataclass(frozen=True)
class Query:
    """`subject` holds the terms that a full answer must have: all but those that name a period."""

    terms: list[Term]
    subject: frozenset[str]
    periods: list[Period]
    about_past: bool
    question: bool


def parse_query(text: str, now: datetime, typing: bool = False) -> Query:
    terms, about_past = query_terms(text), asks_about_past(text)
    if typing and text[-1].isalnum():
        last = {term.text for term in query_terms(re.split(r"[\W_]", text[-100:])[-1])}
        terms = [replace(term, unfinished=term.text in last) for term in terms]
    named, undated = periods(text, now)
    subject = {term.text for term in terms}
    if named:
        subject &= {term.text for term in query_terms(undated) if term.name or term.text not in _ANY_EVENT}
    if subject and not about_past:
        # "What shall I cook today?" does not ask for today's notes, nor "the call on Friday" for last Friday's.
        named = [period for period in named if not period.may_be_future]
    return Query(terms, frozenset(subject), named, about_past or bool(named), is_question(text))
