"""Both clients must derive the same digests, or a conversation that passes from one to the other is stored twice."""

import json
import random
import subprocess
from datetime import datetime

import pytest

from elysium_client import Client, InvalidError
from elysium_client._conversations import calls
from elysium_client._conversations.methods import read_all
from elysium_client._conversations.shapes import ROLES
from tests.client.shapes import FAILURES, OUTPUTS
from tests.support.servers import environment

pytestmark = pytest.mark.node

SCALARS = [None, True, False, 0, 7, -2.5, 1e-7, 0.00001234, 1e21, "", "yes", 'é"\\\n\x7f\u2028', "🙂", "a\x00\ud800b"]
NAMES = ["a", "B", "type", "text", "cache_control", "__proto__", "\uffee", "🙂", "é"]
LONG_TEXTS = ["🙂" * 100_000, "🙂" * 100_001, "word 🙂" * 40_000, "line\n" * 15_000 + "\n" + "x" * 150_000]


def data(rng, depth=2):
    shape = rng.choice(["scalar", "list", "object"]) if depth else "scalar"
    if shape == "list":
        return [data(rng, depth - 1) for _ in range(rng.randrange(3))]
    if shape == "object":
        return {name: data(rng, depth - 1) for name in rng.sample(NAMES, rng.randrange(5))}
    return rng.choice(SCALARS)


def part(rng):
    return rng.choice(
        [
            rng.choice(SCALARS),
            {"type": rng.choice(["text", "input_text", "output_text", "reasoning"]), "text": rng.choice(SCALARS)},
            {"type": "refusal", "refusal": "No"},
            {"type": "input_audio", "transcript": rng.choice([None, "", "Hi"])},
            {"type": "tool_use", "input": data(rng)},
            {"type": "tool_result", "content": rng.choice([data(rng), [{"type": "text", "text": "18 C"}]])},
        ]
    )


def item(rng):
    heads = [{"role": role} for role in [*ROLES, " User "]]
    heads += [{"type": kind} for kind in ("human", "reasoning", "function_call", "function_call_output")]
    content = rng.choice(["Hello", data(rng), [part(rng) for _ in range(rng.randrange(4))]])
    extras = {
        "name": rng.choice(["Ana", None, 5]),
        "id": rng.choice(["a", "b", 3, "", "__fake_id__"]),
        "timestamp": rng.choice([1_700_000_000, 1_700_000_000_500, "2026-03-01T09:00:00Z", ""]),
        "tool_calls": data(rng),
        "call_id": "call_1",
        "refusal": rng.choice([None, "No"]),
        "audio": {"transcript": "Hi"},
    }
    chosen = dict(rng.sample(list(extras.items()), rng.randrange(3)))
    return rng.choice(heads) | {rng.choice(["content", "content", "parts", "text", "output"]): content} | chosen


def in_python(items):
    try:
        entries = read_all(items)
    except InvalidError as error:
        return error.message
    calls.pair(entries)
    for entry in entries:
        if isinstance(entry.created_at, datetime):
            entry.created_at = entry.created_at.isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return [entry.as_input(entry.own_id) | {"digest": entry.digest(with_id=True)} for entry in entries]


def test_both_clients_read_a_transcript_alike(build):
    rng = random.Random(1)
    cases = [[item(rng), item(rng)] for _ in range(1_000)] + list(FAILURES.values())
    cases += [[{"role": "user", "content": text, "id": "long"}] for text in LONG_TEXTS]
    cases += [[{"role": "tool", "name": "run", "content": one}] for outputs in OUTPUTS.values() for one in outputs]
    output = subprocess.check_output(["node", build / "test/transcribe.js"], input=json.dumps(cases).encode())
    for items, in_typescript in zip(cases, json.loads(output), strict=True):
        assert in_typescript == in_python(items), items


TAKE_TURNS = """
import { json } from "node:stream/consumers";
import { Client } from "./src/index.js";

for (const [key, { situation, added, reply }] of Object.entries(await json(process.stdin))) {
  await new Client().turn(situation, key, (turn) => (turn.add(added), reply), { idempotencyKey: key });
}"""


def test_a_turn_that_one_client_took_is_a_retry_to_the_other(build, server, agent):
    def chat(*roles):
        return [{"role": role, "content": f"Message {at} 🙂"} for at, role in enumerate(roles)]

    def stored():
        return [[one.text for one in memory.messages(key)] for key in turns], len(list(memory.experience()))

    turns = {
        "plain é": {"situation": "Hi", "added": [], "reply": "Hello"},
        "whole": {"situation": "Message 3 🙂", "added": chat("system", "user", "assistant", "user", "assistant")},
        "asked back": {"situation": "Book it", "added": chat("assistant", "user", "assistant"), "reply": "Booked"},
        "long": {"situation": "🙂 word" * 5_000, "added": [], "reply": "Fits"},
        "too long": {"situation": "🙂 word" * 6_000, "added": [], "reply": "Cut"},
    }
    command, variables = ["node", "--input-type=module", "-e", TAKE_TURNS], environment(url=server.url, key=agent.key)
    subprocess.run(command, input=json.dumps(turns), text=True, env=variables, cwd=build, check=True)
    with Client(server.url, agent.key) as memory:
        in_typescript = stored()
        for key, given in turns.items():
            with memory.turn(given["situation"], key, idempotency_key=key) as turn:
                turn.add(given["added"])
                turn.reply = given.get("reply")
        assert stored() == in_typescript
