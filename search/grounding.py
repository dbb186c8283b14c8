"""Whether a text bears on a claim, as evidence should on its lesson. It is a heuristic about subject, not truth."""

from collections.abc import Sequence

import numpy as np

from search.text.terms import document_terms, query_terms
from search.vectors.model import Model

# Enough is any one of these: this many of the claim's terms, this share of them, or this similarity, on the scale where
# a typical answer to a question has 1. General advice such as "plan ahead" reaches about 0.6 with anything.
MIN_TERMS = 2
MIN_COVERAGE = 1 / 3
MIN_SIMILARITY = 0.75


def is_grounded(model: Model | None, claim: str, evidence: Sequence[str]) -> bool:
    """Whether any of the evidence bears on the claim. Where the model cannot judge, one shared term is enough."""
    terms, vectors = query_terms(claim), model.query(claim) if model else np.zeros(0, np.float32)
    needed = min(MIN_TERMS if len(vectors) else 1, MIN_COVERAGE * sum(term.weight for term in terms))
    for text in evidence:
        held = set(document_terms(text))
        if terms and sum(term.weight for term in terms if term.text in held) >= needed:
            return True
    if not (model and len(vectors)):
        return False
    cosines = (model.unpack(model.document(text)) @ vectors.T for text in evidence)
    return any((model.query_similarity(found) >= MIN_SIMILARITY).any() for found in cosines)
