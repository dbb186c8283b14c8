"""Load tests with many agents and many subscribers."""

import asyncio
import json
import resource
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass, field
from statistics import median, quantiles

import psutil
from websockets.asyncio.client import ClientConnection, connect
from websockets.typing import Subprotocol

from bench.datasets import corpus
from bench.harness.client import BenchError, Client
from bench.harness.memory import NOTE_SAVE, Elysium
from bench.harness.postgres import Postgres
from bench.harness.run import Run
from bench.harness.server import Server
from bench.harness.table import Row, megabytes, milliseconds

AGENTS = 50
SUBSCRIBERS = 1_000
THINK = """mutation($agent: String, $situation: String!) {
    thoughtOpen(agent: $agent, situation: $situation) { thought { id } briefing { text degraded } } }"""


@dataclass
class Tally:
    seconds: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    degraded: int = 0


def sqlite(run: Run) -> Iterator[Row]:
    with run.serve() as server:
        yield from _load_test(run, server, "SQLite")


def postgres(run: Run) -> Iterator[Row]:
    with Postgres(durable=True) as cluster, run.serve(ELYSIUM_DATABASE_URL=cluster.url()) as server:
        yield from _load_test(run, server, "PostgreSQL")


def subscribers(run: Run) -> Iterator[Row]:
    count = 50 if run.quick else SUBSCRIBERS
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2 * count), hard))
    with run.serve() as server:
        idle = server.rss()
        delays, attached = asyncio.run(_deliveries(server, count, 3 if run.quick else 20))
    name = f"{count:,} subscribers to one agent"
    yield Row(f"{name}: from sending a lesson to its delivery, p50 / p99", _percentiles(delays))
    yield Row(f"{name}: memory that they add", megabytes(attached - idle))


def _load_test(run: Run, server: Server, database: str) -> Iterator[Row]:
    """Each agent thinks, saves, and starts again without a pause, so the server is never idle."""
    seconds = 10 if run.quick else 300
    names = [f"agent-{number}" for number in range(AGENTS)]
    for name in names:
        Elysium(server).create(name)
    notes = [note.text for note in corpus.notes(5_000)]
    situations = [query for query, _ in zip(corpus.queries(), notes, strict=False)]
    process, end = psutil.Process(server.process.pid), time.monotonic() + seconds

    def run_agent(number: int) -> Tally:
        tally, index = Tally(), number * len(notes) // AGENTS
        with closing(Client(server.url, server.key)) as client:
            while time.monotonic() < end:
                index = (index + 1) % len(notes)
                note = {"kind": "OUTCOME", "text": notes[index]}
                for document, variables in ((THINK, {"situation": situations[index]}), (NOTE_SAVE, {"note": note})):
                    start = time.perf_counter()
                    try:
                        data = client.call(document, agent=names[number], **variables)
                        tally.degraded += document is THINK and data["thoughtOpen"]["briefing"]["degraded"]
                    except BenchError as error:
                        tally.errors.append(str(error))
                    tally.seconds.append(time.perf_counter() - start)
        return tally

    with ThreadPoolExecutor(AGENTS) as pool:
        futures = [pool.submit(run_agent, number) for number in range(AGENTS)]
        sizes = []
        for _ in range(5):
            time.sleep(seconds / 5)
            sizes.append(process.memory_info().rss)
        tallies = [future.result() for future in futures]
    timings = [one for tally in tallies for one in tally.seconds]
    errors = [error for tally in tallies for error in tally.errors]
    name = f"{AGENTS} agents for {seconds} s on {database}"
    yield Row(f"{name}: operations a second", f"{len(timings) / seconds:.0f}")
    yield Row(f"{name}: p50 / p99", _percentiles(timings))
    yield Row(f"{name}: errors", f"{len(errors)} {errors[0] if errors else ''}".strip(), target="0", met=not errors)
    yield Row(f"{name}: degraded briefings", f"{sum(tally.degraded for tally in tallies)} of {len(timings) // 2:,}")
    yield Row(
        f"{name}: the server's memory after each fifth",
        ", ".join(f"{size / 1e6:.0f}" for size in sizes) + " MB",
        target="flat: within 15% of the first",
        met=sizes[-1] <= 1.15 * sizes[0],
    )


async def _deliveries(server: Server, count: int, lessons: int) -> tuple[list[float], int]:
    """The delay of each lesson at each subscriber, and the server's memory with all of them attached."""

    async def arrival(socket: ClientConnection, text: str) -> float:
        message = json.loads(await asyncio.wait_for(socket.recv(), 60))
        if message.get("payload") != {"data": {"lessonAdded": {"text": text}}}:
            raise BenchError(f"A subscriber expected {text!r} and received {message}.")
        return time.perf_counter()

    subscription = {"query": 'subscription { lessonAdded(after: "0") { text } }'}
    async with AsyncExitStack() as stack:
        sockets = []
        for _ in range(count):
            url, protocols = f"ws{server.url.removeprefix('http')}/graphql", [Subprotocol("graphql-transport-ws")]
            socket = await stack.enter_async_context(connect(url, subprotocols=protocols, proxy=None))
            await socket.send(json.dumps({"type": "connection_init", "payload": {"Authorization": server.key}}))
            await socket.recv()
            await socket.send(json.dumps({"id": "1", "type": "subscribe", "payload": subscription}))
            sockets.append(socket)
        delays: list[float] = []
        for number in range(1 + lessons):
            text, start = f"Lesson {number}", time.perf_counter()
            saving = asyncio.to_thread(server.call, NOTE_SAVE, note={"kind": "LESSON", "text": text})
            arrivals = asyncio.gather(*(arrival(socket, text) for socket in sockets))
            await saving
            delays += [time - start for time in await arrivals]
        return delays[count:], server.rss()  # The first lesson only shows that all have subscribed.


def _percentiles(seconds: list[float]) -> str:
    return f"{milliseconds(median(seconds))} / {milliseconds(quantiles(seconds, n=100)[98])}"
