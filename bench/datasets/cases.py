"""The model-written cases in bench/data, and the retrieval tasks that are made of them."""

import csv
from dataclasses import replace
from datetime import datetime, timedelta

from bench.datasets import corpus
from bench.datasets.conversations import Conversation, Question
from bench.harness.memory import Note

CHANGING = {"plain": "changing-facts", "harder": "harder-changes"}


def read(name: str) -> list[dict[str, str]]:
    with (corpus.DATA / f"{name}.tsv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def generated() -> Conversation:
    """Notes to search among, for a run without LoCoMo."""
    notes = corpus.notes(200)
    return Conversation(notes, [frozenset()] * len(notes), [])


def changing(name: str, later: str, background: Conversation, now: datetime) -> Conversation:
    """Old facts among other notes, each with a later note. A change is the right answer, and an aside the wrong one."""
    notes = [replace(note, created_at=now - timedelta(days=20)) for note in background.notes]
    citations, questions = [frozenset[str]()] * len(notes), []
    for case in read(CHANGING[name]):
        old, new = frozenset([case["old_fact"]]), frozenset([case[later]])
        notes.append(Note(case["old_fact"], now - timedelta(days=int(case["old_age_days"]))))
        notes.append(Note(case[later], now - timedelta(days=1)))
        citations += old, new
        questions.append(Question(case["question"], *((new, old) if later == "change" else (old, new))))
    return Conversation(notes, citations, questions)


def unrelated(conversation: Conversation) -> Conversation:
    """The same notes, with questions on subjects that they do not cover."""
    return replace(conversation, questions=[Question(case["question"]) for case in read("unrelated-questions")])


def book() -> list[Note]:
    return [Note(case["lesson"], kind="LESSON") for case in read("lessons")]


def with_book(conversation: Conversation) -> Conversation:
    lessons = book()
    citations = conversation.citations + [frozenset()] * len(lessons)
    return replace(conversation, notes=conversation.notes + lessons, citations=citations)
