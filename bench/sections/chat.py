"""What a chat costs, beside the last release. Each is called through its own Python client."""

import time
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from itertools import islice
from statistics import median

from bench.harness import chats, stores
from bench.harness.baseline import LAST_RELEASE
from bench.harness.chats import USER, Release, Turn
from bench.harness.client import BenchError
from bench.harness.postgres import Postgres
from bench.harness.run import Run
from bench.harness.server import Server
from bench.harness.table import Row

USERS = 20
PAUSE_SECONDS = 2
# What the user said, and a question about it that shares no word with it.
NEEDLES = {
    "Our puppy hides under the bed whenever it thunders.": "Which dog is scared of storms?",
    "I have been learning the cello since last winter.": "What musical instrument?",
    "Peanuts make my throat swell shut.": "Any food allergy?",
}
FIND = """query($scope: String, $query: String!) {
  search(scope: $scope, query: $query, first: 20) { messages { message { text } } }
}"""


def cost(run: Run) -> Iterator[Row]:
    sizes, count = ([400], 5) if run.quick else ([5_000, 37_000], 100)
    for size in sizes:
        said = list(islice(chats.turns(), 10 + 2 * count))
        # Only work is counted, and not time, so the two can run at once.
        with ExitStack() as stack, ThreadPoolExecutor(2) as pool:
            both = chats.releases(run)
            servers = [stack.enter_context(release.serve_copy(size)) for release in both]
            list(pool.map(partial(_work_per_turn, said[:10], 0), both, servers))
            for pause, part in ((0, said[10 : 10 + count]), (PAUSE_SECONDS, said[10 + count :])):
                cpu, written = zip(*pool.map(partial(_work_per_turn, part, pause), both, servers), strict=True)
                name = f"a turn among {size:,} messages, {f'{pause} s apart' if pause else 'without a pause'}"
                yield _compared(f"CPU for {name}", [1000 * seconds for seconds in cpu], "ms", 0.6)
                yield _compared(f"Written for {name}", [total / 1000 for total in written], "KB", 0.15)


def crowd(run: Run) -> Iterator[Row]:
    rounds, each = (1, 2) if run.quick else (3, 10)
    for database in ("SQLite", "PostgreSQL"):
        with ExitStack() as stack:
            servers, source = {}, chats.turns()
            for release in chats.releases(run):
                url = "" if database == "SQLite" else stack.enter_context(Postgres(durable=True)).url()
                servers[release.source] = server = stack.enter_context(release.serve(ELYSIUM_DATABASE_URL=url))
                for number in range(USERS):
                    chats.add_history(server, stores.scope(number), 10 * each, seed=number)
            measured = []
            for length in (1, *[each] * rounds):
                said = {stores.scope(number): list(islice(source, length)) for number in range(USERS)}
                measured.append([_rate(one, servers[one.source], said) for one in chats.releases(run)])
        rates = [median(rates) for rates in zip(*measured[1:], strict=True)]
        yield _compared(f"Turns of {USERS} users at once, on {database}", rates, "a second", 1.7)


def intake(run: Run) -> Iterator[Row]:
    size = 100_000 if run.quick else 5_000_000
    said = list(islice(chats.turns(280, 2_400), size // 2_750))
    for share, needle in zip((0.01, 0.5, 0.99), NEEDLES, strict=True):
        said[int(share * len(said))] = needle, said[int(share * len(said))][1]
    seconds = []
    for release in chats.releases(run):
        with release.serve() as server:
            before = server.work()[0]
            release.talk(server, {USER: said}, whole=True)
            for needle, query in NEEDLES.items():
                while needle not in str(server.call(FIND, scope=USER, query=query)):
                    if server.settled() and needle not in str(server.call(FIND, scope=USER, query=query)):
                        raise BenchError(f"{query!r} does not find {needle!r}.")
                    time.sleep(PAUSE_SECONDS)
            seconds.append(server.work()[0] - before)
    yield _compared(f"CPU until the user's words in a {size / 1e6:g} MB chat are found by meaning", seconds, "s", 0.3)


def _work_per_turn(said: Sequence[Turn], pause: float, release: Release, server: Server) -> list[float]:
    before = server.work()
    release.talk(server, {USER: said}, pause)
    server.settle()
    return [(after - start) / len(said) for start, after in zip(before, server.work(), strict=True)]


def _rate(release: Release, server: Server, said: dict[str, list[Turn]]) -> float:
    """Turns a second, until their indexing and embedding are done too."""
    server.settle()
    seconds, start = release.talk(server, said), time.perf_counter()
    server.settle()
    return sum(map(len, said.values())) / (seconds + time.perf_counter() - start)


def _compared(name: str, figures: Sequence[float], unit: str, target: float) -> Row:
    ours, theirs = figures
    bound, met = ("at least", ours >= target * theirs) if target > 1 else ("at most", ours <= target * theirs)
    goal = f"{bound} {target}x the {theirs:,.1f} of {LAST_RELEASE}"
    return Row(name, f"{ours:,.1f} {unit} ({ours / theirs:.2f}x)", target=goal, met=met)
