"""What the index holds for a note: its terms, two flags, its agent, its scope and its revision."""

from typing import Any

from models.revisions import Source
from search.backlog import QueuedNote
from search.text.cues import announces_change
from search.text.terms import has_identifier, note_terms

# Raise it with any change to the documents, the settings or the terms. Every installation then rebuilds its index.
FORMAT = 7
SETTINGS = {
    "searchableAttributes": ["terms"],
    "filterableAttributes": ["agent", "scope", "source", "id", "revision", "flags"],
    "displayedAttributes": ["id", "batch", "touched"],
    "rankingRules": ["words"],
    "faceting": {"maxValuesPerFacet": 2**31},
}
# The signs keep a flag apart from any term.
UPDATE, IDENTIFIER = "#update", "#identifier"
# The id, and the agent, of the marker: the one document that is not a note. It records the last batch that the index
# took. Its agent is written only when the index is created, so the marker cannot be found in one that was emptied.
MARKER = 0
# Meilisearch reads 65,535 positions of a field, and each item of a list takes eight.
MAX_ITEMS = 8_000


def document(note: QueuedNote) -> dict[str, Any]:
    owner = {"agent": note.agent_id, "scope": note.scope_id}
    return {
        "id": document_id(note.source, note.id),
        "source": note.source,
        **owner,
        "revision": note.revision,
        "terms": _fitting(note_terms(note.text)),
        "flags": flags(note.text),
    }


def flags(text: str) -> list[str]:
    return [flag for flag, applies in ((UPDATE, announces_change), (IDENTIFIER, has_identifier)) if applies(text)]


def _fitting(terms: list[str]) -> list[str]:
    """Terms are separate items where possible, because Meilisearch also indexes each pair of words within an item."""
    return terms if len(terms) <= MAX_ITEMS else [" ".join(terms)]


def document_id(source: Source, id: int) -> int:
    """The tables number their rows separately, and an index has one primary key."""
    return id * len(Source) + source


def row_of(document_id: int) -> tuple[Source, int]:
    id, source = divmod(document_id, len(Source))
    return Source(source), id


def marker_query(index: str) -> dict[str, Any]:
    return {"indexUid": index, "filter": f"agent = {MARKER}"}
