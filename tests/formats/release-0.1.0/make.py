"""Writes the other files of this folder. README.md says how to run it."""

import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from graphql import build_client_schema, get_introspection_query, print_schema

from search.config import SearchConfig
from tests.support.api import Api
from tests.support.sample import EVERYTHING, populate
from tests.support.servers import elysium

HERE = Path(__file__).parent
SAVED = "{ outcome note { id text } archived { id } }"
DOCUMENTS = {
    "noteSave": ("$note: NoteInput!", "note: $note", SAVED),
    "notesSave": ("$notes: [NoteInput!]!", "notes: $notes", SAVED),
    "lessonSave": ("$lesson: LessonInput!, $claim: ID", "lesson: $lesson, claim: $claim", SAVED),
    "lessonRate": ("$id: ID!, $helpful: Boolean!", "id: $id, helpful: $helpful", "{ id }"),
    "thoughtOpen": ("$situation: String!", "situation: $situation", "{ thought { id text } }"),
    "experienceRecord": ("$experience: ExperienceInput!", "experience: $experience", "{ id text }"),
}


def keyed_requests(operator, ann):
    """Each mutation that takes an idempotency key, with the fewest fields and with all of them."""
    requests = []

    def send(field, **variables):
        declared, passed, selection = DOCUMENTS[field]
        query = f"mutation($key: String, {declared}) {{ {field}(idempotencyKey: $key, {passed}) {selection} }}"
        variables["key"] = f"retry-{len(requests)}"
        answer = ann(query, **variables)
        requests.append({"field": field, "query": query, "variables": variables, "answer": answer})
        return answer

    def outdated():
        return [ann.save("The ferry leaves at noon")["id"]]

    full = {"kind": "PROMISE", "importance": 4, "status": "KEPT", "tags": ["b", "Ä"], "metadata": {"z": [1.5], "a": 2}}
    full |= {"dueAt": "2026-04-01T09:00:00+09:00", "createdAt": "2026-01-02T03:04:05.678Z"}
    rained = {"kind": "OUTCOME", "text": "It rained"}
    send("noteSave", note=rained)
    send("noteSave", note={**full, "text": "Book the café", "supersedes": outdated()})
    send("notesSave", notes=[rained, {**full, "text": "Book the hall", "supersedes": outdated()}])
    send("thoughtOpen", situation="A parcel is late")
    send("experienceRecord", experience={"kind": "GOAL", "text": "Ship on time"})
    move = {"kind": "MOVE", "text": "Sent it by sea", "status": "CONFIRMED", "succeeded": False, "result": "Slow"}
    cited = {"importance": 5, "evidence": [send("experienceRecord", experience=move)["id"]]}
    for claim in (None, ann.claim()):
        when = "in a reflection" if claim else "at work"
        lesson = send("lessonSave", claim=claim, lesson={"text": f"Ask early {when}"})["note"]["id"]
        send("lessonSave", claim=claim, lesson={**cited, "text": f"Use air mail {when}", "supersedes": outdated()})
        send("lessonRate", id=lesson, helpful=bool(claim))
    ann.complete(claim, closing="Parcels were late.")
    operator.request("ann")
    return requests


def test_make(start):
    server = start(operator_key=None, embedding_model=SearchConfig().embedding_model)
    operator = Api(server.http, (server.data_dir / "operator.key").read_text().strip())
    ann = populate(operator)
    ann.save("The flight to Tokyo leaves at six")
    requests = keyed_requests(operator, ann)
    server.settle()

    query = " ".join(EVERYTHING.split())
    keys = {"operator": operator.key, "ann": ann.key}
    expected = {"query": query, "keys": keys, "data": operator.post(query).json()["data"]}
    for name, content in (("expected", expected), ("requests", requests)):
        (HERE / f"{name}.json").write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n")
    (HERE / "export.jsonl").write_text(elysium("export", "--agent", "ann", data_dir=server.data_dir).stdout)
    schema = build_client_schema(operator.post(get_introspection_query(descriptions=False)).json()["data"])
    (HERE / "schema.graphql").write_text(print_schema(schema) + "\n")

    server.stop()
    with closing(sqlite3.connect(server.data_dir / "elysium.db")) as connection:
        (HERE / "sqlite.sql").write_text("\n".join(connection.iterdump()) + "\n")
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--outdir", HERE, "client"], check=True)
