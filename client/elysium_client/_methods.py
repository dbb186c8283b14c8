"""Decorators that offer one coroutine as a blocking method of `Client` and an awaitable one of `AsyncClient`."""

from collections.abc import AsyncGenerator, Callable, Coroutine, Generator
from functools import wraps
from types import MethodType
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar, overload

from elysium_client._transport import run_sync

P = ParamSpec("P")
T = TypeVar("T")


class SyncMarker:
    """Marks the client whose methods block."""


class AsyncMarker:
    """Marks the client whose methods are awaited."""


class call(Generic[P, T]):
    def __init__(self, function: Callable[Concatenate[Any, P], Coroutine[Any, Any, T]]) -> None:
        @wraps(function)
        def blocking(client: object, /, *args: P.args, **kwargs: P.kwargs) -> T:
            return run_sync(function(client, *args, **kwargs))

        self._awaited, self._blocking = function, blocking

    @overload
    def __get__(self, client: SyncMarker, owner: type) -> Callable[P, T]: ...
    @overload
    def __get__(self, client: AsyncMarker, owner: type) -> Callable[P, Coroutine[Any, Any, T]]: ...
    def __get__(self, client: object, owner: type) -> object:
        return _bound(self._blocking if issubclass(owner, SyncMarker) else self._awaited, client)


class stream(Generic[P, T]):
    def __init__(self, function: Callable[Concatenate[Any, P], AsyncGenerator[T, None]]) -> None:
        @wraps(function)
        def blocking(client: object, /, *args: P.args, **kwargs: P.kwargs) -> Generator[T, None, None]:
            return _iterate_sync(function(client, *args, **kwargs))

        self._awaited, self._blocking = function, blocking

    @overload
    def __get__(self, client: SyncMarker, owner: type) -> Callable[P, Generator[T, None, None]]: ...
    @overload
    def __get__(self, client: AsyncMarker, owner: type) -> Callable[P, AsyncGenerator[T, None]]: ...
    def __get__(self, client: object, owner: type) -> object:
        return _bound(self._blocking if issubclass(owner, SyncMarker) else self._awaited, client)


def _bound(function: Callable[..., object], client: object) -> object:
    """Access on the class gives a plain function, which is what `help`, `inspect` and `mock` expect."""
    return function if client is None else MethodType(function, client)


def _iterate_sync(items: AsyncGenerator[T, None]) -> Generator[T, None, None]:
    try:
        while True:
            yield run_sync(anext(items))
    except StopAsyncIteration:
        return
    finally:
        run_sync(items.aclose())
