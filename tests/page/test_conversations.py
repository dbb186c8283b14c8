"""Conversations, and the links between messages and the notes drawn from them."""

import re

import pytest
from playwright.sync_api import expect

from tests.page.parts import button, region, row, submit
from tests.support import extraction

pytestmark = pytest.mark.browser

CHAT = "orders/7 #1 <i>"


def test_a_note_leads_to_its_message_in_a_long_conversation_and_back(visit, server, agent, clock):
    ann = agent.scoped("ann")
    lines = [f"Line {number}" for number in range(100)]
    lines[34] = "I am moving to <b>Porto</b>."
    said = ann.say(*lines, conversation=CHAT)
    extraction.extract(server, extraction.note("Ann lives in Porto.", said[34]))
    agent.say("A long one. " + "word " * 400 + "The end.", conversation=CHAT)
    page = visit()
    button(row(page, "Ann lives in Porto."), "Details").click()
    expect(page.locator(".details blockquote")).to_have_text(lines[34])
    page.get_by_role("link", name=f"In {CHAT}").click()
    page.reload()
    texts, source = page.locator(".message > .text"), page.locator(".message[aria-current]")
    expect(texts).to_have_text(lines[5:64])
    expect(source).to_contain_text(lines[34])
    expect(source).to_be_in_viewport()
    button(page, "Earlier messages").click()
    expect(texts).to_have_text(lines[:35])
    expect(button(page, "Earlier messages")).to_have_count(0)

    source.get_by_role("link", name="Ann lives in Porto.").click()
    expect(region(page, "Note")).to_contain_text("Drawn from a conversation")
    page.get_by_role("link", name="Conversations").click()
    # The latest conversation has the same name, and no scope.
    expect(texts).not_to_contain_text("The end.")
    button(page, "Show all").click()
    expect(texts).to_contain_text("The end.")
    page.get_by_role("link", name="ann 100 messages").click()
    expect(texts).to_have_text(lines[70:])
    ann.say("One more thing", conversation=CHAT)
    expect(texts.last).to_have_text("One more thing")
    # The count is read before the messages, so it can be one refresh behind them.
    expect(region(page, CHAT)).to_contain_text("101 messages")

    button(page, "Erase conversation").click()
    expect(page.get_by_role("dialog")).to_contain_text("101 messages")
    submit(page, "Erase for good")
    expect(page.locator(".conversation")).to_have_count(1)
    assert (ann.messages(CHAT), ann.count(), len(agent.messages(CHAT))) == ([], 0, 1)


def test_a_long_chat_opens_at_its_end_stays_put_and_a_hit_opens_at_its_line(visit, agent):
    lines = [f"Line {number}" for number in range(200)]
    lines[100] = "Filler.\n" * 300 + "The xylocarp is ripe.\n" + "Filler.\n" * 300
    agent.say(*lines)
    page = visit("/agents/default/conversations?conversation=chat")

    def line(text):
        return page.locator(".message > .text").get_by_text(text, exact=True)

    expect(line("Line 199")).to_be_in_viewport()
    place = line("Line 199").bounding_box()["y"]
    agent.say("New 1", "New 2", "New 3", "New 4")
    expect(line("New 4")).to_be_attached()
    assert line("Line 199").bounding_box()["y"] == place
    button(page, "Start").click()
    expect(line("Line 0")).to_be_in_viewport()
    button(page, "End").click()
    expect(line("New 4")).to_be_in_viewport()

    page.get_by_role("link", name="Memory", exact=True).click()
    page.get_by_role("searchbox").fill("xylocarp")
    page.locator(".hit").filter(has_text="is ripe").first.get_by_role("link", name="In chat").click()
    expect(page.locator(".message mark")).to_be_in_viewport()


def test_messages_lead_to_what_they_made_and_settled_whoever_is_picked(visit, server, agent, clock):
    promise = agent.save("Send the lamp.", "PROMISE")
    _, closed, sent = agent.say("", {"role": "USER", "text": "We close on Mondays."}, "I did send the lamp.")
    settled = [{"id": int(promise["id"]), "status": "kept", "sources": [int(sent["id"])]}]
    [drawn] = extraction.extract(server, extraction.note("Closed on Mondays.", closed), settled=settled)
    agent.share(drawn["id"])
    agent.scoped("ann").say("Hello")
    old = {"type": "message", "key": "old", "conversation": "old", "role": "USER", "text": "Oops", "withdrawn": True}
    document = "mutation($records: [JSON!]!) { memoryImport(records: $records) { messages } }"
    agent(document, records=[{**old, "createdAt": clock.ago(days=9)}])
    agent.say({"text": "Long ago.", "createdAt": clock.ago(days=8)}, conversation="old")
    page = visit("/agents/default?scope=ann&shared=1")
    button(row(page, "Closed on Mondays."), "Details").click()
    page.get_by_role("link", name="In chat").click()
    expect(page.locator(".message[aria-current]")).to_contain_text(closed["text"])
    expect(page.locator(".message .hint")).to_have_text("No text. It may be an image or a file.")
    expect(page.locator(".conversation > bdi")).to_have_text(["chat", "old"])
    page.get_by_role("link", name="Settled Send the lamp.").click()
    expect(region(page, "Note")).to_contain_text(re.compile("Settled in.*I did send the lamp."))
    page.goto("/agents/default/conversations?conversation=old")
    expect(page.locator(".message.withdrawn")).to_have_text([re.compile("Withdrawn.*Oops.*not searched")])
