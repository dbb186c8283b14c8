import secrets
import subprocess

import asyncpg

from bench.harness import postgres
from tests.support.waiting import in_thread


class Postgres(postgres.Postgres):
    def new_database(self, like="/template1"):
        """Returns its URL. `like` is the URL of one to copy."""
        name = f"test_{secrets.token_hex(6)}"
        sql(self.url(), f"CREATE DATABASE {name} TEMPLATE {like.rpartition('/')[2]}")
        return self.url(name)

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
