"""One agent's settings: pausing, its time zone, limits, extraction and webhooks."""

import re
from contextlib import closing
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.page.parts import button, lose_the_next_answer, region, row, submit
from tests.scheduler.endpoint import Response
from tests.support import extraction
from tests.webhooks.receiver import Receiver

pytestmark = pytest.mark.browser

SETTINGS = "/agents/default/settings"
# What is typed as a number, and how it is read. None is a refusal.
NUMBERS = {
    "12.50": "12.50",
    " 12,50 ": "12.50",
    ",5": "0.5",
    "0,125": "0.125",
    "1250,000": "1250.000",
    "1,250.50": "1250.50",
    "1.250,50": "1250.50",
    "1,000,000": "1000000",
    "1\u202f250,5": "1250.5",
    "1'250": "1250",
    "\uff11\uff12": "12",
    "1.000.000": "1000000",
    "0.125": "0.125",
    "1.1250": "1.1250",
    "1,250": None,
    "1.250": None,
    "1,2,3": None,
    "12 50": None,
    "-1": None,
    "$5": None,
    ".": None,
}
READ_NUMBERS = """async (typed) => {
    const { decimal } = await import("/static/js/ui/numbers.js");
    return typed.map((text) => { try { return decimal("maximum", text) } catch { return null } });
}"""


def test_pausing_and_the_time_zone(visit, operator):
    page = visit(SETTINGS)
    button(page, "Pause").click()
    expect(button(page, "Resume")).to_be_visible()
    button(region(page, "Time zone"), "Change…").click()
    # A browser suggests only what contains the field's text, so the present zone must not fill it.
    expect(page.get_by_role("dialog").get_by_label("Time zone")).to_be_empty()
    expect(page.locator("datalist option[value='Europe/Lisbon']")).to_have_count(1)
    expect(submit(page, "Save", **{"Time zone": "Lisbon"}).get_by_role("alert")).to_contain_text("IANA")
    submit(page, "Save", **{"Time zone": "Europe/Lisbon"})
    expect(region(page, "Time zone")).to_contain_text("Europe/Lisbon")
    assert operator("{ agent { paused timeZone } }") == {"paused": True, "timeZone": "Europe/Lisbon"}


def test_a_limit_changes_only_as_it_was_typed_and_its_log_says_how(visit, operator):
    page = visit(SETTINGS)
    limit = row(region(page, "Limits"), "refund")
    button(page, "Add limit").click()
    dialog = submit(page, "Save limit", Name="refund", Maximum="5,000", Unit="JPY")
    expect(dialog.get_by_role("alert")).to_contain_text("Maximum could mean 5000 or 5. Type")
    submit(page, "Save limit", Maximum="5000")
    for changes in ({"Unit": "USD"}, {}):
        button(limit, "Change").click()
        expect(submit(page, "Save limit", **changes)).to_have_count(0)
        expect(limit).to_contain_text("5000 USD")

    button(page, "Add limit").click()
    expect(submit(page, "Save limit", Name="refund", Maximum="9").get_by_role("alert")).to_contain_text("exists")
    expect(submit(page, "Save limit", Name="Refund").get_by_role("alert")).to_contain_text("differs only in case")
    submit(page, "Cancel")
    button(limit, "Change").click()
    operator.set_limit("refund", "40", "USD")
    submit(page, "Save limit", Unit="EUR")
    expect(limit).to_contain_text("40 EUR")
    button(limit, "Change").click()
    submit(page, "Save limit", Maximum="12,50")
    expect(limit).to_contain_text("12.50 EUR")
    assert not operator('{ limitCheck(name: "refund", amount: "13") { allowed } }')["allowed"]
    button(limit, "Remove").click()
    submit(page, "Remove limit")
    expect(region(page, "Changes to limits").locator("td:nth-child(2)")).to_have_text(
        [
            "Removed, was 12.50 EUR",
            "40 EUR → 12.50 EUR",
            "40 USD → 40 EUR",
            "5000 USD → 40 USD",
            "5000 JPY → 5000 USD",
            "Set to 5000 JPY",
        ]
    )
    assert dict(zip(NUMBERS, page.evaluate(READ_NUMBERS, list(NUMBERS)), strict=True)) == NUMBERS


def test_a_batch_that_was_set_aside_is_shown_and_retried(visit, agent, clock):
    agent.scoped("user:ann").say("I moved to Porto.", "Noted.", conversation="moving")
    for _ in range(3):
        clock.advance(hours=1)
        agent(extraction.ABANDON, claim=extraction.claim(agent)["id"])
    section = region(visit(SETTINGS), "Extraction")
    expect(section).to_contain_text(re.compile("0 messages waiting.*elysium extraction run.*2 messages set aside"))
    expect(row(section, "moving")).to_contain_text(re.compile("user:ann.*No answer"))
    button(section, "Retry").click()
    expect(section).to_contain_text("2 messages waiting")
    assert extraction.backlog(agent) == (2, 0, 0)


@pytest.fixture
def receiver():
    with closing(Receiver()) as receiver:
        yield receiver


@pytest.mark.own_server(webhook_private_hosts="127.0.0.1")
def test_a_webhook_is_made_with_its_secret_shows_its_failures_and_is_removed(visit, operator, receiver, clock):
    clock.now = datetime.now(UTC)  # The library refuses a time that is five minutes off.
    page = visit(SETTINGS)
    button(page, "Add webhook").click()
    dialog = page.get_by_role("dialog")
    for event in dialog.get_by_role("checkbox").all():
        event.uncheck()
    expect(submit(page, "Create webhook", Address=receiver.url).get_by_role("alert")).to_contain_text("at least one")
    dialog.get_by_label("Lesson added").check()
    lose_the_next_answer(page, "CreateWebhook")
    expect(submit(page, "Create webhook").get_by_role("alert")).to_contain_text("did not answer")
    secret = submit(page, "Create webhook").get_by_role("group", name="Secret").locator("pre").text_content()
    submit(page, "Done")

    receiver.answer = Response(b"", 503)
    operator.save("Mind the gap.", "LESSON")
    webhook = row(region(page, "Webhooks"), receiver.url)
    button(webhook, "Deliveries").click()
    expect(dialog).to_contain_text(re.compile("Lesson added.*Pending.*Mind the gap.*503.*1 attempt so far. Next try"))
    [request] = receiver.requests
    assert Webhook(secret).verify(request.content, request.headers)["type"] == "lesson.added"
    submit(page, "Close")
    expect(webhook).to_contain_text(re.compile("Failing.*503.*Lesson added"))
    button(webhook, "Test").click()
    expect(page.locator(".toast")).to_contain_text("The receiver answered HTTP 503.")
    receiver.answer = Response(b"", 410)
    operator.save("Mind the step.", "LESSON")
    expect(webhook).to_contain_text("Off until a test succeeds")
    receiver.answer = Response(b"")
    button(webhook, "Test").click()
    expect(webhook.locator(".bad")).to_have_count(0)
    button(webhook, "Remove").click()
    submit(page, "Remove webhook")
    expect(region(page, "Webhooks")).to_contain_text("No webhooks")


def test_instructions_and_retention_are_set_and_cleared(visit, operator):
    page, settings = visit("/agents/default/settings"), "{ agent { extractionInstructions retentionDays } }"
    button(page, "Edit instructions…").click()
    submit(page, "Save", Instructions="Never note <health>.")
    expect(region(page, "Extraction")).to_contain_text("Never note <health>.")
    button(page, "Set retention…").click()
    expect(submit(page, "Save", Days="1.5").get_by_role("alert")).to_contain_text("Days must be a whole number")
    submit(page, "Save", Days="30")
    expect(region(page, "Retention")).to_contain_text("deleted after 30 days")
    assert operator(settings) == {"extractionInstructions": "Never note <health>.", "retentionDays": 30}
    for opener, label in (("Edit instructions…", "Instructions"), ("Set retention…", "Days")):
        button(page, opener).click()
        expect(submit(page, "Save", **{label: ""})).to_have_count(0)
    assert operator(settings) == {"extractionInstructions": None, "retentionDays": None}
