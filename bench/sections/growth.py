"""How lists and the export grow from 10,000 notes to 100,000."""

from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import Any

from bench.harness.memory import BATCH
from bench.harness.run import Run
from bench.harness.server import Server
from bench.harness.table import Row, milliseconds
from bench.harness.timing import medians, timed

LIST = "query($filter: NoteFilter, $order: NoteOrder!) { notes(filter: $filter, orderBy: $order) { FIELDS } }"
PAGE, COUNTED = (LIST.replace("FIELDS", fields) for fields in ("nodes { id }", "nodes { id } totalCount"))
LISTS: dict[str, tuple[str, dict[str, list[str]], str]] = {
    "A rare tag's list and count": (COUNTED, {"tags": ["rare"]}, "NEWEST"),
    "A rare status's list and count": (COUNTED, {"statuses": ["KEPT"]}, "STRONGEST"),
    "A common tag's list": (PAGE, {"tags": ["common"]}, "STRONGEST"),
}
RARE_NOTES = 30
THOUGHTS_PER_REFLECTION = 100
AT = "2025-01-01T00:00:00Z"
THOUGHT = {"kind": "THOUGHT", "status": "OPEN", "createdAt": AT}


def growth(run: Run) -> Iterator[Row]:
    small, large = sizes = (300, 3_000) if run.quick else (10_000, 100_000)

    def row(name: str, before: float, after: float) -> Row:
        product = f"{milliseconds(before)}, {milliseconds(after)} ({after / before:.2f}x)"
        return Row(f"{name}, {small:,} and {large:,} notes", product, target="at most 1.5x", met=after <= 1.5 * before)

    with ExitStack() as stack:
        servers = {size: stack.enter_context(run.serve(ELYSIUM_EMBEDDING_MODEL="none")) for size in sizes}
        for size, server in servers.items():
            _fill(server, size)
        for name, (document, filter, order) in LISTS.items():
            calls = (partial(timed, server.call, document, filter=filter, order=order) for server in servers.values())
            p50 = medians(dict(zip(("small", "large"), calls, strict=True)), run.quick)
            yield row(name, *p50.values())
        per_thousand = (timed(_export, server) * 1_000 / size for size, server in servers.items())
        yield row("Exporting 1,000 notes and studied thoughts", *per_thousand)


def _fill(server: Server, size: int) -> None:
    """As many studied thoughts as notes. Only the oldest notes have the rare tag and status."""
    records: list[dict[str, Any]] = []
    for n in range(size):
        tags, status = (["common", "rare"], "KEPT") if n < RARE_NOTES else (["common"], "OPEN")
        reflection = f"r{n // THOUGHTS_PER_REFLECTION}"
        if n % THOUGHTS_PER_REFLECTION == 0:
            records.append({"type": "reflection", "key": reflection, "status": "COMPLETED", "dueAt": AT, "endedAt": AT})
        records += [
            {"type": "note", "kind": "OUTCOME", "text": f"Order {n} shipped.", "tags": tags, "status": status},
            {"type": "experience", "key": f"e{n}", "text": f"Is order {n} late?", **THOUGHT},
            {"type": "link", "source": reflection, "kind": "STUDIED", "target": f"e{n}"},
        ]
    for start in range(0, len(records), BATCH):
        document = "mutation($records: [JSON!]!) { memoryImport(records: $records) { notes } }"
        server.call(document, records=records[start : start + BATCH])
    server.settle()


def _export(server: Server) -> None:
    document, after = "query($after: String) { memoryExport(after: $after) { records next } }", None
    while after := server.call(document, after=after)["memoryExport"]["next"]:
        pass
