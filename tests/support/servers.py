import asyncio
import os
import threading
from concurrent.futures import Future
from pathlib import Path

import httpx

from api.runner import Server
from api.server.config import Config, variable
from search.config import SearchConfig
from search.index.client import Meili
from tests.support import commands
from tests.support.api import WAIT, Api
from tests.support.meili import PATIENT_SECONDS, answers, require_the_index
from tests.support.waiting import eventually, free_port

ELYSIUM = commands.ELYSIUM
MODEL = SearchConfig().embedding_model
OPERATOR_KEY = "the-operator-key-of-the-tests"

require_the_index()
Meili.search.__defaults__ = (PATIENT_SECONDS,)


def variables(settings):
    return {variable(name): str(value) for name, value in settings.items() if value is not None}


def environment(**settings):
    """This process's environment, with these as its only ELYSIUM_ variables."""
    return {name: value for name, value in os.environ.items() if not name.startswith("ELYSIUM_")} | variables(settings)


class Serving:
    """A server on loopback. `operator` is a client with the operator's key."""

    def __init__(self, settings):
        self.settings = settings
        self.data_dir = Path(settings["data_dir"])
        self.http = httpx.Client(timeout=WAIT, verify=False, trust_env=False)
        self.operator = Api(self.http, settings.get("operator_key"))

    @property
    def url(self):
        return str(self.http.base_url).rstrip("/")

    def health(self):
        return self.http.get("/health").json()

    def settle(self):
        """Wait until the model has loaded and every note is indexed and embedded."""
        eventually(lambda: self.health()["settled"], 170)

    def restart(self, **changes):
        """On the same port and data."""
        self.stop()
        self.settings |= {"port": self.http.base_url.port, **changes}
        return self.start()

    def close(self):
        self.stop()
        self.http.close()


class PromptServer(Server):
    """It stops as soon as it is told to, where uvicorn looks only ten times a second."""

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.told_to_stop = Future()

    async def main_loop(self):
        await self.on_tick(0)  # This sets the default headers.
        await asyncio.wrap_future(self.told_to_stop)


class ServerThread(Serving):
    """The real app under uvicorn in this process, on an injected clock. One runs at a time."""

    def __init__(self, settings, clock):
        super().__init__(settings)
        self.clock = clock
        self.thread = None
        self.was_stopped = False

    def start(self):
        ready = Future()
        config = Config.read(variables(self.settings))
        self.server = PromptServer(config, lambda _: ready.set_result(asyncio.get_running_loop()), self.clock)

        def run():
            try:
                self.server.run()
            except BaseException as error:
                if ready.done():
                    raise
                ready.set_exception(error)

        self.thread = threading.Thread(target=run, daemon=True)
        self.thread.start()
        self.loop = ready.result(170)
        self.services = self.server.services
        self.http.base_url = self.server.url
        self.call(self.services.ticker.idle())
        return self

    def stop(self):
        self.was_stopped = True
        if self.thread and self.thread.is_alive():
            if not self.server.told_to_stop.done():
                self.server.told_to_stop.set_result(None)
            self.thread.join(WAIT)
            assert not self.thread.is_alive(), "the server did not stop"

    def call(self, coroutine):
        """Run a coroutine on the server's event loop."""
        return asyncio.run_coroutine_threadsafe(coroutine, self.loop).result(WAIT)

    def tick(self, **span):
        """Move the clock on, then tick once."""
        self.clock.advance(**span)
        self.call(self.services.ticker.tick())

    def sql(self, query, *values):
        return [tuple(row) for row in self.call(self.services.store.sql(query, *values))]


class ServerProcess(Serving):
    """`elysium serve`, on the system's clock. Its output is in `log`. `variables` replaces its whole environment."""

    def __init__(self, settings, log, installed=False, variables=None):
        super().__init__(settings | {"port": settings.get("port") or free_port()})
        self.http.base_url = f"http://127.0.0.1:{self.settings['port']}"
        self.log = log
        self.installed = installed
        self.variables = variables
        self.process = None

    def launch(self):
        variables = self.variables or environment(**self.settings)
        self.process = commands.launch(["serve"], variables, self.log, self.log, self.installed)
        return self

    def wait(self):
        eventually(lambda: not self.process.is_alive() or answers(f"{self.url}/health"), 170)
        assert self.process.is_alive(), self.log.read_text()
        return self

    def start(self):
        return self.launch().wait()

    def stop(self):
        """Returns the exit code."""
        if not self.process:
            return None
        self.process.terminate()
        self.process.join(WAIT)
        assert not self.process.is_alive(), "the server did not stop"
        return self.process.exitcode

    def kill(self):
        self.process.kill()
        self.process.join()


def elysium(*arguments, **settings):
    """Run the command to its end, with these settings as its variables."""
    return commands.run(arguments, environment(**settings))
