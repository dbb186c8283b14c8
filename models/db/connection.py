"""How Tortoise reaches each database."""

from pathlib import Path
from typing import Any

AREAS = ("agents", "reflections", "notes", "conversations", "pitfalls", "webhooks", "derived")
TABLES = [f"models.tables.{area}" for area in AREAS]
Location = Path | str
"""A SQLite file, or a PostgreSQL URL."""


def tortoise_config(location: Location, *, migrating: bool = False) -> dict[str, Any]:
    connection: dict[str, Any]
    if isinstance(location, Path) and migrating:
        # A migration may rebuild a table, which with foreign keys on would delete its children.
        pragmas = {"synchronous": "FULL", "secure_delete": "ON", "foreign_keys": "OFF"}
        connection = {"engine": "tortoise.backends.sqlite", "credentials": {"file_path": str(location), **pragmas}}
    elif isinstance(location, Path):
        connection = {"engine": "models.db.sqlite", "credentials": {"file_path": str(location)}}
    else:
        pool = {"url": location, "minsize": 1, "maxsize": 10}
        connection = {"engine": "models.db.postgres", "credentials": pool}
    return {
        "connections": {"default": connection},
        "apps": {"elysium": {"models": TABLES, "migrations": "models.migrations", "default_connection": "default"}},
    }


# For `tortoise -c models.db.connection.AUTHORING makemigrations`.
AUTHORING = tortoise_config(Path(":memory:"), migrating=True)
