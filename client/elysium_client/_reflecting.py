"""Reflections that the agent carries out with a callback."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

from elysium_client._api import methods, operations
from elysium_client._api.inputs import LessonInput
from elysium_client._api.results import Reflection, ReflectionClaim
from elysium_client._claims import REFLECTION, Claiming, Kind
from elysium_client._methods import call
from elysium_client._subscriptions import Subscription, log


@dataclass(frozen=True)
class Conclusion:
    """How a reflection ends: with up to four lessons. With none, `closing` becomes the lesson."""

    lessons: Sequence[LessonInput | str] = ()
    closing: str = ""


Callback = Callable[[ReflectionClaim], str | Conclusion | Awaitable[str | Conclusion]]
# A kind of job, and the method that sends its callback's answer.
Job = tuple[Kind[Any], Callable[[Any, object], Awaitable[object]]]


class Reflecting(methods.Reflections, Claiming):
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
        claim = await self._claim(REFLECTION, max_characters)
        return await self._carry_out(REFLECTION, claim, callback, self._finish_reflection) if claim else None

    @call
    async def reflect_forever(self, callback: Callback, *, max_characters: int | None = None) -> None:
        """Does as `reflect` each time that a reflection falls due, until the client is closed.

        A failed attempt is logged to the logger `elysium_client`, and the listening goes on.
        """
        await self._listen([(REFLECTION, self._finish_reflection)], callback, max_characters)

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

        # The agent is named, because an operator key would otherwise receive every agent's events.
        agent = await self._run(operations.AGENT_NAME)
        async with aclosing(Subscription(self._requests, [kind.due for kind, _ in jobs], {"agent": agent})) as wakeups:
            async for _ in wakeups:
                while await attempt_one():
                    pass

    async def _finish_reflection(self, claim: ReflectionClaim, answer: object) -> Reflection:
        if isinstance(answer, str):
            return await self._run(operations.ANSWER_REFLECTION, retry=True, claim=claim.id, reply=answer)
        if not isinstance(answer, Conclusion):
            raise TypeError(f"The callback must return a str or a Conclusion, not {type(answer).__name__}.")
        given = [answer.lessons] if isinstance(answer.lessons, str) else answer.lessons
        lessons = [LessonInput(lesson) if isinstance(lesson, str) else lesson for lesson in given]
        return await self._run(
            operations.COMPLETE_REFLECTION, retry=True, claim=claim.id, closing=answer.closing, lessons=lessons
        )
