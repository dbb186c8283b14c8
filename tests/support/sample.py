"""An installation with a row in every table, and all that the API shows of it."""

from tests.support.api import NOTE, REFLECTION

EVERYTHING = f"""{{
    settings {{ reflectionHours reflectionMinThoughts }}
    apiKeys {{ nodes {{ id name role createdAt revokedAt agent {{ name }} }} }}
    notes(agent: "ann", filter: {{statuses: [OPEN, KEPT, BROKEN, ARCHIVED]}}) {{
        nodes {{ {NOTE} evidence {{ id }} reflection {{ id }} }} }}
    agent(name: "ann") {{
        id paused selfReflects createdAt settings {{ reflectionHours }} limits {{ name maximum unit }}
        limitChanges {{ nodes {{ name before after keyId createdAt }} }} nextReflection {{ newThoughts since }}
        experience {{ nodes {{ id kind text status succeeded result createdAt settledAt }} }}
        reflections {{ nodes {{ {REFLECTION} experience(first: 9) {{ nodes {{ id }} }} }} }} }}
}}""".replace("recency strength", "")


def populate(operator):
    """Returns a client with the key of the agent `ann`."""
    ann = operator.new_agent("ann")
    operator.revoke(operator.new_key("READER", "ann"))
    operator.set_limit("refund", "99.50", "USD", "ann")
    operator("""mutation { settingsUpdate(changes: {reflectionMinThoughts: 9}) { reflectionHours }
        agentUpdate(name: "ann", paused: true, settings: {reflectionHours: 1.5}) { id } }""")
    old = ann.save("Dana works at Acme", "PERSON", createdAt="2025-11-05T08:30:00.25Z", metadata={"z": 1, "a": ["é"]})
    ann.save("Dana works at Birch", "PERSON", supersedes=[old["id"]], tags=["people"], key="first")
    ann.save("周五之前把报告发给小王", "PROMISE", dueAt="2026-04-01", importance=5)
    move = ann.record("Refunded order 7", "MOVE", status="CONFIRMED", succeeded=False, result="Twice")
    ann.think(2)
    for lessons in ([{"text": "Check for an earlier refund", "evidence": [move]}], []):
        operator.request("ann")
        ann.rate(ann.complete(ann.claim(), *lessons, closing="A quiet day.")["lessons"][0]["id"], bool(lessons))
    ann.think(1)
    operator.request("ann")
    operator.erase(ann.save("The last id, erased")["id"])
    return ann


def everything(operator):
    return operator.post(EVERYTHING).json()["data"]
