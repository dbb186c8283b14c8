"""What is wrong with a file."""

from models.errors import Code, ServiceError


class FileRefused(Exception):
    """The file cannot be imported. Each fault names its place, where it has one, and its cause."""

    def __init__(self, *faults: str) -> None:
        super().__init__("\n".join(faults))
        self.faults = faults


def fault(cause: str) -> ServiceError:
    """A fault of one row. Reading goes on with the next."""
    return ServiceError(Code.INVALID, cause)


def shown(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 40 else f"{text[:40]}…")
