"""What the index holds for a note: its terms, two flags, its agent, its scope and its revision."""

from typing import Any

from search.backlog import QueuedNote
from search.text.cues import announces_change
from search.text.terms import has_identifier, note_terms

# Raise it with any change to the documents, the settings or the terms. Every installation then rebuilds its index.
FORMAT = 5
SETTINGS = {
    "searchableAttributes": ["terms"],
    "filterableAttributes": ["agent", "scope", "id", "revision", "flags"],
    "displayedAttributes": ["id", "batch", "touched"],
    "rankingRules": ["words"],
    "faceting": {"maxValuesPerFacet": 2**31},
}
# The signs keep a flag apart from any term.
UPDATE, IDENTIFIER = "#update", "#identifier"
# The id, and the agent, of the marker: the one document that is not a note. It records the last batch that the index
# took. Its agent is written only when the index is created, so the marker cannot be found in one that was emptied.
MARKER = 0


def document(note: QueuedNote) -> dict[str, Any]:
    owner = {"agent": note.agent_id, "scope": note.scope_id}
    return {
        "id": note.id,
        **owner,
        "revision": note.revision,
        "terms": note_terms(note.text),
        "flags": flags(note.text),
    }


def flags(text: str) -> list[str]:
    return [flag for flag, applies in ((UPDATE, announces_change), (IDENTIFIER, has_identifier)) if applies(text)]


def marker_query(index: str) -> dict[str, Any]:
    return {"indexUid": index, "filter": f"agent = {MARKER}"}
