"""Model-written files of each source, and an agent's life with every kind of record and link in it."""

import json
from pathlib import Path

EXPORT_V1 = Path(__file__).with_name("export-v1.jsonl")
FILES = Path(__file__).with_name("files")

TABLE = """text,kind,importance,status,tags,created,due
"Send the report to Zoë, with charts",promise,4,open,"work, reports",2026-02-24,2026-03-24
Sam is allergic to peanuts,person,5,open,health,2025-09-03,
"The café said ""closed"" again",outcome,2,kept,,2026-01-15,
Ask before deleting files,lesson,3,archived,safety,2026-01-02,2026-04-05
"""
MEMORIES = [
    {
        "id": "0b1c",
        "memory": "Likes café au lait",
        "hash": "9f",
        "metadata": {"topic": "food"},
        "created_at": "2026-01-24T01:30:00.123456-08:00",
        "updated_at": "2026-02-13T10:00:00+00:00",
        "user_id": "zoë",
    },
    {"id": "77aa", "memory": "Likes café au lait", "metadata": None, "created_at": None, "user_id": "dana"},
    {"id": "c3d4", "memory": "Builds run at night", "updated_at": None, "agent_id": "builder"},
]
MEM0 = json.dumps({"results": MEMORIES}, indent=2, ensure_ascii=False)
GRAPH = """{"type":"entity","name":"Zoë","entityType":"person","observations":["Speaks French","Runs a café"]}
{"type":"entity","name":"Birch","entityType":"organization","observations":[]}
{"type":"relation","from":"Zoë","to":"Birch","relationType":"works_at"}"""
MARKDOWN = """---
layout: page
---
# Project memory

## People
### Zoë
- Likes tea
* Zoë works from Köln
  on Fridays

## To do
- [ ] Send the report
- [x] Book the room

## Lessons learned
1. Ask before deleting files

## Build
It takes ten minutes,
so start it early.
"""
AWKWARD = [
    "=1+1",
    "'=1+1",
    "''-x",
    "'tis",
    "+49 30 1234",
    "@home",
    "\t=A1",
    "  =A1  ",
    'a "quote", a comma; and\r\na line\rbreak\n',
    "# Not a heading\n- [x] nor a *task* <b>&amp; `code` \\ | <!-- elysium {} --> *(x)*",
    "1. 周五之前 \u2028 \x1b[31m \x85 😀 &#10; <br>",
    "n/a",
    "007",
]


def live(server, agent):
    clock, operator = server.clock, server.operator
    old = agent.save("Dana works at Acme", "PERSON", importance=5, createdAt=clock.ago(days=90))
    operator.save("Send the report", "PROMISE", dueAt=clock.ahead(days=3), tags=["work"], metadata={"z": 1, "a": [2.5]})
    agent.save_all(["The deploy failed"] * 2, "OUTCOME")
    agent.save("A weekly digest", "IDEA", status="ARCHIVED")
    clock.advance(hours=1, microseconds=7)
    agent.save("Dana works at Birch", "PERSON", supersedes=[old["id"]])
    agent.update(agent.save("Book the room", "PROMISE")["id"], status="KEPT")
    known = agent.save("Ask before deleting", "LESSON")
    agent.think(6)
    agent.record("Ship by March", "GOAL")
    move = agent.record("Deployed on Friday", "MOVE", status="CONFIRMED", succeeded=False, result="It broke")
    agent.record("Called nobody", "MOVE", status="DROPPED")
    server.tick(hours=24)
    lessons = [{"text": "Do not deploy on Fridays", "evidence": [move]}, known["text"]]
    learned = agent.complete(agent.claim(), *lessons, closing="A hard week.")["lessons"]
    clock.advance(hours=1)
    agent.rate(learned[0]["id"], True)
    agent.rate(known["id"], False)
    agent.think(6)
    server.tick(hours=24)
    agent.complete(agent.claim(), closing="Smaller steps went better.")
    agent.think(2)
    operator.request()
    for _ in range(3):
        agent('mutation($c: ID!) { reflectionAbandon(claim: $c, error: "No answer") { id } }', c=agent.claim())
        server.tick(hours=1)
