"""One agent's 45 days, through the API."""

import random

import pytest

from tests.support.api import ids

LESSONS = "subscription($after: ID) { lessonAdded(after: $after) { id } }"


@pytest.mark.slow
@pytest.mark.sqlite_only
def test_45_days(server, agent, operator, clock):
    rng = random.Random(45)
    operator.set_limit("refund", 100, "USD")
    open_promises, learned, heard, thoughts = set(), [], [], []

    def live(day):
        for hour in range(6):
            document = """mutation($s: String!) {
                thoughtOpen(situation: $s) { thought { id } briefing { openPromises { id } } } }"""
            opened = agent(document, s=f"A customer asks about order {day}{hour}")
            assert set(ids(opened["briefing"]["openPromises"])) == open_promises
            thoughts.append(opened["thought"]["id"])
        open_promises.add(agent.save(f"Answer ticket {day}", "PROMISE", dueAt=clock.ahead(days=2))["id"])
        if rng.random() < 0.7:
            settled = min(open_promises, key=int)
            open_promises.remove(agent.update(settled, status=rng.choice(["KEPT", "KEPT", "BROKEN"]))["id"])
        server.tick(hours=24)

    def reflect(day):
        lessons = [] if day % 5 == 4 else [f"On day {day}, rule {n} held" for n in range(rng.randint(1, 4))]
        inputs = [{"text": text, "importance": rng.randint(1, 5), "evidence": thoughts[-1:]} for text in lessons]
        reflection = agent.complete(agent.claim(), *inputs, closing=f"Day {day} went by.")
        assert [lesson["text"] for lesson in reflection["lessons"]] == (lessons or [f"Day {day} went by."])
        learned.extend(ids(reflection["lessons"]))
        assert len(agent.lessons()) == min(len(learned), 60)

    with agent.subscribe("subscription { reflectionDue { status } }") as woken:
        for start in range(0, 45, 9):
            for day in range(start, start + 4):  # Nobody listens for lessons on these days.
                live(day)
                assert woken() == {"status": "PENDING"}
                reflect(day)
            with agent.subscribe(LESSONS, after=heard[-1] if heard else "0") as lesson:
                for day in range(start + 4, start + 9):
                    live(day)
                    assert woken() == {"status": "PENDING"}
                    reflect(day)
                    heard.extend(lesson()["id"] for _ in learned[len(heard) :])

    assert heard == learned
    assert agent.count(kinds=["LESSON"], statuses=["ARCHIVED"]) == len(learned) - 60 > 0
    periods = agent("{ agent { reflections(first: 50) { nodes { experience { nodes { id } } } } } }")["reflections"][
        "nodes"
    ]
    assert [id for period in reversed(periods) for id in ids(period["experience"]["nodes"])] == thoughts
    assert agent.briefing()["limits"] == [{"name": "refund", "maximum": "100", "unit": "USD"}]
