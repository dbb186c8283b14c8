"""PostgreSQL URLs as providers give them, against a server that asks for TLS and a password."""

import asyncio
import ipaddress
import socket
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace
from urllib.parse import quote, urlsplit

import asyncpg
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from models.db.database import startup_errors
from models.db.postgres_url import connect
from models.errors import StartupError
from tests.support.postgres import Postgres, sql
from tests.support.waiting import eventually, in_thread

pytestmark = pytest.mark.postgres

PASSWORD = "[hunter2]?a#b:c@d+e&f=%zz"


def self_signed():
    """A certificate for 127.0.0.1, and its key."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "test")])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(days=1), now + timedelta(days=1))
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    pem = serialization.Encoding.PEM
    return (
        builder.add_extension(address, critical=False).sign(key, hashes.SHA256()).public_bytes(pem),
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()),
    )


@pytest.fixture(scope="module")
def provider(tmp_path_factory):
    folder, (certificate, key) = tmp_path_factory.mktemp("tls"), self_signed()
    (folder / "own.pem").write_bytes(certificate)
    (folder / "other.pem").write_bytes(self_signed()[0])
    with Postgres() as cluster:
        sql(cluster.url(), f"CREATE ROLE ann LOGIN PASSWORD '{PASSWORD}'")
        sql(cluster.url(), "CREATE DATABASE memory OWNER ann")
        cluster.require_tls(certificate, key, "ann")
        port = urlsplit(cluster.url()).port
        url = f"postgresql://ann:{PASSWORD}@127.0.0.1:{port}/memory"
        yield SimpleNamespace(url=url, port=port, own=folder / "own.pem", other=folder / "other.pem")


def inspect(url, look=lambda connection: connection.fetchval("SELECT current_user")):
    async def run():
        with startup_errors(url):
            connection = await connect(url)
        try:
            return await look(connection)
        finally:
            await connection.close()

    return in_thread(run())


def refusal(url):
    with pytest.raises(StartupError, match=r"^ELYSIUM_DATABASE_URL: .+$") as error:
        inspect(url)
    assert "hunter2" not in str(error.value)
    return str(error.value)


def test_a_server_runs_on_a_providers_url(start, provider, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(provider.own))
    server = start(
        database_url=f"{provider.url}?sslmode=require&channel_binding=require&connect_timeout=9&keepalives=1"
    )
    server.operator.save("Dana works at Birch")
    assert server.operator.find("Dana") == ["Dana works at Birch"]
    encrypted = "SELECT DISTINCT ssl FROM pg_stat_ssl JOIN pg_stat_activity USING (pid) WHERE usename = 'ann'"
    assert server.sql(encrypted) == [(True,)]


@pytest.mark.parametrize(
    "query",
    ["sslmode=verify-full", "sslrootcert=system", "sslmode=require&channel_binding=require", "channel_binding=require"],
)
def test_the_systems_authorities_and_the_host_name_are_checked(provider, monkeypatch, query):
    url = f"{provider.url}?{query}"
    monkeypatch.setenv("SSL_CERT_FILE", str(provider.other))
    assert "certificate is not trusted" in refusal(url)
    monkeypatch.setenv("SSL_CERT_FILE", str(provider.own))
    assert inspect(url) == "ann"
    assert "Hostname mismatch" in refusal(url.replace("127.0.0.1", "localhost"))


@pytest.mark.parametrize("query", ["sslmode=verify-full", "sslmode=verify-ca", "channel_binding=require"])
def test_a_named_authority_replaces_the_systems(provider, monkeypatch, query):
    monkeypatch.setenv("SSL_CERT_FILE", str(provider.own))
    assert inspect(f"{provider.url}?{query}&sslrootcert={provider.own}") == "ann"
    assert "certificate is not trusted" in refusal(f"{provider.url}?{query}&sslrootcert={provider.other}")


def test_variables_ask_for_verification_too(provider, monkeypatch):
    monkeypatch.setenv("PGCHANNELBINDING", "require")
    assert "certificate is not trusted" in refusal(provider.url)
    assert inspect(f"{provider.url}?channel_binding=disable") == "ann"


@pytest.mark.parametrize(
    "query", ["sslmode=require", "sslmode=prefer&ssl=true", "requiressl=1", "channel_binding=require"]
)
def test_a_server_without_tls_is_refused_when_the_url_asks_for_it(postgres, query):
    assert "rejected SSL" in refusal(f"{postgres.url()}?{query}")


def test_each_way_to_write_the_address_and_the_password_connects(provider):
    encoded, port = quote(PASSWORD, safe=""), provider.port
    for url in (
        f"{provider.url}?gssencmode=disable&channel_binding=prefer&client_encoding=UTF8&sslsni=1&sslmode=",
        f"postgres://ann:{encoded}@127.0.0.1:{port}/memory?target_session_attrs=read-write&ssl=true",
        f"postgresql:///memory?host=127.0.0.1&port={port}&user=ann&password={encoded}",
        f"postgresql://bob:{encoded}@localhost/other?host=127.0.0.1&port={port}&user=ann&dbname=memory",
        f"postgresql://ann:{encoded}@127.0.0.1:{port},[::1]:{port}/memory?connect_timeout=0",
    ):
        assert inspect(url) == "ann"


@pytest.mark.linux
def test_settings_reach_the_server_and_options_the_socket(provider):
    async def look(connection):
        transport = connection._transport.get_extra_info("socket")
        options = (socket.TCP_KEEPIDLE, socket.TCP_KEEPINTVL, socket.TCP_KEEPCNT, socket.TCP_USER_TIMEOUT)
        return [
            *[await connection.fetchval(f"SHOW {name}") for name in ("application_name", "work_mem", "search_path")],
            transport.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE),
            *(transport.getsockopt(socket.IPPROTO_TCP, option) for option in options),
        ]

    settings = "application_name=mine&options=-c%20work_mem%3D7MB&search_path=here"
    tcp = "keepalives_idle=31&keepalives_interval=11&keepalives_count=4&tcp_user_timeout=9000"
    assert inspect(f"{provider.url}?{settings}&{tcp}", look) == ["mine", "7MB", "here", 1, 31, 11, 4, 9000]
    assert inspect(f"{provider.url}?keepalives=0", look)[3] == 0


def test_connect_timeout_is_how_long_a_silent_server_is_waited_for(monkeypatch):
    waits, real = [], asyncpg.connect
    monkeypatch.setattr(asyncpg, "connect", lambda url, timeout: waits.append(timeout) or real(url, timeout=0.01))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        for query in ("", "connect_timeout=30", "connect_timeout=0"):
            assert "no answer" in refusal(f"postgresql://127.0.0.1:{silent.getsockname()[1]}/db?{query}")
    assert waits == [5, 30, None]


@pytest.mark.parametrize(
    "query",
    [
        "channel_binding=always",
        "channel_binding=require&sslmode=disable",
        "connect_timeout=soon",
        "gssencmode=require",
        "hostaddr=127.0.0.1",
        "no_such_parameter=1",
        "port=70000",
        "require_auth=scram-sha-256",
        "ssl=false",
        "sslcertmode=require",
        "sslcrldir=lists",
        "sslmode=verify-ca",
        "sslmode=yes",
        "sslrootcert=missing.pem&sslmode=require",
        "sslrootcert=system&sslmode=require",
    ],
)
def test_what_cannot_be_honoured_is_refused_by_name(provider, query):
    assert query.partition("=")[0] in refusal(f"{provider.url}?{query}")


def test_a_wrong_or_unreadable_password_is_not_shown(provider):
    assert "password authentication failed" in refusal(provider.url.replace("]?a", "]"))
    assert "%2F" in refusal(provider.url.replace("]?a", "]/a"))


@pytest.mark.parametrize(("round_robin", "sessions"), [(0, 1), (0, 3), (1, 2), (1, 3)])
def test_pgbouncer_in_transaction_mode_is_refused_and_nothing_stays_locked(start, postgres, round_robin, sessions):
    async def open_sessions(url):
        connections = [await asyncpg.connect(url) for _ in range(sessions)]
        for statement in ("BEGIN", "COMMIT"):
            for connection in connections:
                await connection.execute(statement)
        await asyncio.gather(*(connection.close() for connection in connections))

    direct = postgres.new_database()
    with postgres.pgbouncer(direct, pool_mode="transaction", server_round_robin=round_robin) as pooled:
        in_thread(open_sessions(pooled))
        for _ in range(2):
            with pytest.raises(StartupError, match=r"transaction mode.*direct address"):
                start(database_url=pooled)
        here = "(SELECT oid FROM pg_database WHERE datname = current_database())"
        assert sql(direct, f"SELECT 1 FROM pg_locks WHERE locktype = 'advisory' AND database = {here}") == []


def test_pgbouncer_in_session_mode_serves_across_a_restart(start, postgres):
    direct = postgres.new_database()
    with postgres.pgbouncer(direct, pool_mode="session") as pooled:
        server = start(database_url=pooled)
        server.operator.save("Dana works at Birch", tags=["work"])
        server.restart()
        assert server.operator.find("Dana", tags=["work"]) == ["Dana works at Birch"]
        heard = []
        with server.services.store.events.watching(heard.append):
            sql(direct, """NOTIFY elysium, '["another", "LESSON_ADDED", 77, [], null]'""")
            eventually(lambda: any(event.agent_id == 77 for event in heard))
        server.stop()
