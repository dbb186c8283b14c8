"""Moving records between a spool and the server."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from itertools import islice

from api.schema import cost
from elysium_cli.transfer.errors import FileRefused, quoted
from elysium_cli.transfer.spool import JsonObject, Spool
from elysium_client import Client
from models import bounds
from models.transfer.records import TYPES

# A JSON value takes at least two characters, so this respects the limits on a request's bytes and on its values.
BATCH_CHARACTERS = min(bounds.REQUEST_BYTES // 2, 2 * cost.MAX_VARIABLE_VALUES - 1_000)

_EXPORT = (
    "query($agent: String, $after: String) { memoryExport(agent: $agent, after: $after) { version records next } }"
)
_IMPORT = """mutation($agent: String, $records: [JSON!]!, $dryRun: Boolean!) {
    memoryImport(agent: $agent, records: $records, dryRun: $dryRun) {
        now notes experience messages reflections known skippedReflections archivedLessons looseLinks
        scopes { name notes experience messages } } }"""


@dataclass
class Added:
    """The sums of the server's counts."""

    totals: Counter[str] = field(default_factory=Counter)
    scopes: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def update(self, result: JsonObject) -> None:
        self.totals.update({name: count for name, count in result.items() if isinstance(count, int)})
        for scope in result["scopes"]:
            self.scopes[scope["name"]].update({name: scope[name] for name in ("notes", "experience", "messages")})

    @property
    def shared_notes(self) -> int:
        return self.totals["notes"] - sum(counts["notes"] for counts in self.scopes.values())


@dataclass(frozen=True)
class Remote:
    """One agent's memory on the server, or that of the client's scope."""

    client: Client
    agent: str | None

    def fetch(self, spool: Spool) -> int:
        """Returns the version of the records' format."""
        after = None
        while True:
            page = self.client.execute(_EXPORT, {"agent": self.agent, "after": after}, retry=True)["memoryExport"]
            for record in page["records"]:
                spool.add(record)
            if (after := page["next"]) is None:
                return int(page["version"])

    def now(self) -> datetime:
        """The server's time. Asking for it also shows at once whether this key may import."""
        return datetime.fromisoformat(self._import([], dry_run=True)["now"])

    def check(self, spool: Spool) -> None:
        """Checks what only the server knows: whether this key may add lessons, and each scope's room for promises."""
        if lesson := list(islice(spool.records("note", "LESSON"), 1)):
            self._import(lesson, dry_run=True)
        promises = (note for note in spool.records("note", "PROMISE") if note["status"] == "OPEN")
        added = self._send(promises, dry_run=True)
        counts = (
            [("the agent", added.shared_notes, self.client.agent().open_promise_count)] if added.shared_notes else []
        )
        if added.scopes:
            held = {scope.name: scope.open_promise_count for scope in self.client.scopes()}
            counts += [
                (f"the scope {quoted(name)}", new["notes"], held.get(name, 0)) for name, new in added.scopes.items()
            ]
        errors = [
            f"The file has {new:,} new open promises and {owner} has {existing:,}; the most is "
            f"{bounds.OPEN_PROMISES:,}. Mark some as kept or broken, or archive them."
            for owner, new, existing in counts
            if existing + new > bounds.OPEN_PROMISES
        ]
        if errors:
            raise FileRefused(*errors)

    def send(self, spool: Spool, dry_run: bool, advance: Callable[[int], None]) -> Added:
        """Links go last, after both their ends."""
        return self._send((record for name in TYPES for record in spool.records(name)), dry_run, advance)

    def _send(
        self, records: Iterable[JsonObject], dry_run: bool, advance: Callable[[int], None] = lambda _: None
    ) -> Added:
        added = Added()
        for batch in _batches(records):
            added.update(self._import(batch, dry_run))
            advance(len(batch))
        return added

    def _import(self, records: list[JsonObject], dry_run: bool) -> JsonObject:
        variables = {"agent": self.agent, "records": records, "dryRun": dry_run}
        result: JsonObject = self.client.execute(_IMPORT, variables, retry=True)["memoryImport"]
        return result


def _batches(records: Iterable[JsonObject]) -> Iterator[list[JsonObject]]:
    batch: list[JsonObject] = []
    size = 0
    for record in records:
        length = len(json.dumps(record))
        if batch and (len(batch) == bounds.BATCH or size + length > BATCH_CHARACTERS):
            yield batch
            batch, size = [], 0
        batch.append(record)
        size += length
    if batch:
        yield batch
