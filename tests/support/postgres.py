import secrets
import shutil
import socket
import subprocess
from contextlib import contextmanager

import asyncpg

from bench.harness import postgres
from tests.support.waiting import eventually, free_port, in_thread


class Postgres(postgres.Postgres):
    def __init__(self, durable=False):
        super().__init__(durable)
        self._port = free_port()  # It has to stay free while `initdb` runs.

    def new_database(self, like="/template1"):
        """Returns its URL. `like` is the URL of one to copy."""
        name = f"test_{secrets.token_hex(6)}"
        sql(self.url(), f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2]}")
        return self.url(name)

    def require_tls(self, certificate, key, user):
        """Serves this certificate, and lets `user` in only over TLS with a password."""
        data = self._folder / "data"
        for name, content in (("server.crt", certificate), ("server.key", key)):
            (data / name).write_bytes(content)
            (data / name).chmod(0o600)
            shutil.chown(data / name, data.stat().st_uid)
        rules = f"hostssl all {user} all scram-sha-256\nhost all {user} all reject\nhost all all all trust\n"
        (data / "pg_hba.conf").write_text(rules)
        sql(self.url(), "ALTER SYSTEM SET ssl = on")
        self.stop()
        self.start()

    @contextmanager
    def pgbouncer(self, url, **settings):
        """Yields the URL of the same database behind a PgBouncer."""
        port = free_port()
        settings |= {"listen_addr": "127.0.0.1", "listen_port": port, "unix_socket_dir": "", "auth_type": "any"}
        lines = ["[databases]", f"* = host=127.0.0.1 port={self._port} user=postgres", "[pgbouncer]"]
        file = self._folder / f"pgbouncer-{port}.ini"
        file.write_text("\n".join([*lines, *(f"{name} = {value}" for name, value in settings.items()), ""]))

        def listening():
            with socket.socket() as client:
                return client.connect_ex(("127.0.0.1", port)) == 0

        program = shutil.which("pgbouncer") or "/usr/sbin/pgbouncer"
        with subprocess.Popen([program, "--quiet", file], **self._user) as process:
            try:
                eventually(listening)
                yield url.replace(f":{self._port}/", f":{port}/")
            finally:
                process.kill()

    def run_script(self, url, file):
        self.client("psql", "--quiet", "--set=ON_ERROR_STOP=1", "--file", file, url)

    def client(self, program, *arguments):
        return subprocess.run([self._programs / program, *arguments], check=True, capture_output=True, text=True).stdout


def sql(url, query):
    async def run():
        connection = await asyncpg.connect(url)
        try:
            return await connection.fetch(query)
        finally:
            await connection.close()

    return in_thread(run())
