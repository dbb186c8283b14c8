"""Reflection as a task for a model."""

from collections.abc import Collection, Mapping, Sequence

from models.db import ids
from models.db.store import AgentTransaction
from models.leases import Shown
from models.masking import masked
from models.notes import book, edits
from models.notes.saving import Draft
from models.reflections import claims, period
from models.revisions import text_of
from models.scopes import View
from models.tables.agents import Agent
from models.tables.notes import Note, NoteKind, NoteStatus
from models.tables.reflections import Experience, Reflection
from scheduler.llm.chat import Usage
from scheduler.llm.failures import Failure
from scheduler.llm.fields import MAX_CITED
from scheduler.reflection import prompt
from scheduler.reflection.instructions import MAX_REPLACED
from scheduler.reflection.reply import QUOTED_CHARACTERS, Lesson, Reply, read
from scheduler.task import Prompt, Task

# The highest importance of a lesson on which none of its evidence bears.
UNGROUNDED_IMPORTANCE = 2
# How much of each piece of evidence is read to judge that.
EVIDENCE_CHARACTERS = 1_000
# Prose from a model that asked for no prompt is compared with this many items of each kind that was studied.
SAMPLED = 50


class ReflectionTask(Task[Reflection, Reply]):
    leases = claims.LEASES
    reply_model = Reply
    min_characters = prompt.MIN_CHARACTERS

    async def waiting(self, busy: Collection[int], limit: int) -> list[int]:
        return await period.awaiting_server(self.store, busy, limit)

    async def claim(self, agent_id: int) -> Reflection | None:
        agent = await Agent.get_or_none(id=agent_id)
        return await claims.claim(self.store, View.unscoped(agent), by_server=True) if agent else None

    async def compose(self, job: Reflection, max_characters: int) -> Prompt:
        return await prompt.compose(self._engine, job, max_characters)

    def read(self, content: str) -> Reply:
        return read(masked(content) if self._mask_secrets else content)

    async def review(self, job: Reflection, reply: Reply, shown: Shown) -> Reply:
        if reply.is_prose and not await self._engine.is_grounded(reply.closing, await self._studied(job, shown)):
            message = "The model's reply was prose that does not bear on what was studied."
            raise Failure(message, reply.closing[:QUOTED_CHARACTERS])
        # A broken promise has no id in the prompt, so it counts as evidence without being cited.
        notes = await period.items(self.store, Note, sorted(shown.notes), EVIDENCE_CHARACTERS)
        broken = [note.text for note in notes if note.kind is NoteKind.PROMISE and note.status is NoteStatus.BROKEN]
        for lesson in reply.lessons:
            if lesson.importance > UNGROUNDED_IMPORTANCE or lesson.supersedes:
                cited = [id for id in lesson.evidence if id in shown.sources][:MAX_CITED]
                evidence = await self._texts(Experience, cited)
                if not await self._engine.is_grounded(lesson.text, [*evidence, *broken[-MAX_CITED:]]):
                    await self._limit_ungrounded(lesson, reply.verdicts, shown)
        return reply

    async def _studied(self, job: Reflection, shown: Shown) -> list[str]:
        """The texts of the experience that the prompt showed, or else a sample of it, and of the settled promises."""
        strands = await period.strands(job, SAMPLED)
        promises = [id for strand in strands if strand.kind == period.PROMISE for id in strand.ids]
        sample = [id for strand in strands if strand.kind != period.PROMISE for id in strand.ids]
        return await self._texts(Experience, shown.sources or sample) + await self._texts(Note, promises)

    async def _texts(self, table: type[period.Studied], ids: Collection[int]) -> list[str]:
        return list(map(text_of, await period.items(self.store, table, ids, EVIDENCE_CHARACTERS)))

    async def _limit_ungrounded(self, lesson: Lesson, verdicts: Mapping[int, bool], shown: Shown) -> None:
        """A lesson without evidence may replace only harmful lessons, and those on its subject at their importance."""
        named = (await ids.found(Note, shown.notes.intersection(lesson.supersedes))).values()
        old = [note for note in named if note.kind is NoteKind.LESSON and note.status is not NoteStatus.ARCHIVED]
        lesson.supersedes, ceiling = [], UNGROUNDED_IMPORTANCE
        for note in old if len(old) <= MAX_REPLACED else ():
            if verdicts.get(note.id) is False or note.is_discredited:
                lesson.supersedes.append(note.id)
            elif await self._engine.is_grounded(lesson.text, [note.text]):
                lesson.supersedes.append(note.id)
                ceiling = max(ceiling, note.importance)
        lesson.importance = min(lesson.importance, ceiling)

    async def save(self, tx: AgentTransaction, job: Reflection, reply: Reply) -> Reflection:
        shown = Shown.to(job)
        lessons = {
            lesson.id: lesson for lesson in await book.lessons(self.store, job.scope_id) if lesson.id in shown.notes
        }
        cited = {id for lesson in reply.lessons for id in lesson.evidence} & shown.sources
        existing_evidence = set(await ids.found(Experience, cited))
        # Ratings come first, so that they affect which lessons are evicted for the new ones.
        for id, helpful in reply.verdicts.items():
            if id in lessons:
                await edits.add_rating(tx, lessons[id], helpful)
        known = [note for note in (await ids.found(Note, shown.notes)).values() if note.kind is NoteKind.LESSON]
        own = [note for note in known if note.scope_id == job.scope_id]
        drafts = [_draft(lesson, lessons, own, existing_evidence) for lesson in reply.lessons]
        return await claims.conclude(tx, job, reply.closing, drafts)

    async def add_usage(self, tx: AgentTransaction, job: Reflection, model: str, usage: Usage) -> None:
        job.model = model
        if "prompt" in usage:
            job.prompt_tokens = (job.prompt_tokens or 0) + usage["prompt"]
        if "completion" in usage:
            job.completion_tokens = (job.completion_tokens or 0) + usage["completion"]


def _draft(lesson: Lesson, book: Collection[int], known: Sequence[Note], experience: set[int]) -> Draft:
    replaced = [str(id) for id in lesson.supersedes if id in book]
    # The model sees no tags or metadata. They are copied so that a repeated lesson is recognised as a repeat.
    existing = next((note for note in known if note.text == lesson.text), None)
    return Draft(
        kind=NoteKind.LESSON,
        text=lesson.text,
        importance=lesson.importance,
        tags=existing.tags if existing else (),
        metadata=existing.metadata if existing else None,
        key=existing.key if existing else None,
        # A model that lists too many lessons to replace is probably wrong, so none is archived.
        supersedes=replaced if len(replaced) <= MAX_REPLACED else (),
        evidence=[str(id) for id in lesson.evidence if id in experience][:MAX_CITED],
    )
