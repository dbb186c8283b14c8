"""LoCoMo as a retrieval task: its observations are notes, and its evidence labels say which a question needs."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from bench.harness.client import BenchError
from bench.harness.memory import Memory, Note
from bench.harness.metrics import Answer

SOURCE = "LoCoMo (CC BY-NC 4.0) is data/locomo10.json in https://github.com/snap-research/locomo"

# Category 5 holds the adversarial questions, which have no answer.
CATEGORIES = (1, 2, 3, 4)


@dataclass(frozen=True)
class Question:
    text: str
    evidence: frozenset[str]


@dataclass(frozen=True)
class Conversation:
    notes: list[Note]
    citations: list[frozenset[str]]
    questions: list[Question]


@dataclass(frozen=True)
class Loaded:
    """A conversation in a memory: its agent, and the turns that each note id cites."""

    agent: str
    citations: dict[str, frozenset[str]]
    questions: list[Question]


def read(path: Path) -> list[Conversation]:
    try:
        conversations = [_conversation(sample) for sample in json.loads(path.read_bytes())]
    except OSError as error:
        raise BenchError(f"Cannot read {path}: {error.strerror}. {SOURCE}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise BenchError(f"{path} is not in LoCoMo's format ({error!r}). {SOURCE}") from error
    if not any(conversation.questions for conversation in conversations):
        raise BenchError(f"{path} has no question whose evidence an observation cites. {SOURCE}")
    return conversations


def _turns(label: str | list[str]) -> frozenset[str]:
    # A label is one turn, a list of turns, or several in one string: "D8:6; D9:17".
    return frozenset(re.findall(r"D\d+:\d+", str(label)))


def _conversation(sample: dict[str, Any]) -> Conversation:
    notes, citations = [], []
    for session, speakers in sample["observation"].items():
        timestamp = sample["conversation"][session.replace("_observation", "_date_time")]
        date = datetime.strptime(timestamp, "%I:%M %p on %d %B, %Y").replace(tzinfo=UTC)
        for observations in speakers.values():
            for text, label in observations:
                notes.append(Note(text, date))
                citations.append(_turns(label))
    cited = frozenset[str]().union(*citations)
    questions = [
        Question(entry["question"], evidence)
        for entry in sample["qa"]
        if entry["category"] in CATEGORIES and (evidence := _turns(entry["evidence"]) & cited)
    ]
    return Conversation(notes, citations, questions)


def load(memory: Memory, agent: str, conversation: Conversation) -> Loaded:
    """Saves the conversation to an agent that exists."""
    ids = memory.save(agent, conversation.notes)
    return Loaded(agent, dict(zip(ids, conversation.citations, strict=True)), conversation.questions)


def ask(memory: Memory, conversations: Sequence[Loaded]) -> list[Answer]:
    memory.settle()
    return [
        Answer(
            question.evidence,
            [loaded.citations.get(hit, frozenset()) for hit in memory.search(loaded.agent, question.text)],
        )
        for loaded in conversations
        for question in loaded.questions
    ]
