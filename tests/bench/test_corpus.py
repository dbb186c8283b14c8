from datetime import UTC, datetime, timedelta
from itertools import islice

from bench.datasets import cases, corpus


def test_notes_are_seeded_distinct_and_spread_over_a_year():
    notes = corpus.notes(2000)
    texts = [note.text for note in notes]
    assert len(set(texts)) == 2000
    assert texts == [note.text for note in corpus.notes(2000)] != [note.text for note in corpus.notes(2000, seed=1)]
    assert {note.kind for note in notes} == {"PROMISE", "PERSON", "OUTCOME", "WORLDVIEW", "THREAD", "IDEA"}
    assert sum(note.kind == "PROMISE" and note.status == "OPEN" for note in notes) == corpus.OPEN_PROMISES
    assert notes[0].created_at + timedelta(days=360) < notes[-1].created_at < datetime.now(UTC)


def test_no_query_comes_twice():
    assert len(set(islice(corpus.queries(), 2000))) == 2000


def test_the_lessons_fill_a_book_exactly():
    assert len({case["lesson"] for case in cases.read("lessons")}) == 60
