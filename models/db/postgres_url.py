"""Connecting to PostgreSQL by a URL written for libpq, as hosting providers give it.

asyncpg reads only some of libpq's parameters, and sends the others to the server as settings. Here each is translated,
applied or refused by name. A name that libpq does not know is still sent, and PostgreSQL refuses an unknown one.
"""

import functools
import logging
import os
import re
import socket
import ssl
from typing import Any
from urllib.parse import parse_qsl, unquote, urlencode

import asyncpg
import certifi

from models.errors import StartupError

log = logging.getLogger(__name__)

CONNECT_SECONDS = 5
# Unlike pathlib, this does not fail for a user who has no home.
_DEFAULT_ROOTS = os.path.expanduser("~/.postgresql/root.crt")  # noqa: PTH111

# Python's own parser takes brackets, `?` and `#` in a password for other parts of the URL.
_URL = re.compile(
    r"postgres(?:ql)?://(?:(?P<user>[^:/?]*)(?::(?P<password>[^/@]*(?:@[^/?@]*)*))?@)?"
    r"(?P<hosts>[^/?]*)(?:/(?P<dbname>[^?]*))?(?:\?(?P<query>.*))?",
    re.DOTALL,
)
_HOST = re.compile(r"(\[[^\]]+\]|[^:\[\]]*)(?::(\d*))?")
# asyncpg would overlook these variables, or misread them.
_VARIABLES = {
    "channel_binding": "PGCHANNELBINDING",
    "gssencmode": "PGGSSENCMODE",
    "require_auth": "PGREQUIREAUTH",
    "sslmode": "PGSSLMODE",
    "sslrootcert": "PGSSLROOTCERT",
}
# What asyncpg cannot be told, with the values that allow what it does anyway.
_FIXED: dict[str, tuple[str, ...]] = {
    "channel_binding": ("disable", "prefer", "require"),
    "client_encoding": ("utf8", "utf-8", "unicode", "auto"),
    "gssdelegation": ("0",),
    "gssencmode": ("disable", "prefer"),
    "load_balance_hosts": ("disable",),
    "max_protocol_version": ("3.0", "3.2", "latest"),
    "min_protocol_version": ("3.0",),
    "replication": ("0", "false", "no", "off"),
    "sslcertmode": ("allow",),
    "sslcompression": ("0",),
    "sslsni": ("1",),
    **dict.fromkeys(("hostaddr", "require_auth", "requirepeer", "sslcrldir", "sslkeylogfile"), ()),
    **dict.fromkeys(("oauth_client_id", "oauth_client_secret", "oauth_issuer", "oauth_scope"), ()),
    **dict.fromkeys(("scram_client_key", "scram_server_key"), ()),
}
# As in libpq, an option that the system lacks has no effect. macOS has another name for the first.
_TCP_OPTIONS = {
    "keepalives_idle": getattr(socket, "TCP_KEEPIDLE", None) or getattr(socket, "TCP_KEEPALIVE", None),
    "keepalives_interval": getattr(socket, "TCP_KEEPINTVL", None),
    "keepalives_count": getattr(socket, "TCP_KEEPCNT", None),
    "tcp_user_timeout": getattr(socket, "TCP_USER_TIMEOUT", None),
}


async def connect(url: str, purpose: str = "queries", **options: Any) -> asyncpg.Connection:
    """`purpose` names the connection in `pg_stat_activity`, unless the URL does. `options` are asyncpg's."""
    parameters = _parse(url)
    _choose_tls(parameters)
    for name, allowed in _FIXED.items():
        if name in parameters and parameters.pop(name).lower() not in allowed:
            problem = f"can only be {' or '.join(allowed)}" if allowed else "is not supported"
            raise _refusal(f"`{name}` {problem}.")
    parameters.setdefault("application_name", parameters.pop("fallback_application_name", f"elysium {purpose}"))
    seconds = _pop_number(parameters, "connect_timeout", CONNECT_SECONDS)
    keepalives = _pop_number(parameters, "keepalives", 1)
    tcp = {name: _pop_number(parameters, name, 0) for name in _TCP_OPTIONS}

    connection = await asyncpg.connect(f"postgresql://?{urlencode(parameters)}", timeout=seconds or None, **options)
    transport = connection._transport.get_extra_info("socket")
    if transport.family != socket.AF_UNIX:
        transport.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, bool(keepalives))
        for name, value in tcp.items():
            try:
                if value and _TCP_OPTIONS[name]:
                    transport.setsockopt(socket.IPPROTO_TCP, _TCP_OPTIONS[name], value)
            except OSError:
                connection.terminate()
                raise _refusal(f"`{name}` is more than this system allows.") from None
    return connection


def _parse(url: str) -> dict[str, str]:
    """The URL as libpq's parameters. Those after `?` override the other parts, and those override variables."""
    parts = _URL.fullmatch(url)
    matches = [_HOST.fullmatch(host) for host in parts["hosts"].split(",")] if parts else []
    hosts = [match for match in matches if match]
    if not parts or len(hosts) < len(matches):
        raise _refusal("it is not a valid URL. In a password, write / as %2F.")
    given = {name: unquote(parts[name] or "") for name in ("user", "password", "dbname")}
    given["host"] = ",".join(unquote(host[1]) for host in hosts)
    if any(host[2] for host in hosts):
        given["port"] = ",".join(host[2] or "5432" for host in hosts)
    for name, value in parse_qsl(parts["query"] or ""):
        # libpq takes these two for `sslmode`.
        if name in ("ssl", "requiressl"):
            if value not in ("true", "1"):
                raise _refusal(f"write `sslmode` in place of `{name}`.")
            if not given.get("sslmode", "").startswith("verify"):
                given["sslmode"] = "require"
        else:
            given[name] = value
    if not all(re.fullmatch(r"\d{1,5}", port) and int(port) < 2**16 for port in given.get("port", "0").split(",")):
        raise _refusal("`port` must be a number up to 65535.")
    # asyncpg needs brackets around an IPv6 address, and libpq's `host` has none.
    given["host"] = ",".join(f"[{h}]" if re.match(r"[\da-fA-F]*:.*:", h) else h for h in given["host"].split(","))
    # A service file overrides variables too, and only asyncpg reads it.
    names = _VARIABLES.keys() - ({"sslmode", "sslrootcert"} if "service" in given else set())
    inherited = {name: os.environ.get(_VARIABLES[name], "") for name in names}
    return {name: value for name, value in (*inherited.items(), *given.items()) if value}


def _choose_tls(parameters: dict[str, str]) -> None:
    if parameters.get("channel_binding", "").lower() == "require":
        # Channel binding proves that nobody sits between us and the server. So does a verified certificate.
        if parameters.get("sslmode") == "disable":
            raise _refusal("`channel_binding=require` needs TLS, which `sslmode=disable` turns off.")
        _explain_channel_binding()
        parameters["sslmode"] = "verify-full"
    roots = parameters.get("sslrootcert")
    # Anybody can get a certificate from a public authority, so it proves nothing without its host name.
    if roots == "system" and parameters.setdefault("sslmode", "verify-full") != "verify-full":
        raise _refusal("`sslrootcert=system` needs `sslmode=verify-full`.")
    has_roots = roots or "service" in parameters or os.access(_DEFAULT_ROOTS, os.F_OK)
    if roots == "system" or (parameters.get("sslmode") == "verify-full" and not has_roots):
        parameters["sslrootcert"] = ssl.get_default_verify_paths().cafile or certifi.where()
    elif parameters.get("sslmode") == "verify-ca" and not has_roots:
        raise _refusal("`sslmode=verify-ca` needs `sslrootcert`, the file of your provider's certificate authority.")
    if parameters.get("sslmode", "prefer") in ("disable", "allow", "prefer"):
        return
    for name in ("sslrootcert", "sslcert", "sslkey", "sslcrl"):
        if name in parameters and not os.access(parameters[name], os.R_OK):
            raise _refusal(f"`{name}` names {parameters[name]}, which cannot be read.")


@functools.cache
def _explain_channel_binding() -> None:
    log.info("The PostgreSQL driver has no channel binding, so the server's certificate is verified in its place.")


def _pop_number(parameters: dict[str, str], name: str, default: int) -> int:
    """As in libpq, a negative number means the same as 0."""
    value = parameters.pop(name, str(default)).strip()
    if not re.fullmatch(r"-?\d{1,9}", value):
        raise _refusal(f"`{name}` must be a whole number.")
    return max(int(value), 0)


def _refusal(problem: str) -> StartupError:
    return StartupError(f"ELYSIUM_DATABASE_URL: {problem}")
