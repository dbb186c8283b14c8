"""Extracting as an agent with a model of its own does."""

import json
import re

from tests.support.api import NOTE

CLAIM = """mutation($key: String, $budget: Int! = 24000) { extractionClaim(idempotencyKey: $key) {
    id expiresAt prompt(maxCharacters: $budget) batch { id scope conversation attempts messages { id text } } } }"""
ANSWER = f"""mutation($claim: ID!, $reply: String!) {{ extractionAnswer(claim: $claim, reply: $reply) {{
    outcome archived {{ id }} note {{ {NOTE} scope key extracted dueDate pinned expiresAt sources {{ id }} }} }} }}"""
ABANDON = 'mutation($claim: ID!) { extractionAbandon(claim: $claim, error: "No answer") }'
RENEW = "mutation($claim: ID!) { extractionRenew(claim: $claim) { expiresAt } }"
RETRY = "mutation($batch: ID) { extractionRetry(batch: $batch) }"
SWITCH = """mutation($on: Boolean, $own: Boolean) {
    agentUpdate(name: "default", extracts: $on, selfReflects: $own) { extracts } }"""


def reply(*notes, settled=(), forget=()):
    return json.dumps({"notes": notes, "settled": list(settled), "forget": forget})


def note(text, *sources, kind="person", **fields):
    """`sources` are messages."""
    return {"text": text, "kind": kind, "sources": [int(message["id"]) for message in sources], **fields}


def claim(api, **variables):
    return api(CLAIM, **variables)


def answer(api, claim, *notes, **lists):
    """Returns the notes."""
    return [saved["note"] for saved in api(ANSWER, claim=claim["id"], reply=reply(*notes, **lists))]


def extract(server, *notes, **lists):
    """Wait out the quiet minute, and answer the next batch."""
    server.clock.advance(minutes=1)
    return answer(server.operator, claim(server.operator), *notes, **lists)


def batch_texts(claim):
    return [message["text"] for message in claim["batch"]["messages"]]


def new_messages(prompt):
    """The id and the text of each message that a prompt asks about."""
    lines = re.findall(
        r"^- \[id (\d+), (?:user|assistant|tool|system)\b.*?\] (\".*)$", prompt.partition("\n## New messages")[2], re.M
    )
    return [{"id": id, "text": json.loads(text)} for id, text in lines]


def progress(api):
    document = """{ agent { extraction { backlog { waiting held setAside } lastError pausedUntil promptTokens
        completionTokens setAside { nodes { id scope conversation size attempts lastError } } } } }"""
    return api(document)["extraction"]


def backlog(api):
    """Waiting, held and set aside."""
    return tuple(progress(api)["backlog"].values())
