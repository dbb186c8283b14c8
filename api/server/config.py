"""The server's settings. Each is the variable ELYSIUM_ and its name in capitals."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Literal

from platformdirs import user_data_path
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, SecretStr, ValidationError, field_validator

from api.server.folder import Folder
from models.agents.timing import MAX_HOURS, MAX_THOUGHTS, SettingSource, Timing
from models.errors import StartupError
from scheduler.llm.config import LlmConfig
from scheduler.webhooks.addresses import WebhookConfig
from search.config import SearchConfig

PREFIX = "ELYSIUM_"


class Config(WebhookConfig, LlmConfig, SearchConfig):
    model_config = ConfigDict(allow_inf_nan=False, hide_input_in_errors=True)

    host: str = Field("127.0.0.1", description="The address to listen on. Also `--host`.")
    port: int = Field(8000, ge=0, le=65535, description="The port to listen on; 0 takes a free one. Also `--port`.")
    workers: int = Field(
        1, ge=1, le=64, description="Processes that serve requests; more than one needs PostgreSQL. Also `--workers`."
    )
    data_dir: Annotated[Path, AfterValidator(lambda path: path.expanduser().absolute())] = Field(
        default_factory=lambda: user_data_path("elysium", appauthor=False),
        description="The data folder; by default `elysium` in the user's data directory. Also `--data-dir`.",
    )
    database_url: SecretStr | None = Field(
        None, description="A `postgresql://` URL. Without it, SQLite in the data folder."
    )
    operator_key: SecretStr | None = Field(
        None, description="The operator's key. A new value revokes the old one. Without it the server makes a key."
    )
    cors_origins: tuple[str, ...] = Field(
        (), description="Other origins whose pages may call the API, websockets too: a list with commas, or `*`."
    )
    mask_secrets: bool = Field(
        True, description="Whether secrets are masked in messages, experience and the notes that a model writes."
    )
    reflection_hours: float = Field(
        Timing.hours, ge=0, le=MAX_HOURS, description="The minimum hours between reflections; may be a fraction."
    )
    reflection_min_thoughts: int = Field(
        Timing.min_thoughts, ge=1, le=MAX_THOUGHTS, description="The new thoughts that a reflection needs."
    )
    tick_seconds: float = Field(30, ge=0.01, le=86_400, description="How often due work and promises are looked for.")
    wakeups_per_tick: int = Field(20, ge=1, description="The most reflections that one tick makes pending.")
    rate_limit: int = Field(12_000, ge=0, description="Requests a minute for each key, in each process; 0 for none.")
    max_sockets: int = Field(2_000, ge=1, description="Open websockets for each key, in each process.")
    max_subscriptions: int = Field(2_000, ge=1, description="Open subscriptions for each key, in each process.")
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = Field(
        "info", description="`debug`, `info` (a line for each operation), `warning` or `error`."
    )

    @field_validator("database_url")
    @classmethod
    def _postgres(cls, url: SecretStr | None) -> SecretStr | None:
        if url and not url.get_secret_value().startswith(("postgres://", "postgresql://")):
            raise ValueError("must start with postgresql://. Leave it unset for SQLite")
        return url

    @field_validator("operator_key")
    @classmethod
    def _valid_in_header(cls, key: SecretStr | None) -> SecretStr | None:
        if key and not re.fullmatch(r"[!-~]{1,256}", key.get_secret_value()):
            raise ValueError("must be at most 256 ASCII characters without spaces")
        return key

    @field_validator("cors_origins", mode="before")
    @classmethod
    def _origins(cls, text: str) -> list[str]:
        origins = [origin.rstrip("/").lower() for origin in text.replace(",", " ").split()]
        for origin in origins:
            if not re.fullmatch(r"\*|[a-z][a-z0-9+.-]*://([\w.-]+|\[[0-9a-f:]+\])(:\d{1,5})?", origin):
                raise ValueError(f"{origin!r} is not an origin such as https://app.example.com")
        return origins

    @classmethod
    def read(cls, variables: Mapping[str, str]) -> "Config":
        """An empty variable counts as unset, which is how Compose passes one on."""
        values = {name: variables.get(variable(name), "").strip() for name in cls.model_fields}
        try:
            return cls.model_validate({name: value for name, value in values.items() if value})
        except ValidationError as errors:
            error = errors.errors()[0]
            problem = error["msg"].removeprefix("Value error, ")
            raise StartupError(f"{variable(str(error['loc'][0]))}: {problem}" if error["loc"] else problem) from None

    @property
    def folder(self) -> Folder:
        return Folder(self.data_dir)

    @property
    def timing(self) -> Timing:
        values = self.model_dump(exclude_unset=True)
        return Timing().overridden(
            SettingSource.ENVIRONMENT, values.get("reflection_hours"), values.get("reflection_min_thoughts")
        )


def variable(setting: str) -> str:
    return PREFIX + setting.upper()
