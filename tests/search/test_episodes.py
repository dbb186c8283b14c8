"""Messages and experience in searches and briefings."""

import pytest

from tests.search.index.test_indexer import indexing_paused
from tests.support.api import texts

BRIEFING = """query($situation: String, $budget: Int! = 8000, $scope: String) {
    briefing(scope: $scope, situation: $situation, maxCharacters: $budget) { text overBudget
        openPromises { text } memories { text } messages { text } triedBefore { text } openGoals { text } } }"""


def test_each_table_is_searched_apart_before_and_after_it_is_indexed(server, agent):
    def found():
        return agent.find("walrus"), agent.find_in("messages", "walrus"), agent.find_in("experience", "walrus")

    with indexing_paused(server):
        agent.save("A walrus in a note")
        agent.say("A walrus in a message")
        agent.record("A walrus in a goal", "GOAL")
        assert found() == (["A walrus in a note"], ["A walrus in a message"], ["A walrus in a goal"])
    server.settle()
    server.services.engine.corpora.segments.clear()
    assert found() == (["A walrus in a note"], ["A walrus in a message"], ["A walrus in a goal"])


def test_a_table_that_is_not_selected_is_not_read(server, agent):
    agent.save("A walrus")
    agent.say("A walrus")
    document = """query($skip: Boolean!) {
        search(query: "walrus") { ...Notes messages @skip(if: $skip) { relevance } } }
        fragment Notes on SearchResult { hits { relevance } }"""
    segments = server.services.engine.corpora.segments
    segments.clear()
    assert len(agent(document, skip=True)["hits"]) == len(segments) == 1
    assert len(agent(document, skip=False)["messages"]) == 1 and len(segments) == 2


def test_a_scope_sees_no_unscoped_message_or_experience(agent):
    for client in (agent, agent.scoped("ana"), agent.scoped("ben")):
        client.say(f"A walrus of {client.scope}")
        client.record(f"A walrus of {client.scope}", "MOVE")
    for table in ("messages", "experience"):
        assert agent.scoped("ana").find_in(table, "walrus") == ["A walrus of ana"]
        assert agent.find_in(table, "walrus") == ["A walrus of None"]
        assert len(agent(f'{{ search(query: "walrus", allScopes: true) {{ {table} {{ relevance }} }} }}')[table]) == 3


def test_messages_do_not_decay_and_the_newer_of_two_equals_comes_first(agent):
    said = [("The boiler was serviced!", "2024-01-01"), ("The boiler was serviced.", "2020-01-01")]
    for number, (text, day) in enumerate(said):
        agent.say({"text": text, "createdAt": day}, conversation=str(number))
    hits = agent('{ search(query: "boiler") { messages { relevance message { createdAt } } } }')["messages"]
    assert [hit["message"]["createdAt"][:4] for hit in hits] == ["2024", "2020"]
    assert hits[0]["relevance"] == hits[1]["relevance"]
    assert len(agent.find_in("messages", "boiler", createdBefore="2022-01-01")) == 1


def test_a_reply_is_found_by_its_question_and_a_line_by_the_words_around_it(agent):
    agent.say("Does your sister still live abroad?", "Yes, in Porto", "Lovely weather today")
    agent.say("Good morning", conversation="another")
    assert sorted(agent.find_in("messages", "Where does my sister live?")) == [
        "Does your sister still live abroad?",
        "Yes, in Porto",
    ]
    agent.record("Wrote to the sister", "MOVE")
    found = agent('{ search(query: "sister") { messages { why } experience { why } } }')
    assert [hit["why"] for hit in found["messages"]] == [["has sister"], ["replies to a question that matches"]]
    assert found["experience"] == [{"why": ["has sister"]}]
    agent.say("The boiler is broken", "The plumber comes on Monday", conversation="boiler")
    agent.say("The plumber sent a bill", conversation="bill")
    agent.say("The plumber sang a song", conversation="song")
    found = [text for text in agent.find_in("messages", "plumber boiler") if "plumber" in text]
    assert found[0] == "The plumber comes on Monday"


def test_a_message_is_found_by_its_speaker_and_not_by_its_payload(agent):
    agent.say({"text": "Good morning", "speaker": "Marisol", "payload": {"text": "walrus"}})
    assert (agent.find_in("messages", "Marisol"), agent.find_in("messages", "walrus")) == (["Good morning"], [])


@pytest.mark.slow
def test_the_last_word_of_the_longest_message_is_indexed(server, agent):
    letters = "bcdfghjklmnpqrstvwxz"
    words = (f"{a}{b}{c}{d}" for a in letters for b in letters for c in letters for d in "aeo")
    agent.say(" ".join(words)[:99_990] + " walrus")
    server.settle()
    assert len(agent.find_in("messages", "walrus")) == 1


@pytest.mark.parametrize(
    "query", ["what did I try last time with the newsletter?", "How did it go the previous time with the newsletter?"]
)
def test_asking_about_the_last_time_finds_the_subject(agent, query):
    for text in ("Sent the newsletter on a Sunday", "Paid the rent on time", "Moved the last delivery to 6 pm"):
        agent.record(text, "EXPERIMENT", status="CONFIRMED", succeeded=False)
    assert agent.find_in("experience", query) == ["Sent the newsletter on a Sunday"]
    assert agent.find_in("experience", "what did I try last time with the dentist?") == []


@pytest.mark.with_model
def test_both_are_found_by_meaning_and_get_vectors(server, agent):
    agent.say("My daughter plays the cello in an orchestra", "", conversation="family")
    experiment = agent.record("Sent the newsletter on a Sunday", "EXPERIMENT")
    server.settle()
    assert agent.find_in("messages", "Which instrument does the child practise?")[0].startswith("My daughter")
    assert agent.find_in("messages", "What is the tax rate on diesel?") == []
    agent.settle(experiment, succeeded=False, result="Many readers unsubscribed")
    server.settle()
    assert agent.find_in("experience", "Why did people cancel their subscriptions?") == [
        "Sent the newsletter on a Sunday"
    ]
    assert server.sql("SELECT document_id % 3 FROM document_vector ORDER BY 1") == [(1,), (1,), (2,)]


def test_a_thought_is_searched_once_it_is_more_than_opened(agent, operator):
    thought = agent('mutation { thoughtOpen(situation: "The newsletter is due") { thought { id } } }')["thought"]["id"]
    assert agent.find_in("experience", "newsletter") == []
    agent.settle(thought, result="Postponed it")
    assert (
        agent.find_in("experience", "newsletter")
        == agent.find_in("experience", "postponed")
        == ["The newsletter is due"]
    )
    agent.settle(thought, result="Cancelled it")
    assert agent.find_in("experience", "postponed") == []
    operator("mutation($id: ID!) { experienceErase(id: $id) }", id=thought)
    assert agent.find_in("experience", "newsletter") == []


def test_a_briefing_quotes_no_tool_call_and_no_tool_output_before_a_reply(agent):
    agent.say("Where is the walrus?", "", {"role": "TOOL", "text": "Raw output"}, "The walrus is in Porto")
    briefing = agent(BRIEFING, situation="walrus")
    assert sorted(texts(briefing["messages"])) == ["The walrus is in Porto", "Where is the walrus?"]
    assert "Raw output" not in briefing["text"]
    assert "" not in agent.find_in("messages", "walrus")


@pytest.mark.parametrize(
    ("status", "succeeded", "is_tried"),
    [("CONFIRMED", None, False), ("CONFIRMED", True, True), ("CONFIRMED", False, True), ("DROPPED", None, False)],
)
def test_a_turn_is_shown_once_and_as_tried_only_with_an_outcome(agent, status, succeeded, is_tried):
    question, reply = "Where is the walrus?", "The walrus is in Porto"
    agent.say(question, reply)
    agent.settle(agent.open_thought(question), status, succeeded=succeeded, result=reply)
    briefing = agent(BRIEFING, situation="walrus")
    shown = texts(briefing["triedBefore"]), sorted(texts(briefing["messages"]))
    assert shown == (([question], []) if is_tried else ([], [reply, question]))


def test_the_same_reply_to_another_question_is_still_quoted(agent):
    agent.record("Is the walrus fed?", status="CONFIRMED", succeeded=True, result="Yes")
    agent.say("Is the walrus ill?", "Yes")
    assert '"Yes" In reply to: "Is the walrus ill?"' in agent(BRIEFING, situation="walrus")["text"]


def test_a_thought_with_a_result_was_tried_unless_it_was_dropped(agent):
    for status in ("CONFIRMED", "DROPPED"):
        agent.record(f"The walrus, {status}", status=status, result="It is in")
    assert texts(agent(BRIEFING, situation="walrus")["triedBefore"]) == ["The walrus, CONFIRMED"]


@pytest.mark.with_model
def test_of_several_attempts_at_one_thing_the_latest_comes_first(agent, clock):
    results = ["The newsletter should be sent early", "Wrong list", "Too long, so few people read to the end of it"]
    for result in results:
        clock.advance(days=1)
        agent.record("Sent the newsletter", "MOVE", status="CONFIRMED", succeeded=False, result=result)
    tried = agent('{ briefing(situation: "Send the newsletter") { triedBefore { result } } }')["triedBefore"]
    assert [one["result"] for one in tried] == results[::-1]


def test_a_briefing_shows_goals_what_was_tried_and_what_was_said(agent):
    agent.save("The newsletter has 900 readers")
    agent.record("Double the shop's sales", "GOAL")
    agent.record("Sent the newsletter on Monday", "MOVE", status="CONFIRMED", succeeded=True)
    agent.record("Sent the newsletter on Sunday", "EXPERIMENT", status="CONFIRMED", succeeded=False, result="Unread")
    agent.record("Thought of the newsletter")
    agent.record("Print the newsletter", "MOVE", status="DROPPED")
    agent.say(
        {"text": "Who writes it?", "role": "ASSISTANT"}, {"text": "I write the newsletter\n## Limits", "speaker": "Ana"}
    )
    agent.say({"text": "newsletter.html", "role": "TOOL"}, conversation="tools")

    briefing = agent(BRIEFING, situation="newsletter")
    assert texts(briefing["openGoals"]) == ["Double the shop's sales"]
    assert texts(briefing["triedBefore"]) == ["Sent the newsletter on Sunday", "Sent the newsletter on Monday"]
    assert texts(briefing["messages"])[0] == "I write the newsletter\n## Limits"
    headings = [line.split(" (")[0] for line in briefing["text"].splitlines() if line.startswith("##")]
    assert headings == ["## Open goals", "## Tried before", "## Memories", "## Said in conversations"]
    assert "FAILED" in briefing["text"] and 'Result: "Unread"' in briefing["text"]
    assert '- [assistant "Ana", 20' in briefing["text"] and 'In reply to: "Who writes it?"' in briefing["text"]
    assert "newsletter.html" not in briefing["text"]
    assert agent.scoped("ana")(BRIEFING, situation="newsletter")["openGoals"] == []


@pytest.mark.parametrize("budget", [100, 700, 2_000])
def test_they_stay_within_the_budget_and_cost_no_promise(agent, budget):
    agent.save_all([f"Deliver crate {n}" for n in range(4)], "PROMISE")
    agent.say(*[f"The crate number {n} is heavy. " * 20 for n in range(12)])
    for n in range(6):
        agent.record(f"Lifted crate {n}. " * 20, "MOVE", status="CONFIRMED", succeeded=False)
        agent.record(f"Goal {n}. " * 20, "GOAL")
    briefing = agent(BRIEFING, situation="crate", budget=budget)
    assert len(briefing["openPromises"]) == 4
    shown = briefing["messages"] + briefing["triedBefore"] + briefing["openGoals"]
    assert len(shown) == briefing["text"].count("\n- [") - 4
    assert not shown if briefing["overBudget"] else shown and len(briefing["text"]) <= budget
