"""Turning month.toml into the records of an import, which is the one way to give experience and reflections a past."""

import itertools
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

Entry = dict[str, Any]

# In days, as all of the month's times are.
MINUTE = 1 / (24 * 60)
CONTENT = ("text", "status", "importance", "tags")
COUNTS = ("helpful", "harmful", "shown", "succeeded", "failed")


class Month:
    """Keys are numbered in order and times count from `today`, so the same day always gives the same records."""

    def __init__(self, data: Entry, today: datetime) -> None:
        # Each scope is imported by itself, because a link finds its ends in the scope of its import.
        self.records: dict[str | None, list[Entry]] = defaultdict(list)
        self._numbers = itertools.count()
        self._today = today
        self._keys: dict[str, str] = {}
        self._links: list[tuple[str, str, str]] = []
        self._scopes: dict[str, str | None] = {}
        notes = [*data["notes"], *({"kind": "LESSON", **lesson} for lesson in data["lessons"])]
        for entry in data["outcomes"]:
            self._experience({"kind": "MOVE", **entry}, entry["ago"], studied=True)
        for reflection in data["reflections"]:
            notes += self._reflection(reflection)
        self._period(data["latest"], studied=False)
        for conversation in data["conversations"]:
            notes += self._conversation(conversation)
        superseded_at = {name: note["ago"] for note in notes for name in note.get("supersedes", ())}
        for note in notes:
            self._note(note, superseded_at.get(note.get("name")))
        for source, kind, target in self._links:
            ends = {"source": self._keys.get(source, source), "target": self._keys.get(target, target)}
            self.records[self._scopes[ends["source"]]].append({"type": "link", "kind": kind, **ends})

    def _time(self, ago: float) -> str:
        return (self._today - timedelta(days=ago)).isoformat()

    def _add(self, type: str, entry: Entry, **fields: object) -> str:
        """Returns the new record's key."""
        key = f"demo-{next(self._numbers)}"
        self._scopes[key] = entry.get("scope")
        self.records[self._scopes[key]].append({"type": type, "key": key, **fields})
        if "name" in entry:
            self._keys[entry["name"]] = key
        return key

    def _content(self, version: Entry) -> Entry:
        return _some(version, CONTENT) | ({"dueAt": self._time(-version["due"])} if "due" in version else {})

    def _note(self, entry: Entry, superseded_at: float | None) -> None:
        earlier = [entry | {"status": "OPEN"} | version for version in entry.get("was", ())]
        if ended := superseded_at or entry.get("settled"):
            earlier.append(entry | {"status": "OPEN", "until": ended})
        starts = [self._time(ago) for ago in (entry["ago"], *(version["until"] for version in earlier))]
        fields = self._content(entry) | _some(entry, COUNTS)
        if superseded_at:
            fields |= {"status": "ARCHIVED", "archiveReason": "SUPERSEDED"}
        if "last_shown" in entry:
            fields["lastShownAt"] = self._time(entry["last_shown"])
        key = self._add(
            "note",
            entry,
            **fields,
            kind=entry["kind"],
            origin=entry.get("origin", "AGENT"),
            extracted="sources" in entry,
            version=len(starts),
            createdAt=starts[0],
            since=starts[-1],
            updatedAt=starts[-1],
            reinforcedAt=fields["lastShownAt"] if entry.get("succeeded") else starts[0],
        )
        for number, version in enumerate(earlier, 1):
            period = {"version": number, "since": starts[number - 1], "until": starts[number]}
            self.records[self._scopes[key]].append(
                {"type": "noteVersion", "note": key} | period | self._content(version)
            )
        self._links += [(name, "SUPERSEDED_BY", key) for name in entry.get("supersedes", ())]
        self._links += [(key, "EVIDENCE", name) for name in entry.get("evidence", ())]
        self._links += [(key, "EXTRACTED_FROM", message) for message in entry.get("sources", ())]
        if reflection := entry.get("reflection"):
            learned = "LEARNED" if entry["origin"] == "REFLECTION" else "CLOSED_WITH"
            self._links += [(key, "FIRST_SAVED_IN", reflection), (reflection, learned, key)]

    def _experience(self, entry: Entry, ago: float, *, studied: bool) -> str:
        is_settled = "result" in entry
        return self._add(
            "experience",
            entry,
            **_some(entry, ["kind", "text", "result", "succeeded"]),
            status="CONFIRMED" if is_settled else "OPEN",
            createdAt=self._time(ago),
            settledAt=self._time(ago - 5 * MINUTE) if is_settled else None,
            studied=studied and is_settled,
        )

    def _period(self, period: Entry, *, studied: bool) -> list[str]:
        """Its experience comes every half hour, up to its end."""
        entries = period["experience"]
        return [
            self._experience(entry, period["ago"] + (len(entries) - number) * 30 * MINUTE, studied=studied)
            for number, entry in enumerate(entries)
        ]

    def _reflection(self, period: Entry) -> list[Entry]:
        """Returns its lessons, which are still to be added."""
        times = dict.fromkeys(("dueAt", "claimedAt", "endedAt"), self._time(period["ago"]))
        key = self._add("reflection", period, status="COMPLETED", closing=period["closing"], **times)
        for entry, studied in zip(period["experience"], self._period(period, studied=True), strict=True):
            self._links.append((key, "STUDIED" if "result" in entry else "SAW_OPEN", studied))
        lessons = period.get("lessons") or [{"text": period["closing"], "origin": "CLOSING_REFLECTION"}]
        common = {"kind": "LESSON", "origin": "REFLECTION", "ago": period["ago"], "reflection": key}
        return [common | lesson for lesson in lessons]

    def _conversation(self, conversation: Entry) -> list[Entry]:
        """Returns the notes that were drawn from it, which are still to be added."""
        common, notes = _some(conversation, ["scope"]), []
        for number, turn in enumerate(conversation["messages"]):
            ago = conversation["ago"] - number * MINUTE
            role = next(role for role in ("user", "assistant", "tool") if role in turn)
            key = self._add(
                "message",
                common,
                conversation=conversation["title"],
                role=role.upper(),
                speaker=conversation["speaker"] if role == "user" else None,
                text=turn[role],
                createdAt=self._time(ago),
                extracted=True,
            )
            notes += [common | {"ago": ago, "sources": [key]} | note for note in turn.get("notes", ())]
        return notes


def _some(entry: Entry, names: Sequence[str]) -> Entry:
    return {name: entry[name] for name in names if name in entry}
