"""Reflections that the agent carries out with a callback."""

from collections.abc import AsyncGenerator, Awaitable, Callable, Sequence
from contextlib import aclosing
from typing import Any

from elysium_client._claims import REFLECTION, Claiming, Kind
from elysium_client._fragments import build
from elysium_client._inputs import Conclusion, LessonInput
from elysium_client._memory import Memory
from elysium_client._methods import call, stream
from elysium_client._results import Experience, Reflection, ReflectionClaim
from elysium_client._subscriptions import Subscription, log

Callback = Callable[[ReflectionClaim], str | Conclusion | Awaitable[str | Conclusion]]
# A kind of job, and the method that sends its callback's answer.
Job = tuple[Kind[Any], Callable[[Any, object], Awaitable[object]]]


class Reflecting(Memory, Claiming):
    @call
    async def reflect(self, callback: Callback, *, max_characters: int | None = None) -> Reflection | None:
        """Carries out the reflection that is waiting, or returns None at once if there is none.

        The callback gets a `ReflectionClaim`. It returns its model's answer to `claim.prompt`, or a closing text, or
        a `Conclusion`. The lease is renewed while it runs. If it raises, the attempt is abandoned, to be retried by
        the server after a delay, and the exception goes on to the caller. A refusal, an error text or a cut-off answer
        does the same with `InvalidError`. The prompt shows every scope, so a scoped client cannot reflect.
        """
        claim = await self._claim(REFLECTION, max_characters)
        return await self._carry_out(REFLECTION, claim, callback, self._finish_reflection) if claim else None

    @call
    async def reflect_forever(self, callback: Callback, *, max_characters: int | None = None) -> None:
        """Does as `reflect` each time that a reflection falls due, until the client is closed.

        A failed attempt is logged to the logger `elysium_client`, and the listening goes on.
        """
        await self._listen([(REFLECTION, self._finish_reflection)], callback, max_characters)

    @stream
    def reflections(self) -> AsyncGenerator[Reflection, None]:
        """All the agent's reflections, the newest first."""
        operation = """query($agent: String, $after: String) { agent(name: $agent) {
            reflections(first: 100, after: $after) { nodes { ...Reflection } pageInfo { hasNextPage endCursor } } } }"""
        return self._pages(Reflection, operation)

    @stream
    def studied(self, reflection: str) -> AsyncGenerator[Experience, None]:
        """The experience that the reflection with this id studies, the oldest first."""
        operation = """query($id: ID!, $after: String) { reflection(id: $id) {
            experience(first: 100, after: $after) { nodes { ...Experience } pageInfo { hasNextPage endCursor } } } }"""
        return self._pages(Experience, operation, id=reflection)

    async def _listen(self, jobs: Sequence[Job], callback: Callable[[Any], Any], budget: int | None) -> None:
        """After each attempt it starts again from the first kind of job, so that a backlog cannot hold that up."""

        async def attempt_one() -> bool:
            for kind, finish in jobs:
                if claim := await self._claim_with_retries(kind, budget):
                    try:
                        await self._carry_out(kind, claim, callback, finish)
                    except Exception:
                        log.exception("An attempt at %s %s failed.", kind.name, claim.id.partition(".")[0])
                    return True
            return False

        operations = [kind.due for kind, _ in jobs]
        # The agent is named, because an operator key would otherwise receive every agent's events.
        agent = await self._request("query($agent: String) { agent(name: $agent) { name } }")
        async with aclosing(Subscription(self._requests, operations, {"agent": agent["name"]})) as wakeups:
            async for _ in wakeups:
                while await attempt_one():
                    pass

    async def _finish_reflection(self, claim: ReflectionClaim, answer: object) -> Reflection:
        if isinstance(answer, Conclusion):
            return await self._complete(claim, answer)
        if not isinstance(answer, str):
            raise TypeError(f"The callback must return a str or a Conclusion, not {type(answer).__name__}.")
        operation = """mutation($claim: ID!, $reply: String!) {
            reflectionAnswer(claim: $claim, reply: $reply) { ...Reflection } }"""
        return build(Reflection, await self._request(operation, claim=claim.id, reply=answer))

    async def _complete(self, claim: ReflectionClaim, conclusion: Conclusion) -> Reflection:
        operation = """mutation($claim: ID!, $closing: String!, $lessons: [LessonInput!]!) {
            reflectionComplete(claim: $claim, closing: $closing, lessons: $lessons) { ...Reflection } }"""
        given = [conclusion.lessons] if isinstance(conclusion.lessons, str) else conclusion.lessons
        lessons = [vars(LessonInput(lesson) if isinstance(lesson, str) else lesson) for lesson in given]
        completed = await self._request(operation, claim=claim.id, closing=conclusion.closing, lessons=lessons)
        return build(Reflection, completed)
