"""A successor that states no audience keeps its predecessor's. The server cannot tell, as links follow their notes."""

from elysium_cli.transfer.spool import JsonObject, Spool


def keep_private(spool: Spool) -> None:
    replaced = (link.get("source") for link in spool.records("link", kind="SUPERSEDED_BY"))
    private = [key for key in replaced for note in spool.records("note", key=key) if _is_private(note)]
    for key in private:
        for successor in spool.targets(key, "SUPERSEDED_BY"):
            for position, _, note in list(spool.select(type="note", key=successor)):
                if note.get("shared") is None:
                    spool.replace(position, note | {"shared": False})
                    private.append(successor)


def _is_private(note: JsonObject) -> bool:
    """Exports before format 3 state no audiences. The server gives their notes one by these same signs."""
    if note.get("scope") or note.get("shared") is not None:
        return not note.get("scope") and note["shared"] is False
    origin = note.get("origin", "IMPORT")
    is_derived = bool(note.get("extracted")) or origin in ("REFLECTION", "CLOSING_REFLECTION")
    names_user = origin == "IMPORT" and "'user:" in str(note.get("tags"))
    return is_derived or names_user or str(note.get("noteKey")).startswith("langgraph:")
