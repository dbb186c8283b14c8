"""The settings of webhooks."""

from pydantic import BaseModel, Field, field_validator
from yarl import URL

from scheduler.webhooks.addresses import host_of


class WebhookConfig(BaseModel):
    webhook_private_hosts: tuple[str, ...] = Field(
        (), description="Hosts that webhooks may reach though they are not public: names or addresses, with commas."
    )

    @field_validator("webhook_private_hosts", mode="before")
    @classmethod
    def _hosts(cls, text: str) -> list[str]:
        return [_host(entry) for entry in text.replace(",", " ").split()]


def _host(entry: str) -> str:
    problem = ValueError(f"{entry!r} is not a host such as localhost or 10.0.0.5. Give no scheme, port or pattern")
    if "*" in entry:
        raise problem
    try:
        return host_of(URL.build(host=entry.removeprefix("[").removesuffix("]")))
    except ValueError:
        raise problem from None
