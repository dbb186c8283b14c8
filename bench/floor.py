"""The least that a server can cost: bare Strawberry that embeds each text once and returns a fixed answer.

It is started as a script with the baseline's source on its path, so that the floor does not move with today's code.
"""

import asyncio
import sys
from datetime import UTC, datetime
from importlib import import_module

import strawberry
import uvicorn
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route
from strawberry.asgi import GraphQL
from strawberry.extensions import ParserCache, ValidationCache


@strawberry.input
class NoteInput:
    text: str
    kind: str


@strawberry.type
class Item:
    id: strawberry.ID
    kind: str
    text: str
    created_at: datetime


@strawberry.type
class Answer:
    """One type with every field that the benchmark selects."""

    note: Item
    thought: Item
    briefing: Item
    hits: list["Answer"]
    score: float = 1.0
    degraded: bool = False


def main() -> None:
    model = import_module("search.model").Model(import_module("search.config").SearchConfig().embedding_model)
    now = datetime.now(UTC)
    note, briefing = (Item(id=strawberry.ID("1"), kind="IDEA", text="x" * n, created_at=now) for n in (80, 8000))
    hit = Answer(note=note, thought=note, briefing=briefing, hits=[])

    async def answer(text: str) -> Answer:
        await asyncio.to_thread(model.query, text)
        return Answer(note=note, thought=note, briefing=briefing, hits=[hit] * 10)

    @strawberry.type
    class Query:
        @strawberry.field
        async def search(self, agent: str | None, query: str, first: int) -> Answer:
            return await answer(query)

    @strawberry.type
    class Mutation:
        @strawberry.field
        async def thought_open(self, agent: str | None, situation: str) -> Answer:
            return await answer(situation)

        @strawberry.field
        async def note_save(self, agent: str | None, note: NoteInput) -> Answer:
            return await answer(note.text)

    schema = strawberry.Schema(Query, Mutation, extensions=[ParserCache, ValidationCache])
    routes = [Route("/graphql", GraphQL(schema)), Route("/health", lambda _: JSONResponse({"settled": True}))]
    uvicorn.run(Starlette(routes=routes), port=int(sys.argv[sys.argv.index("--port") + 1]), log_level="warning")


if __name__ == "__main__":
    main()
