"""LoCoMo as a retrieval task: its observations or its turns are notes, and its labels say which a question needs."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bench.datasets import conversations
from bench.datasets.conversations import Conversation, Question
from bench.harness.memory import Note

SOURCE = "LoCoMo (CC BY-NC 4.0) is data/locomo10.json in https://github.com/snap-research/locomo"

# Category 5 holds the adversarial questions, which have no answer.
CATEGORIES = (1, 2, 3, 4)


def read(path: Path) -> list[Conversation]:
    """The facts that LoCoMo's authors drew from each session."""
    return conversations.read(path, lambda sample: _conversation(sample, _observations(sample)), SOURCE)


def read_turns(path: Path) -> list[Conversation]:
    """What was said, word for word."""
    return conversations.read(path, lambda sample: _conversation(sample, _turns(sample)), SOURCE)


def _observations(sample: dict[str, Any]) -> Iterator[tuple[str, str, object]]:
    for session, speakers in sample["observation"].items():
        for observations in speakers.values():
            yield from ((session.removesuffix("_observation"), text, label) for text, label in observations)


def _turns(sample: dict[str, Any]) -> Iterator[tuple[str, str, object]]:
    for session, turns in sample["conversation"].items():
        if re.fullmatch(r"session_\d+", session):
            yield from ((session, f"{turn['speaker']}: {turn['text']}", turn["dia_id"]) for turn in turns)


def _conversation(sample: dict[str, Any], entries: Iterator[tuple[str, str, object]]) -> Conversation:
    notes, citations = [], []
    for session, text, label in entries:
        timestamp = sample["conversation"][f"{session}_date_time"]
        notes.append(Note(text, datetime.strptime(timestamp, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)))
        citations.append(_cited(label))
    asked = (entry for entry in sample["qa"] if entry["category"] in CATEGORIES)
    return conversations.answerable(notes, citations, (Question(q["question"], _cited(q["evidence"])) for q in asked))


def _cited(label: object) -> frozenset[str]:
    # A label is one turn, a list of turns, or several in one string: "D8:6; D9:17".
    return frozenset(re.findall(r"D\d+:\d+", str(label)))
