"""`python -m bench.soak`: takes turns for an hour, and prints the memory of the server and its Meilisearch."""

import tempfile
import time
from itertools import count, islice
from pathlib import Path

import click
import psutil

from bench.harness import chats, stores
from bench.harness.client import BenchError
from bench.harness.run import Run

USERS = 3
SAMPLES_PER_GROUP = 10
TURNS_PER_SAMPLE = 30
ERASE = "mutation($scope: String!) { scopeErase(scope: $scope) { messages } }"


@click.command()
@click.option("--minutes", default=60.0, show_default=True)
@click.option("--pause", default=2.0, show_default=True, help="Seconds between turns.")
def main(minutes: float, pause: float) -> None:
    """Three users take a minute's turns in rotation. Every ten minutes three new ones come, and one who left is erased.

    Memory is in MB. `heap` is what is resident without mapped files, which the system can take back.
    """
    with tempfile.TemporaryDirectory(prefix="elysium-soak-") as scratch:
        today, said = chats.Release(Run([], False, False, None, Path(scratch), Path(scratch))), chats.turns()
        with today.serve() as server:
            start, process = time.monotonic(), psutil.Process(server.process.pid)
            click.echo("minute turns server_rss server_heap meilisearch_rss meilisearch_heap cpu_seconds written_mb")
            for sample in count(1):
                first = (sample - 1) // SAMPLES_PER_GROUP * USERS
                user = stores.scope(first + sample % USERS)
                try:
                    today.talk(server, {user: list(islice(said, TURNS_PER_SAMPLE))}, pause)
                except BenchError as error:  # On a busy machine one late answer must not cost the hour.
                    click.echo(f"This minute's turns ended early. {error}", err=True)
                if sample % SAMPLES_PER_GROUP == 0:
                    server.call(ERASE, scope=stores.scope(first))
                [meilisearch] = [child for child in process.children() if child.name() == "meilisearch"]
                memory = [one.memory_info() for one in (process, meilisearch)]
                sizes = [size / 1e6 for one in memory for size in (one.rss, one.rss - one.shared)]
                minute, (cpu, written) = (time.monotonic() - start) / 60, server.work()
                click.echo(
                    " ".join(f"{n:.0f}" for n in (minute, sample * TURNS_PER_SAMPLE, *sizes, cpu, written / 1e6))
                )
                if minute >= minutes:
                    return


if __name__ == "__main__":
    main(prog_name="python -m bench.soak")
