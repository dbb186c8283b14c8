"""What a turn costs the server when its host sends the whole transcript, by the transcript's length."""

from collections.abc import Iterator
from statistics import median
from typing import Any
from uuid import uuid4

import psutil

from bench.harness.run import Run, progress
from bench.harness.table import Row
from elysium_client import Client
from elysium_client._api.operations import SAVE_TRANSCRIPT
from elysium_client._conversations.methods import read_all

SHORT, LONG, QUICK_LONG = 200, 20_000, 2_000
TURNS = 30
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
            # The requests are those of `add_messages`, made beforehand. Otherwise the server's idle work would be
            # counted for as long as the client takes to read the list.
            entries = read_all([*chat, {"role": "assistant", "content": "A draft", "id": "draft"}])
            digests, draft = [entry.digest(has_ids) for entry in entries], len(chat)

            def send(end: int, reply: int) -> None:
                last = [
                    entries[at].as_input(entries[at].own_id if has_ids else None) for at in (end - 3, end - 2, reply)
                ]
                sent: dict[str, Any] = {
                    "digests": " ".join([*digests[: end - 1], digests[reply]]),
                    "indexes": [end - 3, end - 2, end - 1],
                }
                sent |= {"conversation": "chat", "messages": last, "idempotencyKey": uuid4().hex}
                saved = user.execute(SAVE_TRANSCRIPT.document, sent)["transcriptSave"]
                assert saved["messages"] and not saved["missing"]

            for start in range(size, len(chat), 2 * TURNS):
                server.settle()
                before = seconds()
                for turn, end in enumerate(range(start + 2, start + 2 * TURNS + 1, 2), 1):
                    if not turn % 5:
                        send(end, draft)
                    send(end, end - 1)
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
