"""A LangGraph store whose items are notes. It needs the extra `langgraph`."""

import operator
from collections import defaultdict
from collections.abc import AsyncGenerator, Iterable, Iterator, Mapping, Sequence
from contextlib import aclosing, suppress
from itertools import islice
from typing import Any

from langgraph.store import base
from langgraph.store.base import GetOp, Item, ListNamespacesOp, Op, PutOp, Result, SearchItem, SearchOp
from langgraph.store.memory import InMemoryStore

from elysium_client import AsyncClient, Client, InvalidError, Note, NoteFilter, NoteInput
from elysium_client._api import bounds, operations
from elysium_client._awaited import Awaited
from elysium_client._conversations.shapes import digest

__all__ = ["ElysiumStore"]

Namespace = tuple[str, ...]

# This many of the largest items fit in one request.
_PUTS_PER_REQUEST = 40

# Each field of an item's value is an entry of the note's metadata, where the server can filter by it.
_FIELD = "value."
_ORDERINGS = {"$gt": operator.gt, "$gte": operator.ge, "$lt": operator.lt, "$lte": operator.le}


class ElysiumStore(base.BaseStore):
    """Keeps each item as a note of the client's scope. A `Client` serves both the sync and the async methods.

    With `scope_depth`, that many labels at the start of a namespace name the item's scope instead: at a depth of 2,
    the items of `("user", "8", "memories")` are in the scope `user:8`. Those of a shorter namespace have no scope.
    An item without a scope is private, so no user's briefing shows it.
    """

    def __init__(self, client: Client | AsyncClient, *, scope_depth: int | None = None) -> None:
        self._memory, self._scope_depth = Awaited(client), scope_depth
        if scope_depth is not None and (scope_depth < 1 or client._requests.scope):
            raise InvalidError(
                "`scope_depth` must be at least 1, and needs a client without a scope.", {"field": "scope_depth"}
            )
        self._own_scope = client._requests.scope
        # A key can be bound to a scope, which only the server knows.
        self._knows_scope = bool(self._own_scope or scope_depth)

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        return self._memory.run(self._batch, list(ops))

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await self._memory.run_async(self._batch, list(ops))

    async def _batch(self, ops: Sequence[Op]) -> list[Result]:
        """As in LangGraph's own stores, the reads of a batch see none of its writes, and a key's last write wins."""
        if not self._knows_scope:
            self._own_scope, self._knows_scope = (await self._memory.viewer()).scope, True
        results = [None if isinstance(op, PutOp) else await self._read(op) for op in ops]
        await self._write({_note_key(op.namespace, op.key): op for op in ops if isinstance(op, PutOp)}.values())
        return results

    async def _read(self, op: GetOp | SearchOp | ListNamespacesOp) -> Result:
        if isinstance(op, GetOp):
            note = await self._find(op.namespace, op.key)
            return Item(**_item_fields(note)) if note else None
        if op.limit < 0 or op.offset < 0:
            raise InvalidError("`limit` and `offset` cannot be negative.", {"field": "limit"})
        return await (self._search(op) if isinstance(op, SearchOp) else self._namespaces(op))

    async def _write(self, ops: Iterable[PutOp]) -> None:
        saved = defaultdict(list)
        for op in ops:
            if op.value is not None:
                scope = self._scope(op.namespace)
                saved[scope].append(_note_input(op, op.value, shared=None if scope else False))
            elif note := await self._find(op.namespace, op.key):
                # Unlike `update` in general, this is safe to retry: a later put makes a new note.
                await self._memory._run(operations.UPDATE, retry=True, id=note.id, changes={"status": "ARCHIVED"})
        for scope, notes in saved.items():
            for start in range(0, len(notes), _PUTS_PER_REQUEST):
                await self._scoped(scope).remember_all(notes[start : start + _PUTS_PER_REQUEST])

    async def _find(self, namespace: Namespace, key: str) -> Note | None:
        notes = self._scoped(self._scope(namespace)).notes(key=_note_key(namespace, key))
        return next(filter(self._is_item, [note async for note in notes]), None)

    async def _search(self, op: SearchOp) -> list[SearchItem]:
        found: list[SearchItem] = []
        async with aclosing(self._items(op.namespace_prefix, op.query, op.filter)) as items:
            async for item in items:
                if _has_fields(item.value, op.filter or {}):
                    found.append(item)
                if len(found) >= op.offset + op.limit:
                    break
        return found[op.offset : op.offset + op.limit]

    async def _namespaces(self, op: ListNamespacesOp) -> Result:
        path = next((tuple(one.path) for one in op.match_conditions or () if one.match_type == "prefix"), ())
        every = InMemoryStore()
        every.batch([PutOp(item.namespace, "", {}) async for item in self._items(path[: (*path, "*").index("*")])])
        return every.batch([op])[0]

    async def _items(
        self, prefix: Namespace, query: str | None = None, wanted: Mapping[str, Any] | None = None
    ) -> AsyncGenerator[SearchItem, None]:
        """The items under a prefix: those that match the query, the best first, and then the others, the newest first.

        A caller such as LangMem takes an empty result for an empty namespace, and would write over what is there.
        """
        memory, all_scopes = self._scoped(self._scope(prefix)), len(prefix) < (self._scope_depth or 0)
        # Python and JSON agree on which strings are equal. The other conditions are checked by the caller alone.
        strings = ((_FIELD + name, value) for name, value in (wanted or {}).items() if isinstance(value, str))
        filter: NoteFilter = {"tags": _tags(prefix), "metadata": dict(islice(strings, bounds.FILTER_ENTRIES))}
        matched = set()
        if query := (query or "").strip()[: bounds.LONG_TEXT]:
            found = await memory.search(query, first=bounds.PAGE, all_scopes=all_scopes, **filter)
            for hit in found.hits:
                if self._is_item(hit.note, prefix):
                    matched.add(hit.note.key)
                    yield SearchItem(**_item_fields(hit.note), score=hit.score)
        async with aclosing(memory.notes(all_scopes=all_scopes, **filter)) as notes:
            async for note in notes:
                if self._is_item(note, prefix) and note.key not in matched:
                    yield SearchItem(**_item_fields(note))

    def _is_item(self, note: Note, prefix: Namespace = ()) -> bool:
        """A read in a scope also returns the shared notes, which may be the items of another store."""
        match note.metadata:
            case {"namespace": [*labels], "key": key} if note.key == _note_key(labels, key):
                return tuple(labels[: len(prefix)]) == tuple(prefix) and note.scope == self._scope(tuple(labels))
        return False

    def _scope(self, namespace: Namespace) -> str | None:
        if self._scope_depth is None:
            return self._own_scope
        return ":".join(namespace[: self._scope_depth]) if len(namespace) >= self._scope_depth else None

    def _scoped(self, scope: str | None) -> Awaited:
        return self._memory if scope is None else self._memory.scoped(scope)


def _note_key(namespace: Sequence[str], key: str) -> str:
    """A digest, since an item's namespace and key may be of any length."""
    return f"langgraph:{digest(namespace)}:{digest([namespace, key])}"


def _tags(namespace: Namespace) -> list[str]:
    """An item has all the tags of each of its prefixes, so the server's index of tags narrows a search."""
    return ["langgraph", *filter(str.strip, (label[: bounds.NAME] for label in namespace))][: bounds.TAGS]


def _note_input(op: PutOp, value: Mapping[str, Any], shared: bool | None) -> NoteInput:
    if not isinstance(value, Mapping):
        raise InvalidError(f"An item's value must be a dict, not {type(value).__name__}.", {"field": "value"})
    if op.index is None:
        lines = list(_lines(value))
    else:
        lines = [text for path in op.index or () for text in base.get_text_at_path(value, path)]
    fields = {f"{_FIELD}{name}": field for name, field in value.items()}
    return NoteInput(
        "\n".join(lines).strip()[: bounds.NOTE_TEXT] or "An item of a LangGraph store.",
        tags=_tags(op.namespace),
        metadata={"namespace": op.namespace, "key": op.key, **fields},
        key=_note_key(op.namespace, op.key),
        shared=shared,
    )


def _lines(value: object, path: str = "") -> Iterator[str]:
    """A value as text to search and to show in a briefing, such as `address city: Porto`."""
    if isinstance(value, Mapping):
        for name, inner in value.items():
            yield from _lines(inner, f"{path} {name}")
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _lines(inner, path)
    elif value is not None:
        yield f"{path.strip()}: {value}"


def _item_fields(note: Note) -> dict[str, Any]:
    stored = note.metadata
    return {
        "namespace": tuple(stored["namespace"]),
        "key": stored["key"],
        "value": {name.removeprefix(_FIELD): field for name, field in stored.items() if name.startswith(_FIELD)},
        "created_at": note.created_at,
        "updated_at": note.updated_at,
    }


def _has_fields(value: object, wanted: Mapping[str, Any]) -> bool:
    return isinstance(value, dict) and all(_matches(value.get(name), field) for name, field in wanted.items())


def _matches(value: Any, wanted: Any) -> bool:
    """A filter is a value to equal, a dict of the fields to match, a list to match in full, or a dict of operators."""
    if isinstance(wanted, dict):
        if any(name.startswith("$") for name in wanted):
            return all(_compares(value, name, operand) for name, operand in wanted.items())
        return _has_fields(value, wanted)
    if isinstance(wanted, list | tuple):
        return isinstance(value, list) and len(value) == len(wanted) and all(map(_matches, value, wanted))
    return bool(value == wanted)


def _compares(value: Any, name: str, operand: Any) -> bool:
    if name in ("$eq", "$ne"):
        return bool(value == operand) == (name == "$eq")
    if name not in _ORDERINGS:
        raise InvalidError(
            f"A filter has no operator {name}. Use $eq, $ne, $gt, $gte, $lt or $lte.", {"field": "filter"}
        )
    with suppress(TypeError, ValueError):
        return bool(_ORDERINGS[name](float(value), float(operand)))
    return isinstance(value, str) and isinstance(operand, str) and _ORDERINGS[name](value, operand)
