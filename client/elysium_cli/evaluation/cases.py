"""The file that `elysium eval` reads: users with their dated chats, and the checks of their briefings."""

import gzip
import json
import zlib
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

import yaml
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from elysium_cli.connection import Failure
from elysium_cli.evaluation.scoring import words
from elysium_cli.transfer.errors import FileRefused
from elysium_cli.transfer.readers.decoding import decoded

Time = Annotated[datetime, AfterValidator(lambda time: time if time.tzinfo else time.replace(tzinfo=UTC))]
Strings = Annotated[list[str], BeforeValidator(lambda value: value if isinstance(value, list) else [value])]
ROLES = ("user", "assistant", "tool", "system")


class Message(BaseModel):
    """A `MessageInput`, or in short `user: text` or `assistant: text`."""

    model_config = ConfigDict(extra="allow")

    role: Annotated[str, AfterValidator(str.upper)]
    text: str
    created_at: Time | None = Field(None, alias="createdAt")
    external_id: str | None = Field(None, alias="externalId")

    @model_validator(mode="before")
    @classmethod
    def _from_short_form(cls, given: Any) -> Any:
        role = isinstance(given, dict) and next((name for name in given if name.lower() in ROLES), None)
        # YAML's aliases share one dict between messages, so it is not changed.
        return {"role": role, "text": (rest := dict(given)).pop(role), **rest} if role else given


class Check(BaseModel):
    """`evidence` holds the external ids of the messages that should be quoted."""

    model_config = ConfigDict(extra="forbid")

    kind: str = "check"
    situation: str
    contains: Strings = []
    absent: Strings = []
    evidence: Strings = []

    @model_validator(mode="after")
    def _checks_something(self) -> "Check":
        if not (self.contains or self.absent or self.evidence) or not all(map(words, self.contains + self.absent)):
            raise ValueError("give some words in `contains` or `absent`, or the ids of messages in `evidence`")
        return self


class User(BaseModel):
    """A conversation whose name starts with a date gives that to its messages. `now` is when the checks are made."""

    model_config = ConfigDict(extra="forbid")

    now: Time | None = None
    conversations: dict[str, list[Message]]
    checks: list[Check] = Field(min_length=1)

    @model_validator(mode="after")
    def _cites_its_messages(self) -> "User":
        if unknown := {id for check in self.checks for id in check.evidence} - self.texts().keys():
            raise ValueError(f"`evidence` names {min(unknown)!r}, which is the `externalId` of no message")
        return self

    def texts(self) -> dict[str | None, str]:
        return {one.external_id: one.text for messages in self.conversations.values() for one in messages}

    def inputs(self, conversation: str) -> list[dict[str, Any]]:
        """Return a conversation for `messagesAdd`, with its dates moved by the time that has passed since `now`."""
        try:
            time: datetime | None = datetime.fromisoformat(conversation[:10]).replace(tzinfo=UTC)
        except ValueError:
            time = None
        shift, found = datetime.now(UTC) - self.now if self.now else timedelta(), []
        for message in self.conversations[conversation]:
            time = message.created_at or time
            found.append(message.model_dump(by_alias=True) | {"createdAt": time and (time + shift).isoformat()})
        return found


def read(path: Path) -> list[User]:
    """Read JSON Lines or YAML, either of which may be compressed with gzip. Each line or document is a user."""
    suffixes = {suffix.lower() for suffix in path.suffixes}
    try:
        opener: Any = gzip.open if ".gz" in suffixes else open
        with opener(path, "rb") as file, decoded(file, None) as (text, _):
            text.seek(0)
            if suffixes & {".jsonl", ".ndjson"}:
                given = [json.loads(line) for line in text if line.strip()]
            else:
                # This loader reads every value as text, so a user's "No" and "12:30" stay what they are.
                given = [json.load(text)] if ".json" in suffixes else list(yaml.load_all(text, yaml.BaseLoader))
    except (OSError, EOFError, zlib.error, ValueError, RecursionError, FileRefused, yaml.YAMLError) as error:
        raise Failure(f"Cannot read {path}: {error}", "INVALID") from None
    users = []
    for number, user in enumerate(filter(None, given), 1):
        try:
            users.append(User.model_validate(user))
        except ValidationError as error:
            place, problem = ".".join(map(str, (first := error.errors()[0])["loc"])), first["msg"]
            raise Failure(f"{path}, user {number}: {place or 'the whole'}: {problem}.", "INVALID") from None
    if not users:
        raise Failure(f"{path} is empty. It needs `conversations` and `checks`.", "INVALID")
    return users
