"""An agent that has only MCP."""

import pytest


@pytest.mark.slow
@pytest.mark.parametrize(
    ("transport", "mode"),
    [("http", "auto"), ("http", "legacy"), pytest.param("stdio", "auto", marks=pytest.mark.process)],
)
def test_the_official_client_lives_a_whole_cycle(server, operator, agent, over_http, over_stdio, transport, mode):
    if transport == "http":
        tools = over_http(agent, mode=mode)
    else:
        tools = over_stdio(mode=mode, ELYSIUM_URL=server.url, ELYSIUM_KEY=agent.key)
    assert "open_thought" in tools.client.instructions
    assert {"remember", "recall", "open_thought"} <= set(tools.listed())
    operator.set_limit("refund", "50", "EUR")

    tools("remember", kind="person", text="Invoices go to Priya", importance=4)
    promise = tools.id("remember", kind="promise", text="Send Ilse the report", due_at="2026-03-03")
    old = tools.id("remember", kind="lesson", text="Answer every mail at once")
    assert '"Invoices go to Priya"' in tools("recall", query="hmm, who gets an invoice again?")
    assert tools("check_limit", name="refund", amount=49.9) == 'Allowed: "refund" is at most 50 "EUR".'
    assert tools("check_limit", name="refund", amount="50.01").startswith("Not allowed")

    for n in range(6):
        thought = tools.id("open_thought", situation=f"Order {n} has come in")
        tools("settle_experience", id=thought, result=f"Order {n} can ship")
    move = tools.id("record_experience", kind="move", text="Shipped without checking the address")
    assert "confirmed, failed" in tools("settle_experience", id=move, succeeded=False, result="The parcel came back")
    briefing = tools("read_briefing")
    assert '"refund": at most 50' in briefing and '"Send Ilse the report"' in briefing
    assert "reflection" not in briefing
    assert "kept" in tools("update_note", id=promise, status="kept")

    server.tick(hours=24)
    briefing = tools("open_thought", situation="A new day")
    assert briefing.count("A reflection is waiting") == 1
    assert "start_reflection" in briefing and "reflectionClaim" not in briefing
    assert "Open promises" not in briefing
    study = tools("start_reflection")
    assert "The parcel came back" in study and "Order 5 can ship" in study
    finished = tools(
        "finish_reflection",
        claim=study.rpartition('with claim "')[2].partition('"')[0],
        lessons=[{"text": "Check the address before shipping a parcel", "importance": 4, "evidence": [move]}],
        verdicts=[{"id": old, "helpful": False}],
        closing="Haste cost a parcel.",
    )
    [reflection] = agent.reflections()
    [lesson] = reflection["lessons"]
    assert (reflection["status"], reflection["closing"]) == ("COMPLETED", "Haste cost a parcel.")
    assert f"id {lesson['id']}, lesson, importance 4" in finished
    assert agent("query($id: ID!) { note(id: $id) { evidence { id } } }", id=lesson["id"])["evidence"] == [{"id": move}]
    assert (agent.note(old)["harmful"], agent.note(promise)["status"]) == (1, "KEPT")

    briefing = tools("open_thought", situation="Another parcel to ship")
    assert '"Check the address before shipping a parcel"' in briefing and "is waiting" not in briefing
    assert "helped 1, harmed 0" in tools("rate_lesson", id=lesson["id"], helpful=True)
    assert tools.error("remember", text="x", importance=6) == "INVALID: `importance` must be from 1 to 5, not 6."
