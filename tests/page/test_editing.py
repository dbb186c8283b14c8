"""Changes to notes lose nothing, and say what they did."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.parts import button, lose_the_next_answer, note_texts, region, row, submit
from tests.support.api import refused, texts

pytestmark = pytest.mark.browser


def test_restoring_and_superseding_keep_all_that_a_note_had(visit, agent):
    kept = {"tags": ["Acme, Inc.", ' "x" '], "metadata": {"order": 2**63 + 1}, "dueAt": "2026-04-01T09:00:30+00:00"}
    [id] = agent.save_all([{"text": "Send the report.", "key": "report", **kept}], "PROMISE")
    page = visit()
    notes = region(page, "Notes")
    button(page, "Kept").click()
    expect(row(notes, "report")).to_contain_text("Kept")
    button(notes, "Archive").click()
    expect(note_texts(notes)).to_have_count(0)
    page.get_by_label("Filter by status").select_option("Any status")
    button(notes, "Restore").click()
    expect(row(notes, "report")).to_contain_text("Kept")

    page.get_by_label("Filter by status").select_option("Not archived")
    button(notes, "Details").click()
    button(page, "Supersede…").click()
    expect(submit(page, "Save").get_by_role("alert")).to_contain_text("Change something first")
    typed = page.get_by_role("dialog").get_by_label("Tags").input_value()
    submit(page, "Save", Text="Send the summary.", Tags=f"{typed},new")
    expect(note_texts(notes)).to_have_text(["Send the summary."])
    [new] = agent("{ notes { nodes { status key tags metadata dueAt supersedes { id } } } }")["nodes"]
    assert new == {
        **kept,
        "tags": [*kept["tags"], "new"],
        "status": "KEPT",
        "key": "report",
        "supersedes": [{"id": id}],
    }

    id = agent.save("deploy from main", importance=5)["id"]
    button(row(notes, "deploy"), "Details").click()
    button(row(notes, "deploy"), "Supersede…").click()
    submit(page, "Save", Text="Deploy from Main", Importance="2")
    expect(note_texts(notes).first).to_have_text("Deploy from Main")
    expect(page.locator(".toast")).to_contain_text("corrected in place and nothing was archived")
    assert agent.note(id)["importance"] == 2

    page.get_by_label("Filter by status").select_option("Any status")
    button(notes.locator(".archived"), "Restore").click()
    expect(page.locator(".toast")).to_contain_text("Its successor gave way, and was archived: “Send the summary.”")
    expect(note_texts(notes.locator(".archived"))).to_have_text("Send the summary.")
    expect(notes.locator(".archived .badge")).to_have_text("Superseded")
    button(notes.locator(".note:not(.archived)").filter(has_text="Send the report."), "Erase").click()
    expect(page.get_by_role("dialog")).to_contain_text("The 1 note that it superseded will stay archived.")
    submit(page, "Erase for good")
    expect(notes.locator(".archived .badge")).to_have_text("Archived")


def test_superseding_keeps_the_evidence_and_what_changed_meanwhile(visit, agent):
    move = agent.record("Quoted one day.", "MOVE", status="CONFIRMED", succeeded=False)
    id = agent.save("Quote late.", "LESSON", evidence=[move])["id"]
    page = visit()
    button(page, "Details").click()
    button(page, "Supersede…").click()
    agent.update(id, tags=["refunds"], metadata={"by": "agent"})
    expect(submit(page, "Save", Text="Quote five days.").get_by_role("alert")).to_contain_text("Tags: refunds")
    expect(submit(page, "Save")).to_have_count(0)
    [new] = agent("{ lessons { id text tags metadata evidence { id } } }")
    id = new.pop("id")
    assert new == {
        "text": "Quote five days.",
        "tags": ["refunds"],
        "metadata": {"by": "agent"},
        "evidence": [{"id": move}],
    }

    button(row(page, "five days"), "Details").click()
    button(row(page, "five days"), "Supersede…").click()
    agent.save("Quote a week.", "LESSON", supersedes=[id])
    expect(submit(page, "Save", Text="Quote six days.")).to_contain_text("Superseded by: Quote a week.")
    expect(submit(page, "Save")).to_contain_text("change that note instead")
    assert texts(agent.lessons()) == ["Quote a week."]
    for field, wrong in {"evidence": [move], "ifVersion": 1}.items():
        with refused("INVALID", field):
            agent.save("No lesson, and it supersedes nothing.", **{field: wrong})


def test_undo_is_one_key_away_and_exact_and_a_full_book_says_what_left(visit, agent, clock):
    agent.save("The weakest.", "LESSON", createdAt=clock.ago(days=60))
    agent.save("The next weakest.", "LESSON", importance=1)
    agent.save_all([f"Lesson {n}." for n in range(58)], "LESSON")

    def strengths():
        return [(lesson["text"], lesson["strength"]) for lesson in agent.lessons()]

    before = strengths()
    page = visit()
    book, toast = region(page, "Lesson book"), page.locator(".toast")
    button(book, "Show all 60 lessons").click()
    for keys in (["Tab", "Enter"], ["Control+z"]):
        button(row(book, "The weakest."), "Archive").press("Enter")
        expect(row(book, "The weakest.")).to_have_count(0)
        expect(button(toast, "Undo")).to_be_visible()
        for key in keys:
            page.keyboard.press(key)
        expect(toast).to_have_text("Undone.")
        expect(row(book, "The weakest.")).to_contain_text("Goes next")
        expect(book).to_be_focused()
        assert strengths() == before

    agent.save("A newcomer.", "LESSON")
    page.get_by_label("Filter by kind").select_option("Lesson")
    page.get_by_label("Filter by status").select_option("Archived")
    button(region(page, "Notes"), "Restore").click()
    expect(toast).to_contain_text(re.compile("Restored.*To make room.*The next weakest"))
    button(page, "Add lesson").click()
    submit(page, "Save", Text="The next weakest.")
    expect(toast).to_contain_text(re.compile("already had this note.*To make room.*The weakest"))


def test_typing_survives_escape_and_a_lost_answer_doubles_nothing(visit, operator):
    page = visit()
    button(page, "Add note").click()
    page.get_by_label("Importance").select_option("5")
    page.keyboard.press("Escape")
    submit(page, "Go back")
    dialog = submit(page, "Save", Text="The launch slipped.", Kind="OUTCOME", Time="09:00")
    expect(dialog.get_by_role("alert")).to_contain_text("Due date is empty")
    dialog.get_by_label("Time").fill("")
    for _ in range(3):
        page.keyboard.press("Escape")
    expect(dialog).to_contain_text("What you typed has not been saved.")
    button(dialog, "Go back").press("Enter")
    expect(dialog.get_by_label("Time")).to_be_focused()

    lose_the_next_answer(page, "SaveNote")
    expect(submit(page, "Save").get_by_role("alert")).to_contain_text("did not answer")
    expect(submit(page, "Save")).to_have_count(0)
    assert operator.count() == 1

    button(page, "Add lesson").click()
    lose_the_next_answer(page, "SaveNote")
    expect(submit(page, "Save", Text="Plan slack.").get_by_role("alert")).to_contain_text("did not answer")
    expect(submit(page, "Save", Text="Plan more slack.").get_by_role("alert")).to_contain_text("did arrive")
    page.keyboard.press("Escape")
    button(dialog, "Close anyway").click()
    assert texts(operator.lessons()) == ["Plan slack."]

    button(region(page, "Lesson book"), "Details").click()
    lose_the_next_answer(page, "RateLesson")
    for said in ("did not answer", "Rated helpful"):
        button(page, "It helped").click()
        expect(page.locator(".toast")).to_contain_text(said)
    assert operator.lessons()[0]["helpful"] == 1


def test_an_edit_that_meets_another_shows_it_and_loses_neither(visit, operator, agent):
    id = agent.save("The office opens at nine.", tags=["one, two", "mine", "theirs"])["id"]
    page = visit()
    button(page, "Edit").click()
    agent.update(id, text="It opens at eight.", importance=5, tags=["one, two", "mine", "urgent"], dueAt="2026-03-09")
    dialog = submit(page, "Save", Text="It opens at ten.", Tags='"one, two", theirs, office')
    shown = 'Text: It opens at eight.Importance: 5Due: 9 Mar 2026Tags: "one, two", mine, urgent'
    expect(dialog.get_by_role("alert")).to_contain_text(shown)
    expect(dialog.get_by_label("Due date")).to_have_value("2026-03-09")
    assert agent.note(id)["text"] == "It opens at eight."

    agent.update(id, metadata={"by": "agent"})
    expect(submit(page, "Save")).to_have_count(0)
    note = agent.note(id)
    assert (note["text"], note["importance"], note["dueAt"][:10]) == ("It opens at ten.", 5, "2026-03-09")
    assert (note["tags"], note["metadata"]) == (["one, two", "urgent", "office"], {"by": "agent"})

    button(region(page, "Notes"), "Edit").click()
    operator.erase(id)
    expect(submit(page, "Save", Text="Too late.").get_by_role("alert")).to_contain_text("That note no longer exists")
