"""Taking erased tool calls out of what was learned from them."""

from models.db.ids import sql_list
from models.db.store import AgentTransaction
from models.pitfalls import learning
from models.tables.conversations import Message
from models.tables.pitfalls import Pitfall


async def forget(tx: AgentTransaction, scope_id: int, erased: str) -> None:
    """Unlearn the calls among the messages that meet the SQL condition `erased`, before those are deleted.

    Each pitfall that they touch is told again from the calls that remain, or goes with its last one.
    """
    store, calls = tx.store, f"FROM message WHERE {erased} AND action IS NOT NULL"
    if not (conversations := [id for (id,) in await store.sql(f"SELECT DISTINCT conversation_id {calls}")]):
        return
    query = f"""SELECT * FROM message AS failure WHERE conversation_id IN ({sql_list(conversations)})
        AND fixed_by IS NOT NULL AND id NOT IN (SELECT id {calls}) AND EXISTS (SELECT 1 {calls}
            AND conversation_id = failure.conversation_id AND id > failure.id AND id <= failure.fixed_by)"""
    unfixed = await store.rows(Message, query)
    await store.sql(f"UPDATE message SET fixed_by = NULL WHERE id IN ({sql_list(one.id for one in unfixed)})")
    await learning.tell_moves(tx, unfixed, None)

    lost = {row[0]: row[1] for row in await store.sql(f"SELECT pitfall, COUNT(*) {calls} GROUP BY pitfall")}
    query = f"""SELECT * FROM pitfall WHERE scope_id = ?
        AND (fixed_in IN ({sql_list(conversations)}) OR key IN (SELECT pitfall {calls}))"""
    kept = f"SELECT * FROM message WHERE scope_id = ? AND action = ? AND pitfall = ? AND NOT ({erased}) AND {{}}"
    latest = " ORDER BY created_at DESC, id DESC LIMIT 1"
    for pitfall in await store.rows(Pitfall, query, scope_id):
        own = scope_id, pitfall.action, pitfall.key
        failures = await store.rows(Message, kept.format("TRUE") + latest, *own)
        if pitfall.key in lost and not failures:
            await pitfall.delete()
            continue
        if pitfall.fixed_in in conversations:
            pitfall.update_from_dict({"fix": None, "fixed_in": None, "fix_actions": "", "fix_words": ""})
            for failure in await store.rows(Message, kept.format("fixed_by IS NOT NULL") + latest, *own):
                if fix := await learning.fix_between(store, failure, failure.fixed_by):
                    learning.set_fix(pitfall, fix, failure.conversation_id)
        for failure in failures:
            learning.describe(pitfall, failure)
        pitfall.failures = max(pitfall.failures - lost.get(pitfall.key, 0), 1)
        await pitfall.save()
