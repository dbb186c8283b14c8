"""Extractions that the agent carries out with a callback, and the operator's say in them."""

from collections.abc import AsyncGenerator, Awaitable, Callable

from elysium_client._api import operations
from elysium_client._api.results import (
    ExtractionBatch,
    ExtractionClaim,
    ExtractionProgress,
    NoteSaved,
    ReflectionClaim,
)
from elysium_client._claims import EXTRACTION, REFLECTION
from elysium_client._methods import call, stream
from elysium_client._reflecting import Job, Reflecting
from elysium_client.errors import ForbiddenError

Extractor = Callable[[ExtractionClaim], str | Awaitable[str]]
Model = Callable[[ReflectionClaim | ExtractionClaim], str | Awaitable[str]]


class Extracting(Reflecting):
    @call
    async def extract(self, callback: Extractor, *, max_characters: int | None = None) -> list[NoteSaved] | None:
        """Draws notes from the next batch of messages, or returns None at once if none is waiting.

        The callback gets an `ExtractionClaim`, and returns its model's reply to `claim.prompt`. The lease and failures
        are as for `reflect`. The batch may be of any scope, so a scoped client cannot extract.
        """
        claim = await self._claim(EXTRACTION, max_characters)
        return await self._carry_out(EXTRACTION, claim, callback, self._finish_extraction) if claim else None

    @call
    async def work_forever(self, callback: Model, *, max_characters: int | None = None) -> None:
        """Does as `reflect` and `extract` whenever either falls due, reflections first, until the client is closed.

        A failed attempt is logged to the logger `elysium_client`, and the listening goes on.
        """
        jobs: list[Job] = [(REFLECTION, self._finish_reflection), (EXTRACTION, self._finish_extraction)]
        await self._listen(jobs, callback, max_characters)

    @call
    async def extraction(self) -> ExtractionProgress:
        """The agent's backlog of messages, and the tokens that the server's model has used on them."""
        return await self._progress()

    @stream
    async def set_aside_batches(self) -> AsyncGenerator[ExtractionBatch, None]:
        """The batches of messages that failed three times, the newest first."""
        await self._progress()
        async for batch in self._pages(operations.SET_ASIDE_BATCHES):
            yield batch

    @call
    async def retry_extraction(self, batch: str | None = None) -> int:
        """Gives new attempts to one batch that was set aside, or to all. Returns how many. Operator keys only."""
        return await self._run(operations.RETRY_EXTRACTION, batch=batch)

    async def _progress(self) -> ExtractionProgress:
        if progress := await self._run(operations.EXTRACTION):
            return progress
        raise ForbiddenError("This concerns all scopes, so it needs a key and a client without a scope.")

    async def _finish_extraction(self, claim: ExtractionClaim, reply: object) -> list[NoteSaved]:
        if not isinstance(reply, str):
            raise TypeError(f"The callback must return a str, not {type(reply).__name__}.")
        return await self._run(operations.ANSWER_EXTRACTION, retry=True, claim=claim.id, reply=reply)
