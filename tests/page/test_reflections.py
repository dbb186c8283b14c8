"""Progress toward a reflection, and the timeline."""

import re
from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.page.parts import button, region, submit
from tests.scheduler.endpoint import Endpoint, says
from tests.support.extraction import reply

pytestmark = pytest.mark.browser

ABANDON = 'mutation($claim: ID!) { reflectionAbandon(claim: $claim, error: "The model timed out.") { status } }'
PAUSE = 'mutation($paused: Boolean) { agentUpdate(name: "default", paused: $paused) { id } }'


def test_a_reflection_is_requested_fails_with_its_cause_and_the_next_one_learns(visit, server, operator, agent):
    agent.think(3)
    server.tick(hours=6)
    page = visit()
    reflections = region(page, "Reflections")
    expect(reflections).to_contain_text("In 18 hours, after 3 more thoughts")
    expect(reflections.locator(".progress dd")).to_have_text(["6 of 24", "3 of 6"])

    button(page, "Reflect now").click()
    expect(reflections).to_contain_text("Due, waiting for the agent")
    expect(reflections).to_contain_text("The server has no model")
    claim = agent.claim()
    expect(reflections).to_contain_text("Reflecting now")
    agent(ABANDON, claim=claim)
    expect(reflections).to_contain_text(re.compile("The model timed out.*1 attempt so far. Next try"))
    operator(PAUSE, paused=True)
    expect(reflections).to_contain_text(re.compile("Paused, to be retried.*no next try while the agent is paused"))
    assert "paused after a failed attempt" in operator.command("agents")
    operator(PAUSE, paused=False)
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
    operator.request()
    operator.command("reflect", "--lesson", "Keep prompts short.")
    expect(latest).to_contain_text(re.compile("Keep prompts short.*Completed by hand"))


class TestWithAModel:
    @pytest.fixture
    def endpoint(self):
        with closing(Endpoint()) as endpoint:
            yield endpoint

    @pytest.fixture
    def server(self, start, endpoint):
        return start(llm_url=endpoint.url, llm_model="tutor")

    def test_it_is_credited_with_its_own_work_and_the_agent_can_take_over(
        self, visit, server, endpoint, operator, agent
    ):
        page = visit()
        reflections = region(page, "Reflections")
        expect(reflections).to_contain_text("The server's model carries it out")
        button(page, "Reflect now").click()
        expect(reflections).to_contain_text(re.compile("nothing to study yet.*waits until there is experience"))
        agent.record("Phoned the mill", "MOVE", status="CONFIRMED")
        expect(reflections).not_to_contain_text(re.compile("nothing to study|waits until there is experience"))
        server.tick()
        expect(reflections).to_contain_text("Run by tutor · 700 tokens in, 50 out")
        endpoint.answer = says("", finish_reason="length")
        agent.think()
        button(page, "Reflect now").click()
        expect(reflections).to_contain_text("Tried by tutor")

        page.get_by_role("link", name="Settings").click()
        extraction = region(page, "Extraction")
        page.get_by_role("switch", name="Extract notes").click()
        expect(extraction).to_contain_text("No notes are drawn")
        agent.say("I moved to Porto.", "Noted.")
        page.get_by_role("switch", name="Extract notes").click()
        expect(extraction).to_contain_text("2 messages held")
        endpoint.answer = says(reply())
        button(extraction, "Read them…").click()
        submit(page, "Read them")
        expect(extraction).not_to_contain_text("held")

        page.get_by_role("switch", name="Always the agent").click()
        expect(reflections).to_contain_text("The agent itself runs the reflections")
        assert agent("{ agent { reflector selfReflects } }") == {"reflector": "AGENT", "selfReflects": True}
        operator.request()
        agent.complete(agent.claim(), "Ask for shorter replies.")
        page.go_back()
        expect(reflections.locator(".timeline > li").first).to_contain_text(
            "Run by the agent, after the server's model"
        )
        assert operator("{ agent { reflections { nodes { model } } } }")["reflections"]["nodes"][0] == {"model": None}
