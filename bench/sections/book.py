"""Whether the lesson book keeps a scripted agent from repeating its mistakes, beside simpler memories."""

import re
import secrets
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing, contextmanager
from datetime import UTC, datetime, timedelta

from api.runner import Server
from api.server.config import Config
from bench.harness.client import BenchError, Client
from bench.harness.memory import Elysium
from bench.harness.run import Run, progress
from bench.harness.server import START_SECONDS
from bench.harness.table import Row
from bench.sections.simulation import Briefing, Entry, Lesson, Memory, Tally, scenario, simulate
from models.notes.book import CAPACITY

DAYS = 180
SEEDS = 3
# This fits about a third of a full book, so the briefing has to choose.
BRIEFING_CHARACTERS = 1_500

MAX_REPEATED = 0.08

BRIEFING = "the whole briefing"
BOOK = "the book alone"
USED_LAST = f"the {CAPACITY} lessons used last"
_ENTRY = re.compile(r"^- \[id (\d+),[^\]]*\] (.*)$", re.MULTILINE)


class FakeClock:
    """The server's clock."""

    def __init__(self) -> None:
        self.now = datetime(2026, 1, 1, tzinfo=UTC)

    def __call__(self) -> datetime:
        return self.now


class Recent:
    """Keeps the `limit` newest lessons, drops those that are replaced, and shows all of them, the newest first.

    With `by_use`, a lesson that helped counts as new again.
    """

    def __init__(self, limit: int | None, by_use: bool = False) -> None:
        self._limit = limit
        self._by_use = by_use
        self._texts: list[str] = []

    def open(self, sentence: str) -> Briefing:
        return Briefing([Entry(text, text) for text in self._texts])

    def settle(self, succeeded: bool, result: str) -> None:
        """It keeps nothing but lessons."""

    def reflect(self, lessons: Sequence[Lesson], verdicts: dict[str, bool]) -> None:
        used = [text for text, helpful in verdicts.items() if helpful and self._by_use]
        texts = dict.fromkeys([*(lesson.text for lesson in lessons), *used, *self._texts])
        replaced = {lesson.replaces for lesson in lessons}
        self._texts = [text for text in texts if text not in replaced][: self._limit]


class Book:
    """A new agent of the real server. It knows only the text of its briefings, and rates no lesson."""

    def __init__(self, client: Client, clock: FakeClock, reads_tried: bool) -> None:
        self._client = client
        self._clock = clock
        self._reads_tried = reads_tried
        self._name = secrets.token_hex(8)
        self._thought = ""
        Elysium(client).create(self._name)

    def open(self, sentence: str) -> Briefing:
        document = """mutation($agent: String, $situation: String!, $limit: Int!) {
            thoughtOpen(agent: $agent, situation: $situation, maxCharacters: $limit) {
                thought { id } briefing { text degraded } } }"""
        self._clock.now += timedelta(seconds=1)
        opened = self._client.call(document, agent=self._name, situation=sentence, limit=BRIEFING_CHARACTERS)
        self._thought, briefing = opened["thoughtOpen"]["thought"]["id"], opened["thoughtOpen"]["briefing"]
        if briefing["degraded"]:
            raise BenchError("A briefing was degraded, which would change the figures.")

        def entries(*headings: str) -> list[Entry]:
            sections = (briefing["text"].partition(f"## {heading}")[2].partition("\n## ")[0] for heading in headings)
            return [Entry(*found) for section in sections for found in _ENTRY.findall(section)]

        lessons = entries("Lessons (", "Lessons that always apply", "Other lessons")
        return Briefing(lessons, entries("Tried before") if self._reads_tried else ())

    def settle(self, succeeded: bool, result: str) -> None:
        document = """mutation($id: ID!, $succeeded: Boolean, $result: String) {
            experienceSettle(id: $id, succeeded: $succeeded, result: $result) { id } }"""
        self._client.call(document, id=self._thought, succeeded=succeeded, result=result)

    def reflect(self, lessons: Sequence[Lesson], verdicts: dict[str, bool]) -> None:
        call = self._client.call
        if lessons:
            claim = call(
                "mutation($a: String) { reflectionRequest(agent: $a) { id } reflectionClaim(agent: $a) { id } }",
                a=self._name,
            )["reflectionClaim"]["id"]
            call(
                "mutation($c: ID!, $l: [LessonInput!]!) { reflectionComplete(claim: $c, lessons: $l) { id } }",
                c=claim,
                l=[
                    {
                        "text": one.text,
                        "importance": one.importance,
                        "supersedes": [one.replaces] if one.replaces else [],
                    }
                    for one in lessons
                ],
            )
        self._client.settle(60)
        self._clock.now += timedelta(days=1)


def mistakes(run: Run) -> Iterator[Row]:
    clock = FakeClock()
    with _serve(run, clock) as client:
        memories: dict[str, Callable[[], Memory]] = {
            "no memory": lambda: Recent(0),
            f"the newest {CAPACITY} lessons": lambda: Recent(CAPACITY),
            USED_LAST: lambda: Recent(CAPACITY, by_use=True),
            "every lesson, without a bound": lambda: Recent(None),
            BOOK: lambda: Book(client, clock, reads_tried=False),
            BRIEFING: lambda: Book(client, clock, reads_tried=True),
        }
        for reworded in (False, True):
            lives = [scenario(seed, 30 if run.quick else DAYS, reworded) for seed in range(1 if run.quick else SEEDS)]
            rates: dict[str, Rates] = {}
            # A list shows all its lessons, so the wording makes no difference to it.
            for name in (BOOK, BRIEFING) if reworded else memories:
                progress(f"simulating {name}")
                rates[name] = Rates([simulate(days, memories[name]()) for days in lives])
                target, met = ("", None) if reworded or run.quick else _target(name, rates)
                label = f"Repeated mistakes{', reworded each time' if reworded else ''}: {name}"
                yield Row(label, str(rates[name]), target=target, met=met)


class Rates:
    def __init__(self, tallies: Sequence[Tally]) -> None:
        self.each = [tally.repeated / tally.encounters for tally in tallies]
        self.by_count = sum(self.each) / len(self.each)
        self.by_stakes = sum(tally.repeated_stakes for tally in tallies) / sum(tally.stakes for tally in tallies)

    def __str__(self) -> str:
        return f"{self.by_count:.1%} ({min(self.each):.1%} to {max(self.each):.1%}); by stakes {self.by_stakes:.1%}"


def _target(name: str, rates: dict[str, Rates]) -> tuple[str, bool | None]:
    ours = rates[name]
    if name == BRIEFING:
        return f"at most {MAX_REPEATED:.0%}", ours.by_count <= MAX_REPEATED
    if name == BOOK:
        theirs = rates[USED_LAST]
        return f"no more than {USED_LAST}", ours.by_count <= theirs.by_count and ours.by_stakes <= theirs.by_stakes
    return "", None


@contextmanager
def _serve(run: Run, clock: FakeClock) -> Iterator[Client]:
    """The real server, in this process so that it can use the simulated clock."""
    key = secrets.token_urlsafe(32)
    settings = {"port": 0, "data_dir": run.new_folder(), "operator_key": key, "rate_limit": 0}
    config = Config.model_validate(settings | ({"embedding_model": run.model} if run.model else {}))
    address: Future[str] = Future()
    server = Server(config, lambda ready: address.set_result(ready.url), clock)

    def serve() -> None:
        try:
            server.run()
        except Exception as error:
            address.set_exception(BenchError(f"The server did not start: {error}"))

    thread = threading.Thread(target=serve, daemon=True)
    thread.start()
    try:
        with closing(Client(address.result(START_SECONDS), key)) as client:
            client.settle()
            yield client
    finally:
        server.should_exit = True
        thread.join()
