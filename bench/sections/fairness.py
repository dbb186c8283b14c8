"""How long one agent's searches take while another agent makes the heaviest requests that are permitted."""

import json
import multiprocessing
import shutil
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from statistics import median, quantiles
from typing import Any

from bench.datasets import corpus
from bench.harness import stores
from bench.harness.client import BenchError, Client
from bench.harness.memory import MESSAGES_ADD, THOUGHT_OPEN, Elysium
from bench.harness.run import Run
from bench.harness.table import Row, milliseconds
from bench.harness.timing import timed

QUIET = "quiet"
NOTES_SAVE = "mutation($agent: String, $notes: [NoteInput!]!) { notesSave(agent: $agent, notes: $notes) { outcome } }"


@dataclass(frozen=True)
class Request:
    """`%n` in the body becomes the number of the attempt, so that no cache can answer it."""

    name: str
    body: str
    key: str | None = None
    repeat: bool = True


def _body(document: str, **variables: Any) -> str:
    return json.dumps({"query": document, "variables": variables})


def _aliases(field: str, count: int) -> str:
    return " ".join(f"a{number}: {field}" for number in range(count))


def _long_notes(count: int, kind: str) -> list[dict[str, str]]:
    sentences = [note.text for note in corpus.notes(2_000, seed=-2)]
    return [{"kind": kind, "text": f"{n} {' '.join(sentences[n : n + 200])}"[:8_000]} for n in range(count)]


def _requests(large: str, size: int) -> Iterator[Request]:
    def searches(count: int, query: str) -> str:
        aliases = _aliases(f'search(agent: "{large}", query: $query, first: 1) {{ degraded }}', count)
        return _body(f"query($query: String!) {{ {aliases} }}", query=query)

    long_query = "%n " + " ".join(islice(corpus.queries(), 2_000))[:31_990]
    yield Request("99 aliases of `search` with a 32,000-character query", searches(99, long_query))
    yield Request("5 aliases of the same", searches(5, long_query))
    yield Request(f"99 aliases of a short `search` among {size:,} notes", searches(99, "late invoice %n"))
    tagged = f'notes(agent: "{large}", filter: {{tags: ["rare %n"]}}, first: 1) {{ totalCount }}'
    yield Request(f"99 aliases of a tag filter among {size:,} notes", _body(f"{{ {_aliases(tagged, 99)} }}"))
    yield Request("`viewer { id }` 499 times", _body("query Q%n { " + "viewer { id } " * 499 + "}"))
    yield Request("8 MiB of `[],[],…` with an invalid key", f'{{"query": [{"[]," * (2**23 // 3 - 10)}[]]}}', "wrong")
    saving = _body(NOTES_SAVE, agent="wordy", notes=_long_notes(1_000, "PROMISE"))
    yield Request("saving 1,000 notes of 8,000 characters", saving, repeat=False)
    yield Request("a 32 MB answer", _body(f"""{{ {_aliases('promises(agent: "wordy") { text }', 4)} }}"""))
    turns = [{"role": "TOOL", "text": note["text"][:7_500]} for note in _long_notes(1_000, "")]
    adding = _body(MESSAGES_ADD, agent="wordy", conversation="long", messages=turns)
    yield Request("adding 1,000 messages of 7,500 characters", adding, repeat=False)
    turns_with_payloads = [{"role": "TOOL", "text": "", "payload": [{"n": n} for n in range(50_000)]}] * 2
    adding = _body(MESSAGES_ADD, agent="wordy", conversation="payloads", messages=turns_with_payloads)
    yield Request("adding two messages with 100,000 values in each payload", adding, repeat=False)
    yield Request(
        f"erasing an agent of {size:,} notes", _body(f'mutation {{ agentErase(name: "{large}") }}'), None, False
    )


def _send(url: str, key: str, request: Request, seconds: float, started: Any, answers: Any) -> None:
    with closing(Client(url, request.key or key)) as client:
        started.set()
        end, attempt, answer = time.monotonic() + seconds, 0, "answered"
        while not attempt or (request.repeat and time.monotonic() < end):
            attempt += 1
            try:
                status, content = client.request("POST", "/graphql", request.body.replace("%n", str(attempt)).encode())
            except BenchError:
                answer = "refused"  # The server may close the connection before the body has been sent.
            else:
                answer = "refused" if status != 200 or b'"errors"' in content[:100] else "answered"
        answers.put(answer)


def fairness(run: Run) -> Iterator[Row]:
    size, seconds = (1_000, 1) if run.quick else (100_000, 5)
    folder = shutil.copytree(stores.elysium(run, size).folder, run.new_folder(), dirs_exist_ok=True)
    # The other client is a process, so that its own work does not hold up the one that is timed.
    processes = multiprocessing.get_context("spawn")
    with run.serve(folder) as server:
        memory, queries = Elysium(server), corpus.queries()
        for name in (QUIET, "wordy", "thinker"):
            memory.create(name)
        memory.save(QUIET, corpus.notes(250, seed=1))
        memory.settle()
        yield Row(f"The first search among {size:,} notes", milliseconds(timed(memory.search, stores.agent(), "late")))
        idle = median(timed(memory.search, QUIET, next(queries)) for _ in range(300))
        yield Row("An agent's `search` p50 on an idle server", milliseconds(idle))

        server.call(NOTES_SAVE, agent="thinker", notes=_long_notes(100, "OUTCOME"))
        wait = timed(server.call, THOUGHT_OPEN, agent="thinker", situation=next(queries))
        name = "`thoughtOpen` straight after saving 100 notes of 8,000 characters"
        yield Row(name, milliseconds(wait), target="at most 1 s", met=wait <= 1)
        memory.erase("thinker")
        memory.settle()

        for request in _requests(stores.agent(), size):
            started, answers = processes.Event(), processes.Queue()
            other = processes.Process(target=_send, args=(server.url, server.key, request, seconds, started, answers))
            other.start()
            started.wait()
            times: list[float] = []
            while (answers.empty() and other.exitcode is None) or len(times) < 2:
                times.append(timed(memory.search, QUIET, next(queries)))
            p99 = quantiles(times, n=100, method="inclusive")[98]
            yield Row(
                f"Its p99 (and slowest) during {request.name} ({answers.get(timeout=5)})",
                f"{milliseconds(p99)} ({milliseconds(max(times))})",
                target=f"at most 10x, {milliseconds(10 * idle)}",
                met=p99 <= 10 * idle,
            )
            other.join()
