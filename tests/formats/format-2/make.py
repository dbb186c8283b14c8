"""Writes the other files of this folder. README.md says how to run it."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from elysium_client import Client
from tests.support import extraction
from tests.support.api import MESSAGE, NOTE, REFLECTION
from tests.support.sample import populate
from tests.support.servers import MODEL, elysium
from tests.support.waiting import eventually
from tests.webhooks import receiver as webhooks

HERE = Path(__file__).parent
# All is written before the moment at which the clock of a test starts.
START = datetime(2026, 3, 2, 6, tzinfo=UTC)
MEMORY = f"""
    NAME: agent(name: "NAME") {{
        id paused selfReflects extracts timeZone createdAt settings {{ reflectionHours }}
        limits {{ name maximum unit }} limitChanges {{ nodes {{ name before after keyId createdAt }} }}
        nextReflection {{ newThoughts since }} extraction {{ backlog {{ waiting held setAside }} }}
        scopes {{ nodes {{ name lastActiveAt noteCount openPromiseCount }} }}
        experience(allScopes: true) {{ nodes {{ id scope kind text status succeeded result createdAt settledAt }} }}
        reflections(first: 9) {{ nodes {{ {REFLECTION} experience(first: 20) {{ nodes {{ id }} }} }} }} }}
    NAMENotes: notes(agent: "NAME", allScopes: true, first: 40, filter: {{statuses: [OPEN, KEPT, BROKEN, ARCHIVED]}}) {{
        nodes {{ {NOTE} scope key extracted dueDate overdueAt evidence {{ id }} sources {{ id }} reflection {{ id }}
            trackRecord {{ shown succeeded failed }} history(last: 5) {{ version text status since until }} }} }}
    NAMEConversations: conversations(agent: "NAME", allScopes: true, first: 9) {{
        nodes {{ name scope messageCount lastActiveAt lastMessage {{ {MESSAGE} }} }} }}"""
QUERY = f"""{{
    settings {{ reflectionHours reflectionMinThoughts }}
    apiKeys {{ nodes {{ id name role scope mayErase createdAt revokedAt agent {{ name }} }} }}
    webhooks(agent: "shop") {{ id events createdAt deliveries {{ nodes {{ event noteId status attempts }} }} }}
    {MEMORY.replace("NAME", "ann")} {MEMORY.replace("NAME", "shop")}
}}""".replace("recency strength", "")
SAVED = "{ outcome note { id text } archived { id } }"
DOCUMENTS = {
    "noteSave": ("$note: NoteInput!, $scope: String", "note: $note, scope: $scope", SAVED),
    "notesSave": ("$notes: [NoteInput!]!, $scope: String", "notes: $notes, scope: $scope", SAVED),
    "lessonSave": ("$lesson: LessonInput!, $scope: String", "lesson: $lesson, scope: $scope", SAVED),
    "lessonRate": ("$id: ID!, $helpful: Boolean!", "id: $id, helpful: $helpful", "{ id }"),
    "thoughtOpen": (
        "$situation: String!, $scope: String",
        "situation: $situation, scope: $scope",
        "{ thought { id } }",
    ),
    "experienceRecord": ("$e: ExperienceInput!, $scope: String", "experience: $e, scope: $scope", "{ id text }"),
    "messagesAdd": (
        "$chat: String!, $messages: [MessageInput!]!, $scope: String",
        "conversation: $chat, messages: $messages, scope: $scope",
        "{ id text }",
    ),
}
MEM0 = {
    "results": [
        {"id": "m1", "memory": "Is allergic to peanuts", "user_id": "cat", "created_at": "2026-01-05T10:00:00Z"},
        {"id": "m2", "memory": "Answers are kept brief", "agent_id": "shop", "created_at": "2026-01-06T10:00:00Z"},
    ]
}


class Shop:
    """The agent that has scopes. `requests` holds each mutation that it sent with an idempotency key."""

    def __init__(self, server):
        self.server, self.operator, self.requests = server, server.operator, []
        self.api = self.operator.new_agent("shop")
        self.bound = self.operator.new_key("AGENT", "shop", scope="bob", may_erase=True)
        self.operator('mutation { agentUpdate(name: "shop", timeZone: "Asia/Tokyo", extracts: true) { id } }')
        self.operator.set_limit("discount", "15", "%", "shop")

    def send(self, field, **variables):
        declared, passed, selection = DOCUMENTS[field]
        query = f"mutation($key: String, {declared}) {{ {field}(idempotencyKey: $key, {passed}) {selection} }}"
        variables["key"] = f"retry-{len(self.requests)}"
        answer = self.api(query, **variables)
        self.requests.append({"field": field, "query": query, "variables": variables, "answer": answer})
        return answer

    def save_notes(self, folder):
        self.api.update(self.api.save("The shop opens at eight")["id"], text="The shop opens at nine")
        self.operator.save("Returns are free for thirty days", agent="shop", key="policy", tags=["returns"])
        sale = self.send("noteSave", note={"kind": "WORLDVIEW", "text": "The winter sale is on"})["note"]
        self.api.update(sale["id"], status="ARCHIVED")
        promise = {"kind": "PROMISE", "text": "Send the spring catalogue", "dueAt": "2026-04-01", "importance": 4}
        late = {"kind": "PROMISE", "text": "Ring back about the lamp", "dueAt": "2026-03-02T06:01:30Z"}
        self.send("notesSave", notes=[promise, late], scope="bob")
        plan = {"kind": "PERSON", "text": "Is on the gold plan", "key": "plan", "tags": ["crm"], "metadata": {"n": 7}}
        self.send("noteSave", note=plan, scope="april")
        (folder / "notes.jsonl").write_text('{"text": "The warehouse is in Rotterdam", "kind": "WORLDVIEW"}\n')
        (folder / "mem0.json").write_text(json.dumps(MEM0))
        for name in ("notes.jsonl", "mem0.json"):
            self.api.command("import", str(folder / name))

    def converse(self):
        said = self.api.say("My biopsy came back positive", "I am sorry.", "I live in Lyon and drive a Fiat")
        kept = extract(
            self.server,
            self.api,
            extraction.note("The user's biopsy came back positive", said[0]),
            extraction.note("The user lives in Lyon", said[2]),
            extraction.note("The user drives a Fiat", said[2]),
            extraction.note("The shop opens at nine", said[1], kind="worldview"),
        )
        self.operator.update(kept[1]["id"], text="The user lives near Lyon")
        self.api.save("The user drives a Volvo", "PERSON", supersedes=[kept[2]["id"]])
        first = {"role": "USER", "text": "I am vegetarian", "speaker": "April", "externalId": "a-1"}
        second = {"role": "TOOL", "text": "Menu updated", "payload": {"ok": True}, "createdAt": "2026-03-02T06:02:00Z"}
        said = self.send("messagesAdd", chat="order", messages=[first, second], scope="april")
        extract(self.server, self.api, extraction.note("April is vegetarian", said[0]))

    def reflect(self):
        failed = {"kind": "MOVE", "status": "CONFIRMED", "succeeded": False}
        call = self.send(
            "experienceRecord", e={**failed, "text": "Called April at home", "result": "Upset"}, scope="april"
        )
        parcel = self.api.scoped("bob").record("Sent the parcel of Tobias Gruber by sea", **failed)
        self.api.record("Counted the stock", "EXPERIMENT", status="CONFIRMED", succeeded=True)
        by_hand = self.send("lessonSave", lesson={"text": "Confirm the address before shipping"})["note"]
        self.send("lessonRate", id=by_hand["id"], helpful=True)
        self.send("lessonSave", lesson={"text": "Offer the small size first", "importance": 4}, scope="april")
        outdated = self.operator.save("Ship everything by sea", "LESSON", agent="shop")
        self.operator.request("shop")
        self.api.complete(
            self.api.claim(),
            {"text": "Never call April at home about her test", "evidence": [call["id"]], "importance": 5},
            {"text": "Tobias Gruber wants air mail", "evidence": [parcel]},
            {"text": "Ship urgent parcels by air", "supersedes": [outdated["id"]]},
            by_hand["text"],
            closing="Two customers were let down.",
        )
        self.server.clock.advance(hours=1)
        self.api.scoped("april").record("Wrote a letter in place of a call", "MOVE", status="CONFIRMED", succeeded=True)
        self.operator.request("shop")
        self.api.complete(self.api.claim(), closing="Letters work better than calls.")

    def leave_unstudied(self):
        self.server.clock.advance(hours=1)
        self.send("thoughtOpen", situation="Confirm the address of a gift before shipping", scope="april")
        self.send("experienceRecord", e={"kind": "GOAL", "text": "Answer within a day"})
        with (
            Client(self.server.url, self.bound.key) as memory,
            memory.turn("Please confirm my address before shipping", "support", idempotency_key="turn") as turn,
        ):
            turn.reply, turn.succeeded = "It is 12 Larch Close.", True
        self.operator.request("shop")


def extract(server, api, *notes):
    server.clock.advance(minutes=1)
    return extraction.answer(api, extraction.claim(api), *notes)


def fill(server, receiver, folder):
    """Returns the keys, and what the release answered."""
    operator = server.operator
    ann = populate(operator)
    operator('mutation { agentUpdate(name: "ann", extracts: true) { id } }')
    [said] = ann.say("My flight to Tokyo leaves at six")
    extract(server, ann, extraction.note("The flight to Tokyo leaves at six", said, kind="thread"))

    shop = Shop(server)
    webhook, _ = webhooks.create(operator, receiver.url, "PROMISE_DUE", agent="shop")
    shop.save_notes(folder)
    server.tick(minutes=1)
    eventually(lambda: [one["status"] for one in webhooks.deliveries(operator, webhook)] == ["DELIVERED"])
    shop.converse()
    shop.reflect()
    shop.leave_unstudied()
    server.settle()
    query = " ".join(QUERY.split())
    answer = operator.post(query).json()
    assert "errors" not in answer, answer
    return (ann.key, {"agent": shop.api.key, "bob": shop.bound.key}), (query, answer["data"], shop.requests)


def test_make(start, postgres, clock, tmp_path):
    settings = {"embedding_model": MODEL, "webhook_private_hosts": "127.0.0.1"}
    with closing(webhooks.Receiver()) as receiver:
        clock.now = START
        server = start(**settings)
        sqlite_keys, answers = fill(server, receiver, tmp_path)
        for name in ("ann", "shop"):
            exported = elysium("export", "--agent", name, url=server.url, key=server.operator.key)
            (HERE / f"export-{name}.jsonl").write_text(exported.stdout)
        server.stop()
        with closing(sqlite3.connect(server.data_dir / "elysium.db")) as connection:
            (HERE / "sqlite.sql").write_text("\n".join(connection.iterdump()) + "\n")

        clock.now = START
        url = postgres.new_database()
        server = start(database_url=url, **settings)
        postgres_keys, same = fill(server, receiver, tmp_path)
        server.stop()
    dump = postgres.client("pg_dump", "--no-owner", "--inserts", url).splitlines()
    (HERE / "postgres.sql").write_text(
        "".join(f"{line}\n" for line in dump if line and not line.startswith(("--", "\\")))
    )

    assert same == answers
    query, data, requests = answers
    keys = {"sqlite": sqlite_keys[0], "postgres": postgres_keys[0]}
    shop_keys = {"sqlite": sqlite_keys[1], "postgres": postgres_keys[1]}
    expected = {"query": query, "keys": keys, "shopKeys": shop_keys, "data": data}
    for name, content in (("expected", expected), ("requests", requests)):
        (HERE / f"{name}.json").write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n")
