"""Reflections and extractions that the agent carries out: claiming one, and holding its lease while a callback runs."""

import uuid
from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import Any

from elysium_client._api import methods, operations
from elysium_client._api.inputs import LessonInput
from elysium_client._api.results import (
    ExtractionBatch,
    ExtractionClaim,
    ExtractionProgress,
    NoteSaved,
    Reflection,
    ReflectionClaim,
)
from elysium_client._conversations.shapes import described
from elysium_client._methods import call, stream
from elysium_client._operation import Operation
from elysium_client._requests import delay
from elysium_client._subscriptions import TRANSIENT_ERRORS, Subscription, log
from elysium_client.errors import ClaimExpiredError, ElysiumError, ForbiddenError, NotFoundError

# The lease lasts 15 minutes, so many renewals in a row may fail before it is lost.
RENEW_SECONDS = 60.0
MAX_ERROR = 1_000
ALL_SCOPES = "This concerns all scopes, so it needs a key and a client without a scope."


@dataclass(frozen=True)
class Conclusion:
    """How a reflection ends: with up to four lessons. With none, `closing` becomes the lesson."""

    lessons: Sequence[LessonInput | str] = ()
    closing: str = ""
    # True if a person wrote it, and no model.
    by_hand: bool = False


Callback = Callable[[ReflectionClaim], str | Conclusion | Awaitable[str | Conclusion]]
Extractor = Callable[[ExtractionClaim], str | Awaitable[str]]
Model = Callable[[ReflectionClaim | ExtractionClaim], str | Awaitable[str]]


class Jobs(methods.Reflections):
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
        if progress := await self._run(operations.EXTRACTION):
            return progress
        raise ForbiddenError(ALL_SCOPES)

    @stream
    async def set_aside_batches(self) -> AsyncGenerator[ExtractionBatch, None]:
        """The batches of messages that failed three times, the newest first."""
        if not await self._run(operations.EXTRACTION):
            raise ForbiddenError(ALL_SCOPES)
        async for batch in self._pages(operations.SET_ASIDE_BATCHES):
            yield batch

    async def _claim(self, kind: str, budget: int | None, idempotency_key: str | None = None) -> Any:
        try:
            return await self._run(_operation(f"claim_{kind}"), max_characters=budget, idempotency_key=idempotency_key)
        except (ClaimExpiredError, NotFoundError) as error:
            if error.field == "agent":
                raise
            # The retries outlasted the lease of a claim whose response was lost, or an erasure has ended it.
            return await self._claim(kind, budget)

    async def _claim_with_retries(self, kind: str, budget: int | None) -> Any:
        """The server may send an event only once for each connection, so a transient error must not lose it."""
        failures, idempotency_key = 0, uuid.uuid4().hex
        while not self._requests.transport.closed:
            try:
                return await self._claim(kind, budget, idempotency_key)
            except TRANSIENT_ERRORS as error:
                log.warning("The %s could not be claimed, and will be tried again. %s", kind, error)
                await self._requests.transport.sleep(delay(failures, error))
                failures += 1
        return None

    async def _listen(self, kinds: Sequence[str], callback: Callable[[Any], Any], budget: int | None) -> None:
        """After each attempt it starts again from the first kind of job, so that a backlog cannot hold that up."""

        async def attempt_one() -> bool:
            for kind in kinds:
                if claim := await self._claim_with_retries(kind, budget):
                    try:
                        await self._carry_out(kind, claim, callback)
                    except Exception:
                        log.exception("An attempt at %s %s failed.", kind, claim.id.partition(".")[0])
                    return True
            return False

        # The agent is named, because an operator key would otherwise receive every agent's events.
        agent, due = await self._run(operations.AGENT_NAME), [_operation(f"{kind}_due") for kind in kinds]
        async with aclosing(Subscription(self._requests, due, {"agent": agent})) as wakeups:
            async for _ in wakeups:
                while await attempt_one():
                    pass

    async def _carry_out(self, kind: str, claim: Any, callback: Callable[[Any], Any]) -> Any:
        async def renew() -> None:
            try:
                await self._run(_operation(f"renew_{kind}"), retry=True, claim=claim.id)
            except ElysiumError as error:
                log.warning("The lease on the %s was not renewed. %s", kind, error)

        transport = self._requests.transport
        try:
            async with transport.repeating(renew, RENEW_SECONDS):
                answer = await transport.call(callback, claim)
            return await self._answer(kind, claim.id, answer)
        # Also on Ctrl-C and cancellation, or the job would wait out the whole lease.
        except BaseException as error:
            # If this fails too, the attempt has already ended, or its lease runs out to the same effect.
            with suppress(ElysiumError):
                await self._run(_operation(f"abandon_{kind}"), claim=claim.id, error=described(error)[:MAX_ERROR])
            raise

    async def _answer(self, kind: str, claim: str, answer: object) -> Any:
        if isinstance(answer, str):
            return await self._run(_operation(f"answer_{kind}"), retry=True, claim=claim, reply=answer)
        if kind != "reflection" or not isinstance(answer, Conclusion):
            wanted = "a str or a Conclusion" if kind == "reflection" else "a str"
            raise TypeError(f"The callback must return {wanted}, not {type(answer).__name__}.")
        given = [answer.lessons] if isinstance(answer.lessons, str) else answer.lessons
        lessons = [LessonInput(lesson) if isinstance(lesson, str) else lesson for lesson in given]
        written: dict[str, Any] = {"closing": answer.closing, "lessons": lessons, "by_hand": answer.by_hand}
        return await self._run(operations.COMPLETE_REFLECTION, retry=True, claim=claim, **written)


def _operation(name: str) -> Operation[Any]:
    """Each `kind` of job, "reflection" or "extraction", has the same operations, named after it."""
    return getattr(operations, name.upper())  # type: ignore[no-any-return]
