"""The connection to Meilisearch. Its own package manages indexes, documents and tasks, on a thread.

Searches do not go through the package: its `multi_search` always sends `federation`, which Meilisearch 1.5 refuses.
"""

import asyncio
import json
import ssl
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, closing, contextmanager
from typing import Any, NamedTuple, TypeVar

import aiohttp
import meilisearch
import requests
from meilisearch._httprequests import HttpRequests
from meilisearch.errors import MeilisearchApiError, MeilisearchCommunicationError, MeilisearchTimeoutError
from meilisearch.index import Index
from meilisearch.models.task import TaskInfo

from search.workers import WorkerError

T = TypeVar("T")

SEARCH_SECONDS = 2
REQUEST_SECONDS = 20
# A task is polled at growing intervals, because each poll costs a request.
FIRST_POLL_SECONDS, MAX_POLL_SECONDS = 0.015, 0.06
# A compressed reply on a kept-alive connection waits 40 ms for a delayed ACK.
HEADERS = {"Accept-Encoding": "identity"}


class Address(NamedTuple):
    url: str
    key: str | None


class MeiliError(WorkerError):
    """A request that failed, with Meilisearch's own `code`."""

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code


class NoAnswerError(MeiliError):
    """The connection was refused or broken, or the request timed out."""


class KeyRefusedError(MeiliError):
    """The key is wrong, or lacks the right to do this."""


class _SessionRequests(HttpRequests):
    """The package's requests, sent through a session. Its own would send the key and the terms to any HTTP_PROXY."""

    session: requests.Session

    def send_request(self, http_method: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        return super().send_request(getattr(self.session, http_method.__name__), *arguments, **options)

    def delete(self, path: str, body: Any = None) -> Any:
        # The package would send the body "null". Meilisearch does not read it, and may then ignore the next request.
        return self.send_request(requests.delete, path, body or b"")


class Meili:
    def __init__(self, searches: aiohttp.ClientSession, session: requests.Session, address: Address) -> None:
        # True from a request that timed out until the next answer.
        self.stalled = False
        self.address = url, key = address
        self._searches = searches
        self._headers = HEADERS | ({"Authorization": f"Bearer {key}"} if key else {})
        self._thread = ThreadPoolExecutor(1, "meilisearch")
        self._client = client = meilisearch.Client(url.rstrip("/"), key, REQUEST_SECONDS)
        client.http = client.task_handler.http = self._http = _SessionRequests(client.config, HEADERS)
        self._http.session = session

    async def search(self, queries: list[dict[str, Any]], seconds: float = SEARCH_SECONDS) -> list[dict[str, Any]]:
        url = f"{self._client.config.url}/multi-search"
        with self._translating_errors():
            async with (
                asyncio.timeout(seconds),
                self._searches.post(url, json={"queries": queries}, headers=self._headers) as response,
            ):
                answer = json.loads(await response.read())
            if not response.ok:
                raise _api_error(response.status, answer.get("code"))
            results: list[dict[str, Any]] = answer["results"]
        return results

    async def index_names(self) -> list[str]:
        listed: Any = await self._call(lambda: self._client.get_raw_indexes({"limit": 1000}))
        return [index["uid"] for index in listed["results"]]

    async def configure_index(self, uid: str, settings: dict[str, Any]) -> None:
        """Apply settings to an index, which is created if it is missing."""
        await self._run_task(lambda: self._index(uid).update_settings(settings))

    async def delete_index(self, uid: str) -> None:
        """Delete an index, unless it is already gone."""
        try:
            await self._run_task(lambda: self._client.delete_index(uid))
        except MeiliError as error:
            if error.code != "index_not_found":
                raise

    async def update_documents(self, uid: str, documents: Sequence[dict[str, Any]]) -> None:
        """Add or update documents. Fields that one does not name are kept."""
        await self._run_task(lambda: self._index(uid).update_documents(documents, "id"))

    async def delete_documents(self, uid: str, filter: str) -> None:
        await self._run_task(lambda: self._index(uid).delete_documents(filter=filter))

    async def delete_finished_tasks(self, uid: str) -> None:
        await self._call(lambda: self._client.delete_tasks({"indexUids": uid, "statuses": "succeeded,failed"}))

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)

    def _index(self, uid: str) -> Index:
        index = self._client.index(uid)
        index.http = self._http
        return index

    async def _run_task(self, enqueue: Callable[[], TaskInfo]) -> None:
        """Wait for the task to succeed. Meilisearch accepts a write first, and may fail it afterwards."""
        uid = (await self._call(enqueue)).task_uid
        interval = FIRST_POLL_SECONDS
        # The package's own wait would block a thread, which cannot be cancelled when the server stops.
        while True:
            await asyncio.sleep(interval)
            task = await self._call(self._client.get_task, uid)
            if task.status not in ("enqueued", "processing"):
                break
            interval = min(2 * interval, MAX_POLL_SECONDS)
        if task.status != "succeeded":
            code = (task.error or {}).get("code", task.status)
            raise MeiliError(f"Meilisearch could not write to its index ({code}).", code)

    async def _call(self, work: Callable[..., T], *arguments: object) -> T:
        with self._translating_errors():
            return await asyncio.get_running_loop().run_in_executor(self._thread, work, *arguments)

    @contextmanager
    def _translating_errors(self) -> Iterator[None]:
        """Raise MeiliError in place of the libraries' errors, which can hold the address or a document's words."""
        try:
            yield
        except (TimeoutError, MeilisearchTimeoutError):
            self.stalled = True
            raise NoAnswerError("Meilisearch does not answer in time.") from None
        except MeilisearchApiError as error:
            # A refused request may be left half read, which would spoil the next one on its connection.
            self._http.session.close()
            raise _api_error(error.status_code, error.code) from None
        except (ValueError, KeyError, AttributeError):
            raise MeiliError("What answers is not Meilisearch. Check ELYSIUM_MEILI_URL.") from None
        except (aiohttp.ClientError, MeilisearchCommunicationError, OSError):
            raise NoAnswerError("Meilisearch cannot be reached.") from None
        except MeiliError:
            self.stalled = False
            raise
        self.stalled = False


def _api_error(status: int, code: str | None) -> MeiliError:
    if status in (401, 403):
        return KeyRefusedError("Meilisearch refuses the key. Check ELYSIUM_MEILI_KEY.")
    if status == 413:
        return MeiliError("The request is past the payload limit of Meilisearch or of a proxy before it.", code)
    return MeiliError(f"Meilisearch answered {status} ({code}).", code)


@asynccontextmanager
async def open_meili(address: Address) -> AsyncIterator[Meili]:
    # Meilisearch closes a connection after five idle seconds, and a request sent at that moment would be lost.
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(keepalive_timeout=3)) as searches:
        with requests.Session() as session:
            session.trust_env = False
            # The same certificates as aiohttp uses, which include an operator's own.
            paths = ssl.get_default_verify_paths()
            session.verify = paths.cafile or paths.capath or True
            with closing(Meili(searches, session, address)) as meili:
                yield meili
