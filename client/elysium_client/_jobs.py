"""Reflections and extractions that the agent carries out with a callback."""

from collections.abc import AsyncGenerator, Awaitable, Callable

from elysium_client._api import methods, operations
from elysium_client._api.results import (
    ExtractionBatch,
    ExtractionClaim,
    ExtractionProgress,
    NoteSaved,
    Reflection,
    ReflectionClaim,
)
from elysium_client._claims import Claiming, Conclusion
from elysium_client._methods import call, stream
from elysium_client.errors import ForbiddenError

Callback = Callable[[ReflectionClaim], str | Conclusion | Awaitable[str | Conclusion]]
Extractor = Callable[[ExtractionClaim], str | Awaitable[str]]
Model = Callable[[ReflectionClaim | ExtractionClaim], str | Awaitable[str]]


class Jobs(methods.Reflections, Claiming):
    @call
    async def reflect(self, callback: Callback, *, max_characters: int | None = None) -> Reflection | None:
        """Carries out the reflection that is waiting, or returns None at once if there is none.

        The callback gets a `ReflectionClaim`. It returns its model's answer to `claim.prompt`, or a closing text, or
        a `Conclusion`. The lease is renewed while it runs. If it raises, the attempt is abandoned, to be retried by
        the server after a delay, and the exception goes on to the caller. A refusal, an error text or a cut-off answer
        does the same with `InvalidError`.

        A scoped client takes its scope's reflection. Any other takes the agent's, and then any scope's. A key that is
        bound to a scope cannot reflect.
        """
        claim = await self._claim("reflection", max_characters)
        return await self._carry_out("reflection", claim, callback) if claim else None

    @call
    async def reflect_forever(self, callback: Callback, *, max_characters: int | None = None) -> None:
        """Does as `reflect` each time that a reflection falls due, until the client is closed.

        A failed attempt is logged to the logger `elysium_client`, and the listening goes on.
        """
        await self._listen(["reflection"], callback, max_characters)

    @call
    async def extract(self, callback: Extractor, *, max_characters: int | None = None) -> list[NoteSaved] | None:
        """Draws notes from the next batch of messages, or returns None at once if none is waiting.

        The callback gets an `ExtractionClaim`, and returns its model's reply to `claim.prompt`. The lease and failures
        are as for `reflect`. The batch may be of any scope, so a scoped client cannot extract.
        """
        claim = await self._claim("extraction", max_characters)
        return await self._carry_out("extraction", claim, callback) if claim else None

    @call
    async def work_forever(self, callback: Model, *, max_characters: int | None = None) -> None:
        """Does as `reflect` and `extract` whenever either falls due, reflections first, until the client is closed.

        A failed attempt is logged to the logger `elysium_client`, and the listening goes on.
        """
        await self._listen(["reflection", "extraction"], callback, max_characters)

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

    async def _progress(self) -> ExtractionProgress:
        if progress := await self._run(operations.EXTRACTION):
            return progress
        raise ForbiddenError("This concerns all scopes, so it needs a key and a client without a scope.")
