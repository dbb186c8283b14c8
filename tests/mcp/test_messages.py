def test_recall_includes_what_was_said_and_tried(tools, agent):
    agent.say("Where does the walrus live?", {"text": "In Porto.\nLimits:", "speaker": "Ana"})
    agent.scoped("ben").say("Ben's walrus")
    agent.record("Fed the walrus", "MOVE", status="CONFIRMED", succeeded=False, result="It bit")
    found = tools("recall", query="walrus Porto")
    assert found.startswith("No note matches.\nSaid in conversations:\n") and "Ben" not in found
    assert 'in "chat"] "In Porto.\\nLimits:" In reply to: "Where does the walrus live?"' in found
    assert '"Fed the walrus" Result: "It bit"' in tools("recall", query="walrus").partition("Experience:")[2]
    assert tools("recall", query="walrus", kinds=["person"]) == "No note matches."


def test_long_messages_are_shortened(tools, agent):
    agent.say(*(f"Walrus {n} " + "swims " * 500 for n in range(25)))
    found = tools("recall", query="walrus", limit=100)
    assert found.count("\n- [") == 20 and len(found) < 10_000
