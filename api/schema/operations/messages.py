"""Storing, reading and erasing messages."""

from typing import Annotated, Any

import strawberry

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import (
    After,
    AgentName,
    AllScopes,
    First,
    IdempotencyKey,
    OwnScope,
    WriteScope,
    argument,
    returns,
)
from api.schema.types.connections import Connection, ConnectionPage
from api.schema.types.messages import Conversation, Message, MessageInput, TranscriptSaved, TurnEnding
from models.conversations import messages as rules
from models.conversations import transcripts
from models.db import ids
from models.db.paging import Order
from models.erasing import operations as erasing
from models.errors import invalid
from models.reads import related
from models.reflections import experience
from models.tables import conversations as tables

TurnThought = Annotated[strawberry.ID | None, argument("The thought of their turn, which is erased with any of them.")]
ConversationName = Annotated[str, argument("Your name for it within the scope: 1 to 255 printable characters.")]


class Queries:
    @returns(Connection[Message])
    async def messages(
        info: Info,
        *,
        agent: AgentName = None,
        scope: OwnScope = None,
        conversation: ConversationName,
        first: First = 50,
        after: After = None,
        newest_first: Annotated[bool, argument("Start from the end of the conversation.")] = False,
        starting_at: Annotated[
            strawberry.ID | None, argument("A message's id. The list begins there, and runs in either direction.")
        ] = None,
    ) -> ConnectionPage:
        """A conversation's messages in order, withdrawn ones too. One that does not exist is empty."""
        view = await scoping.root_view(info, agent, scope)
        found = await rules.find(info.context.store, view.scope_id, conversation)
        listed = related.MESSAGES_BACKWARDS if newest_first else related.MESSAGES
        if starting_at is not None:
            if (start := ids.parse(starting_at)) is None:
                raise invalid("startingAt", "must be a message's id.")
            listed = related.starting_at(listed, found.id if found else 0, start)
        return await ConnectionPage.nested(info.context, listed, found.id if found else 0, first, after)

    @returns(Connection[Conversation])
    async def conversations(
        info: Info,
        agent: AgentName = None,
        scope: OwnScope = None,
        all_scopes: AllScopes = False,
        first: First = 50,
        after: After = None,
    ) -> ConnectionPage:
        """The conversations, the one with the latest message first."""
        own = (await scoping.root_view(info, agent, scope, all_scopes)).own
        owner: dict[str, Any] = {own.column: own.id}
        order = Order("conversations", "last_active_at")
        return await ConnectionPage.of(tables.Conversation.filter(**owner), order, first, after)


class Mutations:
    @returns(list[Message], items="messages")
    async def messages_add(
        info: Info,
        *,
        agent: AgentName = None,
        scope: WriteScope = None,
        conversation: ConversationName,
        messages: Annotated[list[MessageInput], argument("Up to 1,000, in order.")],
        idempotency_key: IdempotencyKey = None,
        thought: TurnThought = None,
    ) -> list[tables.Message]:
        """Stores messages at the end of a conversation, all or none. One whose `externalId` is already there is
        returned and not stored again, whatever its text. Secrets of well-known formats are masked, and the memory's
        own output is left out of each text. An error's `extensions.index` names the message."""
        view, drafts = await scoping.root_view(info, agent, scope), [rules.Draft(**vars(one)) for one in messages]
        store, mask = info.context.store, info.context.mask_secrets
        return await rules.add(store, view, conversation, drafts, idempotency_key, thought, mask_secrets=mask)

    @returns(TranscriptSaved)
    async def transcript_save(
        info: Info,
        *,
        agent: AgentName = None,
        scope: WriteScope = None,
        conversation: ConversationName,
        messages: Annotated[list[MessageInput], argument("Up to 1,000: the list, or those of it at `indexes`.")],
        digests: Annotated[
            str | None, argument("One for each of up to 100,000 messages, as the manual's page on conversations says.")
        ] = None,
        indexes: Annotated[list[int] | None, argument("The index among `digests` of each of `messages`.")] = None,
        new_from: Annotated[
            int | None, argument("From this index on, messages are new. Those before only show what was edited.")
        ] = None,
        thought: TurnThought = None,
        ending: Annotated[TurnEnding | None, argument("Settles `thought`, once no message is missing.")] = None,
        idempotency_key: IdempotencyKey = None,
    ) -> transcripts.Saved:
        """Makes a conversation what a host's list says it is: its whole transcript, a window on it, or a new turn.
        What is new is stored, and what was edited, regenerated or sent again under its id with other text is
        withdrawn. What was trimmed or summarised stays. An error's `extensions.index` names one of `messages`."""
        view, drafts = await scoping.root_view(info, agent, scope), [rules.Draft(**vars(one)) for one in messages]
        store, mask = info.context.store, info.context.mask_secrets
        settle = await experience.settling(**vars(ending), mask_secrets=mask) if ending else None
        sent = transcripts.Transcript(conversation, drafts, digests, indexes, new_from)
        return await transcripts.save(store, view, sent, idempotency_key, thought, settle, mask_secrets=mask)

    @returns(int)
    async def conversation_erase(
        info: Info, *, agent: AgentName = None, scope: OwnScope = None, conversation: ConversationName
    ) -> int:
        """Deletes a conversation for good, and returns how many messages it had. What was derived goes as for
        `messageErase`. It needs an operator key, or one with `mayErase`."""
        info.context.access.require_eraser()
        view = await scoping.root_view(info, agent, scope)
        return await erasing.erase_conversation(info.context.store, view, conversation)

    @returns(strawberry.ID)
    async def message_erase(info: Info, id: Annotated[strawberry.ID, argument("The message's id.")]) -> int:
        """Deletes a message for good, and returns its id. Its turn's thought and the notes that were extracted from it
        alone are deleted too, and what those had superseded is restored. It needs an operator key, or one with
        `mayErase`."""
        info.context.access.require_eraser()
        message = await info.context.access.writable(tables.Message, id)
        await erasing.erase_message(info.context.store, message)
        return message.id
