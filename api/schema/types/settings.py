"""The server's settings and health."""

from datetime import datetime

import strawberry

from api.schema.fields import attribute, enum, input_type, output
from models.agents.timing import SettingSource

enum(
    SettingSource,
    "Where a setting's value comes from. Each overrides those before it.",
    BUILT_IN="The default.",
    ENVIRONMENT="An ELYSIUM_ variable.",
    SERVER="`settingsUpdate`, or the operator panel.",
    AGENT="The agent's own setting.",
)


@output
class Settings:
    """A reflection is due when both hold: the hours have passed, and there are enough new thoughts."""

    hours: float = attribute("The minimum hours since the last completed reflection.", name="reflectionHours")
    hours_source: SettingSource = attribute("Where that comes from.", name="reflectionHoursSource")
    min_thoughts: int = attribute("The minimum number of new thoughts.", name="reflectionMinThoughts")
    min_thoughts_source: SettingSource = attribute("Where that comes from.", name="reflectionMinThoughtsSource")


@input_type
class SettingsChanges:
    """A field left out is kept; null inherits again."""

    reflection_hours: strawberry.Maybe[float | None] = attribute("From 0 to 8,784; may be a fraction.")
    reflection_min_thoughts: strawberry.Maybe[int | None] = attribute("From 1 to 1,000,000.")


@output
class HealthPart:
    """How one part of the server is doing."""

    state: str = attribute("`ok`, `loading` (or not tried yet), `off` (not configured or installed) or `down`.")
    detail: str = attribute("More about it, for people.")


@output
class Health:
    """The same report as `/health`."""

    version: str = attribute("The server's version.")
    ready: bool = attribute("True when writes are accepted.")
    settled: bool = attribute("True when no model is loading and nothing awaits indexing or embedding.")
    database: HealthPart = attribute("SQLite or PostgreSQL.")
    index: HealthPart = attribute("Meilisearch.")
    embedding: HealthPart = attribute("The embedding model.")
    reranker: HealthPart = attribute("The model of a thorough search.")
    llm: HealthPart = attribute("The model that runs reflections.")
    index_lag: int = attribute("Changes that await indexing. Searches see them meanwhile.")
    embedding_lag: int = attribute("Notes, messages and experience that await embedding.")
    clean_by: datetime | None = attribute(
        "When the server expects all that has been erased to have left its files. Null once it has."
    )
