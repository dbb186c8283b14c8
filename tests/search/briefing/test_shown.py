"""What a thought was shown, and why."""

import re

from tests.models.test_masking import TOKENS

SHOWN = """query($id: ID!) { experience(id: $id) {
    shown { section why note { text } message { text } experience { text } } } }"""


def shown(api, thought):
    listed = api(SHOWN, id=thought)["shown"]
    return [
        (one["section"], (one["note"] or one["message"] or one["experience"])["text"], one["why"]) for one in listed
    ]


def test_a_thought_keeps_what_it_was_shown_for_ninety_days(server, agent, operator):
    agent.save("Send the quote", "PROMISE")
    agent.save("Goes by Sam", pinned=True)
    lesson = agent.save("Check the boiler twice", "LESSON")
    agent.record("Bled the boiler", "MOVE", succeeded=False)
    agent.say("The boiler leaks")
    agent.save("The hall is blue")
    thought = agent.open_thought("the boiler", key="once")
    expected = [
        ("Open promises", "Send the quote", ["an open promise"]),
        ("Always known", "Goes by Sam", ["pinned"]),
        ("Lessons", "Check the boiler twice", ["has boiler"]),
        ("Tried before", "Bled the boiler", ["has boiler"]),
        ("Said in conversations", "The boiler leaks", ["has boiler"]),
        ("Other memories", "The hall is blue", ["among the strongest"]),
    ]
    agent.save("The boiler is new")
    assert agent.open_thought("the boiler", key="once") == thought and shown(agent, thought) == expected
    assert "Tried before" in (printed := agent.command("shown", thought)) and "has boiler" in printed
    operator.erase(lesson["id"])
    server.tick(days=89)
    assert shown(agent, thought) == expected[:2] + expected[3:]
    server.tick(days=2)
    assert shown(agent, thought) == []


def test_a_bound_key_is_not_told_what_it_may_not_read(operator, agent):
    operator.configure(trustsScopes=True)
    agent.save("The boiler code is private", shared=False)
    gone = agent.save("The boiler is old")
    agent.save("The boiler is loud")
    thought = agent.scoped("ann").open_thought("boiler")
    agent.update(gone["id"], status="ARCHIVED")
    assert len(shown(agent, thought)) == 3
    assert [text for _, text, _ in shown(operator.new_key("READER", "default", "ann"), thought)] == [
        "The boiler is loud"
    ]


def test_a_secret_in_the_situation_is_not_kept_as_a_reason(server, agent):
    secret = TOKENS[0]
    agent.save(f"The deploy token is {secret}")
    assert shown(agent, agent.open_thought(f"Is the token {secret} still good?"))
    assert secret[-20:] not in repr(server.sql("SELECT shown_json FROM briefed"))


def test_a_long_text_is_listed_by_what_was_quoted_and_only_its_positions_are_kept(server, agent):
    filler = "The weather was mild all week. " * 100
    note = agent.save(f"{filler}The boiler key is under the pot. {filler}")
    agent.save(f"Send the quote. {filler}", "PROMISE")
    agent.record("Rang the plumber", "MOVE", succeeded=False, result=f"{filler}He has no boiler parts. {filler}")
    agent.say(f"{filler}The boiler leaks at night. {filler}", "Oh dear.", "Hello there. I'm allergic to nuts. Bye.")
    opened = agent(
        """mutation { thoughtOpen(situation: "boiler", maxCharacters: 3000) { thought { id } briefing { text } } }"""
    )

    def passages():
        listed = agent("query($id: ID!) { experience(id: $id) { shown { section passages } } }", **opened["thought"])
        return {one["section"]: one["passages"] for one in listed["shown"]}

    quoted = passages()
    assert quoted.pop("Always known") == ["I'm allergic to nuts."]
    words = {"Open promises": "quote", "Tried before": "parts", "Memories": "pot", "Said in conversations": "leaks"}
    for section, [passage] in quoted.items():
        assert words.pop(section) in passage and passage.strip() in opened["briefing"]["text"]
    assert not words and not re.search("nuts|weather", repr(server.sql("SELECT shown_json FROM briefed")))
    agent.update(note["id"], text="The boiler key is lost.")
    assert passages()["Memories"] == []
