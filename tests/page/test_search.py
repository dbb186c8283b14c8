"""The search box and the briefing."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.parts import button, note_texts, region, row

pytestmark = pytest.mark.browser


def test_hits_replace_the_lists_with_lessons_first_and_their_factors_drawn(visit, agent, clock):
    agent.save("Refunds go through Dana.", "PERSON", importance=5)
    agent.save("Refunds took a week in January.", "OUTCOME", importance=4, createdAt=clock.ago(days=30))
    agent.save("Confirm refunds in writing.", "LESSON", importance=1)
    agent.save("Refunds were once paid in cash.", status="ARCHIVED")
    agent.save("The van needs new tyres.")
    page = visit()
    page.keyboard.press("/")
    page.keyboard.type("refunds")
    results = region(page, "Results")
    expect(note_texts(page)).to_have_text(agent.find("refunds"))
    expect(note_texts(page).first).to_have_text("Confirm refunds in writing.")
    expect(results.locator("mark")).to_have_count(3)
    old = row(results, "January")
    expect(old.locator("dt")).to_have_text(["Relevance", "Importance", "Recency", "Score"])
    assert old.locator("dd").all_inner_texts()[1:3] == ["4", "0.50"]
    assert [bar.get_attribute("width") for bar in old.locator("rect").all()][1:] == ["80.0%", "50.0%"]

    page.get_by_label("Filter by kind").select_option("Person")
    expect(note_texts(page)).to_have_text(["Refunds go through Dana."])
    page.get_by_label("Filter by status").select_option("Archived")
    expect(results).to_contain_text("Nothing matches")
    page.get_by_label("Filter by kind").select_option("All kinds")
    expect(note_texts(page)).to_have_text(["Refunds were once paid in cash."])

    page.get_by_role("searchbox").press("Escape")
    expect(region(page, "Notes")).to_contain_text("new tyres")
    page.get_by_role("searchbox").fill("tyres")
    expect(results).to_contain_text("new tyres")
    expect(page.get_by_label("Filter by status")).to_have_value("current")


def test_a_search_says_why_finds_messages_and_experience_and_stays_in_the_address(visit, agent, reader):
    agent.save("The boiler is in the cellar.", tags=["house", "a, b & c"])
    agent.save("Bleed the boiler each autumn.", "LESSON", tags=["house"])
    agent.save("The boiler at work is new.")
    agent.scoped("ann").say("Is the boiler mended?", "Not yet", "Then " + "wait " * 200 + "for the boiler man.")
    agent.record("Kicked it.", "MOVE", status="CONFIRMED", succeeded=False, result="The boiler leaked.")
    page = visit(client=reader)
    box, results = page.get_by_role("searchbox"), region(page, "Results")
    box.fill("boil")
    expect(results.get_by_role("status")).to_have_text("1 lesson, 2 notes, 3 messages, 1 experience")
    box.fill("boiler")
    expect(row(results, "cellar")).to_contain_text("Why: has boiler")
    hits = results.locator(".hit")
    expect(hits.filter(has_text="Not yet")).to_contain_text(re.compile("mended.*Not yet.*replies to a question"))
    expect(hits.filter(has_text="boiler man")).to_contain_text(re.compile("… (wait ){1,70}for the boiler man"))
    expect(hits.last).to_contain_text(re.compile("Went badly.*Kicked it.*leaked.*has boiler"))

    with page.expect_request(lambda request: '"thorough":true' in (request.post_data or "")):
        box.press("Enter")
    expect(results).to_contain_text("Not thorough: no reranker")
    hits.filter(has_text="Not yet").get_by_role("link", name="In chat").click()
    expect(page.locator(".message[aria-current]")).to_contain_text("Not yet")
    page.go_back()
    expect(box).to_have_value("boiler")

    results.get_by_role("link", name="a, b & c").click()
    page.reload()
    expect(box).to_have_value("boiler")
    expect(results.get_by_role("status")).to_contain_text(re.compile("^1 note(?!,)"))
    page.get_by_role("link", name="Remove the tag a, b & c").click()
    expect(note_texts(page)).to_have_count(3)
    box.fill("#house")
    page.get_by_role("link", name="Show the notes tagged #house").click()
    expect(note_texts(page)).to_have_text(["Bleed the boiler each autumn.", "The boiler is in the cellar."])
    page.get_by_label("Filter by kind").select_option("Lesson")
    expect(page).to_have_url(re.compile(r"default\?tag=house&kind=LESSON$"))
    box.press("Escape")
    expect(page).to_have_url(re.compile("default$"))

    agent.save_all([f"Boiler {number} is fine." for number in range(25)])
    box.fill("boiler")
    expect(results.get_by_role("status")).to_contain_text("1 lesson, 19+ notes")
    expect(note_texts(page)).to_have_count(1 + 5)
    button(results, "More notes").click()
    expect(note_texts(page)).to_have_count(1 + 27)


def test_relevances_far_apart_are_all_drawn_and_in_order(visit, agent):
    agent.save_all(["Dana approves the refund.", "Dana approves holidays.", *(f"Filler {n}" for n in range(30))])
    best, second = (hit["relevance"] for hit in agent.search("Dana approves refund")["hits"])
    assert best > second
    page = visit()
    page.get_by_role("searchbox").fill("Dana approves refund")
    bars = page.locator(".factors > :first-child rect")
    expect(bars).to_have_count(2)
    wide, narrow = (float(bar.get_attribute("width").rstrip("%")) for bar in bars.all())
    assert wide == 100 > narrow > 5


def test_the_briefing_is_what_the_agent_would_get_and_records_nothing(visit, operator, agent):
    operator.set_limit("refund", "75", "USD")
    agent.save("Send the invoice.", "PROMISE")
    agent.save("Quote five days for a refund.", "LESSON")
    page = visit()
    page.get_by_label("Situation").fill("A refund is late")
    lines = agent.briefing("A refund is late")["text"].split("\n")
    expect(region(page, "What would the agent see?").locator("pre > *")).to_have_text(lines)
    assert agent("{ agent { experience { totalCount } } }")["experience"]["totalCount"] == 0


class TestWithoutMeilisearch:
    @pytest.fixture
    def server(self, start, own_meili):
        return start(meili_url=own_meili.url)

    def test_the_failure_is_shown_and_not_an_empty_list(self, visit, agent, own_meili):
        agent.save("Refunds go through Dana.")
        own_meili.stop()
        page = visit()
        page.get_by_role("searchbox").fill("refunds")
        expect(region(page, "Results").locator(".notice")).to_be_visible()
        expect(page.get_by_text("Nothing matches")).to_have_count(0)
        page.get_by_role("link", name="Operator").click()
        expect(region(page, "Health").locator("dt").filter(has_text="Search index")).to_contain_text("Down")
