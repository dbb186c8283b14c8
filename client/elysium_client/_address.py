"""The server's URL and the API key."""

import ipaddress
import os
from dataclasses import dataclass, field

import httpx

from elysium_client.errors import InvalidError, UnauthenticatedError

DEFAULT_URL = "http://127.0.0.1:8000"


@dataclass(frozen=True)
class Address:
    endpoint: httpx.URL
    key: str = field(repr=False)

    @classmethod
    def read(cls, url: str | None, key: str | None) -> "Address":
        endpoint = endpoint_of(url or os.environ.get("ELYSIUM_URL") or DEFAULT_URL)
        # An empty key is the caller's mistake. It must not fall back on ELYSIUM_KEY, which may have more rights.
        key = (os.environ.get("ELYSIUM_KEY", "") if key is None else key).strip()
        if not key:
            raise UnauthenticatedError("No key was given. Pass one, or set ELYSIUM_KEY.", {"field": "key"})
        if not (key.isascii() and key.isprintable()):
            raise UnauthenticatedError("The key holds a character that no key has. Copy it again.", {"field": "key"})
        return cls(endpoint, key)

    @property
    def url(self) -> str:
        return str(self.endpoint).removesuffix("/graphql")

    @property
    def socket_url(self) -> str:
        return "ws" + str(self.endpoint).removeprefix("http")

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"}

    @property
    def is_loopback(self) -> bool:
        """A proxy named in the environment cannot reach such a server, and should not see its key."""
        try:
            return ipaddress.ip_address(self.endpoint.host).is_loopback
        except ValueError:
            return self.endpoint.host == "localhost"


def endpoint_of(url: str) -> httpx.URL:
    """Takes the server's address, with or without `/graphql`. A sign-in link also works."""
    try:
        parsed = httpx.URL(url.strip())
        if parsed.scheme in ("http", "https") and parsed.host and 0 < (parsed.port or 80) < 2**16:
            path = parsed.path.rstrip("/").removesuffix("/graphql") + "/graphql"
            return parsed.copy_with(path=path, query=None, fragment=None, userinfo=b"")
    except (httpx.InvalidURL, ValueError):
        pass
    raise InvalidError(f"`url` must be an address such as {DEFAULT_URL}.", {"field": "url"})
