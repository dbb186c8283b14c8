"""The search box and the briefing."""

import pytest
from playwright.sync_api import expect

from tests.page.parts import note_texts, region, row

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
