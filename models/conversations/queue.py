"""Which messages are extracted next, and when webhooks are told of them.

A conversation is read in order, one batch at a time. Live conversations go before what came in bulk, and that is read
one batch at a time in each scope, so that each batch sees the notes of the one before.
"""

from collections.abc import Collection

from models.conversations import backlog
from models.db.ids import sql_list
from models.db.store import AgentTransaction, Store
from models.tables.agents import Agent
from models.tables.conversations import Extraction
from models.tables.jobs import JobStatus
from models.tables.webhooks import WebhookEvent
from models.webhooks import outbox

# With more live conversations than this waiting, the newest goes first. They may be an import that bears no dates.
SHORT_QUEUE = 10


async def agents(store: Store, agent_id: int | None) -> list[Agent]:
    """Those that could claim a batch now: of all agents, or of one."""
    return await _agents(store, _one_or_all(agent_id), by_server=False)


async def awaiting_server(store: Store, busy: Collection[int], limit: int) -> list[int]:
    """The ids of the agents, other than the `busy`, with a batch that the server can claim."""
    found = await _agents(store, f"NOT self_reflects AND id NOT IN ({sql_list([0, *busy])})", by_server=True)
    return [agent.id for agent in found[:limit]]


async def unannounced(store: Store, agent_id: int | None = None) -> list[int]:
    """The ids of the agents whose webhooks have not heard of work that is due: of all agents, or of one.

    Work is news if a conversation has fallen due since the last announcement, or if somebody has claimed since then.
    """
    newly_due = """SELECT 1 FROM conversation WHERE agent_id = agent.id AND is_bulk IN (FALSE, TRUE)
        AND due_at > agent.extraction_announced_at AND due_at <= ?"""
    condition = f"""{_one_or_all(agent_id)} AND webhook_events LIKE '%{WebhookEvent.EXTRACTION_DUE}%'
        AND (extraction_announced_at IS NULL OR EXISTS ({newly_due}))"""
    return [agent.id for agent in await _agents(store, condition, by_server=False)]


async def announce(tx: AgentTransaction) -> None:
    """Tell the agent's webhooks, unless another process came first."""
    if await unannounced(tx.store, tx.agent.id):
        await tx.store.sql("UPDATE agent SET extraction_announced_at = ? WHERE id = ?", tx.now, tx.agent.id)
        await outbox.add(tx, WebhookEvent.EXTRACTION_DUE)


async def first(tx: AgentTransaction, by_server: bool) -> Extraction | None:
    agent = tx.agent
    if not agent.extracts or (by_server and agent.self_reflects) or (agent.extraction_retry_at or tx.now) > tx.now:
        return None

    async def select(is_bulk: bool, order: str, limit: int) -> list[tuple[int, int]]:
        query = f"{_claimable(f'{agent.id:d}', is_bulk, by_server)} ORDER BY {order} LIMIT {limit}"
        return [(row[0], row[1]) for row in await tx.store.sql(query, tx.now)]

    live = await select(False, "due_at DESC, conversation_id DESC", SHORT_QUEUE + 1)
    found = (live if len(live) > SHORT_QUEUE else live[::-1]) or await select(True, "due_at, conversation_id", 1)
    if not found:
        return None
    conversation_id, extraction_id = found[0]
    if extraction_id:
        return await Extraction.get(id=extraction_id)
    await backlog.enqueue(tx, "id", conversation_id)
    return await Extraction.filter(conversation_id=conversation_id, status=JobStatus.PENDING).order_by("-id").first()


def _one_or_all(agent_id: int | None) -> str:
    return "TRUE" if agent_id is None else f"id = {agent_id:d}"


async def _agents(store: Store, condition: str, by_server: bool) -> list[Agent]:
    """Those with live conversations come first. The order is otherwise random, so that each gets its share."""
    live, bulk = (f"EXISTS ({_claimable('agent.id', is_bulk, by_server)})" for is_bulk in (False, True))
    query = f"""SELECT * FROM agent WHERE {condition} AND extracts
        AND (extraction_retry_at IS NULL OR extraction_retry_at <= ?) AND ({live} OR {bulk})
        ORDER BY {live} DESC, RANDOM()"""
    return await store.rows(Agent, query, *[store.now()] * query.count("?"))


def _claimable(agent_id: str, is_bulk: bool, by_server: bool) -> str:
    """SQL for the due conversations and the pending extractions that nothing is ahead of. It takes the time."""
    mine = f"t.agent_id = {agent_id} AND t.is_bulk = {is_bulk}"
    if is_bulk:
        busy = f"SELECT scope_id FROM extraction WHERE agent_id = {agent_id} AND status = 'RUNNING'"
        mine += f" AND t.scope_id NOT IN ({busy})"
    pending = "status = 'PENDING' AND held = FALSE" if by_server else "status = 'PENDING'"
    ahead = f"""SELECT 1 FROM extraction WHERE conversation_id = {{}} AND status IN ('PENDING', 'RUNNING')
        AND (status = 'RUNNING' OR {pending} AND after_id < {{}})"""
    return f"""
        SELECT t.id AS conversation_id, 0 AS extraction_id, t.due_at AS due_at FROM conversation AS t
        WHERE {mine} AND t.due_at <= ? AND NOT EXISTS ({ahead.format("t.id", "t.queued_through")})
        UNION ALL SELECT t.conversation_id, t.id, t.due_at FROM extraction AS t
        WHERE {mine} AND {pending} AND t.retry_at IS NULL
            AND NOT EXISTS ({ahead.format("t.conversation_id", "t.after_id")})"""
