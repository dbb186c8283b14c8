"""axe-core on every view, in light and dark and at a phone's width."""

import pytest
from playwright.sync_api import expect

from tests.page.parts import button, expand, region, submit
from tests.support import extraction

pytestmark = pytest.mark.browser

LOOKS = {
    "light": {"color_scheme": "light"},
    "dark-phone": {"color_scheme": "dark", "viewport": {"width": 320, "height": 700}},
}
ADD_TO_TURN = """mutation($scope: String, $name: String!, $messages: [MessageInput!]!, $thought: ID) {
    messagesAdd(scope: $scope, conversation: $name, messages: $messages, thought: $thought) { id } }"""
AUDIT = """async () => (await axe.run({ resultTypes: ["violations"] })).violations
    .filter(violation => ["serious", "critical"].includes(violation.impact))
    .map(violation => [violation.id, violation.nodes.map(node => node.html)])"""


@pytest.mark.parametrize("look", LOOKS)
def test_no_view_has_a_serious_violation_or_scrolls_sideways(visit, server, node_modules, operator, agent, clock, look):
    name = "a-very-long-name." * 3 + "end"
    operator.new_agent(name)
    operator.set_limit("refund", "75", "USD")
    old = agent.save("Refunds take a week.")
    agent.save("Refunds take five days. " + "Unbroken" * 20, supersedes=[old["id"]], tags=["t" * 64], metadata={"a": 1})
    agent.save("Send the refund report.", "PROMISE", dueAt=clock.ago(days=1))
    evidence = agent.record("Quoted one day.", "MOVE", status="CONFIRMED", succeeded=False)
    operator.request()
    [lesson] = agent.complete(agent.claim(), {"text": "Quote refunds late.", "evidence": [evidence]})["lessons"]
    agent.rate(lesson["id"], True)
    agent.settle(agent.open_thought("Quote refunds"), succeeded=True)
    user = agent.scoped("user:" + "x" * 195)
    said = user.say("Where is my refund? " + "Unbroken" * 20, "On its way.", conversation="c" * 255)
    [drawn] = extraction.extract(server, extraction.note("Waits for a refund.", said[0]))
    user.update(drawn["id"], text="Still waits for a refund.", pinned=True, expiresAt=clock.ahead(days=9))
    call = {"tool": "t" * 100, "input": "Unbroken" * 20, "failed": True}
    turn = [{"role": "USER", "text": "I'm vegan."}, {"role": "TOOL", "text": "Error: " + "e" * 99, "toolCall": call}]
    user(ADD_TO_TURN, name="c" * 255, messages=turn, thought=user.open_thought("refund"))
    page = visit("/", reduced_motion="reduce", **LOOKS[look])
    page.evaluate((node_modules / "axe-core/axe.min.js").read_text(encoding="utf-8"))

    def audit(landmark):
        expect(landmark).to_be_visible()
        expect(page.locator(".loading")).to_have_count(0)
        assert page.evaluate(AUDIT) == []
        assert page.evaluate("document.documentElement.scrollWidth <= document.documentElement.clientWidth")

    def audit_dialog(opener):
        button(page, opener).click()
        audit(page.get_by_role("dialog"))
        submit(page, "Cancel")

    def go(path):
        """Follows an address without a reload, which would lose axe."""
        page.evaluate(
            "path => { history.pushState(null, '', path); dispatchEvent(new PopStateEvent('popstate')) }", path
        )

    audit(page.get_by_role("link", name=name))
    page.get_by_role("link", name="default").click()
    for section in ("Lesson book", "Pitfalls"):
        expand(button(region(page, section), "Details"))
    page.get_by_label("Situation").fill("a refund")
    expect(page.locator("#briefing pre")).to_be_visible()
    button(page, "The numbers").click()
    audit(page.locator("#briefing pre"))
    operator.request()
    audit_dialog("Complete by hand…")
    page.get_by_role("link", name="Review it").click()
    audit(page.locator(".waiting"))
    audit_dialog("Reword and share…")
    page.get_by_role("link", name="All notes").click()
    button(page, "Add note").click()
    audit(page.get_by_role("dialog"))
    page.keyboard.press("Escape")
    expect(button(page, "Add note")).to_be_focused()
    page.get_by_role("searchbox").fill("refund")
    audit(page.locator(".factors").first)
    page.get_by_role("link", name="#" + "t" * 64).click()
    button(page, "Scope: All scopes").click()
    audit(page.get_by_role("option", name="user:"))
    page.get_by_role("option", name="user:").click()
    page.get_by_role("link", name="Conversations").click()
    page.get_by_role("link", name="4 messages").click()
    button(page, "Why did it say that?").click()
    audit(page.locator(".shown .why").first)
    button(page, "Erase message").first.click()
    audit(page.locator("dialog .listing"))
    submit(page, "Cancel")
    page.locator(".drawn").get_by_role("link", name="Still waits").click()
    audit(page.locator(".history"))
    page.get_by_role("link", name="All notes").click()
    audit(button(page, "Take out…"))
    for opener in ("Take out…", "Change the time zone…", "Change its end…", "Forget this user"):
        audit_dialog(opener)
    page.get_by_role("link", name="Settings").click()
    audit(region(page, "Limits"))
    audit_dialog("Edit instructions…")
    button(page, "Add webhook").click()
    page.get_by_label("Address").fill("https://")
    page.keyboard.press("Escape")
    audit(button(page, "Go back"))
    submit(page, "Close anyway")
    page.get_by_role("link", name="Operator").click()
    audit(region(page, "Keys"))
    button(page, "New key").click()
    audit(page.get_by_label("May erase"))
    audit(submit(page, "Create key", Name="bot", Agent="default").get_by_role("group", name="Secret"))
    submit(page, "Done")
    go(f"/agents/default?review={lesson['id']}")
    audit(button(region(page, "Lessons to review"), "Erase"))
    go("/nowhere")
    audit(page.get_by_role("heading", name="No such page"))
    button(page, "Sign out").click()
    audit(button(page, "Sign in"))
