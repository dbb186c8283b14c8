"""The parts of a search, each timed on its own. Their sum is about the least that a search could take.

The search engine runs here, on a copy of the data folder. What it sends to Meilisearch and to the database for a query
is recorded and then sent again alone, so the parts stay those of the real search as that changes.
"""

import asyncio
import shutil
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from pathlib import Path
from unittest.mock import patch

from anyio.from_thread import start_blocking_portal

from api.server.folder import Folder
from bench.datasets import corpus
from bench.harness import stores
from bench.harness.client import BenchError
from bench.harness.memory import TOP
from bench.harness.run import Run
from bench.harness.timing import Contender, timed
from models.db.database import open_store
from models.notes.filters import NoteFilter
from models.scopes import View
from models.tables.agents import Agent
from search.config import SearchConfig
from search.engine import Engine
from search.index.process import meilisearch_for


@contextmanager
def contenders(run: Run, folder: Path) -> Iterator[dict[str, Contender]]:
    """Embedding, Meilisearch and SQL, for the data in `folder`, which no server may have open yet."""
    copy = shutil.copytree(folder, run.new_folder(), dirs_exist_ok=True)
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(_engine(run, copy)) as (engine, agent):
        if not (model := engine.embedder.model):
            raise BenchError("The embedding model did not load, so its part cannot be timed.")

        def replayed(owner: object, method: str) -> Contender:
            queries = corpus.queries()
            return lambda: portal.call(_replay, engine, agent, next(queries), owner, method)

        to_embed = corpus.queries()
        yield {
            "embedding the query": lambda: timed(model.query, next(to_embed)),
            "Meilisearch": replayed(engine.meili, "search"),
            "SQL": replayed(engine.store, "sql"),
        }


@asynccontextmanager
async def _engine(run: Run, folder: Path) -> AsyncIterator[tuple[Engine, Agent]]:
    config = SearchConfig.model_validate({"embedding_model": run.model} if run.model else {})
    async with (
        open_store(Folder(folder).database) as store,
        meilisearch_for(config, folder) as meili,
        Engine(store, config, meili).working() as engine,
    ):
        async with asyncio.timeout(600):
            while not (await engine.health()).settled:
                await asyncio.sleep(0.1)
        yield engine, await Agent.get(name=stores.agent())


async def _replay(engine: Engine, agent: Agent, query: str, owner: object, method: str) -> float:
    """The seconds that the calls of one search to this method take when they are made again, one after another."""
    real = getattr(owner, method)
    with patch.object(owner, method, wraps=real) as recorder:
        await engine.search(View.unscoped(agent), query, NoteFilter(), TOP)
    start = time.perf_counter()
    for call in recorder.call_args_list:
        await real(*call.args, **call.kwargs)
    return time.perf_counter() - start
