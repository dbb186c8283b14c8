"""Live updates, outages, and the cost of opening a large memory."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.parts import button, note_texts, region, row

pytestmark = pytest.mark.browser


def graphql_calls(page):
    """Collects the name of each operation that the page sends, with its request."""
    calls = []

    def collect(request):
        if request.method == "POST":
            calls.append((re.match(r"\w+ (\w+)", request.post_data_json["query"])[1], request))

    page.on("request", collect)
    return calls


def test_a_lesson_arrives_live_and_disturbs_nothing(visit, operator, agent):
    agent.save_all([f"Lesson {n}." for n in range(20)], "LESSON")
    agent.save_all([f"Fact {n}." for n in range(15)])
    page = visit()
    page.get_by_label("Situation").fill("half a sent")
    watched = row(region(page, "Notes"), "Fact 7.")
    button(watched, "Details").click()
    expect(watched).to_contain_text("Origin")
    expect(page.locator("#briefing pre")).to_be_attached()
    page.evaluate("Promise.allSettled(document.getAnimations().map(animation => animation.finished))")
    # The book goes out of view: a row that arrives in view rightly pushes down those below it.
    watched.evaluate("row => row.scrollIntoView()")
    place = watched.bounding_box()["y"]

    operator.request()
    agent.complete(agent.claim(), {"text": "Ask before promising a date.", "importance": 1})
    expect(row(region(page, "Lesson book"), "Ask before promising a date.")).to_contain_text("New")
    expect(region(page, "Reflections")).to_contain_text("Ask before promising a date.")
    expect(button(watched, "Details")).to_be_focused()
    expect(watched).to_contain_text("Origin")
    expect(page.get_by_label("Situation")).to_have_value("half a sent")
    assert watched.bounding_box()["y"] == pytest.approx(place, abs=2)


def test_it_says_when_it_is_offline_and_catches_up_after_a_restart(visit, server, operator, agent):
    erased = agent.save("Soon to be erased.")
    page = visit()
    page.get_by_label("Situation").fill("still typing")
    port = server.http.base_url.port
    server.stop()
    expect(page.locator(".connection")).to_have_text("Offline")
    expect(page.get_by_role("alert").filter(has_text="may be out of date")).to_be_visible()
    button(page, "Archive").click()
    expect(page.locator(".toast")).to_contain_text("The server did not answer")
    expect(note_texts(page)).to_have_text(["Soon to be erased."])

    # On another port, so that the page cannot hear of these changes as they happen.
    server.restart(port=0)
    agent.save("Learned while away.", "LESSON")
    operator.erase(erased["id"])
    server.restart(port=port)
    expect(page.locator(".connection")).to_have_text("Live")
    expect(note_texts(page)).to_have_text(["Learned while away."])
    expect(page.get_by_label("Situation")).to_have_value("still typing")


def test_a_burst_of_changes_causes_few_reads(visit, agent):
    page = visit()
    calls = graphql_calls(page)
    document = "mutation {{ {} }}".format(
        " ".join(f'n{n}: noteSave(note: {{kind: IDEA, text: "Idea {n}."}}) {{ outcome }}' for n in range(100))
    )
    agent(document)
    expect(note_texts(page).first).to_have_text("Idea 99.")
    assert 0 < [name for name, _ in calls].count("Notes") < 50


def test_an_agent_that_is_erased_and_made_again_is_followed(visit, operator):
    page = visit()
    operator('mutation { agentErase(name: "default") }')
    expect(page.get_by_role("heading", name="No agent named")).to_be_visible()
    operator.new_agent("default").save("A fresh start.", "LESSON")
    expect(note_texts(page)).to_have_text(["A fresh start."])


def test_two_thousand_notes_need_no_more_requests_or_bytes_than_a_hundred(new_page, operator):
    answers = []
    for name, size in [("small", 100), ("large", 2_000)]:
        operator.new_agent(name).save_all([f"Fact {n:05}." for n in range(size)], agent=name)
        page = new_page()
        # Without live updates, each read is made exactly once.
        page.route_web_socket("**/graphql", lambda socket: None)
        calls = graphql_calls(page)
        page.goto(f"/agents/{name}#key={operator.key}")
        expect(note_texts(page)).to_have_count(20)
        expect(page.locator(".loading")).to_have_count(0)
        answers.append((sorted(name for name, _ in calls), sum(len(sent.response().body()) for _, sent in calls)))
    (few_calls, few_bytes), (many_calls, many_bytes) = answers
    assert many_calls == few_calls
    assert many_bytes < few_bytes * 1.05  # Longer ids and counts.
