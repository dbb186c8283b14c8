"""Why an attempt with the model came to nothing."""

from datetime import timedelta

CUT_OFF = (
    "The model's reply was cut off. Raise ELYSIUM_LLM_REPLY_TOKENS, or give the model a longer context, "
    "or lower ELYSIUM_LLM_PROMPT_CHARACTERS."
)
BROKEN = "The model's reply was broken JSON."
REFUSED = "The model refused to answer."


class Failure(Exception):
    """The message is ours, and fit for logs and `/health`. `said` is the endpoint's, and may quote the prompt.

    `wait` is the least time before the next attempt.
    """

    def __init__(self, message: str, said: str = "", wait: timedelta = timedelta()) -> None:
        super().__init__(message)
        self.said = said
        self.wait = wait


class TooLong(Failure):
    """The prompt does not fit the model's context."""
