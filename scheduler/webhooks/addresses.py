"""Which addresses a webhook may reach. Without this rule, one could be aimed at the server's own network."""

from contextlib import suppress
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from pydantic import BaseModel, Field, field_validator
from yarl import URL

_GLOBAL_UNICAST = ip_network("2000::/3")
_NAT64 = ip_network("64:ff9b::/96")
# What Python calls global, in some versions or all: protocol assignments, documentation, and Azure's host agent.
_NOT_PUBLIC = [ip_network(block) for block in ("192.0.0.0/24", "2001::/23", "3fff::/20", "168.63.129.16/32")]


class WebhookConfig(BaseModel):
    webhook_private_hosts: tuple[str, ...] = Field(
        (), description="Hosts that webhooks may reach though they are not public: names or addresses, with commas."
    )

    @field_validator("webhook_private_hosts", mode="before")
    @classmethod
    def _hosts(cls, text: str) -> list[str]:
        return [_host(entry) for entry in text.replace(",", " ").split()]


def is_public(address: str) -> bool:
    """An IPv6 address that stands for an IPv4 one is judged as that. What is no address is not public."""
    try:
        ip = _unwrapped(ip_address(address))
    except ValueError:
        return False
    is_unicast = ip in _GLOBAL_UNICAST if ip.version == 6 else not ip.is_multicast
    return is_unicast and ip.is_global and not any(ip in block for block in _NOT_PUBLIC)


def host_of(url: URL) -> str:
    """One spelling for each host: in lower case and ASCII, without brackets or a final dot."""
    return (url.raw_host or "").removesuffix(".")


def _host(entry: str) -> str:
    with suppress(ValueError):
        if "*" not in entry:
            return host_of(URL.build(host=entry.removeprefix("[").removesuffix("]")))
    raise ValueError(f"{entry!r} is not a host such as localhost or 10.0.0.5. Give no scheme, port or pattern")


def _unwrapped(ip: IPv4Address | IPv6Address) -> IPv4Address | IPv6Address:
    if isinstance(ip, IPv4Address):
        return ip
    return IPv4Address(ip.packed[-4:]) if ip in _NAT64 else ip.ipv4_mapped or ip.sixtofour or ip
