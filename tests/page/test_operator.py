"""The list of agents, the operator panel and an agent's settings."""

import json
import re
import shlex
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests.page.parts import button, lose_the_next_answer, region, row, submit
from tests.support.api import Api

pytestmark = pytest.mark.browser


def test_an_agent_is_created_listed_and_erased(visit, operator):
    page = visit("/")
    button(page, "New agent").click()
    expect(submit(page, "Create agent", Name="two words").get_by_role("alert")).to_contain_text("1 to 64")
    submit(page, "Create agent", Name="Team:Bot.v2")
    expect(page).to_have_url(re.compile(r"/agents/team:bot\.v2$"))
    page.reload()
    expect(region(page, "Lesson book")).to_contain_text("No lessons yet")

    page.go_back()
    operator.save("Be brief.", "LESSON", agent="team:bot.v2")
    operator.save("Reply today.", "PROMISE", agent="team:bot.v2")
    cells = ["team:bot.v2", "1 of 60", "1", "In 24 hours, after 6 more thoughts"]
    expect(row(page, "team:bot.v2").get_by_role("cell")).to_have_text(cells)

    page.get_by_role("link", name="team:bot.v2").click()
    page.get_by_role("link", name="Settings").click()
    button(page, "Erase agent…").click()
    expect(page.get_by_role("dialog").locator(".notice")).to_have_count(0)
    label = "Type team:bot.v2 to confirm"
    expect(submit(page, "Erase for good", **{label: "default"}).get_by_role("alert")).to_be_visible()
    submit(page, "Erase for good", **{label: "team:bot.v2"})
    expect(page.locator(".agent-link")).to_have_text(["default"])
    page.goto("/agents/default/settings")
    button(page, "Erase agent…").click()
    expect(page.get_by_role("dialog")).to_contain_text("uses this agent whenever it names no other")


@pytest.mark.own_server(reflection_hours=12)
def test_a_change_of_timing_shows_its_source_and_makes_a_reflection_due(visit, server, agent):
    agent.think(2)
    server.tick(hours=1)
    page = visit("/operator")
    expect(region(page, "Reflection timing")).to_contain_text(re.compile("12 Environment.*6 Default"))
    page.get_by_label("Hours between reflections").fill("9000")
    button(page, "Save timing").click()
    expect(page.get_by_role("alert")).to_contain_text(re.compile("^Hours between reflections must.*8,784"))
    page.get_by_label("Hours between reflections").fill("0,5")
    button(page, "Save timing").click()
    expect(row(region(page, "Each agent"), "default")).to_contain_text("0.5Server setting")

    page.get_by_role("link", name="Timing and limits").click()
    thoughts = page.get_by_label("Minimum new thoughts")
    for wrong in ("2.5", "99999999999"):
        thoughts.fill(wrong)
        thoughts.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text("Minimum new thoughts must be a whole number")
    thoughts.fill("2")
    thoughts.press("Enter")
    expect(region(page, "Reflections")).to_contain_text("2 Agent setting")
    server.tick(seconds=1)
    expect(region(page, "Reflections")).to_contain_text("due, waiting for the agent")
    assert agent.claim()

    thoughts.fill("")
    thoughts.press("Enter")
    expect(region(page, "Reflections")).to_contain_text("6 Default")


def test_a_key_is_shown_once_with_snippets_that_work_and_is_revoked(visit, server, operator):
    operator.save("Water the ferns.", "PROMISE")
    page = visit("/operator", permissions=["clipboard-read", "clipboard-write"])
    expect(region(page, "Health").locator(".badge")).to_have_text(["Working", "Working", "Off", "Off", "Off"])
    button(page, "New key").click()
    dialog = submit(page, "Create key", Name="bot", Role="AGENT", Agent="default")
    button(dialog.get_by_role("group", name="Secret"), "Copy").click()
    expect(button(dialog, "Copied")).to_be_visible()
    secret = page.evaluate("navigator.clipboard.readText()")

    def snippet(name):
        button(dialog, name).click()
        return dialog.get_by_role("group", name=name).locator("pre").text_content()

    _, url, _, authorization, _, content_type, _, body = shlex.split(snippet("curl").replace("\\\n", ""))
    headers = dict(header.split(": ") for header in (authorization, content_type))
    server.http.post(url, headers=headers, content=body)
    [first] = operator("{ notes(filter: {kinds: [WORLDVIEW]}) { nodes { id text } } }")["nodes"]
    operator.erase(first["id"])
    briefing = subprocess.check_output([sys.executable, "-c", snippet("Python")], text=True)
    assert "Water the ferns." in briefing and first["text"] in briefing
    expect(dialog).to_contain_text(re.compile(r"pip install \S+/client"))
    mcp = json.loads(snippet("MCP"))["mcpServers"]["elysium"]
    listing = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    accept = {"Accept": "application/json, text/event-stream"}
    assert server.http.post(mcp["url"], headers=mcp["headers"] | accept, json=listing).json()["result"]["tools"]
    assert snippet("Sign-in link") == f"{server.url}/agents/default#key={secret}"

    page.keyboard.press("Escape")
    expect(dialog).to_contain_text("The secret cannot be shown again.")
    submit(page, "Done")
    expect(dialog).to_have_count(0)
    assert secret not in page.content()
    button(row(page, "bot"), "Revoke").click()
    submit(page, "Revoke key")
    expect(row(page, "bot")).to_contain_text("Revoked")
    assert "UNAUTHENTICATED" in server.http.post(url, headers=headers, content=body).text
    button(row(page, "Yours"), "Revoke").click()
    expect(submit(page, "Revoke key").get_by_role("alert")).to_contain_text("last operator key")


def test_a_key_is_made_for_any_of_many_agents_and_bound_to_a_scope(visit, server, operator):
    for batch in range(4):
        operator("mutation {" + "".join(f'a{n}: agentCreate(name: "a{batch}.{n}") {{ id }}' for n in range(26)) + "}")
    operator.new_agent("zoe").scoped("user:ann").save("Ann likes tea.")
    page = visit("/operator")
    button(page, "New key").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_label("Agent", exact=True).fill("Z")
    expect(dialog.locator("datalist option[value=zoe]")).to_have_count(1)
    alert = submit(page, "Create key", Name="ann's phone").get_by_role("alert")
    expect(alert).to_have_text("There is no such agent.")
    dialog.get_by_label("Agent", exact=True).fill("zoe")
    dialog.get_by_label("Scope").fill("ann")
    expect(dialog.locator("datalist option[value='user:ann']")).to_have_count(1)
    expect(dialog).to_contain_text("No scope has this name yet.")
    dialog.get_by_label("May erase").check()
    dialog.get_by_label("Scope").fill(" user:ann ")
    dialog.get_by_label("Role").select_option("OPERATOR")
    expect(dialog.get_by_label("Scope")).to_be_hidden()
    lose_the_next_answer(page, "CreateKey")
    expect(submit(page, "Create key", Role="AGENT").get_by_role("alert")).to_contain_text("did not answer")
    submit(page, "Create key")
    secret = dialog.get_by_role("group", name="Secret").locator("pre").text_content()
    viewer = Api(server.http, secret)("{ viewer { scope mayErase agent { name } } }")
    assert viewer == {"scope": "user:ann", "mayErase": True, "agent": {"name": "zoe"}}
    expect(row(page, "ann's phone")).to_contain_text(re.compile("May erase.*zoe.*user:ann"))
    assert operator("{ apiKeys { nodes { name } } }")["nodes"].count({"name": "ann's phone"}) == 1


@pytest.mark.own_server(llm_url="http://127.0.0.1:9/v1", llm_model="tutor")
def test_a_model_that_was_never_called_is_not_said_to_work(visit):
    expect(region(visit("/operator"), "Health").locator(".badge").last).to_have_text("Not tried yet")
