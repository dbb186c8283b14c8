"""Promises, notes and the lesson book."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.parts import button, expand, note_texts, region, row, submit

pytestmark = pytest.mark.browser

MARKUP = """<img src=x onerror="document.title='ran'"><b>bold</b> &amp; </pre>"""


def test_promises_are_overdue_by_the_server_s_clock_and_are_kept_or_broken(visit, agent, clock):
    late = agent.save("Send the report.", "PROMISE", dueAt=clock.ago(hours=3))
    coming = agent.save("Call the bank.", "PROMISE", dueAt=clock.ahead(days=3))
    page = visit()
    promises = region(page, "Open promises")
    expect(row(promises, "report")).to_contain_text(re.compile("Overdue.*Due 3 hours ago"))
    expect(row(promises, "bank")).to_contain_text("Due in 3 days")
    expect(promises.get_by_text("Overdue", exact=True)).to_have_count(1)

    button(row(promises, "report"), "Kept").press("Enter")
    expect(note_texts(promises)).to_have_text(["Call the bank."])
    expect(promises).to_be_focused()
    assert agent.note(late["id"])["status"] == "KEPT"
    button(page, "Undo").click()
    expect(note_texts(promises)).to_have_count(2)
    button(row(promises, "bank"), "Broken").click()
    expect(note_texts(promises)).to_have_text(["Send the report."])
    assert agent.note(coming["id"])["status"] == "BROKEN"


def test_a_note_is_added_edited_archived_restored_and_erased(visit, operator):
    page = visit()
    notes = region(page, "Notes")
    expect(notes).to_contain_text("No notes yet")
    button(page, "Add note").click()
    due = {"Due date": "2026-04-01", "Time": "09:00"}
    dialog = submit(page, "Save", Text="x" * 8001, Kind="PERSON", Importance="5", Tags="a, b", **due)
    expect(dialog.get_by_role("alert")).to_contain_text("Text has 8,001 characters; the most is 8,000.")
    expect(dialog.get_by_label("Text")).to_have_attribute("aria-invalid", "true")
    submit(page, "Save", Text="Dana likes tea.")
    expect(note_texts(notes)).to_have_text(["Dana likes tea."])
    [saved] = operator("{ notes { nodes { id kind importance tags dueAt } } }")["nodes"]
    assert (saved["kind"], saved["importance"], saved["tags"]) == ("PERSON", 5, ["a", "b"])
    assert saved["dueAt"].startswith("2026-04-01T00:00:00")

    button(notes, "Edit").click()
    submit(page, "Save", Text="Dana likes coffee.")
    expect(note_texts(notes)).to_have_text(["Dana likes coffee."])
    expect(button(notes, "Edit")).to_be_focused()
    button(notes, "Archive").click()
    expect(note_texts(notes)).to_have_count(0)
    page.get_by_label("Filter by status").select_option("Any status")
    button(notes, "Restore").click()
    expect(button(notes, "Archive")).to_be_attached()

    button(notes, "Erase").click()
    submit(page, "Cancel")
    assert operator.note(saved["id"])["status"] == "OPEN"
    button(notes, "Erase").click()
    submit(page, "Erase for good")
    expect(note_texts(notes)).to_have_count(0)
    assert operator.note(saved["id"]) is None


def test_what_superseded_what_shows_on_both_notes(visit, agent):
    agent.save("The price is 24.")
    page = visit()
    button(page, "Details").click()
    button(page, "Supersede…").click()
    submit(page, "Save", Text="The price is 26.")
    page.get_by_label("Filter by status").select_option("Any status")
    expect(page.locator(".link-line")).to_have_text(["Supersedes The price is 24.", "Superseded by The price is 26."])


def test_notes_are_paged_and_a_page_that_empties_gives_way(visit, operator, agent):
    ids = agent.save_all([f"Fact {n}." for n in range(21)])
    page = visit()
    notes = region(page, "Notes")
    expect(note_texts(notes)).to_have_count(20)
    button(notes, "Next").click()
    expect(note_texts(notes)).to_have_text(["Fact 0."])
    expect(notes).to_contain_text("Page 2 of 2")
    operator.erase(ids[0])
    expect(note_texts(notes)).to_have_count(20)


def test_a_full_book_shows_its_order_what_goes_next_and_how_it_fades(visit, agent, clock):
    agent.save_all([f"Lesson {n}." for n in range(58)], "LESSON")
    agent.save("The weakest.", "LESSON", importance=2, createdAt=clock.ago(days=30))
    move = agent.record("Quoted one day.", "MOVE", status="CONFIRMED", succeeded=False, result="It took five.")
    lesson = {"text": "The strongest.", "importance": 4, "evidence": [move]}
    agent("mutation($lesson: LessonInput!) { lessonSave(lesson: $lesson) { outcome } }", lesson=lesson)
    page = visit()
    book = region(page, "Lesson book")
    expect(book).to_contain_text(re.compile("60 of 60.*The book is full.*Goes next, when a lesson is addedThe weakest"))
    expect(book.get_by_role("img", name="fades from 4.0 to 1.1, and the weakest from 1.0 to 0.27")).to_be_visible()
    button(book, "Show all 60 lessons").click()
    expect(note_texts(book)).to_have_text([lesson["text"] for lesson in agent.lessons()])

    strongest = row(book, "The strongest.")
    button(strongest, "Details").click()
    expect(strongest).to_contain_text(re.compile("Saved by the agent.*Went badly.*Quoted one day.*It took five"))
    button(strongest, "It helped").click()
    expect(strongest).to_contain_text("1 helpful, 0 harmful")

    # While its details are open, a lesson keeps its place however it is rated.
    button(strongest, "Details").click()
    button(book, "Show fewer").click()
    second = book.locator(".note").nth(1)
    text = note_texts(second).inner_text()
    button(second, "Details").click()
    button(second, "It misled").click()
    expect(second).to_contain_text(re.compile(f"{text}.*0 helpful, 1 harmful"))
    button(second, "Details").click()
    expect(row(book, text)).to_have_count(0)


def test_markup_is_shown_as_text_everywhere(visit, operator, agent):
    old = agent.save(f"{MARKUP} old")
    agent.save(MARKUP, "PROMISE", tags=["<i>tag</i>"], metadata={"html": MARKUP}, supersedes=[old["id"]])
    evidence = agent.record(MARKUP, result=MARKUP)
    operator.request()
    agent.complete(agent.claim(), {"text": MARKUP, "evidence": [evidence]}, closing=MARKUP)
    page = visit()
    for closed in page.get_by_role("button", name=re.compile("Details|Studied|Closing text|Recent experience")).all():
        expand(closed)
    page.get_by_label("Situation").fill(MARKUP)
    expect(page.locator(".loading")).to_have_count(0)
    expect(note_texts(page)).to_have_text([MARKUP] * 3)
    made = page.locator("main img, main b:text-is('bold'), main i:text-is('tag')")
    expect(made).to_have_count(0)
    page.get_by_role("searchbox").fill("<b>bold</b>")
    expect(note_texts(region(page, "Results"))).to_have_text([MARKUP] * 2)
    expect(made).to_have_count(0)
    assert page.title() != "ran"


def test_a_promise_is_due_by_the_end_of_a_day_and_shows_its_earlier_versions(visit, agent):
    def due():
        return agent("{ promises { dueDate overdue } }")

    page = visit()
    promises = region(page, "Open promises")
    button(page, "Add promise").click()
    submit(page, "Save", Text="Call the bnak.", **{"Due date": "2026-03-02"})
    expect(row(promises, "bnak")).to_contain_text("Due 2 Mar 2026")
    button(promises, "Edit").click()
    submit(page, "Save", Text="Call the bank.")
    button(row(promises, "bank"), "Details").click()
    expect(promises.locator("dl")).to_contain_text(re.compile("History.*Saved.*Call the bnak"))
    expect(promises.get_by_text("Overdue", exact=True)).to_have_count(0)
    assert due() == [{"dueDate": "2026-03-02", "overdue": False}]

    button(promises, "Edit").click()
    submit(page, "Save", Time="09:00", **{"Due date": "2026-03-01"})
    expect(promises.get_by_text("Overdue", exact=True)).to_have_count(1)
    assert due() == [{"dueDate": None, "overdue": True}]


def test_a_history_shows_what_each_edit_changed_and_pages_back(visit, agent):
    id = agent.save("The price is 0 euros.", tags=["old"])["id"]
    for price in range(1, 12):
        agent.update(id, text=f"The price is {price} euros.")
    agent.update(id, importance=5, tags=["new"], status="BROKEN")
    page = visit(f"/agents/default?note={id}")
    changes = page.locator(".history > li")
    expect(changes).to_have_count(10)
    expect(changes.first).to_contain_text(re.compile("Status Open → Broken.*Importance 3 → 5.*Tags #old → #new"))
    expect(changes.nth(1).locator("del, ins")).to_have_text(["removed: 10", "added: 11"])
    button(page, "Earlier changes").click()
    expect(changes).to_have_count(13)
    expect(changes.last).to_contain_text(re.compile("Saved.*The price is 0 euros."))


def test_track_records_and_weeks_say_what_happened(visit, agent, clock):
    agent.save("Order flour before noon.", "LESSON")
    bad = agent.save("Never apologise.", "LESSON", importance=5)["id"]
    for _ in range(3):
        agent.rate(bad, False)
    for succeeded in (False, False, True):
        agent.settle(agent.open_thought("Order flour"), succeeded=succeeded)
    clock.advance(weeks=1)
    agent.open_thought("Order flour")
    agent.update(agent.scoped("ann").save("Call back.", "PROMISE")["id"], status="KEPT")
    page = visit()
    expect(row(page, "Never apologise.")).to_contain_text("Discredited")
    lesson = row(page, "Order flour")
    expect(lesson).to_contain_text("Followed by 1 success and 2 failures")
    button(lesson, "Details").click()
    expect(lesson).to_contain_text(re.compile("4 thoughts.*1 went well, 2 went badly and 1 had no.*happened together"))

    weeks = region(page, "Week by week")
    promises = weeks.get_by_role("img", name="This week so far: Kept: 1, Kept late: 0, Broken: 0")
    expect(promises.locator("rect")).to_have_attribute("height", "100.00%")
    button(weeks, "The numbers").click()
    expect(weeks.locator("thead th")).to_contain_text(["Went well", "Failed", "Failed again", "Kept"])
    expect(weeks.locator("tbody tr")).to_have_text(["9 Mar000100", "2 Mar111000", "23 Feb000000", "16 Feb000000"])


def test_the_weeks_and_the_briefing_follow_a_promise_at_once_and_repeats_once_a_minute(new_page, agent, clock):
    agent.scoped("ann").save("Call back.", "PROMISE")
    agent.record("Burnt the toast.", "MOVE", succeeded=False)
    page, asked = new_page(), []
    page.on("request", lambda request: asked.extend(re.findall(r'"query (\w+)', request.post_data or "")))
    page.clock.install()
    with page.expect_response(lambda response: "query Repeats" in (response.request.post_data or "")):
        page.goto(f"/agents/default#key={agent.key}")
    expect(page.locator(".connection")).to_have_text("Live")
    weeks = region(page, "Week by week")
    expect(weeks).to_be_visible()
    button(page, "Kept").click()
    agent.record("Burnt the toast.", "MOVE", succeeded=False)
    # The wait is short, since a minute would bring these in any case.
    for counts in ("Kept: 1", "Failed: 2"):
        expect(weeks.get_by_role("img", name=counts)).to_be_visible(timeout=30_000)
    assert asked.count("Repeats") == 1 and not {"Search", "Briefing"} & set(asked)

    agent.save("Send the lamp.", "PROMISE", dueAt=clock.ahead(minutes=2))
    expect(row(region(page, "Open promises"), "lamp")).to_be_visible()
    button(page, "Show briefing").click()
    briefing = page.locator("#briefing pre")
    expect(briefing).to_contain_text("lamp")
    expect(briefing).not_to_contain_text("overdue", ignore_case=True)
    clock.advance(minutes=3)
    page.clock.fast_forward(180_000)
    expect(briefing).to_contain_text("overdue", ignore_case=True)
    expect(weeks.get_by_role("img", name="Failed again: 1")).to_be_visible()


def test_the_book_takes_up_its_order_again_once_an_open_lesson_is_hidden(visit, agent):
    ids = agent.save_all([f"Lesson {number}." for number in range(15)], "LESSON")
    book = region(visit(), "Lesson book")
    button(book, "Show all 15 lessons").click()
    button(row(book, "Lesson 0."), "Details").click()
    button(book, "Show fewer").click()
    agent.update(ids[7], importance=5)
    expect(note_texts(book).first).to_have_text("Lesson 7.")


def test_a_date_says_whose_day_it_is_and_a_tag_is_found_with_its_sign(visit, operator):
    page = visit("/", timezone_id="Pacific/Auckland")
    button(page, "New agent").click()
    submit(page, "Create agent", Name="kiwi")
    expect(page.locator(".crumb")).to_contain_text("kiwi")
    assert operator('{ agent(name: "kiwi") { timeZone } }') == {"timeZone": "Pacific/Auckland"}

    page.goto("/agents/default")
    button(page, "Add promise").click()
    dialog = submit(page, "Save", Text="Call the bank.", Tags="#urgent", **{"Due date": "0026-04-01"})
    expect(dialog.get_by_role("alert")).to_contain_text("Due date is before the year 1000")
    expect(dialog).to_contain_text(re.compile("that day for the agent, in UTC.*yours, in Pacific/Auckland"))
    submit(page, "Save", **{"Due date": "2026-04-01"})
    expect(region(page, "Open promises")).to_contain_text("Due 1 Apr 2026 (UTC)")
    assert operator.count(tags=["urgent"]) == 1
    operator.save("Stored with its sign.", tags=["#Urgent"])
    page.get_by_role("searchbox").fill("#urgent")
    expect(note_texts(region(page, "Tagged #urgent"))).to_have_text(["Stored with its sign.", "Call the bank."])
