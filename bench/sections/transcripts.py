"""What a turn costs the server when its host sends the whole transcript, by the transcript's length."""

from collections.abc import Iterator
from statistics import median

import psutil

from bench.harness.run import Run, progress
from bench.harness.table import Row
from elysium_client import Client

SHORT, LONG, QUICK_LONG = 200, 20_000, 2_000
TURNS = 10
TARGET = 3


def transcripts(run: Run) -> Iterator[Row]:
    long = QUICK_LONG if run.quick else LONG
    # Embedding costs the same at any length, so leaving it out makes the ratio harder to meet.
    with run.serve(ELYSIUM_EMBEDDING_MODEL="none") as server, Client(server.url, server.key) as memory:
        process = psutil.Process(server.process.pid)

        def seconds() -> float:
            return sum(process.cpu_times()[:2])

        def cost(size: int, has_ids: bool) -> float:
            """The median of three rounds. In each, every fifth turn is regenerated."""
            user, chat, rounds = memory.scoped(f"{size} {has_ids}"), [], []
            for n in range(size + 2 * 3 * TURNS):
                said = {"role": ("user", "assistant")[n % 2], "content": f"Message {n} about the garden"}
                chat.append(said | ({"id": f"m{n}"} if has_ids else {}))
            user.add_messages(chat[:size], "chat")
            for start in range(size, len(chat), 2 * TURNS):
                server.settle()
                before = seconds()
                for turn, end in enumerate(range(start + 2, start + 2 * TURNS + 1, 2), 1):
                    if not turn % 5:
                        user.add_messages([*chat[: end - 1], chat[end - 1] | {"content": "A draft"}], "chat")
                    assert user.add_messages(chat[:end], "chat")
                rounds.append((seconds() - before) / TURNS)
            return median(rounds)

        for has_ids in (True, False):
            few, many = cost(SHORT, has_ids), cost(long, has_ids)
            name = (
                f"Server's CPU for a turn at {long:,} messages against {SHORT}, {'with' if has_ids else 'without'} ids"
            )
            progress(f"{few:.4f} and {many:.4f} seconds")
            figure = f"{many / few:.1f}x ({many * 1000:.0f} and {few * 1000:.0f} ms)"
            yield Row(name, figure, "", f"at most {TARGET}x", many <= TARGET * few)
