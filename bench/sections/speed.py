"""Benchmarks of speed and memory use."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import cycle, islice
from statistics import fmean, median

from bench.datasets import corpus
from bench.harness import stores
from bench.harness.memory import NOTE_SAVE, THOUGHT_OPEN, Elysium, Note
from bench.harness.run import Run
from bench.harness.server import Server, resident_bytes
from bench.harness.stores import agent
from bench.harness.table import Row, megabytes, milliseconds
from bench.harness.timing import Contender, medians, timed
from bench.peer.mem0 import Mem0
from bench.sections import parts

MAX_RSS = 1_500_000_000


def _sizes(run: Run) -> tuple[int, int, int]:
    return (100, 300, 1000) if run.quick else (1000, 10_000, 100_000)


def _searches(server: Server, name: Callable[[], str] = agent) -> Contender:
    memory, queries = Elysium(server), corpus.queries()
    return lambda: timed(memory.search, name(), next(queries))


def _mem0_searches(peer: Mem0) -> Contender:
    queries = corpus.queries()
    return lambda: peer.time_search(agent(), next(queries))


def ratio_row(name: str, seconds: float, base: float, at_most: float, of: str, mem0: float | None = None) -> Row:
    product = f"{milliseconds(seconds)} ({seconds / base:.2f}x)"
    return Row(name, product, milliseconds(mem0), f"at most {at_most:g}x {of}", seconds <= at_most * base)


def rss_row(name: str, size: int, mem0: int | None = None) -> Row:
    return Row(name, megabytes(size), megabytes(mem0), f"under {megabytes(MAX_RSS)}", size < MAX_RSS)


def search(run: Run) -> Iterator[Row]:
    size = _sizes(run)[1]
    ours, theirs = stores.elysium(run, size), stores.mem0(run, size)
    with parts.contenders(run, ours.folder) as components, run.serve(ours.folder) as server, run.mem0(theirs) as peer:
        components["an empty GraphQL call"] = lambda: timed(server.call, "{ __typename }")
        # Skips ahead, so that these queries differ from those that `search` has asked.
        situations = islice(corpus.queries(), 1000, None)
        contenders = components | {
            "search": _searches(server),
            "thought": lambda: timed(server.call, THOUGHT_OPEN, agent=agent(), situation=next(situations)),
        }
        p50 = medians(contenders | ({"mem0": _mem0_searches(peer)} if peer else {}), run.quick)
    name = f"`search` p50, {size:,} notes"
    if peer:
        yield ratio_row(name, p50["search"], p50["mem0"], 0.1, "mem0's", p50["mem0"])
    for component in components:
        yield Row(f"Part: {component}", milliseconds(p50[component]))
    parts_total = sum(p50[component] for component in components)
    yield ratio_row(
        f"{name}, against its parts", p50["search"], parts_total, 2, f"their sum, {milliseconds(parts_total)}"
    )
    yield ratio_row(f"`thoughtOpen` p50, {size:,} notes", p50["thought"], p50["search"], 1.5, "`search`")


def scale(run: Run) -> Iterator[Row]:
    small, middle, large = sizes = _sizes(run)
    ours = {size: stores.elysium(run, size) for size in sizes}
    # mem0's embedded Qdrant is not meant for more than 20,000 notes.
    theirs = {size: stores.mem0(run, size) for size in (small, middle)}
    with ExitStack() as stack:
        servers = {size: stack.enter_context(run.serve(store.folder)) for size, store in ours.items()}
        peers = {size: peer for size, folder in theirs.items() if (peer := stack.enter_context(run.mem0(folder)))}
        contenders = {f"{size}": _searches(server) for size, server in servers.items()}
        p50 = medians(contenders | {f"mem0 {size}": _mem0_searches(peer) for size, peer in peers.items()}, run.quick)
        rss = {size: server.rss() for size, server in servers.items()}
        mem0_rss = {size: resident_bytes(peer.process.pid) for size, peer in peers.items()}
    yield Row(f"Growth: p50 at {small:,} notes", milliseconds(p50[f"{small}"]), milliseconds(p50.get(f"mem0 {small}")))
    for size, before, factor in ((middle, small, 2), (large, middle, 4)):
        name, mem0 = f"Growth: p50 at {size:,} notes", p50.get(f"mem0 {size}")
        yield ratio_row(name, p50[f"{size}"], p50[f"{before}"], factor, f"that at {before:,}", mem0)
    for size in sizes:
        yield rss_row(f"RSS with Meilisearch, {size:,} notes", rss[size], mem0_rss.get(size))
    loading = f"loading {large:,} notes{' without a model' if ours[large].borrowed else ''}"
    yield rss_row(f"Peak RSS while {loading}", ours[large].peak_rss)
    yield Row(f"Time for {loading}, until settled", f"{ours[large].seconds:,.0f} s")


def agents(run: Run) -> Iterator[Row]:
    count, size = 10 if run.quick else 1000, 100
    one, many = stores.elysium(run, size), stores.elysium(run, size, count)
    with run.serve(one.folder) as alone, run.serve(many.folder) as shared:
        names = cycle([agent(number) for number in range(count)])
        in_rotation, idle_rss = _searches(shared, lambda: next(names)), shared.rss()
        first = median(in_rotation() for _ in range(count))
        p50 = medians({"alone": _searches(alone), "crowded": in_rotation}, run.quick)
        rss = shared.rss()
    label = f"{count:,} agents of {size} notes"
    yield Row(f"`search` p50, one agent of {size} notes", milliseconds(p50["alone"]))
    yield ratio_row(f"`search` p50, {label}", p50["crowded"], p50["alone"], 1.5, "one agent alone")
    yield Row("The same, each agent's first search after a start", milliseconds(first))
    yield Row(f"RSS with Meilisearch, {label}, before any search", megabytes(idle_rss))
    yield rss_row("The same, once every agent has searched", rss)


def save(run: Run) -> Iterator[Row]:
    size = _sizes(run)[1]
    ours, theirs = stores.elysium(run, size), stores.mem0(run, size)
    stored = {note.text for note in corpus.notes(size)}
    new = [Note(note.text, kind=note.kind) for note in corpus.notes(2000, seed=-1) if note.text not in stored]
    our_notes, their_notes, found = iter(new), iter(new), list[bool]()
    # What this section saves is erased again, so that a kept store stays as it was filled.
    with run.serve(ours.folder) as server, run.mem0(theirs) as peer, ExitStack() as undo:
        memory = Elysium(server)

        def note_save(note: Note) -> str:
            saved: str = server.call(NOTE_SAVE, agent=agent(), note=note.as_input())["noteSave"]["note"]["id"]
            undo.callback(server.call, "mutation($id: ID!) { noteErase(id: $id) }", id=saved)
            return saved

        def read_after_write() -> float:
            note = next(our_notes)
            saved = note_save(note)
            return timed(lambda: found.append(saved in memory.search(agent(), note.text)))

        def add() -> float:
            assert peer
            added, seconds = peer.call("add", agent(), next(their_notes).text)
            undo.callback(peer.call, "delete", agent(), added)
            return seconds

        undo.callback(server.settle)
        contenders = {"save": lambda: timed(note_save, next(our_notes)), "read": read_after_write}
        # Settling between turns keeps Elysium's background work out of mem0's time.
        p50 = medians(contenders | ({"mem0": add} if peer else {}), run.quick, pause=server.settle)
    name = f"`noteSave` p50, {size:,} notes"
    if peer:
        yield ratio_row(name, p50["save"], p50["mem0"], 1, "mem0's `add`", p50["mem0"])
    else:
        yield Row(name, milliseconds(p50["save"]))
    yield Row("A search straight after a save finds the note", f"{fmean(found):.1%}", "", "always", all(found))
    yield Row("That search's p50, with its wait for the index", milliseconds(p50["read"]))
