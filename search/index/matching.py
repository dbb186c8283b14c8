"""Which posting lists stand for a query's terms: those of the words as typed, and failing that of words like them."""

from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import reduce
from typing import Any, Literal, NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from search.arrays import NO_ROWS, Rows
from search.ranking.evidence import Postings
from search.text.terms import Term, allowed_typos

MAX_GUESSED_TERMS = 8


class TermQuery(NamedTuple):
    """What one posting list holds: the documents with a term, a longer one, one within a typo of it, or a flag."""

    mode: Literal["exact", "prefix", "fuzzy", "flag"]
    text: str

    def search(self, filter: str) -> dict[str, Any]:
        if self.mode == "flag":
            return {"filter": f'{filter} AND flags = "{self.text}"'}
        # Quotes turn typos and prefixes off, and a space at the end turns off prefixes alone.
        form = {"exact": '"{}"', "prefix": "{}", "fuzzy": "{} "}[self.mode]
        query: dict[str, Any] = {"q": form.format(self.text), "filter": filter}
        if self.mode == "prefix" and not self.text.isalpha():
            query["attributesToSearchOn"] = ["codes"]
        return query

    def holders(self, terms: Mapping[int, str]) -> list[int]:
        """Apply Meilisearch's rules to the `spaced_terms` of some documents, and return the numbers of the matches."""
        wanted = [f" {self.text}" if self.mode == "prefix" else f" {self.text} "]
        if self.mode == "fuzzy":
            words, typos = list(set("".join(terms.values()).split())), allowed_typos(self.text)
            close = process.extract(self.text, words, scorer=OSA.distance, score_cutoff=typos, limit=None)
            # A wrong first letter counts as two typos.
            wanted = [
                f" {w} " for w, distance, _ in close if w.isalpha() and distance + (w[0] != self.text[0]) <= typos
            ]
        return list({number for word in wanted for number, held in terms.items() if word in held})


async def match(
    terms: Sequence[Term], fetch: Callable[[list[TermQuery]], Awaitable[Mapping[TermQuery, Rows]]]
) -> list[Postings]:
    """Fetch each term's postings. A word that some document holds is taken as meant: "price" must not find "pride"."""
    found = await fetch([query for term in terms for query in exact_queries(term)])
    postings = {term: Postings(term, _union(found[query] for query in exact_queries(term))) for term in terms}
    for queries, fuzzy in ((guessed_queries, False), (typo_queries, True)):
        unknown = [term for term in terms if not len(postings[term].rows) and queries(term)][-MAX_GUESSED_TERMS:]
        found = await fetch([query for term in unknown for query in queries(term)])
        postings |= {term: Postings(term, _union(found[query] for query in queries(term)), fuzzy) for term in unknown}
    return list(postings.values())


def exact_queries(term: Term) -> list[TermQuery]:
    return [TermQuery("exact", text) for text in (term.text, *term.spellings)]


def typo_queries(term: Term) -> list[TermQuery]:
    return [TermQuery("fuzzy", term.text)] if allowed_typos(term.text) else []


def guessed_queries(term: Term) -> list[TermQuery]:
    return [TermQuery("exact", text) for text in term.guesses] + [TermQuery("prefix", term.text)] * term.unfinished


def _union(lists: Iterable[Rows]) -> Rows:
    filled = [rows for rows in lists if len(rows)]
    return reduce(np.union1d, filled) if filled else NO_ROWS
