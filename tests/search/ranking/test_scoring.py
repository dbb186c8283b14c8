"""The cut and the score as pure functions, with no server and no model."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime

import numpy as np
import pytest

from search.ranking import score
from search.ranking.evidence import Evidence, Postings, TextMatches
from search.ranking.settings import DEFAULTS
from search.text.cues import flags
from search.text.query import parse_query
from search.text.terms import document_terms

NOW = datetime(2026, 3, 2, 9, tzinfo=UTC)


@dataclass
class Note:
    """`semantic` is the note's similarity to the query. Notes of one `topic` are alike."""

    text: str
    semantic: float = 0
    days_old: float = 0
    importance: int = 3
    lesson: bool = False
    topic: str = ""


class Notes:
    def __init__(self, notes):
        self.notes, self.count = notes, len(notes)
        saved = np.array([NOW.timestamp() - 86_400 * note.days_old for note in notes])
        self.columns = {
            "id": np.arange(len(notes)),
            "digest": np.array([hash(note.text.rstrip(".!?;")) for note in notes]),
            "created": saved,
            "reinforced": saved,
            "importance": np.array([note.importance for note in notes]),
            "lesson": np.array([note.lesson for note in notes]),
            "by_user": np.zeros(len(notes), bool),
            "spoken": np.zeros(len(notes), bool),
            "open_promise": np.zeros(len(notes), bool),
            "settled_promise": np.zeros(len(notes), bool),
            "length": np.array([len(note.text) for note in notes]),
        }

    def __getitem__(self, column):
        return self.columns[column]

    def typicality(self, rows):
        return np.zeros(len(rows))

    def similarity(self, others, typicality, to):
        row = others[to]
        topic = self.notes[row].topic
        return np.array([float(other == row or bool(topic and self.notes[other].topic == topic)) for other in others])

    def where(self, holds):
        return np.flatnonzero([holds(note.text) for note in self.notes])


def rank(text, *listed, lenient=False, settings=DEFAULTS):
    """The relevance of each note that is returned, in order."""
    query, notes = parse_query(text, NOW), Notes(listed)
    postings = [
        Postings(term, notes.where(lambda text, t=term: t.text in document_terms(text))) for term in query.terms
    ]
    matches = TextMatches(postings, {flag: notes.where(lambda text, f=flag: f in flags(text)) for flag in query.flags})
    evidence = Evidence(query, matches, np.array([note.semantic for note in listed], float), noise=0.15)
    rows, relevances, _ = score.rank(
        evidence, notes, np.ones(len(listed), bool), settings, NOW.timestamp(), lenient=lenient
    )
    return {listed[row].text: relevance for row, relevance in zip(rows, relevances, strict=True)}


def test_the_cut_keeps_a_note_for_its_meaning_all_the_terms_or_a_name():
    notes = Note("A trip by air", 0.8), Note("Lena booked a flight"), Note("Lena is tall"), Note("A flight of stairs")
    assert set(rank("which flight has Lena booked?", *notes)) == {note.text for note in notes[:3]}
    assert rank("what is the capital of Peru?", Note("Lena is tall", 0.2)) == {}


def test_one_rare_word_is_enough_for_a_briefing_only():
    note, situation = Note("The walrus bites"), "we feed the walrus and clean every cage"
    assert not rank(situation, note) and rank(situation, note, lenient=True)


def test_the_cut_follows_its_settings():
    note = Note("A trip by air", 0.3)
    assert not rank("flight", note) and rank("flight", note, settings=replace(DEFAULTS, cut=1))


def test_a_short_query_for_an_identifier_excludes_other_identifiers():
    notes = Note("Order 100234 shipped", 1), Note("Order 100235 is late", 1), Note("Orders ship daily", 0.8)
    assert list(rank("order 100235", *notes)) == ["Order 100235 is late", "Orders ship daily"]


def test_the_right_answer_of_last_year_beats_todays_weak_match():
    notes = Note("Sam is allergic to peanuts", 1, days_old=365, importance=1), Note("Sam waved", 0.3, importance=5)
    assert list(rank("What is Sam allergic to?", *notes)) == [note.text for note in notes]


@pytest.mark.parametrize(
    ("newer", "wins"),
    [
        (Note("It was raised to 1,050", 0.8, topic="amount"), True),
        (Note("The rent was paid on time", 0.7, topic="payment"), False),
    ],
)
def test_a_newer_note_wins_only_on_the_same_topic(newer, wins):
    ranked = rank("How much is the rent?", Note("The rent is 900", 1, days_old=1, topic="amount"), newer)
    assert (next(iter(ranked)) == newer.text) is wins


def test_equal_texts_are_ordered_by_importance_and_recency():
    notes = [Note("coffee.", 1, 90, 5), Note("coffee!", 1, 0, 1), Note("coffee?", 1, 0, 2), Note("coffee;", 1, 30, 3)]
    assert list(rank("coffee", *notes).items()) == [("coffee?", 1), ("coffee;", 1), ("coffee!", 1), ("coffee.", 1)]


def test_a_weak_match_is_kept_beside_a_strong_one_and_not_alone():
    crowd = [Note(f"Filler {n}") for n in range(200)]
    weak, strong = Note("A long journey", 0.5), Note("A trip by air", 1)
    assert not rank("flight", weak, *crowd)
    assert list(rank("flight", weak, strong, *crowd)) == [strong.text, weak.text]


def test_a_note_gains_from_a_good_match_of_its_day_and_does_not_overtake_it():
    best, beside, apart = Note("Landed in Porto", 1.2, 50), Note("Saw the river", 0.8, 50), Note("Saw a lake", 0.9, 49)
    assert list(rank("How was the holiday?", best, beside, apart)) == [best.text, beside.text, apart.text]


def test_a_later_note_without_a_number_does_not_replace_one():
    fact = Note("The door code is 4471", 1, days_old=60, topic="code")
    strict = replace(DEFAULTS, same_topic=0.7)
    for later, wins in (("The door code is 9020", True), ("The door code is sticky", False)):
        assert (
            next(iter(rank("What is the door code?", fact, Note(later, 0.7, topic="code"), settings=strict))) == later
        ) is wins


def test_a_lesson_leads_only_if_it_matches_nearly_as_well():
    fact, query = Note("Customer Ilse has the phone number 555", 1.2), "customer Ilse phone number"
    assert list(rank(query, fact, Note("Greet each customer", 0.6, lesson=True))) == [fact.text]
    lesson = Note("Ask a customer for the phone number", 1, days_old=400, lesson=True)
    assert list(rank(query, fact, lesson)) == [lesson.text, fact.text]


def test_a_query_that_is_only_a_period_returns_that_period():
    notes = Note("Fixed the door", days_old=1), Note("Painted the hall", days_old=20)
    assert list(rank("What happened yesterday?", *notes)) == ["Fixed the door"]


def test_the_shortlist_keeps_the_best_matches_and_the_strongest():
    crowd = [Note(f"coffee {n}", 0.7, days_old=10 + n) for n in range(30)]
    notes = [*crowd, Note("old coffee", 1.5, days_old=900), Note("new coffee", 0.5)]
    ranked = rank("coffee", *notes, settings=replace(DEFAULTS, shortlist=1))
    assert {"old coffee", "new coffee"} <= set(ranked)
