from tests.support.api import texts


def test_listing_showing_and_erasing(elysium, agent):
    ana, scope = agent.scoped("ana"), ("--scope", "ana")
    first, *_ = ana.say({"text": "Two\nlines \x1b[2J", "speaker": "Ana"}, {"text": "", "payload": {"a": 1}}, "Bye")
    assert "--all-scopes" in elysium("conversations").stderr
    assert elysium("conversations", "--all-scopes").stdout.split()[5:7] == ["ana", "3"]
    shown = elysium("conversations", "show", "chat", *scope).stdout
    assert shown.startswith("user (Ana), ") and f"id {first['id']}\n  Two\n  lines \\x1b[2J\n" in shown
    last = elysium.json("conversations", "show", "chat", "--last", 2, *scope)
    assert [(one["text"], one["payload"]) for one in last] == [("", {"a": 1}), ("Bye", None)]

    [unscoped] = agent.say("Hello", conversation="another")
    for words in (
        ["show", "chat"],
        ["erase", "chat", "-y"],
        ["erase", "chat", "-y", "--message", unscoped["id"], *scope],
    ):
        assert "no such" in elysium("conversations", *words, code=5).stderr
    assert "--yes" in elysium("conversations", "erase", "chat", *scope, code=2).stderr
    elysium("conversations", "erase", "chat", "--message", first["id"], "-y", *scope)
    assert texts(ana.messages()) == ["", "Bye"]
    assert elysium("conversations", "erase", "chat", "-y", *scope).stdout == "Erased 2 messages.\n"
    assert ana.messages() == []


def test_search_shows_messages_and_experience(elysium, agent):
    agent.say({"text": "The walrus lives in Porto", "speaker": "assistant"})
    agent.record("Fed the walrus", "MOVE", status="CONFIRMED", succeeded=False, result="It bit")
    shown = elysium("search", "walrus").stdout
    assert (
        "user (assistant)" in shown
        and "lives in Porto" in shown
        and "failed" in shown
        and "Fed the walrus Result: It bit" in shown
    )
    assert elysium("search", "walrus", "--notes-only").stdout == elysium("search", "walrus", "-k", "idea").stdout == ""
