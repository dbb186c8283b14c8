"""A minimal GraphQL client on one keep-alive connection, so that its overhead does not distort timings."""

import http.client
import json
import time
from typing import Any
from urllib.parse import urlsplit

# uvicorn drops a connection that has been idle for five seconds.
MAX_IDLE_SECONDS = 3


class BenchError(Exception):
    """A benchmark cannot go on. The message says why."""


class Client:
    """Not thread-safe: use one in each thread."""

    def __init__(self, url: str, key: str) -> None:
        address = urlsplit(url)
        if address.scheme not in ("http", "https") or not address.hostname:
            raise BenchError(f"{url!r} is not a server's address, such as http://127.0.0.1:8000.")
        connect = http.client.HTTPSConnection if address.scheme == "https" else http.client.HTTPConnection
        self.url = url
        self._connection = connect(address.netloc, timeout=300)
        self._root = address.path.rstrip("/").removesuffix("/graphql")
        self._headers = {"Authorization": f"Bearer {key}", "Content-Type": "application/json"}
        self._last_used = 0.0

    def close(self) -> None:
        self._connection.close()

    def request(self, method: str, path: str, body: bytes | None = None) -> tuple[int, bytes]:
        if time.monotonic() - self._last_used > MAX_IDLE_SECONDS:
            self.close()
        try:
            self._connection.request(method, self._root + path, body, self._headers)
            response = self._connection.getresponse()
            return response.status, response.read()
        except (OSError, http.client.HTTPException) as error:
            self.close()
            raise BenchError(f"No answer from {self.url}: {error}") from error
        finally:
            self._last_used = time.monotonic()

    def call(self, document: str, /, **variables: Any) -> Any:
        """The `data` of a GraphQL operation. Any error in the answer is raised."""
        body = json.dumps({"query": document, "variables": variables}).encode()
        status, content = self.request("POST", "/graphql", body)
        try:
            answer = json.loads(content)
        except ValueError:
            raise BenchError(f"{self.url} answered HTTP {status} without JSON.") from None
        if errors := answer.get("errors"):
            raise BenchError(f"{errors[0].get('extensions', {}).get('code', status)}: {errors[0]['message']}")
        return answer["data"]

    def health(self) -> Any:
        return json.loads(self.request("GET", "/health")[1])

    def settled(self) -> bool:
        return self.health()["settled"] is True

    def settle(self, seconds: float = 3600) -> None:
        """Waits until no model is loading and nothing awaits indexing or embedding."""
        deadline, pause = time.monotonic() + seconds, 0.02
        while not self.settled():
            if time.monotonic() > deadline:
                raise BenchError(f"{self.url}/health did not report `settled` within {seconds:.0f} s.")
            time.sleep(pause)
            pause = min(pause * 1.5, 1)
