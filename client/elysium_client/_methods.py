"""Decorators that offer one coroutine as a blocking method of `Client` and an awaitable one of `AsyncClient`."""

from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from functools import wraps
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from elysium_client._transport import run_sync

P = ParamSpec("P")
T = TypeVar("T")
Blocking = TypeVar("Blocking")
Awaited = TypeVar("Awaited")


class SyncMarker:
    """Marks the client whose methods block."""


class AsyncMarker:
    """Marks the client whose methods are awaited."""


class Method(Generic[P, Blocking, Awaited]):
    """`run` turns what the async method returns into what the blocking one returns."""

    def __init__(self, function: Callable[Concatenate[Any, P], Awaited], run: Callable[[Awaited], Blocking]) -> None:
        @wraps(function)
        def blocking(client: object, /, *args: P.args, **kwargs: P.kwargs) -> Blocking:
            return run(function(client, *args, **kwargs))

        self._awaited, self._blocking = function, blocking

    @overload
    def __get__(self, client: SyncMarker, owner: type) -> Callable[P, Blocking]: ...
    @overload
    def __get__(self, client: AsyncMarker, owner: type) -> Callable[P, Awaited]: ...
    def __get__(self, client: object, owner: type) -> object:
        function = self._blocking if issubclass(owner, SyncMarker) else self._awaited
        # Access on the class gives a plain function, which is what `help`, `inspect` and `mock` expect.
        return function if client is None else MethodType(function, client)


def call(function: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> Method[P, T, Coroutine[Any, Any, T]]:
    return Method(function, run_sync)


def stream(
    function: Callable[Concatenate[Any, P], AsyncGenerator[T, None]],
) -> Method[P, Generator[T, None, None], AsyncGenerator[T, None]]:
    return Method(function, _iterate_sync)


def _iterate_sync(items: AsyncGenerator[T, None]) -> Generator[T, None, None]:
    try:
        while True:
            yield run_sync(anext(items))
    except StopAsyncIteration:
        return
    finally:
        run_sync(items.aclose())
