"""One attempt at a claimed reflection: calling the model, and storing the result."""

import asyncio

from models.db import ids
from models.db.store import AgentTransaction, Store
from models.errors import ServiceError
from models.notes import book, edits
from models.notes.saving import Draft
from models.reflections import claims
from models.tables.notes import Note, NoteKind
from models.tables.reflections import Experience, Reflection
from scheduler.llm.chat import Chat, Usage, lowered
from scheduler.llm.config import LlmConfig
from scheduler.llm.failures import CONTEXT_FULL, CUT_OFF, Failure, TooLong
from scheduler.reflection import prompt, reply
from scheduler.reflection.instructions import JSON_SCHEMA, MAX_EVIDENCE, MAX_REPLACED
from scheduler.reflection.prompt import Prompt
from scheduler.reflection.reply import Lesson, Reply


class Attempt:
    def __init__(self, store: Store, chat: Chat, config: LlmConfig, reflection: Reflection) -> None:
        self.claim = claims.Claim.on(reflection)
        self._store = store
        self._chat = chat
        self._config = config
        self._reflection = reflection
        self._usage = Usage()

    async def ask(self) -> tuple[Prompt, Reply]:
        """It writes nothing, so it can be cancelled."""
        seconds = self._config.llm_timeout_seconds
        try:
            async with asyncio.timeout(seconds):
                sent, content = await self._ask_within_context()
        except TimeoutError:
            raise Failure(f"The model timed out after {seconds:g} seconds (ELYSIUM_LLM_TIMEOUT_SECONDS).") from None
        return sent, await asyncio.to_thread(reply.read, content)

    async def conclude(self, sent: Prompt, answer: Reply) -> None:
        """Commits verdicts, lessons and token counts together. Ids count only if they were shown and still exist."""

        async def work(tx: AgentTransaction, reflection: Reflection) -> None:
            current = {lesson.id: lesson for lesson in await book.lessons(tx.agent.id)}
            shown = {id: lesson for id, lesson in current.items() if id in sent.shown.notes}
            cited = {id for lesson in answer.lessons for id in lesson.evidence} & sent.shown.experience
            existing_evidence = set(await ids.found(Experience, cited))
            # Ratings come first, so that they affect which lessons are evicted for the new ones.
            for id, helpful in answer.verdicts.items():
                if id in shown:
                    await edits.add_rating(tx, shown[id], helpful)
            self._add_usage(reflection)
            sent.shown.add_to(reflection)
            drafts = [_draft(lesson, shown, existing_evidence) for lesson in answer.lessons]
            try:
                await claims.conclude(tx, reflection, answer.closing, drafts)
            except ServiceError as error:
                raise Failure(f"The model's reply could not be stored: {error}") from None

        await claims.holding(self._store, self.claim, work)

    async def give_up(self, failure: Failure) -> None:
        async def work(tx: AgentTransaction, reflection: Reflection) -> None:
            self._add_usage(reflection)
            error = f"{failure} It said: {failure.detail}" if failure.detail else str(failure)
            await claims.give_up(tx, reflection, error, failure.wait)

        await claims.holding(self._store, self.claim, work)

    async def _ask_within_context(self) -> tuple[Prompt, str]:
        """Only the endpoint knows how much fits, so a request that it finds too large is halved until it does."""
        reflection = self._reflection
        budget, max_tokens = self._config.llm_prompt_characters, self._config.llm_reply_tokens
        retries = reflection.attempts - 1
        if reflection.last_error in (CUT_OFF, CONTEXT_FULL):
            max_tokens <<= retries
        if reflection.last_error == CONTEXT_FULL:
            budget = len((await prompt.compose(reflection, budget, self._store.now())).text) >> retries
        while True:
            sent = await prompt.compose(reflection, max(budget, prompt.MIN_CHARACTERS), self._store.now())
            try:
                return sent, await self._chat.ask(sent.text, JSON_SCHEMA, max_tokens, self._usage)
            except TooLong:
                if budget <= prompt.MIN_CHARACTERS and max_tokens == lowered(max_tokens):
                    raise
                # Endpoints count the longest reply as part of the request.
                budget, max_tokens = len(sent.text) // 2, lowered(max_tokens)

    def _add_usage(self, reflection: Reflection) -> None:
        """Token counts add up over attempts, because failed attempts are billed too."""
        reflection.model = self._config.llm_model
        if self._usage.prompt is not None:
            reflection.prompt_tokens = (reflection.prompt_tokens or 0) + self._usage.prompt
        if self._usage.completion is not None:
            reflection.completion_tokens = (reflection.completion_tokens or 0) + self._usage.completion


def _draft(lesson: Lesson, book: dict[int, Note], experience: set[int]) -> Draft:
    replaced = [str(id) for id in lesson.supersedes if id in book]
    # The model sees no tags or metadata. They are copied so that a repeated lesson is recognised as a repeat.
    existing = next((note for note in book.values() if note.text == lesson.text), None)
    return Draft(
        NoteKind.LESSON,
        lesson.text,
        lesson.importance,
        tags=existing.tags if existing else (),
        metadata=existing.metadata if existing else None,
        key=existing.key if existing else None,
        # A model that lists too many lessons to replace is probably wrong, so none is archived.
        supersedes=replaced if len(replaced) <= MAX_REPLACED else (),
        evidence=[str(id) for id in lesson.evidence if id in experience][:MAX_EVIDENCE],
    )
