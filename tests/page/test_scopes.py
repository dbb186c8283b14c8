"""The scope picker, what each key may do in a scope, and forgetting a user."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.parts import button, note_texts, region, row, submit

pytestmark = pytest.mark.browser

ANN = "user:Émile & <b>co</b>?"


def scopes_of_notes(api):
    nodes = api("{ notes(allScopes: true, first: 100) { nodes { kind text scope } } }")["nodes"]
    return {note["text"]: note["scope"] for note in nodes if note["kind"] != "LESSON"}


def test_a_user_is_found_written_to_and_forgotten(visit, operator, agent):
    for number in range(21):
        agent.scoped(f"team:{number}").record("Said hello.")
    agent.save("Parcels leave at noon.")
    agent.scoped("user:bob").save("Lives in Oslo.")
    ann = agent.scoped(ANN)
    ann.save("Lives in Porto.")
    ann.save("Write to her.", "LESSON")
    agent.save("Confirm the address.", "LESSON")
    ann.say("Hello", "Good morning")
    page = visit()
    notes = region(page, "Notes")
    expect(note_texts(notes)).to_have_count(3)
    expect(row(notes, "Oslo").get_by_role("link", name="user:bob")).to_be_visible()

    button(page, "Scope: All scopes").click()
    expect(page.get_by_text("The first 20 of 23.")).to_be_visible()
    page.keyboard.press("Escape")
    expect(button(page, "Scope: All scopes")).to_be_focused()
    page.keyboard.press("Enter")
    # Enter waits for the answer to all that was typed.
    page.get_by_role("combobox", name="Find a scope").fill("user:émile")
    page.keyboard.press("Enter")
    expect(note_texts(notes)).to_have_text(["Lives in Porto."])
    page.reload()
    lessons = region(page, "Lesson book")
    expect(note_texts(lessons)).to_have_text(["Write to her."])
    expect(button(page, f"Scope: {ANN}")).to_be_visible()
    page.get_by_role("switch", name="List them too").click()
    expect(row(notes, "Parcels")).to_contain_text("Shared")
    expect(note_texts(lessons)).to_have_count(2)
    expect(lessons).not_to_contain_text("New")
    button(page, "Show briefing").click()
    expect(page.locator("#briefing pre")).to_contain_text("Porto")

    button(page, "Add note").click()
    expect(page.get_by_role("dialog")).to_contain_text(f"saved in the scope {ANN}")
    submit(page, "Save", Text="Likes tea.")
    button(row(notes, "Parcels"), "Details").click()
    button(notes, "Supersede…").click()
    expect(page.get_by_role("dialog")).to_contain_text("every scope will see it")
    submit(page, "Save", Text="Parcels leave at one.")
    expect(note_texts(notes)).to_have_text(["Parcels leave at one.", "Likes tea.", "Lives in Porto."])
    others = {"Parcels leave at one.": None, "Lives in Oslo.": "user:bob"}
    assert scopes_of_notes(agent) == others | {"Likes tea.": ANN, "Lives in Porto.": ANN}

    button(page, "Forget this user").click()
    expect(page.get_by_role("dialog").locator("dl")).to_have_text("Notes and lessons3Messages2Experience0")
    assert len(ann.messages()) == 2
    submit(page, "Forget for good")
    expect(note_texts(notes)).to_have_text(list(others))
    assert (scopes_of_notes(agent), ann.messages()) == (others, [])

    button(page, "Scope: All scopes").click()
    page.get_by_role("option", name="No scope").click()
    expect(note_texts(notes)).to_have_text(["Parcels leave at one."])
    page.go_back()
    expect(note_texts(notes)).to_have_count(2)


def test_each_key_is_offered_only_what_it_may_do(visit, operator, agent, reader):
    agent.save("Parcels leave at noon.")
    agent.save("Confirm the address.", "LESSON")
    agent.scoped("ann").save("Lives in Porto.")
    agent.scoped("bob").save("Lives in Oslo.")
    page = visit("/agents/default?scope=bob&shared=1", reader)
    changes = page.get_by_role("button", name=re.compile("^(Add|Edit|Erase|Forget)"))
    expect(row(page, "Oslo")).to_be_visible()
    expect(changes).to_have_count(0)

    def sign_in(client, role):
        page.evaluate("key => { location.hash = `key=${key}` }", client.key)
        expect(page.locator(".viewer")).to_have_text(role)

    sign_in(agent, "Agent key")
    expect(button(row(page, "Oslo"), "Edit")).to_be_attached()
    expect(changes.filter(has_text="Forget")).to_have_count(0)

    # The address still names another scope, which a bound key ignores.
    sign_in(operator.new_key("AGENT", scope="ann", may_erase=True), "Agent key")
    expect(note_texts(page)).to_have_text(["Confirm the address.", "Lives in Porto.", "Parcels leave at noon."])
    expect(page.locator(".crumb")).to_contain_text("ann")
    expect(page.locator(".scope-picker, #reflections, .book, [role=alert]")).to_have_count(0)
    expect(changes).to_have_text(["Forget this user", "Add promise", "Add note", "", ""])
    expect(button(row(page, "Porto"), "Erase")).to_be_attached()
    button(page, "Add promise").click()
    submit(page, "Save", Text="Send the lamp.")
    expect(region(page, "Open promises")).to_contain_text("Send the lamp.")
    assert scopes_of_notes(agent)["Send the lamp."] == "ann"
    button(page, "Forget this user").click()
    submit(page, "Forget for good")
    expect(page.get_by_role("alert")).to_contain_text("is forgotten, and this key with it")
    assert "ann" not in scopes_of_notes(agent).values()


def test_of_many_promises_in_scopes_the_most_urgent_are_listed(visit, agent, clock):
    agent.scoped("ann").save_all([f"Promise {number}." for number in range(101)], "PROMISE")
    agent.scoped("bob").save("The late one.", "PROMISE", dueAt=clock.ago(days=1))
    promises = region(visit(), "Open promises")
    expect(promises).to_contain_text(re.compile("102 · 1 overdue.*The late one.*Only the 100 most urgent"))
    promises.get_by_role("link", name="ann").first.click()
    expect(button(promises, "Show all 101 promises")).to_be_visible()
