"""Who sees each note, the review of lessons that wait, and each scope's own book and reflections."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.parts import button, note_texts, region, row, submit
from tests.support.api import texts

pytestmark = pytest.mark.browser


def test_lessons_wait_beside_their_evidence_and_are_shared_reworded_or_archived(visit, operator, agent):
    ann = agent.scoped("ann")
    move = ann.record("Rang Ann at home about her test.", "MOVE", succeeded=False)
    old = agent.save("Ring at any time.", "LESSON")["id"]
    operator.request()
    personal = {"text": "Never ring Ann at home.", "evidence": [move], "supersedes": [old]}
    agent.complete(agent.claim(), personal, "Be brief.", "Be rude.")
    page = visit()
    expect(page.get_by_text("3 lessons wait to be shared")).to_be_visible()
    expect(row(page, "Be brief.").locator(".facts")).to_contain_text("Private")
    page.get_by_role("link", name="Review them").click()

    def waiting(text):
        return page.locator(".waiting").filter(has_text=text)

    expect(waiting("Never ring")).to_contain_text(re.compile("replaces Ring at any time.*Evidence.*ann.*Rang Ann"))
    button(waiting("Be brief."), "What it studied").click()
    expect(waiting("Be brief.")).to_contain_text(re.compile("cites nothing.*Rang Ann"))
    for text, action in (("Be brief.", "Share"), ("Be rude.", "Archive")):
        button(waiting(text), action).click()
        expect(waiting(text)).to_have_count(0)
    button(waiting("Never ring"), "Reword and share…").click()
    submit(page, "Share", Text="Ask before ringing anyone at home.")
    expect(page.get_by_text("No lesson is waiting")).to_be_visible()
    assert sorted(texts(ann.lessons())) == ["Ask before ringing anyone at home.", "Be brief."]

    page.get_by_role("link", name="All notes").click()
    expect(row(page, "Be brief.").locator(".facts")).to_contain_text("Shared")
    expect(page.get_by_text("to be shared")).to_have_count(0)
    button(row(page, "Be brief."), "Details").click()
    button(page, "Make private").click()
    expect(page.get_by_text("1 lesson waits to be shared")).to_be_visible()


def test_a_private_note_is_called_private_also_in_a_scope_that_is_trusted_with_it(visit, operator, agent):
    agent.save("Parcels leave at noon.")
    page = visit()
    notes = region(page, "Notes")
    expect(row(notes, "Parcels")).not_to_contain_text("Shared")
    agent.scoped("ann").save("Likes tea.")
    expect(row(notes, "Parcels")).to_contain_text("Shared")
    button(page, "Add note").click()
    submit(page, "Save", Text="The margin is thin.", **{"Who sees it": "private"})
    expect(row(notes, "margin")).to_contain_text("Private")
    assert agent.scoped("ann").count() == 2

    page.get_by_role("link", name="Settings").click()
    page.get_by_role("switch", name="Trust scopes").click()
    expect(page.get_by_role("switch", name="Trust scopes")).to_be_checked()
    page.get_by_role("switch", name="Scopes reflect").click()
    expect(region(page, "Scopes")).to_contain_text(re.compile("read the private notes too.*Only the agent as a whole"))
    assert operator("{ agent { trustsScopes scopesReflect } }") == {"trustsScopes": True, "scopesReflect": False}
    page.goto("/agents/default?scope=ann&shared=1")
    expect(notes.locator(".facts")).to_contain_text(["Private", "ann", "Shared"])
    expect(region(page, "Reflections")).to_contain_text("have no reflections of their own")
    button(row(notes, "margin"), "Details").click()
    button(notes, "Supersede…").click()
    expect(page.get_by_role("dialog")).to_contain_text("It is private.")
    submit(page, "Cancel")
    button(row(notes, "tea"), "Details").click()
    button(notes, "Share a copy…").click()
    submit(page, "Share", Text="People like tea.")
    expect(row(notes, "People like tea.")).to_contain_text("Shared")


def test_a_scope_has_its_own_book_and_a_reflection_that_a_person_completes(visit, operator, agent, reader):
    ann = agent.scoped("ann")
    ann.think(2)
    agent.think(1)
    agent.save_all(["Be brief.", "Be kind."], "LESSON")
    operator.request()
    page = visit("/agents/default?scope=ann")
    book, reflections = region(page, "Lesson book"), region(page, "Reflections")
    expect(book).to_contain_text("0 of 60")
    expect(reflections).to_contain_text(re.compile("2 of 6.*No reflections yet"))
    button(page, "Reflect now").click()
    button(page, "Complete by hand…").click()
    expect(submit(page, "Complete").get_by_role("alert")).to_contain_text("Lesson 1 is empty")
    button(page, "Add another lesson").click()
    submit(page, "Complete", **{"Lesson 1": "Write to Ann.", "Lesson 2": "Never ring her."})
    expect(reflections.locator(".timeline > li")).to_have_text([re.compile("2 lessons.*Completed by hand")])
    expect(book).to_contain_text(re.compile("2 of 60.*Room for 58 more"))
    assert [one["status"] for one in agent.reflections()] == ["PENDING"]

    page.goto(f"/agents/default#key={reader.key}")
    expect(book).to_contain_text("2 of 60 · 2 more in users' own books")
    expect(note_texts(book)).to_have_count(4)
    expect(reflections).to_contain_text(re.compile("Due, waiting for the agent.*Completed.*ann"))
    expect(reflections).not_to_contain_text(re.compile("Complete by hand|elysium reflect"))

    page.goto(f"/#key={operator.new_key('AGENT', scope='ann').key}")
    expect(page.get_by_role("cell")).to_have_text(["default", "ann"])
