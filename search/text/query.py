"""The parse stage. A query is plain text: no character in it is syntax."""

import re
from dataclasses import dataclass, replace
from datetime import datetime

from search.text.cues import (
    OWNED,
    Flag,
    asks_about_past,
    asks_what_is_outstanding,
    is_question,
    names_no_subject,
    speaks_about,
)
from search.text.dates import WEEKDAYS, Mention, Period, mentions
from search.text.terms import Term, query_terms
from search.text.words import stem

# These ask for anything at all, so "the news from yesterday" is about yesterday alone.
_ANY_EVENT = {
    stem(word)
    for word in re.findall(
        r"\w+", "happen go get new news note event anything everything show tell list summary summarize summarise recap"
    )
}
# So is a question whose only other word is its verb: "What did we work on yesterday?", "What broke yesterday?"
_VERB = re.compile(
    r"(?:^\W*what|\b(?:i|we|you|they)(?:['’]ve)?|\b(?:anything|been|was|were|got))(?= (\w+))", re.IGNORECASE
)
_PLAN = re.compile(r"\b(?:shall|should|can|could|will|would)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Query:
    """A parsed query. A full answer has the terms in `subject`, and a text mentions a period by those in `dates`."""

    terms: list[Term]
    subject: frozenset[str]
    dates: frozenset[str]
    periods: list[Period]
    about_past: bool
    question: bool
    # Whether it asks what something is, so that a document which only speaks about that thing is a poor answer.
    asks_for_value: bool
    # Whether it asks what is still to be done, so that a kept or broken promise is a poor answer.
    asks_what_is_outstanding: bool
    # Whether it asks that and names no subject, so that every open promise is an answer.
    asks_for_all_outstanding: bool
    # Whether its period is "recently", which has no sharp start.
    recently: bool
    # The terms that follow "my" or "our". Like a name, "my boss" singles someone out.
    owned: frozenset[str]

    @property
    def only_a_period(self) -> bool:
        return bool(self.periods) and all(term.text in self.dates for term in self.terms)

    @property
    def flags(self) -> list[Flag]:
        """The flags of documents that bear on this query. Each costs a lookup."""
        needed = {
            Flag.NAMELESS_CHANGE: any(term.name for term in self.terms),
            Flag.IDENTIFIER: any(term.identifier for term in self.terms),
            Flag.ASIDE: self.asks_for_value,
        }
        return [flag for flag in Flag if needed.get(flag, True)]


def parse_query(text: str, now: datetime, typing: bool = False) -> Query:
    """Find a query's terms, periods and intent. Days begin at midnight in the time zone of `now`."""
    terms, about_past = query_terms(text), asks_about_past(text)
    if typing and text[-1].isalnum():
        typed = text.rsplit(maxsplit=1)[-1]
        terms = [replace(term, unfinished=True) if typed.endswith(term.word) else term for term in terms]
    named, undated = mentions(text, now)
    subject = {term.text for term in terms}
    if named:
        remaining = {term.text for term in query_terms(undated)}
        asked = [t for t in terms if t.text in remaining and (t.name or stem(t.word) not in _ANY_EVENT)]
        subject = set() if _only_a_verb(asked, undated) else {term.text for term in asked}
        # "The call on Friday" still has use for the word Friday. A date's digits get a term of their own.
        terms = [term for term in terms if term.text in remaining or term.word.isalpha()] if subject else asked
    dates = {term.text: term for term in map(_date_term, named) if term}
    if subject and not about_past:
        # "What shall I cook today?" does not ask for today's documents, nor "the call on Friday" for last Friday's.
        named = [mention for mention in named if not mention.may_be_future]
        subject |= dates.keys() & WEEKDAYS
    periods = [period for mention in named for period in mention.periods]
    terms += [term for term in dates.values() if all(term.text != other.text for other in terms)]
    question = is_question(text)
    for_value = question and not about_past and not speaks_about(text)
    outstanding = asks_what_is_outstanding(text)
    for_all = outstanding and not named and names_no_subject(text)
    recently = any(mention.words.lower().startswith(("recent", "lately")) for mention in named)
    owned = frozenset(map(stem, OWNED.findall(text.lower())))
    intent = about_past, question, for_value, outstanding, for_all, recently, owned
    return Query(terms, frozenset(subject), frozenset(dates), periods, *intent)


def _only_a_verb(terms: list[Term], text: str) -> bool:
    return len(terms) == 1 and not terms[0].name and terms[0].word in _VERB.findall(text) and not _PLAN.search(text)


def _date_term(mention: Mention) -> Term | None:
    spellings = [term for date in mention.dates for term in date.asked_terms()]
    # A year and a weekday to come are mentioned by their own words.
    spellings = spellings or re.findall(r"\d{4}$|(?<=^on )\w+day$", mention.words.lower())
    return Term(spellings[0], mention.words, spellings=tuple(spellings[1:])) if spellings else None
