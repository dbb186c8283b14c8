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
from bench.sections.simulation import Lesson, Memory, Tally, scenario, simulate
from models.notes.book import CAPACITY

DAYS = 180
SEEDS = 3
# This fits about a third of a full book, so the briefing has to choose.
BRIEFING_CHARACTERS = 1_500

BOOK = "the book"
NEWEST = f"the newest {CAPACITY} lessons"
_ENTRY = re.compile(r'^- \[id (\d+),[^\]]*\] "(.*)"$', re.MULTILINE)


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

    def briefing(self, situation: str) -> Sequence[tuple[str, str]]:
        return [(text, text) for text in self._texts]

    def reflect(self, lessons: Sequence[Lesson], verdicts: dict[str, bool]) -> None:
        used = [text for text, helpful in verdicts.items() if helpful and self._by_use]
        texts = dict.fromkeys([*(lesson.text for lesson in lessons), *used, *self._texts])
        replaced = {lesson.replaces for lesson in lessons}
        self._texts = [text for text in texts if text not in replaced][: self._limit]


class Book:
    """A new agent of the real server. It knows only the text of its briefings."""

    def __init__(self, client: Client, clock: FakeClock, rates: bool = True) -> None:
        self._client = client
        self._clock = clock
        self._rates = rates
        self._name = secrets.token_hex(8)
        Elysium(client).create(self._name)

    def briefing(self, situation: str) -> Sequence[tuple[str, str]]:
        document = """query($agent: String, $situation: String, $limit: Int!) {
            briefing(agent: $agent, situation: $situation, maxCharacters: $limit) { text degraded } }"""
        briefing = self._client.call(document, agent=self._name, situation=situation, limit=BRIEFING_CHARACTERS)
        if briefing["briefing"]["degraded"]:
            raise BenchError("A briefing was degraded, which would change the figures.")
        return _ENTRY.findall(briefing["briefing"]["text"])

    def reflect(self, lessons: Sequence[Lesson], verdicts: dict[str, bool]) -> None:
        call = self._client.call
        for id, helpful in verdicts.items() if self._rates else ():
            call("mutation($id: ID!, $h: Boolean!) { lessonRate(id: $id, helpful: $h) { id } }", id=id, h=helpful)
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
    scenarios = [scenario(seed, 30 if run.quick else DAYS) for seed in range(1 if run.quick else SEEDS)]
    clock = FakeClock()
    tallies: dict[str, list[Tally]] = {}
    with _serve(run, clock) as client:
        memories: dict[str, Callable[[], Memory]] = {
            "no memory": lambda: Recent(0),
            NEWEST: lambda: Recent(CAPACITY),
            f"the {CAPACITY} lessons used last": lambda: Recent(CAPACITY, by_use=True),
            "every lesson, without a bound": lambda: Recent(None),
            "the book, never rated": lambda: Book(client, clock, rates=False),
            BOOK: lambda: Book(client, clock),
        }
        for name, memory in memories.items():
            progress(f"simulating {name}")
            tallies[name] = [simulate(days, memory()) for days in scenarios]
    for name, found in tallies.items():
        wins = all(ours.repeated < theirs.repeated for ours, theirs in zip(found, tallies[NEWEST], strict=True))
        target, met = (f"below {NEWEST}, on each seed", wins) if name == BOOK and not run.quick else ("", None)
        yield Row(f"Repeated mistakes of a scripted agent: {name}", _rates(found), target=target, met=met)


def _rates(tallies: Sequence[Tally]) -> str:
    plain = [tally.repeated / tally.encounters for tally in tallies]
    weighted = sum(tally.repeated_stakes for tally in tallies) / sum(tally.stakes for tally in tallies)
    return f"{sum(plain) / len(plain):.1%} ({min(plain):.1%} to {max(plain):.1%}); by stakes {weighted:.1%}"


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
