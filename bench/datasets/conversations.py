"""A retrieval task: notes to store, and questions whose evidence they cite."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.harness.client import BenchError
from bench.harness.memory import Memory, Note
from bench.harness.metrics import Answer


@dataclass(frozen=True)
class Question:
    """`outdated` is what gives an answer that is no longer right, or never was."""

    text: str
    evidence: frozenset[str] = frozenset()
    outdated: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Conversation:
    notes: list[Note]
    citations: list[frozenset[str]]
    questions: list[Question]
    # Whether the notes are turns that the offline evaluation treats as messages.
    as_messages: bool = False


@dataclass(frozen=True)
class Loaded:
    """A conversation in a memory: its agent, and the turns that each note id cites."""

    agent: str
    citations: dict[str, frozenset[str]]
    questions: list[Question]


def listed(path: Path) -> Iterable[Any]:
    return list(json.loads(path.read_bytes()))


def read(
    path: Path, convert: Callable[[Any], Conversation], source: str, entries: Callable[[Path], Iterable[Any]] = listed
) -> list[Conversation]:
    """Convert each of the entries. An error ends with `source`, which says where the right data is."""
    try:
        conversations = [convert(entry) for entry in entries(path)]
    except OSError as error:
        raise BenchError(f"Cannot read {error.filename}: {error.strerror}. {source}") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise BenchError(f"{path} is not in the expected format ({error!r}). {source}") from error
    if not any(conversation.questions for conversation in conversations):
        raise BenchError(f"{path} has no question whose evidence it holds. {source}")
    return conversations


def answerable(notes: list[Note], citations: list[frozenset[str]], questions: Iterable[Question]) -> Conversation:
    """Only evidence that some note cites can be found, so questions without any are left out."""
    cited = frozenset[str]().union(*citations)
    kept = [Question(each.text, each.evidence & cited, each.outdated) for each in questions if each.evidence & cited]
    return Conversation(notes, citations, kept)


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
            question.outdated,
        )
        for loaded in conversations
        for question in loaded.questions
    ]
