"""Exporting and importing pitfalls."""

from collections.abc import Sequence

from models import scopes
from models.db.store import AgentTransaction
from models.pitfalls import errors, learning
from models.plumbing.pacing import paced
from models.scopes import Partition
from models.tables.agents import UNSCOPED
from models.tables.pitfalls import Pitfall
from models.transfer.conversations import Found
from models.transfer.identity import Keys
from models.transfer.records import PitfallRecord

_FIX = {"fix", "fix_actions", "fix_words", "is_routine"}


async def exported(keys: Keys, source: Partition, limit: int, last: int = 0) -> Found:
    query = f"SELECT * FROM pitfall WHERE {source.column} = ? AND id > ? ORDER BY id LIMIT ?"
    rows = await keys.store.rows(Pitfall, query, source.id, last, limit)
    names = await keys.scope_names({row.scope_id for row in rows})
    for row in rows:
        scope = names.get(row.scope_id)
        yield (row.id,), None if scope is None else PitfallRecord.of(row, id=None, key=None, scope=scope or None)


async def add(tx: AgentTransaction, records: Sequence[PitfallRecord]) -> None:
    """A pitfall that the messages gave already gains only the failures and the fix that they no longer tell of."""
    async for record in paced(records):
        scope_id = await scopes.enter(tx, record.scope or UNSCOPED, record.last_failed_at)
        key = errors.key(record.action, record.signature)
        if pitfall := await learning.find(tx.store, scope_id, key):
            pitfall.failures = max(pitfall.failures, record.failures)
            pitfall.update_from_dict({} if pitfall.fix else record.model_dump(include=_FIX))
        else:
            fields = record.model_dump(exclude={"type", "id", "key", "scope"})
            pitfall = Pitfall(agent_id=tx.agent.id, scope_id=scope_id, key=key, **fields)
        await pitfall.save()
