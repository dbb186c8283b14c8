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


class Key(NamedTuple):
    """The name of one posting list."""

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

    def matches(self, terms: str) -> bool:
        """Apply Meilisearch's rules to the terms of one note, which have a space on both sides."""
        if self.mode == "fuzzy":
            return bool(self.among(terms.split()))
        return (f" {self.text}" if self.mode == "prefix" else f" {self.text} ") in terms

    def among(self, terms: Sequence[str]) -> list[str]:
        """Those of the terms that match."""
        if self.mode != "fuzzy":
            return [term for term in terms if self.matches(f" {term} ")]
        typos = allowed_typos(self.text)
        close = process.extract(self.text, terms, scorer=OSA.distance, score_cutoff=typos, limit=None)
        # A wrong first letter counts as two typos.
        return [term for term, distance, _ in close if term.isalpha() and distance + (term[0] != self.text[0]) <= typos]


async def match(terms: Sequence[Term], fetch: Callable[[list[Key]], Awaitable[Mapping[Key, Rows]]]) -> list[Postings]:
    """A word that some note holds is taken as meant: "price" must not find "pride", nor "Sam" "samples"."""
    found = await fetch([key for term in terms for key in exact_keys(term)])
    postings = {term: Postings(term, _union(found[key] for key in exact_keys(term))) for term in terms}
    for keys, fuzzy in ((_guessed_keys, False), (typo_keys, True)):
        unknown = [term for term in terms if not len(postings[term].rows) and keys(term)][-MAX_GUESSED_TERMS:]
        found = await fetch([key for term in unknown for key in keys(term)])
        postings |= {term: Postings(term, _union(found[key] for key in keys(term)), fuzzy) for term in unknown}
    return list(postings.values())


def exact_keys(term: Term) -> list[Key]:
    return [Key("exact", text) for text in (term.text, *term.spellings)]


def typo_keys(term: Term) -> list[Key]:
    return [Key("fuzzy", term.text)] if allowed_typos(term.text) else []


def _guessed_keys(term: Term) -> list[Key]:
    return [Key("exact", text) for text in term.guesses] + [Key("prefix", term.text)] * term.unfinished


def _union(lists: Iterable[Rows]) -> Rows:
    filled = [rows for rows in lists if len(rows)]
    return reduce(np.union1d, filled) if filled else NO_ROWS
