"""The hook's requests. Importing the client and httpx would more than double its start-up, so it uses urllib."""

import json
import os
import ssl
from collections.abc import Mapping
from contextlib import suppress
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit
from urllib.request import HTTPHandler, HTTPSHandler, OpenerDirector, ProxyHandler, Request

from elysium_cli.connection import Failure

DEFAULT_URL = "http://127.0.0.1:8000"
_DEFAULT_PORTS = {"http": 80, "https": 443}


def address(url: str | None) -> str:
    """The URL as the client has it: with no password, no `/graphql`, and no key from a sign-in link."""
    with suppress(ValueError):
        parts = urlsplit((url or DEFAULT_URL).strip())
        if parts.scheme in _DEFAULT_PORTS and parts.hostname and parts.port != 0:
            host = parts.netloc.rpartition("@")[2].lower().removesuffix(f":{_DEFAULT_PORTS[parts.scheme]}")
            return f"{parts.scheme}://{host}{parts.path.rstrip('/').removesuffix('/graphql')}"
    raise Failure(f"`url` must be an address such as {DEFAULT_URL}.")


class Server:
    """One scope of one agent."""

    def __init__(self, url: str | None, key: str, agent: str | None, scope: str) -> None:
        self.url, self.key, self.agent, self.scope = address(url), key.strip(), agent, scope
        # urllib would quote a key that it cannot send.
        if not (self.key.isascii() and self.key.isprintable()):
            raise Failure("The key holds a character that no key has. Copy it again.")
        # With these handlers alone, no redirect is followed, so the key goes to no other host.
        self._opener = OpenerDirector()
        self._opener.add_handler(HTTPSHandler(context=_trust()) if self.url.startswith("https") else HTTPHandler())
        if not _is_loopback(urlsplit(self.url).hostname or ""):
            self._opener.add_handler(ProxyHandler())

    def __call__(self, document: str, **variables: Any) -> Mapping[str, Any]:
        """Runs an operation that takes `$agent`, and returns its data."""
        body = {"query": document, "variables": {"agent": self.agent, **variables}, "extensions": {"scope": self.scope}}
        headers = {"Authorization": f"Bearer {self.key}", "Content-Type": "application/json"}
        try:
            with self._opener.open(Request(f"{self.url}/graphql", json.dumps(body).encode(), headers)) as response:
                answer = json.load(response)
        except OSError as error:
            cause = getattr(error, "reason", error)
            raise Failure(f"No answer from {self.url} ({cause}). Check that the server runs there.") from None
        except ValueError:
            answer = None
        match answer:
            case {"errors": [{"message": str(message)} as first, *_]}:
                raise Failure(message, first.get("extensions", {}).get("code"))
            case {"data": dict(data)}:
                return data
        raise Failure(f"{self.url} gave no GraphQL result. Check that Elysium runs at that address.")


def _trust() -> ssl.SSLContext:
    """Trusts what the client trusts."""
    import certifi

    is_chosen = os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR")
    return ssl.create_default_context(cafile=None if is_chosen else certifi.where())


def _is_loopback(host: str) -> bool:
    """Whether the host is this machine. A proxy cannot reach such a server, and should not see its key."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
