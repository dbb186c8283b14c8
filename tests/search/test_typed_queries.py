"""What people really type. The cases are model-written and model-labelled.

An agent holds a case's `notes` and all the `others`. `first` is the note that must lead, or null for no hit at all.
"""

import json
from pathlib import Path

import pytest

from tests.search.index.test_indexer import indexing_paused

DATA = json.loads(Path(__file__).with_name("typed_queries.json").read_text(encoding="utf-8"))
HITS = "query($q: String!, $typing: Boolean!) { search(query: $q, typing: $typing) { hits { why note { text } } } }"


def whys(api, query, typing=False):
    return {hit["note"]["text"]: hit["why"] for hit in api(HITS, q=query, typing=typing)["hits"]}


@pytest.mark.slow
@pytest.mark.parametrize("case", DATA["cases"], ids=lambda case: case["kind"])
def test_the_right_note_leads(server, api, clock, case):
    notes = DATA["others"] + case["notes"]
    api.save_all(
        [{"text": n["text"], "tags": n.get("tags", []), "createdAt": clock.ago(days=n["days_ago"])} for n in notes]
    )
    server.settle()
    assert api.find(case["query"])[:1] == ([] if case["first"] is None else [case["notes"][case["first"]]["text"]])


def test_numbers_never_match_by_typo_before_or_after_they_are_indexed(server, operator):
    notes = ["order 100234 was shipped", "Serial XK93021 is broken", "The users are happy", "Room b2b is free"]
    indexed = operator.new_agent("indexed")
    indexed.save_all(notes)
    server.settle()
    with indexing_paused(server):
        operator.save_all(notes)
        for api in (operator, indexed):
            for query in ("order 100235", "100235", "XK93022", "user1", "b2c"):
                assert whys(api, query, typing=True) == whys(api, query) == {}, query
            assert list(whys(api, "order 1002", typing=True)) == notes[:1]


def test_a_search_follows_a_change_of_tags(server, operator):
    note = operator.save("test_checkout fails now and then", tags=["flaky"])
    assert operator.find("flaky") == [note["text"]]
    operator.update(note["id"], tags=["mended"])
    assert operator.find("flaky") == []
    server.settle()
    assert operator.find("mend") == [note["text"]]


def test_the_first_page_holds_both_lessons_and_notes(operator):
    operator.save_all([f"Check invoice rule {n}" for n in range(20)], "LESSON")

    def kinds(first):
        return "".join(hit["note"]["kind"][0] for hit in operator.search("invoice", first=first)["hits"])

    assert kinds(10) == "L" * 10
    operator.save_all(["The invoice was paid", "An invoice is late"], "OUTCOME")
    assert (kinds(10), kinds(2), kinds(1), kinds(30)) == ("L" * 8 + "OO", "LO", "L", "L" * 20 + "OO")
    operator.save_all([f"Sent invoice {n}" for n in range(9)], "OUTCOME")
    assert kinds(10) == "L" * 5 + "O" * 5


def test_a_hit_says_why_it_is_there(operator, clock):
    operator.save("Priya pays each invoice", createdAt=clock.ago(days=3))
    operator.save("The lease was extended to 9 April 2027")
    assert whys(operator, "invoices for Priya last week") == {
        "Priya pays each invoice": ["has invoices, Priya", "from that week"]
    }
    assert list(whys(operator, "invocie").values()) == [["has a word like invocie"]]
    assert list(whys(operator, "2027-04-09").values()) == [["mentions 2027-04-09", "reports a change"]]


@pytest.mark.with_model
def test_a_hit_by_meaning_says_so(operator):
    operator.save("The flight to Tokyo leaves at six")
    assert list(whys(operator, "When is my trip to Japan?").values()) == [["close in meaning"]]
