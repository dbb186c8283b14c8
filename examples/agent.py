"""An agent that thinks, promises, reflects, and then acts on its lesson.

It quotes delivery dates for a workshop. It trusts the catalogue, breaks its promises, learns by how much the catalogue
is out, and keeps the next one. Plain rules stand in for a language model, so that it runs anywhere.

    ELYSIUM_KEY=<an operator key> python examples/agent.py
"""

import re
import secrets
from datetime import UTC, datetime, timedelta

from elysium_client import Briefing, Client, Conclusion, LessonInput, ReflectionClaim

CATALOGUE_DAYS = 3
# Each order, and the days that it really takes.
FIRST_DAY = [("Ada", 5), ("Bao", 4), ("Cleo", 5), ("Dara", 3), ("Emil", 5), ("Faye", 4)]
SECOND_DAY = [("Gus", 5)]


def decide(briefing: Briefing) -> tuple[int, str | None]:
    """The days to quote, and the id of the lesson followed. A real agent gives the briefing's text to its model."""
    for lesson in briefing.lessons:
        if margin := re.search(r"add (\d+) days", lesson.text):
            return CATALOGUE_DAYS + int(margin[1]), lesson.id
    return CATALOGUE_DAYS, None


def take_order(memory: Client, customer: str, days_taken: int) -> None:
    opened = memory.think(f"{customer} asks for a delivery date.")
    days, lesson = decide(opened.briefing)
    due = datetime.now(UTC) + timedelta(days=days)
    promise = memory.remember(f"Deliver {customer}'s order within {days} days.", "PROMISE", due_at=due).note

    kept = days_taken <= days
    memory.update(promise.id, status="KEPT" if kept else "BROKEN")
    memory.settle(opened.thought.id, f"I quoted {days} days and it took {days_taken}.", succeeded=kept)
    if lesson:
        memory.rate(lesson, helpful=kept)
    print(f"{customer}: promised {days} days, took {days_taken}: {'kept' if kept else 'broken'}")


def reflect(memory: Client, claim: ReflectionClaim) -> Conclusion:
    """A real agent returns its model's answer to `claim.prompt`."""
    failures = [one for one in memory.studied(claim.reflection.id) if one.succeeded is False]
    longest = max(int(days) for one in failures for days in re.findall(r"took (\d+)", one.result or ""))
    advice = f"When quoting a delivery date, add {longest - CATALOGUE_DAYS} days to the catalogue's figure."
    lesson = LessonInput(advice, importance=4, evidence=[one.id for one in failures])
    return Conclusion([lesson], closing=f"I broke {len(failures)} promises by trusting the catalogue.")


def main() -> None:
    with Client() as operator:
        name = operator.create_agent(f"example-{secrets.token_hex(3)}").name
        operator.update_agent(name, self_reflects=True)
        key = operator.for_agent(name).create_key("the example agent").secret

        with Client(operator.url, key, agent=name) as memory:
            for order in FIRST_DAY:
                take_order(memory, *order)

            # After six thoughts, the server would make this reflection due by itself in 24 hours.
            operator.for_agent(name).request_reflection()
            if reflection := memory.reflect(lambda claim: reflect(memory, claim)):
                print(f"Learned: {reflection.lessons[0].text}")

            for order in SECOND_DAY:
                take_order(memory, *order)
    print(f"See its memory with `elysium lessons --agent {name}`, and remove it with `elysium agents erase {name}`.")


if __name__ == "__main__":
    main()
