"""Every erasure's dialog says what will go, whose it is, and what erasing does not reach."""

import re

import pytest
from playwright.sync_api import expect

from api.server.folder import Folder
from models.db import safety_copy
from tests.page.parts import button, note_texts, region, row, submit
from tests.support import extraction
from tests.support.api import texts

pytestmark = pytest.mark.browser


def test_a_message_and_an_experience_go_with_what_was_drawn_from_them(visit, server, operator, agent):
    ann = agent.scoped("ann")
    old = ann.save("Ann lives in Oslo.", "PERSON")
    said, _ = ann.say("I moved from Oslo to Porto.", "Noted.")
    extraction.extract(server, extraction.note("Ann lives in Porto.", said, supersedes=[int(old["id"])]))
    thought, move = ann.record(said["text"]), ann.record("Rang her at night.", "MOVE", succeeded=False)
    operator.request()
    lessons = {"text": "Ask where people live.", "evidence": [thought]}, {"text": "Ring by day.", "evidence": [move]}
    agent.complete(agent.claim(), *lessons)
    page = visit("/agents/default/conversations")
    dialog = page.get_by_role("dialog")
    going = "of the user ann.*Lesson.*Ask where people live.*Ann lives in Porto.*Thought.*Restored.*lives in Oslo"
    button(page, "Erase conversation").click()
    expect(dialog).to_contain_text(re.compile(f"2 messages {going}.*Backups and exports keep"))
    expect(dialog).not_to_contain_text("safety copy")
    submit(page, "Cancel")
    button(page, "Erase message").first.click()
    expect(dialog).to_contain_text(re.compile(f"one message {going}"))
    submit(page, "Erase for good")
    expect(page.locator(".message > .text")).to_have_text(["Noted."])

    page.get_by_role("link", name="Memory", exact=True).click()
    expect(note_texts(page)).to_have_text(["Ring by day.", "Ann lives in Oslo."])
    button(page, "Recent experience").click()
    button(page, "Erase experience").click()
    expect(dialog).to_contain_text(re.compile("one move of the user ann.*Rang her.*Also erased.*Ring by day"))
    submit(page, "Erase for good")
    expect(note_texts(page)).to_have_text(["Ann lives in Oslo."])


def test_forgetting_names_the_lessons_that_go_and_leaves_a_list_of_those_to_review(visit, operator, agent):
    move = agent.scoped("ann").record("Rang Ann at home.", "MOVE", succeeded=False)
    operator.request()
    cited = [{"text": text, "evidence": [move]} for text in ("Never ring Ann.", "Ask before ringing.")]
    agent.share(agent.complete(agent.claim(), *cited)["lessons"][1]["id"])
    agent.save_all([{"text": f"Rule {number}.", "evidence": [move]} for number in range(20)], "LESSON")
    agent.save("Be brief.", "LESSON")
    page = visit("/agents/default?scope=Ann")
    button(page, "Forget this user").click()
    expect(page.locator(".toast")).to_contain_text("There is no such scope as “Ann”")
    page.goto("/agents/default?scope=ann")
    button(page, "Forget this user").click()
    named = "Also erased: 1 lesson.*Never ring Ann.*To review afterwards: 21 lessons.*Ask before ringing"
    expect(page.get_by_role("dialog")).to_contain_text(re.compile(named))
    submit(page, "Forget for good")
    review = region(page, "Lessons to review")
    expect(review).to_be_visible()
    page.reload()
    button(review, "1 more").click()
    expect(note_texts(review)).to_have_text(["Ask before ringing.", *(f"Rule {number}." for number in range(20))])
    button(row(review, "Ask before"), "Erase").click()
    submit(page, "Erase for good")
    expect(note_texts(review)).to_have_count(20)
    assert not any("ring" in text for text in texts(agent.lessons()))


@pytest.mark.own_server
@pytest.mark.sqlite_only
def test_each_dialog_tells_of_the_safety_copy_while_there_is_one(visit, server, agent, clock):
    agent.scoped("ann").save("Likes tea.")
    agent.scoped("ann").say("Hello")
    safety_copy.make(Folder(server.data_dir).database, "before-restore", clock.now)
    page = visit("/agents/default?scope=ann")
    tabs = {
        "Memory": ["Erase", "Forget this user"],
        "Conversations": ["Erase message", "Erase conversation"],
        "Settings": ["Erase agent…"],
    }
    for tab, erasures in tabs.items():
        page.get_by_role("link", name=tab, exact=True).click()
        for erasure in erasures:
            button(page, erasure).click()
            expect(page.get_by_role("dialog")).to_contain_text(re.compile("safety copy.*deleted on 9 Mar 2026"))
            submit(page, "Cancel")
