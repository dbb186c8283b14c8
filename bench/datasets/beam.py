"""BEAM as a retrieval task: the user's messages are notes, and its labels say which a question needs."""

import json
import re
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from bench.datasets import conversations
from bench.datasets.conversations import Conversation, Question
from bench.harness.memory import Note
from models.bounds import NOTE_TEXT

SOURCE = "BEAM's chats are the folder chats/100K in https://github.com/mohammadtavakoli78/BEAM"

# A main question ends with its place in the chat's plan.
_PLAN_INDEX = re.compile(r"\s*->->[^\n]*$")


def read(path: Path) -> list[Conversation]:
    """`path` is one of BEAM's folders of chats, or a JSON list of what `_chats` takes from such a folder."""
    return conversations.read(path, _conversation, SOURCE, _chats if path.is_dir() else conversations.listed)


def _conversation(chat: dict[str, Any]) -> Conversation:
    notes = [Note(message["text"], datetime.fromisoformat(message["at"])) for message in chat["messages"]]
    citations = [_ids(message["id"]) for message in chat["messages"]]
    questions = (Question(q["question"], _ids(q["evidence"]), _ids(q.get("outdated"))) for q in chat["questions"])
    return conversations.answerable(notes, citations, questions)


def _chats(folder: Path) -> Iterator[dict[str, Any]]:
    for path in sorted(folder.glob("*/chat.json"), key=lambda path: int(path.parent.name)):
        abilities = json.loads((path.parent / "probing_questions" / "probing_questions.json").read_bytes())
        questions = [_question(entry) for entries in abilities.values() for entry in entries]
        yield {"messages": list(_messages(json.loads(path.read_bytes()))), "questions": questions}


def _messages(batches: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Only a batch has a date, so its messages are put a minute apart."""
    at = datetime.fromtimestamp(0, UTC)
    for message in (message for batch in batches for turn in batch["turns"] for message in turn):
        if message["role"] == "user":
            if anchor := message.get("time_anchor"):
                at = datetime.strptime(anchor, "%B-%d-%Y").replace(tzinfo=UTC)
            at += timedelta(minutes=1)
            text = _PLAN_INDEX.sub("", message["content"])[:NOTE_TEXT]
            yield {"id": message["id"], "text": text, "at": at.isoformat()}


def _question(entry: dict[str, Any]) -> dict[str, Any]:
    cited = entry.get("source_chat_ids")
    if isinstance(cited, dict) and "updated_info" in cited:
        return {"question": entry["question"], "evidence": cited["updated_info"], "outdated": cited["original_info"]}
    return {"question": entry["question"], "evidence": list(cited.values()) if isinstance(cited, dict) else cited}


def _ids(label: object) -> frozenset[str]:
    """A label is one id, or lists of them."""
    return frozenset(re.findall(r"\d+", str(label)))
