"""Failures that a caller can act on."""

from enum import StrEnum, auto


class NameEnum(StrEnum):
    """An enum whose values are its members' names."""

    @staticmethod
    def _generate_next_value_(name: str, start: int, count: int, last_values: list[str]) -> str:
        return name


class Code(NameEnum):
    UNAUTHENTICATED = auto()
    FORBIDDEN = auto()
    NOT_FOUND = auto()
    INVALID = auto()
    CONFLICT = auto()
    LIMIT_EXCEEDED = auto()
    CLAIM_EXPIRED = auto()
    RATE_LIMITED = auto()
    UNAVAILABLE = auto()
    INTERNAL = auto()


class ServiceError(Exception):
    """A coded error. The message says what to do next; `field` names the input that caused it."""

    def __init__(self, code: Code, message: str, field: str | None = None, **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.field = field
        self.details = details

    @property
    def extensions(self) -> dict[str, object]:
        return {"code": self.code.value, **({"field": self.field} if self.field else {}), **self.details}


class StartupError(Exception):
    """The server cannot start. The message is one line for the operator."""


def invalid(field: str, problem: str) -> ServiceError:
    return ServiceError(Code.INVALID, f"`{field}` {problem}", field)


def not_found(what: str, field: str) -> ServiceError:
    """What does not exist and what belongs to another agent get this same error."""
    return ServiceError(Code.NOT_FOUND, f"There is no such {what}. Check `{field}`.", field)
