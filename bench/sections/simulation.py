"""A scripted agent for the lesson book's benchmark. No model is involved, and a seed fixes every event."""

import itertools
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol

from models.reflections.claims import MAX_LESSONS

TASKS = """invoice refund shipment contract renewal complaint quote audit outage migration payroll survey recall
    booking tender warranty licence forecast inspection transfer"""
FIRMS = """Alder Basalt Cobalt Dunlin Ember Fennel Garnet Heron Indigo Juniper Kestrel Larch Marlin Nutmeg Osprey"""
ACTIONS = ("phone first", "answer in writing", "ask a manager", "wait a day")
# How often the stakes are 1, 2, 3, 4 and 5.
STAKES_WEIGHTS = (3, 3, 2, 1, 1)
ENCOUNTERS_PER_DAY = 10
CHANGING_SHARE = 1 / 4

_LESSON = re.compile(r"For (the \w+ of \w+), ([a-z ]+)\.")


@dataclass(frozen=True)
class Encounter:
    """`guess` is what the agent does if no lesson applies. It is drawn beforehand, so all memories have equal luck."""

    situation: str
    stakes: int
    right: str
    guess: str


@dataclass(frozen=True)
class Lesson:
    text: str
    importance: int
    replaces: str | None


class Memory(Protocol):
    def briefing(self, situation: str) -> Sequence[tuple[str, str]]:
        """The id and the text of each lesson that the agent gets to see, in order."""

    def reflect(self, lessons: Sequence[Lesson], verdicts: dict[str, bool]) -> None:
        """Ends the day."""


@dataclass
class Tally:
    """A mistake is repeated if it was made before, in the same situation and with the same right answer."""

    encounters: int = 0
    stakes: int = 0
    repeated: int = 0
    repeated_stakes: int = 0
    _mistakes: set[tuple[str, str]] = field(default_factory=set)

    def count(self, encounter: Encounter, action: str) -> None:
        self.encounters += 1
        self.stakes += encounter.stakes
        if action == encounter.right:
            return
        if (encounter.situation, encounter.right) in self._mistakes:
            self.repeated += 1
            self.repeated_stakes += encounter.stakes
        self._mistakes.add((encounter.situation, encounter.right))


def scenario(seed: int, days: int) -> list[list[Encounter]]:
    """Situations recur by Zipf's law, whatever their stakes. Some change their answer in the middle third."""
    rng = random.Random(seed)
    situations = [f"the {task} of {firm}" for task, firm in itertools.product(TASKS.split(), FIRMS.split())]
    rng.shuffle(situations)
    stakes = {situation: rng.choices(range(1, 6), STAKES_WEIGHTS)[0] for situation in situations}
    answers = {situation: rng.sample(ACTIONS, 2) for situation in situations}
    changes = {one: rng.randint(days // 3, 2 * days // 3) for one in situations if rng.random() < CHANGING_SHARE}
    weights = [1 / rank for rank in range(1, len(situations) + 1)]
    return [
        [
            Encounter(one, stakes[one], answers[one][day >= changes.get(one, days)], rng.choice(ACTIONS))
            for one in rng.choices(situations, weights, k=ENCOUNTERS_PER_DAY)
        ]
        for day in range(days)
    ]


def simulate(days: Sequence[Sequence[Encounter]], memory: Memory) -> Tally:
    """The agent follows the first lesson in its briefing that names the situation. A mistake shows it the answer."""
    tally = Tally()
    for day in days:
        learnt: dict[str, Lesson] = {}
        verdicts: dict[str, bool] = {}
        # Memory changes only at the end of a day, so each situation needs one briefing a day.
        advice = {situation: _advice(memory, situation) for situation in sorted({one.situation for one in day})}
        for encounter in day:
            situation = encounter.situation
            followed, action = advice[situation] or (None, encounter.guess)
            tally.count(encounter, action)
            if followed:
                verdicts[followed] = action == encounter.right
            if action != encounter.right:
                learnt[situation] = Lesson(f"For {situation}, {encounter.right}.", encounter.stakes, followed)
        memory.reflect(sorted(learnt.values(), key=lambda lesson: -lesson.importance)[:MAX_LESSONS], verdicts)
    return tally


def _advice(memory: Memory, situation: str) -> tuple[str, str] | None:
    for id, text in memory.briefing(f"I have to deal with {situation} today."):
        if (lesson := _LESSON.fullmatch(text)) and lesson[1] == situation:
            return id, lesson[2]
    return None
