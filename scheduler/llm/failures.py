"""The errors of a call to the model."""

from datetime import timedelta

CUT_OFF = "The model's reply was cut off at the limit on its tokens. If this recurs, raise ELYSIUM_LLM_REPLY_TOKENS."
CONTEXT_FULL = (
    "The model's reply was cut off before the limit on its tokens. If this recurs, give the model a longer context, "
    "or lower ELYSIUM_LLM_PROMPT_CHARACTERS."
)
BROKEN = "The model's reply was broken JSON."
EMPTY = "The model's reply was empty."
REFUSED = "The model refused to answer."


class Failure(Exception):
    """The message is safe for logs and `/health`. `detail` comes from the endpoint and may quote the prompt. `wait` is
    the minimum delay before the next attempt."""

    def __init__(self, message: str, detail: str = "", wait: timedelta = timedelta()) -> None:
        super().__init__(message)
        self.detail = detail
        self.wait = wait

    @property
    def report(self) -> str:
        """What is stored as the job's last error."""
        return f"{self} It said: {self.detail}" if self.detail else str(self)


class TooLong(Failure):
    """The request does not fit the model's context, or the account's tokens a minute."""


class OwnFailure(Failure):
    """The server could not build a prompt or store a reply. That says nothing of the model, nor of other jobs."""
