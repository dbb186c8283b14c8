"""Prometheus metrics. Labels come from the schema, never from a caller."""

from collections.abc import Iterable, Mapping

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from scheduler.llm.chat import TOKENS

BUCKETS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
GAUGES = {
    "database_up": "1 if the database answers",
    "index_up": "1 if the search index answers",
    "index_lag": "Changes that await indexing",
    "embedding_lag": "Notes, messages and experience that await embedding",
    "reflections_due": "Reflections that are pending",
    "reflections_running": "Reflections that are claimed",
    "reflections_late": "Unfinished reflections that fell due over an hour ago",
    "reflections_failed": "Stored reflections that failed all their attempts",
    "deliveries_pending": "Webhook deliveries that are being sent or wait for an attempt",
    "deliveries_failed": "Webhook deliveries that failed all their attempts in the last seven days",
    "sockets": "Open websockets in this process",
    "subscriptions": "Open subscriptions in this process",
}


class Metrics:
    def __init__(self) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._latency = Histogram(
            "elysium_request_seconds",
            "Time to answer, by first root field",
            ["field"],
            buckets=BUCKETS,
            registry=registry,
        )
        self._errors = Counter("elysium_errors", "Errors returned, by code", ["code"], registry=registry)
        registry.register(TOKENS)
        self._gauges = {name: Gauge(f"elysium_{name}", text, registry=registry) for name, text in GAUGES.items()}

    def observe(self, field: str, seconds: float) -> None:
        self._latency.labels(field).observe(seconds)

    def count_errors(self, codes: Iterable[str]) -> None:
        for code in codes:
            self._errors.labels(code).inc()

    def render(self, values: Mapping[str, float]) -> bytes:
        """A gauge that could not be read is NaN."""
        for name, gauge in self._gauges.items():
            gauge.set(values.get(name, float("nan")))
        return generate_latest(self._registry)
