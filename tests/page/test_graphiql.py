"""GraphiQL, as the server downloads and serves it, in a browser that can reach no other origin."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from models.plumbing import downloads
from tests.page.parts import button
from tests.page.test_accessibility import AUDIT
from tests.scheduler.endpoint import LESSON, Endpoint, teaches
from tests.support.waiting import eventually, free_port

pytestmark = pytest.mark.browser

WRITERS_TABS = ["Start", "Save", "Chat", "Search", "Scopes", "Think", "Reflect", "Learn", "Review", "Listen", "Check"]
READERS_TABS = ["Start", "Notes", "Chats", "Search", "Scopes", "Brief", "Review", "Listen", "Check"]


@pytest.fixture
def page(new_page, server):
    elsewhere = []

    def refuse(route):
        elsewhere.append(route.request.url)
        route.abort()

    page = new_page()
    page.context.route(lambda url: not url.startswith(f"{server.url}/"), refuse)
    yield page
    assert not elsewhere


def run(page, tab):
    page.get_by_role("tab").get_by_text(tab, exact=True).click()
    page.get_by_role("button", name="Execute query").click()
    return page.get_by_role("region", name="Result Window")


def use_key(page, client):
    page.get_by_label("Key", exact=True).fill(client.key)
    button(page, "Use key").click()
    expect(button(page, "Use key")).to_be_hidden()
    # The form may go before the server has accepted the key, and GraphiQL then starts afresh.
    eventually(lambda: page.evaluate("sessionStorage.getItem('elysium.key')") == client.key)


def test_an_agent_s_key_learns_with_or_without_a_reflection(page, server, operator, agent):
    page.goto(f"/graphql#key={agent.key}")
    expect(page.locator(".graphiql-tab-button")).to_have_text(WRITERS_TABS)
    expect(run(page, "Reflect")).to_contain_text('"reflectionClaim": null')
    expect(run(page, "Learn")).to_contain_text("lessonSave")
    operator.request()
    expect(run(page, "Reflect")).to_contain_text("prompt")
    expect(run(page, "Learn")).to_contain_text("reflectionComplete")
    assert operator.reflections()[0]["closing"] == "I promised too early a date."
    assert page.url == f"{server.url}/graphql"
    assert agent.key not in page.content()


def test_only_its_tabs_and_scrolling_break_rules_of_accessibility(page, operator, node_modules):
    page.goto(f"/graphql#key={operator.key}")
    expect(run(page, "Start")).to_contain_text("OPERATOR")
    page.evaluate((node_modules / "axe-core/axe.min.js").read_text(encoding="utf-8"))
    button(page, "Show GraphiQL Explorer").click()
    for theme in ("light", "dark"):
        page.emulate_media(color_scheme=theme)
        known = {"aria-required-children", "nested-interactive", "scrollable-region-focusable"}
        assert [violation for violation in page.evaluate(AUDIT) if violation[0] not in known] == []
    page.set_viewport_size({"width": 375, "height": 700})
    expect(page.get_by_role("tablist")).to_be_hidden()
    button(page, "Hide GraphiQL Explorer").click()
    expect(page.get_by_role("tab").last).to_be_in_viewport()


def test_it_asks_for_a_key_at_first_and_after_a_revocation_and_shows_that_key_s_tabs(page, operator, agent, reader):
    agent.save("Learned before.", "LESSON")
    page.goto("/graphql")
    expect(page.locator("#reason")).to_contain_text("needs a key")
    use_key(page, reader)
    expect(page.locator(".graphiql-tab-button")).to_have_text(READERS_TABS)
    expect(run(page, "Listen")).to_contain_text("Learned before.")
    operator.revoke(reader)
    expect(page.locator("#reason")).to_contain_text("revoked")

    use_key(page, agent)
    expect(page.locator(".graphiql-tab-button")).to_have_text(WRITERS_TABS)
    operator.revoke(agent)
    expect(run(page, "Start")).to_contain_text("UNAUTHENTICATED")
    expect(button(page, "Use key")).to_be_visible()

    page.goto(f"/#key={operator.key}")
    page.get_by_role("link", name="GraphiQL").click()
    expect(run(page, "Start")).to_contain_text("OPERATOR")


def test_no_result_outlasts_the_key_that_read_it(page, operator, agent, reader):
    agent.save("The door code is 4711.")
    operator.new_agent("other")
    page.goto(f"/graphql#key={reader.key}")
    for tab in ("Notes", "Brief"):
        expect(run(page, tab)).to_contain_text("4711")
    other_tab = page.context.new_page()
    other_tab.goto("/")
    button(other_tab, "Sign out").click()
    use_key(page, operator.new_key("READER", "other"))
    expect(run(page, "Start")).to_contain_text('"other"')
    for tab in ("Notes", "Brief"):
        page.get_by_role("tab").get_by_text(tab, exact=True).click()
        expect(page.get_by_role("region", name="Query Editor")).to_contain_text(f"query {tab}")
        assert "4711" not in page.content()


@pytest.mark.own_server
def test_it_listens_on_after_a_restart_and_works_beside_the_server_s_model(page, server, operator):
    operator.save("Learned before.", "LESSON")
    page.goto(f"/graphql#key={operator.key}")
    result = run(page, "Listen")
    expect(result).to_contain_text("Learned before.")
    server.stop()
    expect(page.locator("#connection")).to_contain_text("connection was lost")
    with closing(Endpoint()) as endpoint:
        endpoint.answer = endpoint.slowly(teaches())
        server.restart(llm_url=endpoint.url, llm_model="tutor")
        operator.save("Learned just now.", "LESSON")
        expect(result).to_contain_text("Learned just now.")
        expect(page.locator("#connection")).to_be_empty()

        expect(run(page, "Think")).to_contain_text("briefing")
        operator.request()
        eventually(lambda: endpoint.requests)
        expect(run(page, "Reflect")).to_contain_text('"reflectionClaim": null')
        expect(run(page, "Learn")).to_contain_text("Quote five days")
        endpoint.released.set()
        server.call(server.services.model_worker.idle())
        expect(run(page, "Review")).to_contain_text(LESSON)


def test_it_says_so_when_the_server_cannot_download_it(page, operator, node_modules, tmp_path, monkeypatch):
    monkeypatch.setattr(downloads, "user_cache_path", lambda _: tmp_path)
    monkeypatch.setenv("npm_config_registry", f"http://127.0.0.1:{free_port()}")
    page.goto(f"/graphql#key={operator.key}")
    expect(page.get_by_role("alert")).to_contain_text("could not download GraphiQL from the npm registry")
    page.evaluate((node_modules / "axe-core/axe.min.js").read_text())
    assert page.evaluate(AUDIT) == []
    page.get_by_role("link", name="the agents' page").click()
    expect(page.locator(".connection")).to_have_text("Live")
