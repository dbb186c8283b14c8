"""Logs with request ids, and without note text or keys."""

import logging
import random
import re
import time
import traceback
from contextvars import ContextVar
from typing import Any

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

request_id: ContextVar[str] = ContextVar("request_id", default="-")
_VALID_ID = re.compile(r"[\w.:-]{1,64}", re.ASCII)
_PACKAGES = ("api", "models", "scheduler", "search")


class Formatter(logging.Formatter):
    converter = time.gmtime  # type: ignore[assignment]

    def format(self, record: logging.LogRecord) -> str:
        record.request_id, record.exc_text = request_id.get(), None
        return super().format(record)

    def formatException(self, ei: Any) -> str:
        """Logs only types and stack frames, because an exception's message may quote a note or a key."""
        parts: list[str] = []
        error = ei[1]
        while error and len(parts) < 5:
            frames = "".join(traceback.format_tb(error.__traceback__))
            parts.append(f"{type(error).__module__}.{type(error).__qualname__}\n{frames}")
            error = error.__cause__ or error.__context__
        return "caused by ".join(parts).rstrip()


def configure(level: str) -> None:
    """Libraries log only warnings and errors, because their lower levels include SQL values and message bodies."""
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter("%(asctime)s %(levelname)s [%(request_id)s] %(message)s", "%Y-%m-%dT%H:%M:%SZ"))
    threshold = logging.getLevelNamesMapping()[level.upper()]
    logging.basicConfig(level=max(threshold, logging.WARNING), handlers=[handler], force=True)
    # The format shows no source line, thread or process, so records need not look them up.
    logging._srcfile = None
    logging.logThreads = logging.logProcesses = logging.logMultiprocessing = False
    for package in _PACKAGES:
        logging.getLogger(package).setLevel(threshold)


class RequestIds:
    """Takes a proxy's `X-Request-ID` or makes one, and sends it back."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self.app(scope, receive, send)
        incoming = Headers(scope=scope).get("x-request-id", "")
        id = incoming if _VALID_ID.fullmatch(incoming) else random.randbytes(6).hex()

        async def send_with_id(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message.get("headers", ()), (b"x-request-id", id.encode())]
            await send(message)

        token = request_id.set(id)
        try:
            return await self.app(scope, receive, send_with_id)
        finally:
            request_id.reset(token)
