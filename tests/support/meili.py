import subprocess

import httpx

from search.index.binary import meilisearch_binary
from tests.support.waiting import eventually, free_port, in_thread


class Meilisearch:
    """A real Meilisearch, which a test may stop and start again on the same port."""

    key = "a-key-for-tests-only"

    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.process = None

    def start(self, *options):
        self.folder.mkdir(parents=True, exist_ok=True)
        command = [in_thread(meilisearch_binary()), "--http-addr", f"127.0.0.1:{self.port}", "--no-analytics"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        self.process = subprocess.Popen([*command, *options, "--master-key", self.key], cwd=self.folder, **quiet)
        eventually(lambda: answers(f"{self.url}/health"))
        return self

    def stop(self):
        self.process.kill()
        self.process.wait()


def answers(url):
    try:
        return httpx.get(url, verify=False).status_code == 200  # Plain HTTP: this only spares loading certificates.
    except httpx.TransportError:
        return False
