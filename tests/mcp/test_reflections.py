def test_says_why_no_reflection_is_waiting(server, operator, agent, tools):
    agent.think(2)
    assert tools("start_reflection").endswith("from 2026-03-03 09:00 UTC, once there are 6 new thoughts. There are 2.")
    operator('mutation { agentUpdate(name: "default", paused: true) { id } }')
    assert "paused" in tools("start_reflection")
    operator.request()
    tools.claim()
    assert "under way" in tools("start_reflection")
    server.tick(minutes=15)
    assert "started again from 2026-03-02 09:16 UTC" in tools("start_reflection")


def test_a_waiting_reflection_shows_in_the_least_room(operator, agent, tools):
    agent.save("Never call reflectionClaim twice", "PROMISE")
    operator.request()
    for room in (1, 100, 8000):
        briefing = tools("read_briefing", max_characters=room)
        assert briefing.endswith("Call start_reflection, then finish_reflection.")
        assert briefing.count("reflectionClaim") == 1 and '"Never call reflectionClaim twice"' in briefing


def test_a_refused_start_takes_no_claim(operator, agent, tools):
    operator.request()
    assert tools.error("start_reflection", max_characters=10).startswith("INVALID: `max_characters`")
    assert agent.reflections()[0]["attempts"] == 0


def test_the_closing_text_is_the_fallback_lesson(operator, agent, tools):
    operator.request()
    claim = tools.claim()
    assert tools.error("finish_reflection", claim=claim).startswith("INVALID: `closing` is blank")
    assert '"Ask before deleting."' in tools("finish_reflection", claim=claim, closing="Ask before deleting.")
    assert agent.lessons()[0]["origin"] == "CLOSING_REFLECTION"


def test_corrected_and_repeated_calls_count_once(operator, agent, tools):
    old = agent.save("Be brief", "LESSON")["id"]
    operator.request()
    call = {"claim": tools.claim(), "verdicts": [{"id": int(old), "helpful": True}]}
    assert "is 4" in tools.error("finish_reflection", lessons=[f"Lesson {n}" for n in range(5)], **call)
    first = tools("finish_reflection", lessons=["Be kind"], **call)
    assert tools("finish_reflection", lessons=["Be kind"], **call) == first
    assert (agent.note(old)["helpful"], len(agent.lessons())) == (1, 2)


def test_a_wrong_verdict_or_claim_changes_nothing(server, operator, agent, tools):
    old = agent.save("Be brief", "LESSON")["id"]
    operator.request()
    claim, verdict = tools.claim(), {"id": old, "helpful": True}
    wrong = tools.error("finish_reflection", claim=claim, closing="x", verdicts=[verdict, {"id": 999, "helpful": True}])
    assert wrong == "NOT_FOUND: There is no such note. Check `verdicts`."
    assert tools.error("finish_reflection", claim="nonsense", closing="x", verdicts=[verdict]).startswith("NOT_FOUND")
    server.tick(minutes=16)
    expired = tools.error("finish_reflection", claim=claim, closing="x", verdicts=[verdict])
    assert expired.startswith("CLAIM_EXPIRED") and "start_reflection" in expired
    assert [(lesson["id"], lesson["helpful"]) for lesson in agent.lessons()] == [(old, 0)]
