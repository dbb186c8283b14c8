"""The settings of the model that reflects and extracts. Each is the variable ELYSIUM_ and its name in capitals."""

import re
from typing import Self

from pydantic import BaseModel, Field, SecretStr, field_validator, model_validator
from yarl import URL


class LlmConfig(BaseModel):
    llm_url: str | None = Field(
        default=None,
        description="The base URL of an OpenAI-compatible API, such as `http://localhost:11434/v1`. "
        "With it the server runs reflections and extractions itself; without it each agent does.",
    )
    llm_model: str | None = Field(default=None, max_length=256, description="The model's name at that API.")
    llm_key: SecretStr | None = Field(default=None, description="The key of that API, if it needs one.")
    llm_timeout_seconds: float = Field(
        default=600, gt=0, le=86_400, description="How long one attempt may wait for the model."
    )
    llm_concurrency: int = Field(default=4, ge=1, le=256, description="Calls to the model at a time, in each process.")
    llm_prompt_characters: int = Field(
        default=24_000,
        ge=3_000,
        le=1_000_000,
        description="The longest prompt. A period that does not fit is sampled. A token is about three characters.",
    )
    llm_reply_tokens: int = Field(
        default=16_384,
        ge=1,
        le=1_000_000,
        description="The longest reply, in tokens, any reasoning included. It doubles for each retry after a cut-off.",
    )

    @property
    def reflects(self) -> bool:
        return self.llm_url is not None

    @field_validator("llm_url")
    @classmethod
    def _http_url(cls, url: str | None) -> str | None:
        if url is None:
            return None
        try:
            parsed = URL(url)
        except ValueError:
            parsed = URL()
        if parsed.scheme not in ("http", "https") or not parsed.raw_host or re.search(r"\s", url):
            raise ValueError("must be a URL such as http://localhost:11434/v1")
        if parsed.user or parsed.password:
            raise ValueError("must hold no user name or password. Put the key in ELYSIUM_LLM_KEY")
        return url

    @field_validator("llm_key")
    @classmethod
    def _bearer_token(cls, key: SecretStr | None) -> SecretStr | None:
        if key and not re.fullmatch(r"[!-~]+", key.get_secret_value()):
            raise ValueError("must be ASCII without spaces. Give the key alone, without `Bearer`")
        return key

    @model_validator(mode="after")
    def _both_or_neither(self) -> Self:
        if self.llm_url and not self.llm_model:
            raise ValueError("ELYSIUM_LLM_MODEL: must name a model, since ELYSIUM_LLM_URL is set")
        if self.llm_model and not self.llm_url:
            raise ValueError("ELYSIUM_LLM_URL: must give the API's base URL, since ELYSIUM_LLM_MODEL is set")
        return self
