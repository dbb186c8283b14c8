"""A program that holds chats through whichever release's Python client is on its path.

It reads a job as JSON from standard input, and prints how many seconds its turns took.
"""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

from elysium_client import Client


def main() -> None:
    job = json.load(sys.stdin)

    def talk(scope: str) -> None:
        with Client(job["url"], job["key"], scope=scope) as memory:
            if job["whole"]:
                roles = ("user", "assistant")
                said = [zip(roles, turn, strict=True) for turn in job["turns"][scope]]
                memory.add_messages([{"role": role, "content": text} for turn in said for role, text in turn], "whole")
                return
            for question, reply in job["turns"][scope]:
                with memory.turn(question, conversation="today") as turn:
                    turn.reply = reply
                if turn.briefing.degraded:
                    raise SystemExit("A briefing was `degraded`, so the figures would mislead.")
                time.sleep(job["pause"])

    start = time.perf_counter()
    with ThreadPoolExecutor(len(job["turns"])) as pool:
        list(pool.map(talk, job["turns"]))
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main()
