"""Logs with request ids, and without note text or keys."""

import logging
import random
import re
import time
import traceback
from typing import Any

from asgi_correlation_id import CorrelationIdMiddleware, correlation_id
from starlette.middleware import Middleware

# It takes a proxy's `X-Request-ID` or makes one, and sends it back.
REQUEST_IDS = Middleware(
    CorrelationIdMiddleware,
    update_request_header=False,
    generator=lambda: random.randbytes(6).hex(),
    validator=lambda id: bool(re.fullmatch(r"[\w.:-]{1,64}", id, re.ASCII)),
)
_PACKAGES = ("api", "models", "scheduler", "search")


class Formatter(logging.Formatter):
    converter = time.gmtime  # type: ignore[assignment]

    def format(self, record: logging.LogRecord) -> str:
        record.request_id, record.exc_text = correlation_id.get() or "-", None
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
    logging.getLogger("asgi_correlation_id").setLevel(logging.ERROR)  # Anyone could fill the log with invalid ids.
    for package in _PACKAGES:
        logging.getLogger(package).setLevel(threshold)
