"""One agent with many scopes, beside a lone agent that is as large as one of them."""

import random
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import cycle, islice
from statistics import median

from api.server.folder import Folder
from bench.datasets import corpus
from bench.harness import stores
from bench.harness.client import BenchError
from bench.harness.memory import NOTE_SAVE, THOUGHT_OPEN, Elysium, Note
from bench.harness.run import Run, progress
from bench.harness.server import Server
from bench.harness.stores import NOTES_PER_SCOPE, agent, scope
from bench.harness.table import Row, milliseconds
from bench.harness.timing import Contender, medians, timed
from bench.sections.speed import ratio_row, rss_row

ERASE = "mutation($agent: String, $scope: String!) { scopeErase(agent: $agent, scope: $scope) { notes } }"
SAVES_PER_ERASURE = 10
REPLACEMENT_SECONDS = 3_600


def scopes(run: Run) -> Iterator[Row]:
    count, active, erased = (60, 10, 3) if run.quick else (10_000, 100, 20)
    one, many = stores.elysium(run, NOTES_PER_SCOPE), stores.scoped(run, count)
    with run.serve(one.folder) as lone, run.serve(many.folder) as crowded:
        users = [Elysium(crowded, scope=scope(number)) for number in random.Random(0).sample(range(count), count)]
        unvisited, alone = iter(users), cycle([Elysium(lone)])
        first_search = _timer(_search, unvisited)
        for _ in range(active):
            first_search()
        contenders = {
            "lone search": _timer(_search, alone),
            "search": _timer(_search, cycle(users[:active])),
            "first search": first_search,
            # These skip ahead, so that their queries differ from those of the searches.
            "lone thought": _timer(_open_thought, alone, skip=1_000),
            "thought": _timer(_open_thought, cycle(users[:active]), skip=1_000),
        }
        p50 = medians(contenders, run.quick)
        progress("  searching in every scope")
        for user, query in zip(unvisited, corpus.queries(), strict=False):
            _search(user, query)
        rss = crowded.rss()
        # Each run takes other scopes, since those that it puts back have their rows side by side.
        start = random.randrange(count - erased)
        save, erasure, replacement, peak_rss = _erase_and_put_back(crowded, range(start, start + erased))

    label = f"{count:,} scopes of {NOTES_PER_SCOPE} notes"
    for name, field in (("search", "`search`"), ("thought", "`thoughtOpen`")):
        yield Row(f"{field} p50, a lone agent of {NOTES_PER_SCOPE} notes", milliseconds(p50[f"lone {name}"]))
        yield ratio_row(f"{field} p50, {label}", p50[name], p50[f"lone {name}"], 1.5, "the lone agent's")
    yield ratio_row("A scope's first search", p50["first search"], p50["lone search"], 3, "the lone agent's search")
    yield ratio_row("`scopeErase` p50", erasure, save, SAVES_PER_ERASURE, f"a `noteSave`, {milliseconds(save)}")
    yield Row(f"From erasing {erased} scopes until their index is replaced", f"{replacement:.0f} s")
    yield rss_row(f"RSS with Meilisearch, {label}, once every scope has searched", rss)
    yield rss_row("The same, at its peak during that replacement", peak_rss)
    yield Row("Time for indexing the copied scopes", f"{many.seconds:,.0f} s")


def _search(memory: Elysium, query: str) -> None:
    memory.search(agent(), query)


def _open_thought(memory: Elysium, situation: str) -> None:
    memory.call(THOUGHT_OPEN, agent=agent(), situation=situation)


def _timer(call: Callable[[Elysium, str], None], memories: Iterator[Elysium], skip: int = 0) -> Contender:
    queries = islice(corpus.queries(), skip, None)
    return lambda: timed(call, next(memories), next(queries))


def _erase_and_put_back(server: Server, numbers: Sequence[int]) -> tuple[float, float, float, int]:
    """The p50 of a save and of an erasure, and the time and the peak memory of replacing the index."""
    users = {number: Elysium(server, scope=scope(number)) for number in numbers}
    notes = [Note(note.text, kind=note.kind).as_input() for note in corpus.notes(SAVES_PER_ERASURE, seed=-2)]
    saves = [timed(user.call, NOTE_SAVE, agent=agent(), note=note) for user in users.values() for note in notes]
    server.settle()
    start = time.perf_counter()
    erasures = [timed(server.call, ERASE, agent=agent(), scope=scope(number)) for number in numbers]
    server.settle()
    sizes = [server.rss()]
    with closing(sqlite3.connect(Folder(server.data_dir).database)) as database:
        while database.execute("SELECT 1 FROM placement WHERE erased_at IS NOT NULL").fetchall():
            if time.perf_counter() - start > REPLACEMENT_SECONDS:
                raise BenchError(f"The index of the erased scopes was not replaced within {REPLACEMENT_SECONDS} s.")
            time.sleep(0.5)
            sizes.append(server.rss())
    replacement = time.perf_counter() - start
    for number, user in users.items():
        user.save(agent(), stores.scope_notes(number))
    server.settle()
    return median(saves), median(erasures), replacement, max(sizes)
