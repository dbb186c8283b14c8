"""Taking a sentence out of those that briefings pick from a user's messages. The messages themselves stay."""

from models import bounds
from models.db.events import Topic
from models.db.store import AgentTransaction, Store
from models.errors import invalid
from models.scopes import name_in
from models.tables.conversations import Message


async def remove(store: Store, message: Message, sentence: str) -> None:
    """It is taken out wherever the scope's messages have it so far, or else a copy would take its place."""
    if "\n" in bounds.text(sentence, "text", bounds.LONG_TEXT) or sentence not in message.text:
        raise invalid("text", "is not a sentence of this message. Give it as `standingSentences` lists it.")

    async def work(tx: AgentTransaction) -> None:
        query = """UPDATE message SET removed_sentences = COALESCE(removed_sentences, '') || ?
            WHERE scope_id = ? AND REPLACE(text, ?, '') <> text
            AND REPLACE(COALESCE(removed_sentences, ''), ?, '') = COALESCE(removed_sentences, '')"""
        await store.sql(query, line := f"\n{sentence}\n", message.scope_id, sentence, line)
        tx.emit(Topic.MESSAGES, scope=await name_in(tx, message.scope_id))

    await store.write(message.agent_id, work)


async def removed(store: Store, scope_id: int) -> dict[int, str]:
    """Return the sentences that were taken out, by their message's id. The condition is that of a partial index."""
    query = "SELECT id, removed_sentences FROM message WHERE scope_id = ? AND removed_sentences IS NOT NULL"
    return {row[0]: row[1] for row in await store.sql(query, scope_id)}
