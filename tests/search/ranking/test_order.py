"""The order of what is found."""

from datetime import datetime, timedelta, timezone

import pytest


def test_score_is_relevance_times_importance_times_recency(api, clock):
    cases = [(5, 90), (1, 0), (3, 30), (4, 15), (2, 400)]
    text = "The boiler was serviced"
    api.save_all([{"text": text, "importance": n, "createdAt": clock.ago(days=age)} for n, age in cases], "OUTCOME")
    hits = api.search("When was the boiler serviced?")["hits"]
    assert [hit["note"]["importance"] for hit in hits] == [4, 3, 1, 5, 2]
    assert [hit["relevance"] for hit in hits] == [1] * 5
    assert hits[1]["note"]["recency"] == 0.5
    for hit in hits:
        assert hit["score"] == hit["relevance"] * hit["note"]["importance"] * hit["note"]["recency"]


def test_relevance_stays_above_zero_and_ancient_notes_stay_in_order(api):
    years = (1901, 1903, 1902)
    api.save_all([{"text": "The mill burned down", "createdAt": f"{year}-01-01"} for year in years], "OUTCOME")
    api.save("A note that names the Mill and nothing else of the question")
    hits = api.search("Why and when has the old Mill burned down?")["hits"]
    assert [hit["note"]["createdAt"][:4] for hit in hits if not hit["score"]] == ["1903", "1902", "1901"]
    assert all(0 < hit["relevance"] <= 1 for hit in hits)


def test_importance_and_recency_decide_among_notes_that_hold_every_keyword(api, clock):
    api.save("Ann likes coffee", importance=1)
    vital = api.save("The coffee machine on the second floor is leaking onto a socket", importance=5)
    assert api.find("coffee")[0] == vital["text"]
    clock.advance(days=120)
    api.save("Ann likes coffee", importance=1)
    assert api.find("coffee")[0] == "Ann likes coffee"


@pytest.mark.slow
@pytest.mark.with_model
def test_the_strongest_of_many_equal_matches_is_found(server, clock):
    notes = [{"text": f"Shipment {n} cleared customs", "createdAt": clock.ago(days=100)} for n in range(260)]
    newest = "Customs at last let the delayed shipment of garden furniture through"
    server.operator.save_all([*notes, newest])
    server.settle()
    assert server.operator.find("customs shipment")[0] == newest


def test_old_but_true(api, clock):
    api.save("Sam is allergic to peanuts", importance=5, createdAt=clock.ago(days=180))
    doings = ["sent a photo of", "asked about", "is now reading about", "talked about", "has a question on"]
    things = ["the garden", "trains", "lunch", "the report", "football", "a new desk"]
    api.save_all([{"text": f"Sam {doing} {thing}", "importance": 1} for doing in doings for thing in things])
    assert api.find("Sam peanuts")[0] == api.find("Is Sam allergic to anything?")[0] == "Sam is allergic to peanuts"


def test_matching_lessons_lead_whatever_their_score(api, clock):
    api.save("The database migration is planned for Monday", importance=5)
    api.save("Take a backup before a database migration", "LESSON", importance=1, createdAt=clock.ago(days=200))
    api.save("Rehearse each database migration on a copy", "LESSON", importance=4)
    api.save("Water the plants early", "LESSON", importance=5)
    hits = api.search("database migration")["hits"]
    assert [hit["note"]["importance"] for hit in hits] == [4, 1, 5]
    assert hits[2]["score"] > hits[1]["score"]
    assert api.find("database migration", first=1) == ["Rehearse each database migration on a copy"]


def test_lessons_that_share_one_common_word_do_not_bury_the_fact(api):
    verbs = ["Thank", "Greet", "Never rush", "Listen to", "Be honest with", "Follow up with"]
    times = ["on Mondays", "after a sale", "in a dispute", "before a renewal", "by name", "in writing", "at the door"]
    times += ["during an outage", "after a refund", "in a demo"]
    api.save_all(
        [{"text": f"{verb} the customer {time}", "importance": 5} for verb in verbs for time in times], "LESSON"
    )
    api.save("Ilse's phone number is 555-0142", "PERSON", importance=1)
    assert api.find("customer Ilse phone number")[0] == "Ilse's phone number is 555-0142"


@pytest.mark.parametrize("age", [timedelta(minutes=1), timedelta(days=3), timedelta(days=180)])
def test_a_changed_fact_beats_the_old_one_and_an_aside_does_not(api, clock, age):
    old, change = "The gym opens at six on weekdays", "The gym changed its weekday hours and starts at seven"
    api.save(old)
    clock.now += age
    api.save("Tom forgot his towel at the gym")
    assert api.find("When does the gym open on weekdays?")[0] == old
    api.save(change)
    assert api.find("When does the gym open on weekdays?")[:2] == [change, old]


@pytest.mark.with_model
@pytest.mark.parametrize(
    ("query", "fact", "aside"),
    [
        ("What is the wifi password?", "The wifi password is maple-42", "Nobody can remember the wifi password"),
        ("What is the rent?", "The rent is 900", "The rent was paid"),
    ],
)
def test_a_newer_note_with_the_same_words_and_no_value_does_not_win(operator, clock, query, fact, aside):
    operator.save(fact, createdAt=clock.ago(days=60))
    operator.save(aside)
    assert operator.find(query) == [fact, aside]


def test_a_plain_restatement_wins_within_a_day(api, clock):
    api.save("Ben lives in Austin", createdAt=clock.ago(days=1))
    api.save("Ben lives in a small town near Denver")
    assert api.find("Where does Ben live?")[0] == "Ben lives in a small town near Denver"


@pytest.mark.with_model
def test_a_less_important_change_overtakes_when_the_old_fact_has_faded(server, clock):
    api = server.operator
    api.save("The rent is 900 a month", importance=4)
    clock.advance(days=20)
    change = api.save("The rent was raised to 1,050 a month", importance=2)
    assert api.find("How much is the rent?")[0] == "The rent is 900 a month"
    clock.advance(days=20)
    api("mutation($id: ID!) { noteReinforce(id: $id) { id } }", id=change["id"])
    assert api.find("How much is the rent?")[0] == change["text"]


def test_a_newer_note_of_the_same_form_on_another_subject_does_not_win(api, clock):
    cases = [
        ("Where does Dana work?", "Dana works at Acme", "Omar now works at Acme"),
        ("When does the morning shift start?", "The morning shift starts at 6", "The evening shift starts at 14"),
        ("capacity of room 12", "Room 12 has a capacity of 8", "Room 14 has a capacity of 20"),
    ]
    api.save_all([{"text": right, "createdAt": clock.ago(days=60)} for _, right, _ in cases])
    api.save_all([sibling for _, _, sibling in cases])
    for query, right, _ in cases:
        assert api.find(query)[0] == right


def test_a_superseded_fact_is_not_found(api):
    old = api.save("Dana works at Acme", importance=5)
    assert api.find("Where does Dana work?") == ["Dana works at Acme"]
    api.save("Dana works at Birch", importance=2, supersedes=[old["id"]])
    assert api.find("Where does Dana work?") == ["Dana works at Birch"]
    assert api.find("Where does Dana work?", statuses=["ARCHIVED"]) == ["Dana works at Acme"]


def test_a_date_in_the_query_favours_notes_of_that_period(api):
    days = ["2024-03-12", "2025-07-04", "2026-02-24", "2026-03-01", "2026-03-02"]
    api.save_all([{"text": "Repaired the fence", "createdAt": day} for day in days], "OUTCOME")
    phrases = ["in March 2024", "on 4 July", "on Tuesday", "yesterday", ""]
    for phrase, day in zip(phrases, days, strict=True):
        for query in (f"What did I repair {phrase}?", f"fence repaired {phrase.replace('on Tues', 'last Tues')}"):
            assert api.search(query)["hits"][0]["note"]["createdAt"][:10] == day, query


def test_a_period_alone_finds_its_notes(api, clock):
    api.save("Repaired the fence", createdAt=clock.ago(days=1))
    api.save("Baked bread", createdAt=clock.ago(days=40))
    assert api.find("What happened yesterday?") == api.find("last week") == ["Repaired the fence"]
    assert api.find("Who won the tennis final yesterday?") == []


def test_today_in_a_plan_does_not_favour_todays_chatter(api, clock):
    api.save("Nadia eats no meat, so cook vegetables", createdAt=clock.ago(days=50))
    api.save("Nadia sent a photo")
    assert api.find("What shall I cook for Nadia today?")[0] == "Nadia eats no meat, so cook vegetables"
    assert api.find("What shall I cook today?")[0] == "Nadia eats no meat, so cook vegetables"


def test_a_weekday_to_come_finds_the_notes_that_name_it(api, clock):
    api.save("The call with Ana is on Friday", createdAt=clock.ago(days=30))
    api.save("The call with Bo is on Tuesday")
    assert api.find("the call on Friday")[0] == api.find("What is on Friday?")[0] == "The call with Ana is on Friday"


def test_one_instant_in_two_zones_has_one_score(operator):
    instant = datetime.fromisoformat("2026-02-28T20:00:00Z")
    spellings = [instant.isoformat(), instant.astimezone(timezone(timedelta(hours=9))).isoformat()]
    operator.save_all([{"text": "Paid the rent", "createdAt": time} for time in spellings], "OUTCOME")
    first, second = operator.search("rent in February 2026", createdAfter=spellings[1])["hits"]
    assert first["score"] == second["score"]
    assert operator.find("rent", createdBefore=spellings[1]) == []


@pytest.mark.parametrize("words", ["alone", pytest.param("with the model", marks=pytest.mark.with_model)])
def test_a_question_about_what_is_outstanding_puts_open_promises_before_settled_ones(operator, clock, words):
    late, kept = "Send Priya the signed contract", "Pay Priya the 20 euros that I owe her for lunch"
    operator.save(late, "PROMISE", createdAt=clock.ago(days=200), dueAt=clock.ago(days=3))
    operator.save(kept, "PROMISE", status="KEPT", importance=5)
    operator.save("Send Priya the slides", "PROMISE", status="BROKEN")
    for query in ("What do I owe Priya?", "what have I promised Priya", "anything outstanding for Priya", "owe Priya"):
        assert operator.find(query)[0] == late, query
    for query in (
        "What's open with Priya?",
        "What haven’t I done for Priya?",
        "What do I have to get done for Priya?",
        "Which promises to Priya are not kept yet?",
        "Am I late on anything for Priya?",
        "What should I do for Priya?",
        "What did I say I would do for Priya?",
        "my obligations to Priya",
        "What do I owe?",
        "Is there anything that I haven't done?",
    ):
        assert operator.find(query)[0] == late, query
    assert operator.find("Why are we late?") == []
    for query in ("Do I still owe Priya for lunch?", "Did I pay Priya?"):
        assert operator.find(query)[0] == kept, query
    assert operator.find("Which promises to Priya have I kept?")[0] != late
