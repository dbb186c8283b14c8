"""Loading the made-up month of demo.toml through the API.

Each write has a fixed idempotency key, and each date is counted from the agent's creation, so a second run repeats
the first word for word and the server adds only what is missing.
"""

import tomllib
from collections.abc import Sequence
from datetime import timedelta
from importlib.resources import files
from typing import Any

from api.cli.connection import Failure
from elysium_client import Client, Conclusion, ConflictError, LessonInput, NoteInput

Entry = dict[str, Any]

# The first note's tag and metadata tell the demo from a user's agent of the same name.
TAG = "made-up"
LOADING, LOADED = {"demo": "loading"}, {"demo": "loaded"}


class DemoLoader:
    def __init__(self, operator: Client, name: str) -> None:
        """Creates the agent, or finds the one that an earlier run created."""
        self.data = tomllib.loads(files(__package__).joinpath("demo.toml").read_text(encoding="utf-8"))
        self.client = client = operator.for_agent(name)
        self._notes: dict[str, str] = {}
        self._experience: dict[str, str] = {}
        try:
            operator.create_agent(name)
            client.remember(self.data["about"], importance=2, tags=[TAG], metadata=LOADING)
        except ConflictError:
            pass
        tagged = client.notes(tags=[TAG], statuses=["OPEN", "KEPT", "BROKEN", "ARCHIVED"])
        marker = next((note for note in tagged if note.metadata in (LOADING, LOADED)), None)
        if marker is None:
            advice = "It was left as it is. Give the demo another name with --agent."
            raise Failure(f"There is already an agent `{name}`, and it is not the demo. {advice}", "CONFLICT")
        agent = client.agent()
        self.name, self._today = agent.name, agent.created_at
        self._marker, self.is_loaded = marker, marker.metadata == LOADED

    def load(self) -> None:
        client, data = self.client, self.data
        # Otherwise a server with a model would claim these reflections, and pay for calls on made-up data.
        client.update_agent(self.name, self_reflects=True)
        for limit in data["limits"]:
            client.set_limit(**limit)
        entries = [*data["notes"], *({"kind": "LESSON", **lesson} for lesson in data["lessons"])]
        self._save([entry for entry in entries if "supersedes" not in entry], "notes")
        self._save([entry for entry in entries if "supersedes" in entry], "corrections")
        completed = sum(reflection.status == "COMPLETED" for reflection in client.reflections())
        for number, period in enumerate(data["reflections"]):
            self._record_period(period, f"period-{number}")
            if number >= completed:
                self._reflect(period)
        self._record_period(data["latest"], "latest")
        client.update(self._marker.id, metadata=LOADED)

    def _save(self, entries: Sequence[Entry], key: str) -> None:
        inputs = [
            NoteInput(
                entry["text"],
                entry["kind"],
                importance=entry["importance"],
                status=entry.get("status", "OPEN"),
                tags=entry.get("tags", ()),
                created_at=self._today - timedelta(days=entry["ago"]),
                due_at=self._today + timedelta(days=entry["due"]) if "due" in entry else None,
                supersedes=[self._notes[name] for name in entry.get("supersedes", ())],
            )
            for entry in entries
        ]
        for entry, note in zip(entries, self.client.remember_all(inputs, idempotency_key=f"demo-{key}"), strict=True):
            if "name" in entry:
                self._notes[entry["name"]] = note.id
            for number, helpful in enumerate([True] * entry.get("helpful", 0) + [False] * entry.get("harmful", 0)):
                self.client.rate(note.id, helpful=helpful, idempotency_key=f"demo-rating-{note.id}-{number}")

    def _record_period(self, period: Entry, key: str) -> None:
        for number, entry in enumerate(period["experience"]):
            experience = self.client.record(
                entry["text"],
                entry["kind"],
                status="CONFIRMED" if "result" in entry else "OPEN",
                result=entry.get("result"),
                succeeded=entry.get("succeeded"),
                idempotency_key=f"demo-{key}-{number}",
            )
            if "name" in entry:
                self._experience[entry["name"]] = experience.id
        for name, helpful in period.get("rated", {}).items():
            self.client.rate(self._notes[name], helpful=helpful, idempotency_key=f"demo-{key}-{name}")

    def _reflect(self, period: Entry) -> None:
        lessons = [
            LessonInput(
                lesson["text"],
                importance=lesson["importance"],
                evidence=[self._experience[name] for name in lesson["evidence"]],
                supersedes=[self._notes[name] for name in lesson.get("supersedes", ())],
            )
            for lesson in period.get("lessons", ())
        ]
        self.client.request_reflection()
        if not self.client.reflect(lambda _: Conclusion(lessons, period["closing"])):
            advice = f"Run this again in 15 minutes, or after `elysium agents erase {self.name}`."
            raise Failure(f"Another run holds a reflection of the agent `{self.name}`. {advice}", "CONFLICT")
