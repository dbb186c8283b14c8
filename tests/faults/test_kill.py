import itertools
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support.waiting import eventually

NOTES = """query($after: String) {
    notes(first: 100, after: $after) { nodes { text } pageInfo { hasNextPage endCursor } } }"""


def every_text(api):
    page = {"pageInfo": {"hasNextPage": True, "endCursor": None}}
    while page["pageInfo"]["hasNextPage"]:
        page = api(NOTES, after=page["pageInfo"]["endCursor"])
        yield from (note["text"] for note in page["nodes"])


@pytest.mark.slow
def test_kill_9_loses_and_doubles_nothing(spawn, times):
    """The server runs its own Meilisearch, which goes down with it."""
    server = spawn(meili_url=None, meili_key=None, tick_seconds=0.1)
    operator, rng, numbers = server.operator, random.Random(9), itertools.count(100_000)
    saved, completed = [], {}

    def until_killed(make_step):
        """Returns the step whose answer never came, for the client to send again."""
        for step in make_step():
            try:
                step()
            except httpx.TransportError:
                return step
        raise AssertionError("the steps ran out")

    def saves():
        for n in numbers:
            # Outcomes are never folded, so only the idempotency key keeps a retry from doubling one.
            yield lambda n=n: saved.append(operator.save(f"Parcel {n} arrived", "OUTCOME", key=f"save-{n}")["text"])

    def reflections(agent):
        for n in numbers:
            claim, lessons = [], [f"Lesson {n} a", f"Lesson {n} b"]
            yield lambda: operator.request(agent)
            yield lambda claim=claim: claim.append(operator.claim(agent))
            yield lambda claim=claim, lessons=lessons: completed.update(
                {operator.complete(claim[0], *lessons)["id"]: lessons}
            )

    kills = times(3, 50)
    for round in range(kills):
        operator.new_agent(f"agent-{round}")
        before = len(saved), len(completed)
        with ThreadPoolExecutor(4) as pool:
            work = [
                pool.submit(until_killed, steps) for steps in [saves] * 3 + [lambda r=round: reflections(f"agent-{r}")]
            ]
            eventually(lambda before=before: len(saved) > before[0] and len(completed) > before[1])
            time.sleep(rng.uniform(0, 0.3))  # Varies where the kill lands.
            server.kill()
        server.start()
        for unanswered in work:
            unanswered.result()()

    assert Counter(every_text(operator)) == Counter(saved)
    stored = {}
    for round in range(kills):
        for reflection in operator.reflections(f"agent-{round}"):
            if reflection["status"] == "COMPLETED" or reflection["lessons"]:
                stored[reflection["id"]] = [lesson["text"] for lesson in reflection["lessons"]]
    assert stored == completed
    server.settle()
    assert [text for text in saved if operator.find(text.split()[1]) != [text]] == []
    print(f"\n{kills} kills: {len(saved):,} notes and {len(completed):,} reflections acknowledged, each stored once")
