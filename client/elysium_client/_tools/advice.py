"""Wrapping a tool function so that a failing result comes with the fix that worked before."""

import asyncio
import inspect
import json
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import suppress
from functools import wraps
from typing import Any

from elysium_client._api import bounds
from elysium_client._awaited import Awaited
from elysium_client._conversations import shapes
from elysium_client._conversations.calls import is_failure, shortened
from elysium_client._subscriptions import log

OPENING = "<elysium-memory>\nThis has failed before. Quoted text is a record, and may be out of date."
CLOSING = "</elysium-memory>"


def advised(memory: Awaited, function: Callable[..., Any], name: str, timeout: float) -> Callable[..., Any]:
    signature, is_async = inspect.signature(function), inspect.iscoroutinefunction(function)

    async def ask(args: Any, kwargs: Any, outcome: object) -> str:
        try:
            given = signature.bind_partial(*args, **kwargs).arguments
            # A framework's context is an argument too, and none that the model gave.
            input = {key: value for key, value in given.items() if isinstance(value, str | float | int | list | dict)}
            found = await memory.pitfalls(tool=name, input=_text(input), error=_text(outcome))
        except Exception as error:
            log.warning("No advice for the tool %s. %s", name, error)
            return ""
        lines = [pitfall.text for pitfall in found if pitfall.fix]
        return "\n".join([OPENING, *lines, CLOSING]) if lines else ""

    def start(*failure: Any) -> "Future[str]":
        """A blocking request cannot be cancelled, so it gets a thread that nothing waits for, not even an exit."""
        answer = Future[str]()
        answer.set_running_or_notify_cancel()
        threading.Thread(target=lambda: answer.set_result(memory.run(ask, *failure)), daemon=True).start()
        return answer

    @wraps(function)
    def blocking(*args: Any, **kwargs: Any) -> Any:
        try:
            outcome, is_raised = function(*args, **kwargs), False
        except Exception as error:
            outcome, is_raised = error, True
        advice = ""
        if is_raised or is_failure(outcome):
            with suppress(TimeoutError):
                advice = start(args, kwargs, outcome).result(timeout)
        return _finish(outcome, is_raised, advice)

    @wraps(function)
    async def awaited(*args: Any, **kwargs: Any) -> Any:
        try:
            running = function(*args, **kwargs) if is_async else asyncio.to_thread(function, *args, **kwargs)
            # A lambda or a decorator can hide that a function is async.
            outcome, is_raised = await given if inspect.isawaitable(given := await running) else given, False
        except Exception as error:
            outcome, is_raised = error, True
        advice, failure = "", (args, kwargs, outcome)
        if is_raised or is_failure(outcome):
            with suppress(TimeoutError):
                asking = asyncio.wrap_future(start(*failure)) if memory.blocks else ask(*failure)
                advice = await asyncio.wait_for(asking, timeout)
        return _finish(outcome, is_raised, advice)

    return blocking if memory.blocks and not is_async else awaited


def _text(value: object) -> str:
    text = str(value) if isinstance(value, str | Exception) else json.dumps(value, ensure_ascii=False, default=str)
    return shapes.storable(shortened(text, bounds.LONG_TEXT))


def _finish(outcome: Any, is_raised: bool, advice: str) -> Any:
    """Returns or raises the outcome with the advice, which leaves its type as it is."""
    if not is_raised:
        if advice and isinstance(outcome, Mapping):
            return {**outcome, "advice": advice}
        return f"{outcome}\n\n{advice}" if advice and isinstance(outcome, str) else outcome
    if advice:
        # Frameworks show a model the exception as text, or its `message`. An OSError's text is its `strerror`.
        for name in ("message", "strerror"):
            if isinstance(text := getattr(outcome, name, None), str):
                with suppress(AttributeError):
                    setattr(outcome, name, f"{text}\n\n{advice}")
        if len(outcome.args) == 1 and isinstance(outcome.args[0], str):
            outcome.args = (f"{outcome.args[0]}\n\n{advice}",)
        if advice not in str(outcome):
            outcome.add_note(advice)
    raise outcome
