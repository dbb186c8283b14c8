"""What a stored note is found by, whether the index is asked or the note is read from the database."""

import json

from search.text.cues import flags
from search.text.terms import note_terms


def searchable(text: str, tags_json: str) -> list[str]:
    """Its terms and its flags."""
    return [*tagged_terms(text, tags_json), *flags(text)]


def tagged_terms(text: str, tags_json: str) -> list[str]:
    return note_terms("\n".join([text, *json.loads(tags_json)]))
