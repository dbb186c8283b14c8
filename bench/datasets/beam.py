"""BEAM as a retrieval task: the user's messages are notes, and its labels say which a question needs."""

from datetime import datetime
from pathlib import Path
from typing import Any

from bench.datasets import conversations
from bench.datasets.conversations import Conversation, Question
from bench.harness.memory import Note

SOURCE = "BEAM is at https://github.com/mohammadtavakoli78/BEAM, and bench/data/README.md gives the form to put it in"


def read(path: Path) -> list[Conversation]:
    return conversations.read(path, _conversation, SOURCE)


def _conversation(chat: dict[str, Any]) -> Conversation:
    notes = [Note(message["text"], datetime.fromisoformat(message["at"])) for message in chat["messages"]]
    citations = [_ids([message["id"]]) for message in chat["messages"]]
    questions = (Question(q["question"], _ids(q["evidence"]), _ids(q.get("outdated", []))) for q in chat["questions"])
    return conversations.answerable(notes, citations, questions)


def _ids(ids: list[object]) -> frozenset[str]:
    return frozenset(map(str, ids))
