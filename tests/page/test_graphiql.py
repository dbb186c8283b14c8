"""GraphiQL, with the CDN's addresses answered from the same packages in node_modules."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.parts import button

pytestmark = pytest.mark.browser


@pytest.fixture
def page(new_page, node_modules):
    def answer(route):
        package, file = re.fullmatch(r"https://unpkg\.com/(.+)@[\d.]+/(.+)", route.request.url).groups()
        route.fulfill(path=node_modules / package / file, headers={"Access-Control-Allow-Origin": "*"})

    page = new_page()
    page.route("https://unpkg.com/**", answer)
    return page


def run(page, tab):
    page.get_by_role("tab").get_by_text(tab, exact=True).click()
    # For a moment GraphiQL would still send the operation name of the tab before.
    editor = "document.querySelector('.graphiql-query-editor .CodeMirror').CodeMirror"
    page.wait_for_function(f"name => {editor}.operationName === name", arg=tab)
    page.get_by_role("button", name="Execute query").click()
    return page.get_by_role("region", name="Result Window")


def test_it_takes_the_key_from_the_link_and_runs_a_query_and_a_subscription(page, server, operator, agent):
    agent.save("Learned before.", "LESSON")
    page.goto(f"/graphql#key={operator.key}")
    tabs = ["Start", "Save", "Search", "Think", "Reflect", "Learn", "Listen", "Check"]
    expect(page.locator(".graphiql-tab-button")).to_have_text(tabs)
    expect(run(page, "Start")).to_contain_text("OPERATOR")
    result = run(page, "Listen")
    expect(result).to_contain_text("Learned before.")
    agent.save("Learned just now.", "LESSON")
    expect(result).to_contain_text("Learned just now.")
    assert page.url == f"{server.url}/graphql"
    assert operator.key not in page.content()


def test_it_asks_for_a_key_and_shares_the_page_s_sign_in(page, operator, reader):
    page.goto("/graphql")
    expect(page.get_by_role("alert")).to_contain_text("needs a key")
    page.get_by_label("Key", exact=True).fill(reader.key)
    button(page, "Use key").click()
    expect(button(page, "Use key")).to_be_hidden()
    expect(run(page, "Start")).to_contain_text("READER")

    page.goto(f"/#key={operator.key}")
    page.get_by_role("link", name="GraphiQL").click()
    expect(run(page, "Start")).to_contain_text("OPERATOR")


@pytest.mark.parametrize("fault", ["unreachable", "altered"])
def test_it_says_so_when_the_cdn_fails(new_page, server, operator, fault):
    altered = {"body": "document.title = 'ran'", "headers": {"Access-Control-Allow-Origin": "*"}}
    page = new_page()
    page.route("https://unpkg.com/**", lambda route: route.fulfill(**altered) if fault == "altered" else route.abort())
    page.goto(f"/graphql#key={operator.key}")
    expect(page.get_by_role("heading", name="GraphiQL could not be loaded")).to_be_visible()
    assert (page.url, page.title()) == (f"{server.url}/graphql", "GraphiQL · Elysium Memory")
