"""Progress toward a reflection, and the timeline."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.page.parts import button, region
from tests.scheduler.endpoint import Endpoint

pytestmark = pytest.mark.browser

ABANDON = 'mutation($claim: ID!) { reflectionAbandon(claim: $claim, error: "The model timed out.") { status } }'


def test_a_reflection_is_requested_fails_with_its_cause_and_the_next_one_learns(visit, server, operator, agent):
    agent.think(3)
    server.tick(hours=6)
    page = visit()
    reflections = region(page, "Reflections")
    expect(reflections).to_contain_text("In 18 hours, after 3 more thoughts")
    expect(reflections.locator(".progress dd")).to_have_text(["6 of 24", "3 of 6"])

    button(page, "Reflect now").click()
    expect(reflections).to_contain_text("Due, waiting for the agent")
    claim = agent.claim()
    expect(reflections).to_contain_text("Reflecting now")
    agent(ABANDON, claim=claim)
    expect(reflections).to_contain_text(re.compile("The model timed out.*1 attempt so far"))
    for _ in range(2):
        operator.request()
        agent(ABANDON, claim=agent.claim())
    expect(reflections).to_contain_text(re.compile("Failed.*The model timed out.*Gave up after 3 attempts"))

    operator.request()
    agent.complete(agent.claim(), closing="Shorter prompts finish in time.")
    latest = reflections.locator(".timeline > li").first
    expect(latest).to_contain_text(re.compile("Completed.*Shorter prompts finish in time.*Run by the agent"))
    button(latest, "Studied 3 experiences").click()
    expect(latest.locator(".experience .text")).to_have_text([f"Thought number {n}" for n in range(3)])
    expect(region(page, "Lesson book")).to_contain_text("From a reflection's closing text")


class TestWithAModel:
    @pytest.fixture
    def server(self, start):
        with closing(Endpoint()) as endpoint:
            yield start(llm_url=endpoint.url, llm_model="tutor")

    def test_its_name_and_tokens_show_and_the_agent_can_be_opted_out(self, visit, agent):
        agent.think()
        page = visit()
        reflections = region(page, "Reflections")
        expect(reflections).to_contain_text("The server's model carries it out")
        button(page, "Reflect now").click()
        expect(reflections).to_contain_text("Run by tutor · 700 tokens in, 50 out")

        page.get_by_role("link", name="Settings").click()
        page.get_by_role("switch", name="Always the agent").click()
        expect(reflections).to_contain_text("The agent itself runs the reflections")
        assert agent("{ agent { reflector selfReflects } }") == {"reflector": "AGENT", "selfReflects": True}
