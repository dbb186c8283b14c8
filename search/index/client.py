"""Meilisearch's HTTP API, as much of it as version 1.5 has and search needs.

The published clients send fields that 1.5 refuses in a multi-search, and poll tasks only every 50 ms.
"""

import asyncio
import io
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import aiohttp

SEARCH_SECONDS = 2
REQUEST_SECONDS = 20


class MeiliError(Exception):
    """The message is safe to show and to log: it holds no address, key or text. `code` is Meilisearch's own."""

    def __init__(self, message: str, code: str | None = None) -> None:
        super().__init__(message)
        self.code = code


class Meili:
    def __init__(self, session: aiohttp.ClientSession, url: str, key: str | None) -> None:
        self.url = url.rstrip("/")
        # From a request that timed out until the next answer.
        self.stalled = False
        self._session = session
        # A compressed reply on a kept-alive connection waits 40 ms for a delayed ACK.
        self._headers = {"Accept-Encoding": "identity", "Content-Type": "application/json"}
        if key:
            self._headers["Authorization"] = f"Bearer {key}"

    async def call(self, method: str, path: str, body: object = None, seconds: float = REQUEST_SECONDS) -> Any:
        data = None if body is None else json.dumps(body).encode()
        try:
            async with (
                asyncio.timeout(seconds),
                self._session.request(method, self.url + path, data=_payload(data), headers=self._headers) as response,
            ):
                answer = json.loads(await response.read())
        except TimeoutError:
            self.stalled = True
            raise MeiliError("Meilisearch does not answer in time.") from None
        except (aiohttp.ClientError, OSError):
            raise MeiliError("Meilisearch cannot be reached.") from None
        except ValueError:
            raise MeiliError("What answers is not Meilisearch. Check ELYSIUM_MEILI_URL.") from None
        self.stalled = False
        if response.status in (401, 403):
            raise MeiliError("Meilisearch refuses the key. Check ELYSIUM_MEILI_KEY.")
        if not response.ok:
            code = answer.get("code") if isinstance(answer, dict) else None
            raise MeiliError(f"Meilisearch answered {response.status} ({code}).", code)
        return answer

    async def search(self, queries: list[dict[str, Any]], seconds: float = SEARCH_SECONDS) -> list[dict[str, Any]]:
        answer = await self.call("POST", "/multi-search", {"queries": queries}, seconds)
        results: list[dict[str, Any]] = answer["results"]
        return results

    async def write(self, method: str, path: str, body: object = None) -> None:
        """Enqueue a task and wait for its success. Meilisearch accepts first, and may fail afterwards."""
        uid = (await self.call(method, path, body))["taskUid"]
        pause = 0.004
        while (task := await self.call("GET", f"/tasks/{uid}"))["status"] in ("enqueued", "processing"):
            await asyncio.sleep(pause)
            pause = min(pause * 1.3, 0.1)
        if task["status"] != "succeeded":
            code = (task.get("error") or {}).get("code", task["status"])
            raise MeiliError(f"Meilisearch could not write to its index ({code}).", code)


def _payload(data: bytes | None) -> bytes | io.BytesIO | None:
    """aiohttp wants a large body as a stream."""
    return io.BytesIO(data) if data and len(data) > 2**19 else data


@asynccontextmanager
async def open_meili(url: str, key: str | None) -> AsyncIterator[Meili]:
    # Meilisearch closes a connection after five idle seconds; a request sent at that moment would be lost.
    async with aiohttp.ClientSession(connector=aiohttp.TCPConnector(keepalive_timeout=3)) as session:
        yield Meili(session, url, key)
