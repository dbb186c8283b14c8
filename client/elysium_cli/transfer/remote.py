"""Checking a spool's records on the server, and sending them there."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from zoneinfo import ZoneInfo

from elysium_cli.transfer.errors import quoted
from elysium_cli.transfer.formats import Format
from elysium_cli.transfer.spool import SUCCESSION, JsonObject, Spool, Spooled
from elysium_client import Client, InvalidError, LimitExceededError
from elysium_client._api import bounds

# A JSON value takes at least two characters, so this respects the limits on a request's bytes and on its values.
BATCH_CHARACTERS = 250_000

_FORMAT = "query($agent: String) { memoryExport(agent: $agent) { version noteSchema } }"
_COUNTS = "notes experience messages reflections known skippedReflections archivedLessons looseLinks"
_IMPORT = f"""mutation($agent: String, $records: [JSON!]!, $dryRun: Boolean!) {{
    memoryImport(agent: $agent, records: $records, dryRun: $dryRun) {{
        now timeZone {_COUNTS} scopes {{ name notes experience messages }} }} }}"""


@dataclass
class Added:
    """The sums of the server's counts."""

    totals: Counter[str] = field(default_factory=lambda: Counter(dict.fromkeys(_COUNTS.split(), 0)))
    scopes: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    # The export's time zone, if the agent takes it.
    time_zone: str | None = None

    def update(self, result: JsonObject) -> None:
        self.totals.update({name: count for name, count in result.items() if isinstance(count, int)})
        self.time_zone = self.time_zone or result["timeZone"]
        for scope in result["scopes"]:
            self.scopes[scope.pop("name")].update(scope)

    @property
    def unscoped_notes(self) -> int:
        return self.totals["notes"] - sum(counts["notes"] for counts in self.scopes.values())


@dataclass(frozen=True)
class Remote:
    """One agent's memory on the server, or that of the client's scope."""

    client: Client
    agent: str | None

    def format(self) -> Format:
        page = self._execute(_FORMAT)
        return Format.of(page["version"], page["noteSchema"])

    def now(self) -> datetime:
        """The server's time in the agent's zone. Asking for it also shows at once whether this key may import."""
        now = datetime.fromisoformat(self._import([], dry_run=True)["now"])
        return now.astimezone(ZoneInfo(self.client.agent().time_zone))

    def check(self, spool: Spool, advance: Callable[[int], None]) -> Added:
        """Has the server check every record in a dry run, and adds what it refuses to the spool's errors."""
        added = Added()

        def check(batch: list[Spooled]) -> None:
            try:
                added.update(self._import(batch, dry_run=True))
            except (InvalidError, LimitExceededError) as error:
                if len(batch) == 1:
                    spool.add_error(f"{batch[0].place}: {error.message}", batch[0].position)
                else:
                    # The server names only the first fault of a batch, and none by its record if it cannot read them.
                    check(batch[: len(batch) // 2])
                    check(batch[len(batch) // 2 :])

        for batch in _batches(spool.to_send()):
            check(batch)
            advance(len(batch))
        if not spool.errors():
            self._check_promises(spool)
        return added

    def _check_promises(self, spool: Spool) -> None:
        """Checks that each scope has room for all the file's open promises, since a dry run sees only one batch."""
        promises = spool.select(type="note", kind="PROMISE")
        added = self.send((one for one in promises if one.record.get("status", "OPEN") == "OPEN"), dry_run=True)
        held = {scope.name: scope.open_promise_count for scope in self.client.scopes()} if added.scopes else {}
        counts = [(f"the scope {quoted(name)}", new["notes"], held.get(name, 0)) for name, new in added.scopes.items()]
        for owner, new, old in [("the agent", added.unscoped_notes, self.client.agent().open_promise_count), *counts]:
            if new and old + new > bounds.OPEN_PROMISES:
                most = f"the most is {bounds.OPEN_PROMISES:,}. Mark some as kept or broken, or archive them."
                spool.add_error(f"The file has {new:,} new open promises and {owner} has {old:,}; {most}")

    def send(
        self, spooled: Iterable[Spooled], advance: Callable[[int], None] = lambda _: None, *, dry_run: bool = False
    ) -> Added:
        added = Added()
        for batch in _batches(spooled):
            added.update(self._import(batch, dry_run))
            advance(len(batch))
        return added

    def _import(self, batch: list[Spooled], dry_run: bool) -> JsonObject:
        return self._execute(_IMPORT, records=[one.record for one in batch], dryRun=dry_run)

    def _execute(self, document: str, **variables: object) -> JsonObject:
        (result,) = self.client.execute(document, {"agent": self.agent, **variables}, retry=True).values()
        return dict(result)


def _batches(spooled: Iterable[Spooled]) -> Iterator[list[Spooled]]:
    batch: list[Spooled] = []
    size = 0
    for one in spooled:
        length = len(json.dumps(one.record))
        # A batch keeps room for the successions of its last note.
        share = 1 if one.record.get("kind") == SUCCESSION else 0.9
        if batch and (len(batch) >= share * bounds.BATCH or size + length > share * BATCH_CHARACTERS):
            yield batch
            batch, size = [], 0
        batch.append(one)
        size += length
    if batch:
        yield batch
