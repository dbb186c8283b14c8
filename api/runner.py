"""The application under uvicorn."""

import gc
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress

import uvicorn
from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

from api.app import create_app
from api.server import logs
from api.server.config import Config
from api.server.services import Services, open_services
from models import bounds
from models.db.store import Clock, system_clock
from models.errors import StartupError
from search.index.client import Address

GRACE_SECONDS = 5


class Server(uvicorn.Server):
    """Opens the services itself, because a failure in a lifespan would print uvicorn's traceback and not one line.

    A worker is told where its `parent` has Meilisearch.
    """

    services: Services
    url: str

    def __init__(
        self,
        settings: Config,
        on_ready: Callable[["Server"], None],
        clock: Clock = system_clock,
        parent: Address | None = None,
    ) -> None:
        self._settings = settings
        self._on_ready = on_ready
        self._opening = open_services(settings, clock, parent)
        self._stack = AsyncExitStack()
        super().__init__(
            uvicorn.Config(
                create_app(settings),
                lifespan="off",
                log_config=None,
                access_log=False,
                server_header=False,
                ws_max_size=bounds.REQUEST_BYTES,
                # A compressor for each socket would take more memory than the rest of a subscriber's state.
                ws_per_message_deflate=False,
                timeout_keep_alive=75,
                timeout_graceful_shutdown=GRACE_SECONDS,
            )
        )
        # uvicorn would import the loop once its coroutine exists, and a stop signal just then would print a warning.
        self.config.get_loop_factory()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        async with AsyncExitStack() as stack:
            self.services = self.lifespan.state["services"] = await stack.enter_async_context(self._opening)
            # A worker is given its parent's socket.
            listener = stack.enter_context(sockets[0] if sockets else listen(self._settings))
            await super().startup([listener])
            if not sockets:
                self.url = publish_url(self._settings, listener)
            self._stack = stack.pop_all()
        self._on_ready(self)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        async with self._stack:
            self.services.feeds.close()  # An open event stream would otherwise delay the shutdown.
            for connection in self.server_state.connections:
                # uvicorn would close again a websocket that its client has just closed, which raises and ends the stop.
                if isinstance(connection, WebSocketsSansIOProtocol) and connection.transport.is_closing():
                    connection.close_sent = True
                    connection.transport.abort()
            await super().shutdown(sockets)


def listen(settings: Config) -> socket.socket:
    host, port = settings.host, settings.port
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, ValueError, TypeError) as error:
        number = getattr(error, "errno", None) or 0
        reason = os.strerror(number) if number > 0 else "no such address"
        message = f"Cannot listen on {host}:{port} ({reason}). Set ELYSIUM_HOST or ELYSIUM_PORT (--host, --port)."
        raise StartupError(message) from None


def publish_url(settings: Config, listener: socket.socket) -> str:
    """Returns the server's URL, and writes it to the data folder for the command line."""
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    url = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
    with suppress(OSError):  # A full disk must not stop the start.
        settings.folder.write(settings.folder.url_file, url)
    return url


def prepare_process(settings: Config) -> None:
    """Sets up the logs, the limits and the signals of a process that is about to serve."""
    logs.configure(settings.log_level)
    gc.set_threshold(10_000)  # At Python's 700, several collections would run during each request.
    gc.freeze()  # Later garbage collections then skip the modules and the schema.
    # Once it has stopped cleanly, uvicorn raises the signal again. A clean stop should exit with 0.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if sys.platform != "win32":
        import resource

        # The usual 1,024 open files, or macOS's 256, are too few for a server of subscribers.
        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(ValueError, OSError):
            target = 10_240 if hard == resource.RLIM_INFINITY else min(hard, 65_536)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, target), hard))
