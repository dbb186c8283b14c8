"""OpenTelemetry spans, through its API alone. They cost next to nothing until the host sets a tracer provider.

No span may hold a user's text or a scope's name.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from opentelemetry import trace

_tracer = trace.get_tracer("elysium-memory")


@contextmanager
def span(name: str, kind: trace.SpanKind = trace.SpanKind.INTERNAL) -> Iterator[trace.Span]:
    """Of an exception it records only the type, because the message may quote a text."""
    with _tracer.start_as_current_span(name, kind=kind, record_exception=False, set_status_on_exception=False) as one:
        try:
            yield one
        except Exception as error:
            fail(one, type(error).__name__)
            raise


def fail(one: trace.Span, error_type: str) -> None:
    one.set_attribute("error.type", error_type)
    one.set_status(trace.StatusCode.ERROR)
