"""What the index holds for a document: its terms, its flags, its agent, its scope and its revision."""

from typing import Any

from models.revisions import Source
from search.backlog import Content
from search.text.cues import flags, tagged_terms

# Raise it with any change to the documents, the settings or the terms. Every installation then rebuilds its index.
FORMAT = 8
SETTINGS = {
    "searchableAttributes": ["terms", "codes"],
    # Terms with a digit are kept apart, so that order 100235 is never taken for a typo of order 100234.
    "typoTolerance": {"disableOnAttributes": ["codes"]},
    "filterableAttributes": ["agent", "scope", "source", "id", "revision", "flags"],
    "displayedAttributes": ["id", "batch"],
    "rankingRules": ["words"],
    "faceting": {"maxValuesPerFacet": 2**31},
}
# The id, and the agent, of the marker: the one entry that is no document of ours. It records the last batch that the
# index took. Its agent is written only when the index is created, so it cannot be found in one that was emptied.
MARKER = 0
# Meilisearch reads 65,535 positions of a field, and each item of a list takes eight.
MAX_ITEMS = 8_000


def document(content: Content) -> dict[str, Any]:
    terms = tagged_terms(content.text, content.tags_json)
    return {
        "id": content.document_id,
        "source": content.document_id % len(Source),
        "agent": content.agent_id,
        "scope": content.scope_id,
        "revision": content.revision,
        "terms": _fitting([term for term in terms if term.isalpha()]),
        "codes": _fitting([term for term in terms if not term.isalpha()]),
        "flags": flags(content.text),
    }


def _fitting(terms: list[str]) -> list[str]:
    """List the terms as separate items where they fit, since Meilisearch also indexes word pairs within an item."""
    return terms if len(terms) <= MAX_ITEMS else [" ".join(terms)]


def marker_query(index: str) -> dict[str, Any]:
    return {"indexUid": index, "filter": f"agent = {MARKER}"}
