"""Reflections that the agent carries out with a callback."""

import uuid
from collections.abc import AsyncGenerator, Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import replace

from elysium_client import _answer
from elysium_client._fragments import build
from elysium_client._inputs import Conclusion, LessonInput
from elysium_client._memory import Memory
from elysium_client._methods import call, stream
from elysium_client._requests import delay
from elysium_client._results import Experience, Reflection, ReflectionClaim
from elysium_client._subscriptions import TRANSIENT_ERRORS, Subscription, log
from elysium_client.errors import ClaimExpiredError, ConflictError, ElysiumError

Callback = Callable[[ReflectionClaim], str | Conclusion | Awaitable[str | Conclusion]]

# The lease lasts 15 minutes, so many renewals in a row may fail before it is lost.
RENEW_SECONDS = 60.0
ERROR_CHARACTERS = 1_000


class Reflecting(Memory):
    @call
    async def reflect(self, callback: Callback, *, max_characters: int | None = None) -> Reflection | None:
        """Carries out the reflection that is waiting, or returns None at once if there is none.

        The callback gets a `ReflectionClaim`. It returns its model's answer to `claim.prompt`, or a closing text, or
        a `Conclusion`. The lease is renewed while it runs. If it raises, the attempt is abandoned, to be retried by
        the server after a delay, and the exception goes on to the caller. The prompt shows every scope, so a scoped
        client cannot reflect.
        """
        claim = await self._claim(max_characters)
        return await self._run_callback(claim, callback) if claim else None

    @call
    async def reflect_forever(self, callback: Callback, *, max_characters: int | None = None) -> None:
        """Does as `reflect` each time that a reflection falls due, until the client is closed.

        A failed attempt is logged to the logger `elysium_client`, and the listening goes on.
        """
        operation = "subscription($agent: String) { reflectionDue(agent: $agent) { id } }"
        # The agent is named, because an operator key would otherwise receive every agent's reflections.
        agent = await self._request("query($agent: String) { agent(name: $agent) { name } }")
        async with aclosing(Subscription(self._requests, operation, {"agent": agent["name"]})) as wakeups:
            async for _ in wakeups:
                if claim := await self._claim_with_retries(max_characters):
                    try:
                        await self._run_callback(claim, callback)
                    except Exception:
                        log.exception("An attempt at reflection %s failed.", claim.reflection.id)

    @stream
    def reflections(self) -> AsyncGenerator[Reflection, None]:
        """All the agent's reflections, the newest first."""
        operation = """query($agent: String, $after: String) { agent(name: $agent) {
            reflections(first: 100, after: $after) { nodes { ...Reflection } pageInfo { hasNextPage endCursor } } } }"""
        return self._pages(Reflection, operation)

    @stream
    def studied(self, reflection: str) -> AsyncGenerator[Experience, None]:
        """The experience that the reflection with this id studies, the oldest first."""
        return self._studied(reflection)

    def _studied(self, reflection: str) -> AsyncGenerator[Experience, None]:
        operation = """query($id: ID!, $after: String) { reflection(id: $id) {
            experience(first: 100, after: $after) { nodes { ...Experience } pageInfo { hasNextPage endCursor } } } }"""
        return self._pages(Experience, operation, id=reflection)

    async def _claim(self, budget: int | None, key: str | None = None) -> ReflectionClaim | None:
        operation = """mutation($agent: String, $budget: Int, $key: String) {
            reflectionClaim(agent: $agent, idempotencyKey: $key) {
                id prompt(maxCharacters: $budget) reflection { ...Reflection } } }"""
        try:
            claim = await self._idempotent(operation, key, budget=budget)
        except ClaimExpiredError:
            # The retries outlasted the lease of the claim whose response was lost.
            return await self._claim(budget)
        return build(ReflectionClaim, claim) if claim else None

    async def _claim_with_retries(self, budget: int | None) -> ReflectionClaim | None:
        """The server sends the event once for each connection, so a transient error must not lose it."""
        failures, key = 0, uuid.uuid4().hex
        while not self._requests.transport.closed:
            try:
                return await self._claim(budget, key)
            except TRANSIENT_ERRORS as error:
                log.warning("A reflection could not be claimed, and will be tried again. %s", error)
                await self._requests.transport.sleep(delay(failures, error))
                failures += 1
        return None

    async def _run_callback(self, claim: ReflectionClaim, callback: Callback) -> Reflection:
        async def renew() -> None:
            try:
                await self._request("mutation($claim: ID!) { reflectionRenew(claim: $claim) { id } }", claim=claim.id)
            except ElysiumError as error:
                log.warning("The lease on reflection %s was not renewed. %s", claim.reflection.id, error)

        transport = self._requests.transport
        try:
            async with transport.repeating(renew, RENEW_SECONDS):
                answer = await transport.call(callback, claim)
            return await self._complete(
                claim, await self._apply_answer(claim, answer) if isinstance(answer, str) else answer
            )
        except BaseException as error:
            # Also on Ctrl-C and cancellation, or the reflection would wait out the whole lease.
            await self._abandon(claim, error)
            raise

    async def _apply_answer(self, claim: ReflectionClaim, answer: str) -> Conclusion:
        """Stores the verdicts, and drops ids that are not in this period or the book, because models invent them."""
        lessons, closing, verdicts = _answer.read(answer)
        if not lessons and not verdicts:
            return Conclusion(closing=closing)
        operation = "query($agent: String) { lessons(agent: $agent, allScopes: true) { id } }"
        book = {lesson["id"] for lesson in await self._request(operation)}
        unknown = {id for lesson in lessons for id in lesson.evidence}
        async with aclosing(self._studied(claim.reflection.id)) as period:
            while unknown and (experience := await anext(period, None)):
                unknown.discard(experience.id)
        # Ratings come first, so that a lesson which has just helped is not evicted for the new ones.
        for id in sorted(book & verdicts.keys()):
            with suppress(ConflictError):  # An earlier attempt gave the opposite verdict.
                await self._rate(id, verdicts[id], f"reflection-{claim.reflection.id}-verdict-{id}")
        validated = [
            replace(
                lesson,
                evidence=[id for id in lesson.evidence if id not in unknown],
                supersedes=[id for id in lesson.supersedes if id in book],
            )
            for lesson in lessons
        ]
        return Conclusion(validated, closing)

    async def _complete(self, claim: ReflectionClaim, conclusion: object) -> Reflection:
        if not isinstance(conclusion, Conclusion):
            raise TypeError(f"The callback must return a str or a Conclusion, not {type(conclusion).__name__}.")
        operation = """mutation($claim: ID!, $closing: String!, $lessons: [LessonInput!]!) {
            reflectionComplete(claim: $claim, closing: $closing, lessons: $lessons) { ...Reflection } }"""
        given = [conclusion.lessons] if isinstance(conclusion.lessons, str) else conclusion.lessons
        lessons = [vars(LessonInput(lesson) if isinstance(lesson, str) else lesson) for lesson in given]
        completed = await self._request(operation, claim=claim.id, closing=conclusion.closing, lessons=lessons)
        return build(Reflection, completed)

    async def _abandon(self, claim: ReflectionClaim, cause: BaseException) -> None:
        operation = "mutation($claim: ID!, $error: String!) { reflectionAbandon(claim: $claim, error: $error) { id } }"
        reason = f"{type(cause).__name__}: {cause}".removesuffix(": ")[:ERROR_CHARACTERS]
        storable = reason.replace("\0", " ").encode(errors="replace").decode()
        # If this fails too, the lease runs out to the same effect.
        with suppress(ElysiumError):
            await self._request(operation, retry=False, claim=claim.id, error=storable)
