"""A scripted agent for the lesson book's benchmark. No model is involved, and a seed fixes every event."""

import itertools
import random
import re
import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol

from models.reflections.claims import MAX_LESSONS

TASKS: dict[str, list[str]] = tomllib.loads((Path(__file__).parents[1] / "data" / "tasks.toml").read_text())
FIRMS = """Alder Basalt Cobalt Dunlin Ember Fennel Garnet Heron Indigo Juniper Kestrel Larch Marlin Nutmeg Osprey"""
ACTIONS = ("phone first", "answer in writing", "ask a manager", "wait a day")
# The plain scenario uses the first of each.
SUBJECTS = ("the {task} of {firm}", "{firm}'s {task}", "the {task} for {firm}")
SENTENCES = ("I have to deal with {} today.", "Next on my desk is {}.", "How should I handle {}?", "Sort out {}.")
# How often the stakes are 1, 2, 3, 4 and 5.
STAKES_WEIGHTS = (3, 3, 2, 1, 1)
ENCOUNTERS_PER_DAY = 10
CHANGING_SHARE = 1 / 4

_TASK_OF = {wording: task for task, others in TASKS.items() for wording in (task, *others)}
_TASK = re.compile(rf"\b(?:{'|'.join(sorted(_TASK_OF, key=len, reverse=True))})\b")
_FIRM = re.compile("|".join(FIRMS.split()))
_ADVICE = re.compile(rf"(?:, |right way was to )({'|'.join(ACTIONS)})\.")

Situation = tuple[str, str]


@dataclass(frozen=True)
class Encounter:
    """`guess` is what the agent does if nothing applies. It is drawn beforehand, so all memories have equal luck."""

    situation: Situation
    subject: str
    sentence: str
    stakes: int
    right: str
    guess: str


@dataclass(frozen=True)
class Lesson:
    text: str
    importance: int
    replaces: str | None


class Entry(NamedTuple):
    """A line of a briefing."""

    id: str
    text: str


class Briefing(NamedTuple):
    lessons: Sequence[Entry]
    tried: Sequence[Entry] = ()


class Memory(Protocol):
    def open(self, sentence: str) -> Briefing: ...

    def settle(self, succeeded: bool, result: str) -> None:
        """Ends the thought that was opened last."""

    def reflect(self, lessons: Sequence[Lesson], verdicts: dict[str, bool]) -> None:
        """Ends the day."""


@dataclass
class Tally:
    """A mistake is repeated if it was made before, in the same situation and with the same right answer."""

    encounters: int = 0
    stakes: int = 0
    repeated: int = 0
    repeated_stakes: int = 0
    _mistakes: set[tuple[Situation, str]] = field(default_factory=set)

    def count(self, encounter: Encounter, action: str) -> None:
        self.encounters += 1
        self.stakes += encounter.stakes
        if action == encounter.right:
            return
        if (encounter.situation, encounter.right) in self._mistakes:
            self.repeated += 1
            self.repeated_stakes += encounter.stakes
        self._mistakes.add((encounter.situation, encounter.right))


def scenario(seed: int, days: int, reworded: bool = False) -> list[list[Encounter]]:
    """Situations recur by Zipf's law, whatever their stakes. Some change their answer in the middle third."""
    rng, wordings = random.Random(seed), random.Random(seed)
    situations = list(itertools.product(TASKS, FIRMS.split()))
    rng.shuffle(situations)
    stakes = {situation: rng.choices(range(1, 6), STAKES_WEIGHTS)[0] for situation in situations}
    answers = {situation: rng.sample(ACTIONS, 2) for situation in situations}
    changes = {one: rng.randint(days // 3, 2 * days // 3) for one in situations if rng.random() < CHANGING_SHARE}
    weights = [1 / rank for rank in range(1, len(situations) + 1)]

    def pick(choices: Sequence[str]) -> str:
        return wordings.choice(choices) if reworded else choices[0]

    def encounter(situation: Situation, day: int) -> Encounter:
        task, firm = situation
        subject = pick(SUBJECTS).format(task=pick([task, *TASKS[task]]), firm=firm)
        right = answers[situation][day >= changes.get(situation, days)]
        sentence = pick(SENTENCES).format(subject)
        return Encounter(situation, subject, sentence, stakes[situation], right, rng.choice(ACTIONS))

    return [
        [encounter(one, day) for one in rng.choices(situations, weights, k=ENCOUNTERS_PER_DAY)] for day in range(days)
    ]


def simulate(days: Sequence[Sequence[Encounter]], memory: Memory) -> Tally:
    """The agent does what was right when it last tried, or else follows the first lesson about the situation.

    An outcome shows it the right answer, and each mistake is a candidate for one of the day's lessons.
    """
    tally = Tally()
    for day in days:
        learnt: dict[Situation, Lesson] = {}
        verdicts: dict[str, bool] = {}
        for encounter in day:
            briefing = memory.open(encounter.sentence)
            lesson, advised = _advice(briefing.lessons, encounter.situation)
            _, tried = _advice(sorted(briefing.tried, key=lambda entry: -int(entry.id)), encounter.situation)
            action = tried or advised or encounter.guess
            tally.count(encounter, action)
            memory.settle(action == encounter.right, f"I chose to {action}. The right way was to {encounter.right}.")
            if lesson:
                verdicts[lesson] = advised == encounter.right
            if action != encounter.right:
                text = f"For {encounter.subject}, {encounter.right}."
                learnt[encounter.situation] = Lesson(text, encounter.stakes, lesson)
        memory.reflect(sorted(learnt.values(), key=lambda lesson: -lesson.importance)[:MAX_LESSONS], verdicts)
    return tally


def _advice(entries: Sequence[Entry], situation: Situation) -> tuple[str | None, str | None]:
    """The id and the advice of the first entry about the situation. Like a model, the agent knows every wording."""
    for id, text in entries:
        task, firm, advice = _TASK.search(text), _FIRM.search(text), _ADVICE.search(text)
        if task and firm and advice and (_TASK_OF[task[0]], firm[0]) == situation:
            return id, advice[1]
    return None, None
