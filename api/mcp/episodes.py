"""The messages and the experience that `recall` shows after the notes."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo

from models import days
from models.quoting import quoted
from search.briefing.episodes import SHORT_REPLY

FIELDS = """messages @include(if: $episodes) { message { conversation role speaker text createdAt previous { text } } }
    experience @include(if: $episodes) { experience { id kind status succeeded text result createdAt settledAt } }"""
MAX_EXPERIENCE = 5
# The messages of one result share about this many characters, and none takes more than `MAX_WIDTH`.
MESSAGE_CHARACTERS = 8_000
MAX_WIDTH = 2_000
MIN_WIDTH = 400


def lines(found: Mapping[str, Any], zone: ZoneInfo) -> list[str]:
    messages = [hit["message"] for hit in found.get("messages", ())][: MESSAGE_CHARACTERS // MIN_WIDTH]
    width = min(MESSAGE_CHARACTERS // max(len(messages), 1), MAX_WIDTH)
    sections = {
        "Said in conversations:": [_message(message, zone, width) for message in messages],
        "Experience:": [_experience(hit["experience"], zone) for hit in found.get("experience", ())[:MAX_EXPERIENCE]],
    }
    return [line for heading, entries in sections.items() if entries for line in (heading, *entries)]


def _message(message: Mapping[str, Any], zone: ZoneInfo, width: int) -> str:
    """It has no id, which a model could mistake for a note's."""
    speaker = message["role"].lower() + (f" {quoted(message['speaker'], SHORT_REPLY)}" if message["speaker"] else "")
    facts = f"{speaker}, {_day(message['createdAt'], zone)}, in {quoted(message['conversation'], SHORT_REPLY)}"
    before = (message["previous"] or {}).get("text", "").strip() if len(message["text"]) <= SHORT_REPLY else ""
    return f"- [{facts}] {quoted(message['text'], width)}" + (f" In reply to: {quoted(before, 200)}" if before else "")


def _experience(one: Mapping[str, Any], zone: ZoneInfo) -> str:
    outcome = {True: "succeeded", False: "FAILED", None: one["status"].lower()}[one["succeeded"]]
    facts = f"id {one['id']}, {one['kind'].lower()}, {outcome}, {_day(one['settledAt'] or one['createdAt'], zone)}"
    result = f" Result: {quoted(one['result'], MIN_WIDTH)}" if one["result"] else ""
    return f"- [{facts}] {quoted(one['text'], MIN_WIDTH)}{result}"


def _day(time: str, zone: ZoneInfo) -> str:
    return f"{days.local(datetime.fromisoformat(time), zone):%Y-%m-%d}"
