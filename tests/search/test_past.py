"""Searching as of an earlier moment. The clock starts on 2 March 2026 at 09:00 UTC."""

import random

import pytest

from search.corpus import cache, past
from tests.support.api import NOTE, Api, refused
from tests.support.history import ALL, notes_at, set_zone

SEARCH = f"""query($query: String!, $at: DateTime, $filter: NoteFilter, $scope: String, $all: Boolean! = false,
    $typing: Boolean! = false, $thorough: Boolean! = false, $first: Int! = 100) {{
    search(query: $query, asOf: $at, filter: $filter, scope: $scope, allScopes: $all, typing: $typing,
        thorough: $thorough, first: $first) {{ degraded hits {{ relevance score note {{ {NOTE} }} }} }} }}"""


def search(api, query, at, **more):
    return api(SEARCH, query=query, at=at, **more)


def find(api, query, at, **more):
    found = search(api, query, at, **more)
    assert not found["degraded"]
    return [hit["note"]["text"] for hit in found["hits"]]


@pytest.mark.parametrize("way", ["edit", "supersedes"])
@pytest.mark.parametrize("model", ["words", pytest.param("meaning", marks=pytest.mark.with_model)])
def test_who_the_supplier_was_on_a_day(agent, clock, way, model):
    agent.save_all(["The workshop opens at eight", "Glue is kept in the cellar"])
    alder, birch = "Our oak supplier is Alder Mill", "Our oak supplier is Birch Yard"
    old = agent.save(alder, createdAt="2025-01-10")["id"]
    if way == "edit":
        agent.update(old, text=birch)
    else:
        agent.save(birch, createdAt="2025-06-02", supersedes=[old])
    question = "Who was our oak supplier on 3 March?"
    assert find(agent, question, "2025-03-03") == [alder]
    assert find(agent, question, clock.ago()) == find(agent, question, None) == [birch]
    assert find(agent, question, "2024-12-31") == []
    if model == "meaning":
        assert find(agent, "Which firm sells us timber?", "2025-03-03") == [alder]


@pytest.mark.with_model
def test_a_note_is_found_by_what_it_said_then_and_not_by_what_it_says_later(agent, clock):
    id = agent.save("The physician prescribed antibiotics")["id"]
    agent.save("The ferry leaves at noon")
    then = clock.ago()
    clock.advance(days=1)
    agent.update(id, text="The mechanic replaced the gearbox")
    for query in ("antibiotics", "antibiotcs", "What medicine did the doctor give?"):
        assert (find(agent, query, then), find(agent, query, None)) == (["The physician prescribed antibiotics"], [])
    assert find(agent, "antib", then, typing=True) == ["The physician prescribed antibiotics"]
    for query in ("gearbox", "Who repaired the car?"):
        assert (find(agent, query, then), find(agent, query, None)) == ([], ["The mechanic replaced the gearbox"])


def test_a_note_is_found_by_the_tags_that_it_had_then(agent, clock):
    id = agent.save("Bring the forms", tags=["clinic"])["id"]
    clock.advance(days=1)
    agent.update(id, tags=["garage"])
    assert [find(agent, tag, clock.ago(hours=1)) for tag in ("clinic", "garage")] == [["Bring the forms"], []]


def test_a_word_that_came_later_does_not_keep_a_typo_from_matching(agent, clock):
    agent.save("The walrus is fed", createdAt=clock.ago(days=2))
    agent.save("Mr Walrup called")
    assert find(agent, "walrup", clock.ago(days=1)) == ["The walrus is fed"]


def test_scores_and_dates_count_from_the_moment(operator, agent, clock):
    set_zone(operator, "Pacific/Auckland")
    old = agent.save("Kiln alpha", importance=5, createdAt=clock.ago(days=30))["id"]
    agent.save("Kiln beta", importance=3, createdAt=clock.ago(days=1))
    then = clock.ago()
    clock.advance(days=300)
    agent.update(old, importance=1)
    agent("mutation($id: ID!) { noteReinforce(id: $id) { id } }", id=old)
    hits = search(agent, "kiln", then)["hits"]
    assert [(hit["note"]["text"], hit["note"]["importance"]) for hit in hits] == [("Kiln beta", 3), ("Kiln alpha", 5)]
    assert hits[1]["note"]["recency"] == 0.5
    for hit in hits:
        assert hit["score"] == hit["relevance"] * hit["note"]["importance"] * hit["note"]["recency"]
    assert find(agent, "kiln", then, first=1) == find(agent, "What happened yesterday?", then) == ["Kiln beta"]


@pytest.mark.slow
def test_a_search_gives_what_it_gave_at_the_time(agent, clock):
    chance, words = random.Random(7), ["walrus", "kiln", "ferry", "lantern", "meadow", "anvil", "pepper"]
    filters = [None, {"tags": ["aa"]}, {"statuses": ["BROKEN", "ARCHIVED"]}, {"minImportance": 3}, {"anyTags": ["bb"]}]
    saved, seen = [], []

    def content():
        text = " ".join(chance.sample(words, 3))
        return {"text": text, "importance": chance.randint(1, 5), "tags": [chance.choice(["aa", "bb"])]}

    def answer(query, at, filter):
        hits = search(agent, query, at, filter=filter)["hits"]
        return {hit["note"]["id"]: (hit["note"]["text"], hit["note"]["status"], hit["relevance"]) for hit in hits}

    for _ in range(4):
        saved += agent.save_all([content() for _ in range(6)], "OUTCOME")
        for id in chance.sample(saved, 4):
            changes = content() | {"status": chance.choice(ALL)}
            agent.update(id, **dict(chance.sample(sorted(changes.items()), 2)))
        for filter in filters:
            query = " ".join(chance.sample(words, 2))
            seen.append((query, clock.ago(), filter, answer(query, None, filter)))
        clock.advance(days=10)
    assert sum(len(then) for *_, then in seen) > 40
    for query, moment, filter, then in seen:
        assert answer(query, moment, filter) == then


@pytest.mark.slow
def test_the_past_keeps_to_scopes_through_moves_and_erasures(operator, agent, clock):
    ann, bob = agent.scoped("ann"), agent.scoped("bob")
    owners = {"all": agent, "cy": agent, "ann": ann, "bob": bob}
    saved = {name: api.save(f"Walrus {name}", tags=[name])["id"] for name, api in owners.items()}
    then = clock.ago()
    clock.advance(days=1)
    for id in saved.values():
        agent.update(id, text="Something else")

    def names(api, **more):
        return sorted(text.split()[1] for text in find(api, "walrus", then, **more))

    assert (names(agent), names(ann), names(agent, all=True)) == (["all", "cy"], ["all", "ann", "cy"], sorted(saved))
    operator('mutation { notesMove(tag: "cy", scope: "cy") }')
    bound = Api(
        agent.http, operator('mutation { apiKeyCreate(name: "a", role: AGENT, scope: "ann") { secret } }')["secret"]
    )
    assert names(bound) == names(bound, all=True) == ["ann"]
    assert (names(agent), names(agent.scoped("cy")), names(agent.scoped("new"))) == (["all"], ["all", "cy"], ["all"])
    with refused("FORBIDDEN"):
        names(bound.scoped("bob"))
    operator.erase(saved["all"])
    operator('mutation { scopeErase(scope: "bob") { notes } }')
    assert (names(agent), names(bob), names(agent, all=True)) == ([], [], ["ann", "cy"])


@pytest.mark.with_model
def test_many_earlier_texts_are_worked_off_by_searches_that_say_they_are_degraded(agent, clock, monkeypatch):
    monkeypatch.setattr(past, "PAGE", 4)
    monkeypatch.setattr(past, "BYTES_TO_READ", 1)
    monkeypatch.setattr(cache, "BYTES_TO_EMBED", 3 * cache.MIN_DOCUMENT_BYTES)
    then = clock.ago()
    saved = agent.save_all([f"Walrus number {n}" for n in range(10)])
    clock.advance(days=1)
    for id in saved:
        agent.update(id, text="Gone")
    answers = [search(agent, "walrus", then) for _ in range(4)]
    assert [(len(one["hits"]), one["degraded"]) for one in answers] == [(4, True), (8, True), (10, True), (10, False)]
    assert len(notes_at(agent, then)) == 10


def test_messages_and_experience_that_came_later_are_left_out(agent, clock):
    for text in ("The walrus is early", "The walrus is late"):
        agent.record(text, "MOVE")
        document = 'mutation($m: [MessageInput!]!) { messagesAdd(conversation: "c", messages: $m) { id } }'
        agent(document, m=[{"role": "USER", "text": text}])
        clock.advance(days=2)
    document = """{ search(query: "walrus", asOf: "2026-03-03") {
        messages { message { text } } experience { experience { text } } } }"""
    early = {"text": "The walrus is early"}
    assert agent(document) == {"messages": [{"message": early}], "experience": [{"experience": early}]}


def test_looking_back_costs_more(agent):
    def twenty(argument):
        return "{" + " ".join(f'q{n}: search(query: "x"{argument}) {{ degraded }}' for n in range(20)) + "}"

    agent(twenty(""))
    with refused("LIMIT_EXCEEDED", saying="cost"):
        agent(twenty(', asOf: "2026-01-01"'))
