"""What is wrong with a file."""


class FileRefused(Exception):
    """The file cannot be read any further. The message names the cause, and its place if it has one."""


class RowRefused(Exception):
    """An error in one row. Reading continues with the next row, so that all errors are reported together."""


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 40 else f"{text[:40]}…")
