"""What is always known of a user, what a turn was shown, and the pitfalls of tool calls."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.parts import button, note_texts, region, row, submit

pytestmark = pytest.mark.browser

ADD = """mutation($messages: [MessageInput!]!, $thought: ID) {
    messagesAdd(scope: "ann", conversation: "chat", messages: $messages, thought: $thought) { id } }"""


def test_what_is_always_known_is_pinned_ended_and_taken_out_in_the_users_own_days(visit, server, operator, agent):
    ann = agent.scoped("ann")
    ann.save("Ann is deaf.", "PERSON", importance=5)
    trip = ann.save("Ann is in Lima.", "PERSON")["id"]
    ann.say("Hello there. I'm allergic to <b>nuts</b>.")
    page = visit("/agents/default?scope=ann")
    known, notes = region(page, "Always known"), region(page, "Notes")
    expect(note_texts(known)).to_have_text(["Ann is deaf.", "I'm allergic to <b>nuts</b>."])
    button(row(notes, "Lima"), "Details").click()
    button(notes, "Pin").click()
    expect(note_texts(known).first).to_have_text("Ann is in Lima.")

    button(known, "Change the time zone…").click()
    submit(page, "Save", **{"Time zone": "America/Lima"})
    expect(known).to_contain_text("days begin and end in America/Lima")
    button(row(known, "in Lima."), "Set an end…").click()
    expect(submit(page, "Save", **{"Last day": "0026-04-01"}).get_by_role("alert")).to_contain_text("year 1000")
    submit(page, "Save", **{"Last day": "2026-04-01"})
    expect(row(known, "in Lima.")).to_contain_text(re.compile(r"Pinned.*Until 1 Apr 2026 \(America/Lima\)"))
    button(notes, "Supersede…").click()
    expect(page.get_by_role("dialog")).to_contain_text("that day for this user, in America/Lima")
    submit(page, "Save", Text="Ann is in Cusco.")
    expect(row(known, "Cusco")).to_contain_text(re.compile("Pinned.*Until 1 Apr 2026"))
    assert agent("query($id: ID!) { note(id: $id) { supersededBy { expiresAt } } }", id=trip)["supersededBy"] == {
        "expiresAt": "2026-04-02T05:00:00+00:00"
    }
    button(row(known, "Cusco"), "Unpin").click()
    expect(row(known, "Cusco")).to_have_count(0)
    button(row(known, "deaf"), "Set an end…").click()
    submit(page, "Save", **{"Last day": "2026-01-01"})
    expect(page.locator(".toast")).to_contain_text("the note is archived")
    expect(note_texts(known)).to_have_count(1)

    known.get_by_role("link", name="In chat").click()
    expect(page.locator(".message mark")).to_have_text("I'm allergic to <b>nuts</b>.")
    page.go_back()
    button(known, "Take out…").click()
    submit(page, "Take out")
    expect(known).to_contain_text("Nothing is always known yet")
    assert agent('{ briefing(scope: "ann") { standing } }')["standing"].count("nuts") == 0

    ann.say("I prefer trains.")
    operator.configure(retentionDays=30)
    server.tick(days=31)
    expect(note_texts(known)).to_have_text(["The user said: I prefer trains."])
    asked = """{ search(scope: "ann", query: "trains Cusco",
        filter: {origin: STANDING_SENTENCE}) { hits { note { text } } } }"""
    assert agent(asked)["hits"] == [{"note": {"text": "The user said: I prefer trains."}}]


def test_a_turn_says_what_it_was_shown_and_its_failed_calls_are_pitfalls(visit, agent):
    def call(input, output, failed):
        return {"role": "TOOL", "text": output, "toolCall": {"tool": "print_label", "input": input, "failed": failed}}

    ann = agent.scoped("ann")
    ann.save("Ann lives at the green door.", "PERSON", pinned=True)
    ann.save("Weigh every parcel before printing its label.", "LESSON")
    said = {"role": "USER", "text": "Print the label for my parcel"}
    thought = ann.open_thought(said["text"])
    calls = [call('{"order": 7}', "Error: <weight> is required", True), call('{"order": 7, "grams": 9}', "", False)]
    agent(ADD, messages=[said, *calls, *calls, {"role": "ASSISTANT", "text": "Printed."}], thought=thought)
    page = visit("/agents/default/conversations")
    tools = page.locator(".message.tool")
    expect(tools.first).to_contain_text(re.compile('print_label.*Failed.*{"order": 7}.*<weight> is required'))
    expect(tools.last).to_contain_text(re.compile('"grams": 9}.*No output'))
    button(page, "Why did it say that?").click()
    reasons = "Always known.*green door.*Why: pinned.*Weigh every parcel.*Why: .*label"
    expect(page.locator(".message.assistant .shown")).to_contain_text(re.compile(reasons))
    button(page, "Erase conversation").click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("Thought.*Move.*print_label.*toward any pitfall"))
    submit(page, "Cancel")

    page.get_by_role("link", name="Memory", exact=True).click()
    pitfalls = region(page, "Pitfalls")
    expect(pitfalls).to_contain_text(re.compile("print_label.*2 times.*<weight> is required.*What worked.*grams.*ann"))
    button(page, "Recent experience").click()
    button(page, "What it was shown").click()
    expect(page.locator(".shown")).to_contain_text("green door")
    button(pitfalls, "Details").click()
    button(pitfalls, "Share as a lesson…").click()
    submit(page, "Share")
    expect(row(region(page, "Lesson book"), "When print_label fails")).to_contain_text("Shared")
    [advice] = agent('{ pitfalls(scope: "bob", tool: "print_label", input: "{}") { fix } }')
    assert "grams" in advice["fix"]
    button(pitfalls, "Erase pitfall").click()
    expect(page.get_by_role("dialog")).to_contain_text(re.compile("one pitfall of the user ann.*Also erased.*Move"))
    submit(page, "Erase for good")
    expect(pitfalls).to_have_count(0)


def test_a_long_message_is_shown_by_the_passage_that_was_quoted(visit, agent):
    ann, filler = agent.scoped("ann"), "The weather was mild all week. " * 100
    ann.say(f"To begin. {filler}The boiler leaks at night. {filler}", conversation="earlier")
    ann.say("Hello there. I'm allergic to nuts. Bye.", conversation="lunch")
    agent(ADD, messages=[{"role": "ASSISTANT", "text": "Call a plumber."}], thought=ann.open_thought("boiler"))
    page = visit("/agents/default/conversations?scope=ann&conversation=chat")
    button(page, "Why did it say that?").click()
    quoted = ["… I'm allergic to nuts. …", re.compile("^… .*The boiler leaks at night.* …$")]
    expect(page.locator(".shown .text")).to_have_text(quoted)
    page.get_by_role("link", name="In earlier").click()
    expect(page.locator(".message mark")).to_contain_text("The boiler leaks at night.")
