"""Signing in and out, and what each role sees."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.parts import button, expand, region

pytestmark = pytest.mark.browser


def test_the_form_refuses_a_wrong_key_then_signs_in_until_signed_out(new_page, operator):
    page = new_page()
    page.goto("/agents/default")
    for wrong, reason in [("ely_wrong", "unknown or revoked"), ("ключ", "not a key")]:
        page.get_by_label("Key").fill(wrong)
        page.keyboard.press("Enter")
        expect(page.get_by_role("alert")).to_contain_text(reason)
    page.get_by_label("Key").fill(f" {operator.key} ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Memory and lessons")).to_be_visible()

    other_tab = page.context.new_page()
    other_tab.goto("/operator")
    expect(other_tab.get_by_role("heading", name="Operator panel")).to_be_visible()
    button(page, "Sign out").click()
    expect(button(other_tab, "Sign in")).to_be_visible()
    assert operator.key not in other_tab.evaluate("JSON.stringify([localStorage, sessionStorage])")
    page.reload()
    expect(button(page, "Sign in")).to_be_visible()


def open_tab(page, path, shows):
    tab = page.context.new_page()
    tab.goto(path)
    expect(tab.get_by_text(shows)).to_be_visible()
    return tab


def test_signing_out_reaches_every_tab_with_that_key_even_one_that_is_away(visit, operator, reader):
    first = visit("/")
    second, away = (open_tab(first, "/", "Operator key") for _ in range(2))
    away.goto("/health")
    button(open_tab(first, f"/#key={reader.key}", "Reader key"), "Sign out").click()
    open_tab(first, f"/#key={operator.key}", "Operator key")
    expect(second.get_by_text("Operator key")).to_be_visible()

    button(first, "Sign out").click()
    away.go_back()
    first.reload()
    for tab in (second, away, first):
        expect(button(tab, "Sign in")).to_be_visible()
        assert operator.key not in tab.evaluate("JSON.stringify([localStorage, sessionStorage])")

    first.get_by_label("Key").fill(f"{first.url}agents/default#key={operator.key} ")
    first.keyboard.press("Enter")
    expect(first.get_by_text("Operator key")).to_be_visible()
    first.reload()
    expect(first.get_by_text("Operator key")).to_be_visible()


def test_a_tab_whose_key_was_revoked_does_not_take_another_tab_s(visit, operator, reader):
    page = visit("/", reader)
    open_tab(page, f"/#key={operator.key}", "Operator key").close()
    operator.revoke(reader)
    expect(button(page, "Sign in")).to_be_visible()
    page.reload()
    expect(button(page, "Sign in")).to_be_visible()
    open_tab(page, "/", "Operator key")


def test_a_key_in_the_address_is_used_and_removed(new_page, server, operator, reader):
    page = new_page()
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    page.on("websocket", lambda socket: requested.append(socket.url.replace("ws", "http", 1)))
    page.goto(f"/#key={operator.key}")
    expect(page.get_by_text("Operator key")).to_be_visible()
    assert page.url == f"{server.url}/"

    page.evaluate("key => { location.hash = `key=${key}` }", reader.key)
    expect(page.get_by_text("Reader key")).to_be_visible()
    expect(page.locator(".connection")).to_have_text("Live")
    history = page.evaluate("navigation.entries().map(entry => entry.url)")
    assert set(history) == {f"{server.url}/"}
    assert all(url.startswith(server.url) and operator.key not in url and reader.key not in url for url in requested)


def test_a_revoked_key_returns_to_sign_in_with_the_reason(visit, operator, agent):
    agent.save("The door code is in the red folder.")
    page = visit(client=agent)
    operator.revoke(agent)
    expect(page.get_by_role("alert").filter(has_text="unknown or revoked")).to_be_visible()
    expect(button(page, "Sign in")).to_be_visible()
    expect(page.get_by_text("red folder")).to_have_count(0)


def test_a_reader_sees_no_control_that_writes(visit, agent, reader):
    for kind in ("PROMISE", "LESSON", "IDEA"):
        agent.save(f"A refund {kind.lower()}", kind)
    page = visit(client=reader)
    for details in button(page, "Details").all():
        expand(details)
    expect(page.locator(".entries")).to_have_count(4)
    names = "buttons => buttons.map(button => button.ariaLabel ?? button.textContent)"
    harmless = {"Sign out", "Details", "Show briefing", "Recent experience"}
    assert set(page.get_by_role("button").evaluate_all(names)) == harmless
    page.get_by_role("searchbox").fill("refund")
    expect(region(page, "Results").locator(".note")).to_have_count(3)
    assert set(page.get_by_role("button").evaluate_all(names)) <= {*harmless, "Search thoroughlyEnter"}
    assert page.get_by_role("link", name=re.compile("Operator|Settings")).count() == 0


def test_an_agent_key_sees_its_own_agent_and_no_operator_control(visit, operator):
    own = operator.new_agent("mine")
    own.save("Call the bank.", "PROMISE")
    page = visit("/", own)
    expect(page.locator("tbody tr")).to_have_count(1)
    expect(button(page, "New agent")).to_have_count(0)
    page.get_by_role("link", name="mine").click()
    expect(button(page, "Kept")).to_be_visible()
    expect(page.get_by_role("button", name=re.compile("Erase|Reflect now"))).to_have_count(0)
    for path, words in [
        ("/operator", "needs an operator key"),
        ("/agents/mine/settings", "needs an operator key"),
        ("/agents/default", "No agent named"),
        ("/agents/mine/nowhere", "No such page"),
    ]:
        page.goto(path)
        expect(page.get_by_role("heading", name=words)).to_be_visible()
