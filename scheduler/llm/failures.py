"""The errors of a call to the model."""

from datetime import timedelta

CUT_OFF = (
    "The model's reply was cut off. Raise ELYSIUM_LLM_REPLY_TOKENS, or give the model a longer context, "
    "or lower ELYSIUM_LLM_PROMPT_CHARACTERS."
)
BROKEN = "The model's reply was broken JSON."
REFUSED = "The model refused to answer."


class Failure(Exception):
    """The message is safe for logs and `/health`. `detail` comes from the endpoint and may quote the prompt. `wait` is
    the minimum delay before the next attempt."""

    def __init__(self, message: str, detail: str = "", wait: timedelta = timedelta()) -> None:
        super().__init__(message)
        self.detail = detail
        self.wait = wait


class TooLong(Failure):
    """The prompt does not fit the model's context."""
