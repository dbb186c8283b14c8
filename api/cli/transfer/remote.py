"""Moving records between a spool and the server."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime

from api.cli.transfer.errors import FileRefused
from api.cli.transfer.spool import JsonObject, Spool
from api.schema import cost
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
        now notes experience reflections known archivedLessons looseLinks } }"""


@dataclass(frozen=True)
class Remote:
    """One agent's memory on the server."""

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

    def check_promise_limit(self, spool: Spool) -> None:
        """This is the only bound that depends on what the agent already has, so it needs the server."""
        promises = (note for note in spool.records("note", "PROMISE") if note["status"] == "OPEN")
        if new := sum(self._import(batch, dry_run=True)["notes"] for batch in _batches(promises)):
            existing = self.client.agent().open_promise_count
            if existing + new > bounds.OPEN_PROMISES:
                raise FileRefused(
                    f"The file has {new:,} new open promises and the agent has {existing:,}; the most is "
                    f"{bounds.OPEN_PROMISES:,}. Mark some as kept or broken, or archive them."
                )

    def send(self, spool: Spool, dry_run: bool, advance: Callable[[int], None]) -> Counter[str]:
        """Returns the server's counts. Links go last, after both their ends."""
        totals: Counter[str] = Counter()
        for batch in _batches(record for name in TYPES for record in spool.records(name)):
            totals.update({name: count for name, count in self._import(batch, dry_run).items() if name != "now"})
            advance(len(batch))
        return totals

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
