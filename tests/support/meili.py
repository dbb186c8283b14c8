import subprocess

import httpx

from search.engine import Engine
from search.index import lookup
from search.index.binary import meilisearch_binary
from search.index.lookup import Lookup
from tests.support.waiting import eventually, free_port, in_thread

# How long the tests' servers wait for Meilisearch, which on a busy machine can take seconds to create an index.
PATIENT_SECONDS = 20


class Meilisearch:
    """A real Meilisearch, which a test may stop and start again on the same port."""

    key = "a-key-for-tests-only"

    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None

    def start(self, *options):
        self.folder.mkdir(parents=True, exist_ok=True)
        command = [in_thread(meilisearch_binary()), "--http-addr", f"127.0.0.1:{self.port}", "--no-analytics"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen([*command, *options, "--master-key", self.key], cwd=self.folder, **quiet)
        eventually(lambda: answers(f"{self.url}/health"))
        return self

    def stop(self):
        self.process.kill()
        self.process.wait()


def answers(url):
    try:
        return httpx.get(url, verify=False).status_code == 200  # Plain HTTP: this only spares loading certificates.
    except httpx.TransportError:
        return False


def require_the_index():
    """Make the servers of this process prove that Meilisearch answers their searches.

    A search reads what the index lacks from the database, and caches what it was told, and either would hide a broken
    index. So while a server admits to no backlog, a search that needs one fails. And each report of `settled` empties
    the cached posting lists, so the searches after `server.settle()` are answered by the index alone.
    """
    await_index, health = Lookup._await_index, Engine.health

    async def is_settled(indexer):
        return indexer.health().state == "ok" and not await indexer.lag()

    async def without_backlog(self, segment, revisions, deadline):
        latest = revisions[~segment["erased"][: len(revisions)]].max(initial=0)
        indexed = await await_index(self, segment, revisions, deadline)
        if indexed < latest and await is_settled(self._indexer):
            await self._read_progress(segment)
            indexed, part = segment.indexed, segment.partition
            # The scope may have been erased since the search began, or its index lost.
            query = f"SELECT 1 FROM change WHERE {part.column} = ? AND revision > ? AND revision <= ? AND NOT departed"
            lacking = await self._store.sql(f"{query} LIMIT 1", part.id, indexed, int(latest))
            assert not (lacking and await is_settled(self._indexer)), "settled, with documents that no index holds"
        return indexed

    async def forgetting(engine):
        found = await health(engine)
        for segment in list(engine.corpora.segments.values()) if found.settled else ():
            segment.postings.clear()
        return found

    Lookup._await_index, Engine.health = without_backlog, forgetting
    lookup.WAIT_SECONDS = PATIENT_SECONDS
