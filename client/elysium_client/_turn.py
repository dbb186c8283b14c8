"""One turn of a model's loop: a thought, its briefing, and the messages that came of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from elysium_client._api import bounds
from elysium_client._api.results import Briefing, Experience
from elysium_client._awaited import Awaited
from elysium_client._conversations import calls, shapes
from elysium_client._conversations.methods import check_name, read_all
from elysium_client._subscriptions import log
from elysium_client.errors import InvalidError, UnreachableError

if TYPE_CHECKING:
    import asyncio

# How long a cancelled task waits for its turn to be stored. The storing then goes on without it.
CANCEL_SECONDS = 2.0

# The event loop holds only weak references to its tasks.
_closing: set["asyncio.Task[None]"] = set()


# With slots, a misspelt attribute raises an error, and does not lose what it was given.
@dataclass(slots=True, eq=False, repr=False)
class Turn:
    """What `turn` gives. Put `briefing.standing` in the system prompt, and send `prompt` as the user's message.

    Then set `reply`, or `add` the turn's messages.
    Set `succeeded` if you know the outcome, and `result` if the reply does not say what came of the turn.
    """

    _memory: Awaited
    _situation: str
    _conversation: str | None
    _idempotency_key: str
    # The other arguments of `think`.
    _options: dict[str, Any]
    _history: list[shapes.Entry] = field(default_factory=list)
    _added: list[shapes.Entry] = field(default_factory=list)
    _reply: str | None = None
    _recorded: bool = False
    succeeded: bool | None = None
    result: str | None = None
    briefing: Briefing = field(init=False)
    thought: Experience = field(init=False)

    def __post_init__(self) -> None:
        if not isinstance(self._situation, str):
            raise InvalidError("`situation` must be text, such as the user's message.", {"field": "situation"})
        if self._conversation is not None:
            check_name(self._conversation)
        self._situation = shapes.storable(self._situation)

    @property
    def prompt(self) -> str:
        """The situational part of the briefing, and then the situation. It is stored without the briefing."""
        return "\n\n".join(filter(None, [self.briefing.situational, self._situation]))

    @property
    def reply(self) -> str | None:
        """The model's answer: what you set, or else the last thing that it said in the added messages."""
        return self._last_said() if self._reply is None else self._reply

    @reply.setter
    def reply(self, text: str | None) -> None:
        if not isinstance(text, str | None):
            raise InvalidError("`reply` must be text. Pass a message to `add`.", {"field": "reply"})
        self._reply = text

    def add(self, messages: Iterable[object] | object) -> None:
        """Takes one message or many, as `add_messages` does.

        System messages are left out, since they hold the briefing. You can pass a whole transcript: what comes before
        the user's message with the turn's situation is not added, but shows what was edited or regenerated.
        """
        given = read_all([messages] if shapes.is_one_item(messages) else messages)  # type: ignore[arg-type]
        entries, situation = [entry for entry in given if entry.role != "SYSTEM"], self._situation.strip()
        asked = [(at, one.text.strip()) for at, one in enumerate(entries) if one.role == "USER"]
        # In a whole transcript, the last question may hold more than the situation, such as the briefing.
        holding = [at for at, text in asked[1:][-1:] if situation in text]
        start = max([0, *holding, *(at for at, text in asked if text in (situation, self.prompt.strip()))])
        self._history, new = self._history or entries[:start], entries[start:]
        # A transcript that is added again, as it grows, starts with the question and all that followed it.
        known, again = ([one.digest(False) for one in said] for said in (self._added, new[: len(self._added)]))
        self._added += new[len(known) :] if new and new[0].role == "USER" and again == known else new

    def __enter__(self) -> Self:
        return self._memory.run(self._open)

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        self._memory.run(self._close, error)

    async def __aenter__(self) -> Self:
        return await self._memory.run_async(self._open)

    async def __aexit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        import asyncio

        # It is a task of its own so that a cancellation, even a repeated one, cannot lose the messages.
        task = asyncio.create_task(self._memory.run_async(self._close, error))
        _closing.add(task)
        task.add_done_callback(_closing.discard)
        if _is_interruption(error):
            await asyncio.wait([task], timeout=CANCEL_SECONDS)
        else:
            await asyncio.shield(task)

    async def _open(self) -> Self:
        if hasattr(self, "thought"):
            raise RuntimeError("A turn can be entered only once. Call `turn` again.")
        attempt = shapes.digest(self._idempotency_key)
        while True:
            opened = await self._memory.think(
                _fitted(self._situation), idempotency_key=f"turn:{attempt}", **self._options
            )
            if opened.thought.succeeded is not False:
                self.thought, self.briefing, self._recorded = opened.thought, opened.briefing, opened.recorded
                return self
            # An earlier attempt with this key failed. That stays on record, and this attempt gets its own thought.
            attempt = shapes.digest(attempt)

    async def _close(self, error: BaseException | None) -> None:
        """A failure to store is raised, unless it would take the place of the block's own exception."""
        if _is_interruption(error):
            self._memory = self._memory._with(retries=0)
        try:
            await self._store(error)
        except Exception as failure:
            if error is None:
                raise
            log.warning("A turn was not stored in full. %s", failure)
            error.add_note(f"Elysium did not store this turn in full. {failure}")

    async def _store(self, error: BaseException | None) -> None:
        """It takes one request. The thought is settled even if a message is refused."""
        memory, ending = self._memory, self._ending(error) if self._recorded else None
        try:
            if self._conversation is not None:
                history, said = self._history, self._said()
                # The ids come from the idempotency key, so a retry stores nothing twice, unlike a repeated "yes".
                names = (shapes.digest([self._idempotency_key, at, one.role, one.text]) for at, one in enumerate(said))
                ids = [*(None for _ in history), *(f"turn:{one}" for one in names)]
                turn: dict[str, Any] = {"thought": self.thought.id if ending else None, "ending": ending}
                _, settled = await memory._save(self._conversation, history + said, ids, len(history), **turn)
                self.thought, ending = settled or self.thought, None
        except UnreachableError:
            ending = None
            raise
        finally:
            if ending:
                self.thought = await memory.settle(self.thought.id, **ending)

    def _ending(self, error: BaseException | None) -> dict[str, Any]:
        result, succeeded = self.result or self.reply, self.succeeded
        if isinstance(error, Exception):
            cause = shapes.described(error)
            result, succeeded = f"{self.result}\n{cause}" if self.result else cause, False
        # Being stopped says nothing of how good the approach was, so no reflection should study it.
        status = "DROPPED" if _is_interruption(error) and succeeded is None else "CONFIRMED"
        return {"result": result and _fitted(str(result)), "succeeded": succeeded, "status": status}

    def _said(self) -> list[shapes.Entry]:
        messages = list(self._added)
        if not messages or messages[0].role != "USER":
            messages[:0] = shapes.read({"role": "user", "content": self._situation})
        if self._reply and self._reply != self._last_said():
            messages += shapes.read({"role": "assistant", "content": self._reply})
        return messages

    def _last_said(self) -> str | None:
        return next((one.text for one in reversed(self._added) if one.role == "ASSISTANT" and one.text), None)


def _is_interruption(error: BaseException | None) -> bool:
    """A cancellation, Ctrl-C, an exit or a closed generator."""
    return error is not None and not isinstance(error, Exception)


def _fitted(text: str) -> str:
    return shapes.storable(calls.shortened(text, bounds.LONG_TEXT))
