"""What is wrong with a file."""

from models.errors import Code, ServiceError


class FileRefused(Exception):
    """The file cannot be imported. Each error names its cause, and its place in the file where it has one."""

    def __init__(self, *errors: str) -> None:
        super().__init__("\n".join(errors))
        self.errors = errors


def row_error(cause: str) -> ServiceError:
    """An error in one row. Reading continues with the next row, so that all errors are reported together."""
    return ServiceError(Code.INVALID, cause)


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 40 else f"{text[:40]}…")
