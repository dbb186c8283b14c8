"""Learning from new messages: a failed call becomes a move and counts towards a pitfall, and a success fixes it."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from models.bounds import made_storable
from models.db.store import AgentTransaction, Store
from models.pitfalls import calls, errors
from models.pitfalls.calls import Call
from models.plumbing.pacing import paced
from models.reflections import experience
from models.tables.conversations import Message
from models.tables.pitfalls import Pitfall
from models.tables.reflections import Experience, ExperienceKind, ExperienceStatus

# This many failures of a pitfall become moves, and after that the first of each day. The rest are only counted.
MAX_MOVES = 20
# How many calls are read back from a success, and how many of them a fix names.
LOOK_BACK = 200
MAX_STEPS = 6
STEP_CHARACTERS = 300
WORKED = "\nWhat worked: "


class Fix(NamedTuple):
    text: str
    # The actions of its steps, and the words that the input gained.
    actions: list[str]
    words: list[str]
    is_routine: bool


def classify(message: Message) -> None:
    """Give a message with a tool call its action and, if it failed, its pitfall. It reads no database."""
    if message.tool:
        call = call_of(message)
        succeeded = errors.outcome(call, message.text, bool(message.failed))
        message.update_from_dict({"action": None if succeeded is None else call.action, "failed": succeeded is False})
        if message.failed:
            message.pitfall = errors.pitfall_key(call.action, errors.parse(call, message.text).signature)


def call_of(message: Message) -> Call:
    return calls.parse(message.tool or "", message.tool_input or "")


async def learn(tx: AgentTransaction, messages: Sequence[Message]) -> None:
    """Count the failures among the messages that were just added to one conversation, and note what fixed any."""
    if not (actions := list({message.action for message in messages if message.action})):
        return
    query = f"SELECT DISTINCT action FROM pitfall WHERE scope_id = ? AND action IN ({', '.join('?' * len(actions))})"
    failing = {action for (action,) in await tx.store.sql(query, tx.scope_id, *actions)}
    async for message in paced(messages):
        if message.failed:
            failing.add(message.action)
            await _count(tx, message)
        elif message.action in failing:
            await _close_failures(tx, message)
            await _fade(tx.store, message)


async def find(store: Store, scope_id: int, key: str | None) -> Pitfall | None:
    query = "SELECT * FROM pitfall WHERE scope_id = ? AND key = ?"
    return next(iter(await store.rows(Pitfall, query, scope_id, key)), None)


def describe(pitfall: Pitfall, failure: Message) -> None:
    """Make this failure the pitfall's latest."""
    call = call_of(failure)
    error = errors.parse(call, failure.text)
    pitfall.tool, pitfall.action = call.tool, call.action
    pitfall.input = (failure.tool_input or "")[: calls.INPUT_CHARACTERS]
    pitfall.error, pitfall.signature, pitfall.last_failed_at = error.text, error.signature, failure.created_at
    pitfall.is_routine = pitfall.is_routine if pitfall.fix else error.is_routine


def set_fix(pitfall: Pitfall, fix: Fix, conversation_id: int) -> None:
    pitfall.fix, pitfall.fixed_in, pitfall.is_routine = fix.text, conversation_id, fix.is_routine
    pitfall.fix_actions, pitfall.fix_words = "\n".join(fix.actions), " ".join(fix.words)


async def fix_between(store: Store, failure: Message, success_id: int) -> Fix | None:
    """What was done from a failure to a success of its action. It is None if the same call just worked."""
    query = f"""SELECT tool, tool_input FROM message WHERE conversation_id = ? AND id > ? AND id <= ?
        AND action IS NOT NULL AND NOT failed ORDER BY id DESC LIMIT {LOOK_BACK}"""
    if not (rows := await store.sql(query, failure.conversation_id, failure.id, success_id)):
        return None
    *between, success = [calls.parse(*row) async for row in paced(reversed(rows))]
    failed = call_of(failure)
    steps = [call for call in between if call.changes_something]
    # An edit of the code is part of the task, and tells the next session little.
    deliberate, is_same = [call for call in steps if not call.edits_code], success.core == failed.core
    if is_same and not steps:
        return None
    named = list({_step(call): call for call in deliberate or steps}.items())[-MAX_STEPS:]
    last = "the same call again" if is_same else _change(failed, success)
    if errors.parse(failed, failure.text).is_routine:
        # It is worth telling only if something was done for it other than writing code or running other tests.
        was_prepared = deliberate or (not is_same and success.core.endswith(failed.core))
        is_routine = deliberate != steps or not was_prepared or not failed.changes_something or bool(failed.path)
    else:
        is_routine = is_same and not deliberate
    text = "; then ".join([*(text for text, _ in named), last])
    actions = [call.action for _, call in named]
    # A step can be on one line with the success, as in `make db && npm test`, and is then stored under its action.
    if chained := [action for action in success.preparations if action not in failed.preparations]:
        actions += [*chained[-MAX_STEPS:], success.action]
    return Fix(text, actions, sorted(success.words - failed.words), is_routine)


async def tell_moves(tx: AgentTransaction, failures: Sequence[Message], fix: Fix | None) -> None:
    """Put the fix into the results of these failures' moves, or take it out."""
    for move in await Experience.filter(id__in=[failure.move_id for failure in failures if failure.move_id]):
        result = (move.result or "").partition(WORKED)[0] + (WORKED + fix.text if fix else "")
        if result != move.result:
            await experience.replace_result(tx, move, result, is_erasure=WORKED in (move.result or ""))


async def _count(tx: AgentTransaction, failure: Message) -> None:
    owner = {"agent_id": tx.agent.id, "scope_id": tx.scope_id}
    pitfall = await find(tx.store, tx.scope_id, failure.pitfall)
    pitfall = pitfall or Pitfall(**owner, key=failure.pitfall, last_failed_at=failure.created_at)
    if pitfall.failures < MAX_MOVES or failure.created_at.date() > pitfall.last_failed_at.date():
        await _add_move(tx, failure)
    if failure.created_at >= pitfall.last_failed_at:
        describe(pitfall, failure)
        pitfall.has_faded = False
    pitfall.failures += 1
    await pitfall.save()


async def _add_move(tx: AgentTransaction, failure: Message) -> None:
    call, at = call_of(failure), failure.created_at
    fields = {"scope_id": tx.scope_id, "text": call.label, "settled_at": at, "status": ExperienceStatus.CONFIRMED}
    # An export holds the move as well as its message, and the move is imported first.
    query = """SELECT * FROM experience WHERE scope_id = ? AND text = ? AND settled_at = ? AND status = 'CONFIRMED'
        AND succeeded IS NOT NULL AND pitfall IS NULL ORDER BY id LIMIT 1"""
    if imported := await tx.store.rows(Experience, query, tx.scope_id, call.label, at) if failure.source_key else []:
        (move := imported[0]).update_from_dict({"pitfall": failure.pitfall})
        await experience.replace_result(tx, move, move.result, is_erasure=False)
    else:
        outcome = {"succeeded": False, "result": errors.parse(call, failure.text).text, "pitfall": failure.pitfall}
        links = {"agent_id": tx.agent.id, "thought_id": failure.thought_id}
        move = Experience(kind=ExperienceKind.MOVE, created_at=at, **fields, **outcome, **links)
        await experience.add_all(tx, [move])
    await tx.store.sql("UPDATE message SET move_id = ? WHERE id = ?", move.id, failure.id)


async def _close_failures(tx: AgentTransaction, success: Message) -> None:
    """Give a fix to the failures of this action since its last success in the conversation."""
    earlier = "FROM message WHERE conversation_id = ? AND action = ? AND id < ?"
    query = f"""SELECT * {earlier} AND id > COALESCE((SELECT id {earlier} AND NOT failed ORDER BY id DESC LIMIT 1), 0)
        ORDER BY id DESC LIMIT {LOOK_BACK}"""
    failures = await tx.store.rows(Message, query, *(success.conversation_id, success.action, success.id) * 2)
    for key in dict.fromkeys(failure.pitfall for failure in failures):
        if not (pitfall := await find(tx.store, tx.scope_id, key)):
            continue
        own = [failure for failure in failures if failure.pitfall == key]
        # What was tried before the last failure did not help, unless it only needed time, as a starting server does.
        # A fix goes only to failures that precede all its steps, since erasing a step looks no further.
        if not (fix := await fix_between(tx.store, latest := own[0], success.id)) and own[1:]:
            own, fix = own[-1:], await fix_between(tx.store, own[-1], success.id)
        if not fix:
            continue
        await Message.filter(id__in=[failure.id for failure in own]).update(fixed_by=success.id)
        await tell_moves(tx, own, fix)
        if _is_better(fix, pitfall, latest, failures[0]):
            set_fix(pitfall, fix, success.conversation_id)
            await pitfall.save()


def _is_better(fix: Fix, pitfall: Pitfall, failure: Message, last_failure: Message) -> bool:
    """Whether this fix replaces the known one. The latest does, unless it is routine, only adds steps, or includes
    what was done about another error that followed."""
    if not pitfall.fix or pitfall.is_routine:
        return True
    adds_only = set(pitfall.fix.split("; then ")) <= set(fix.text.split("; then "))
    is_latest = failure is last_failure and failure.created_at >= pitfall.last_failed_at
    return is_latest and not fix.is_routine and not adds_only


async def _fade(store: Store, success: Message) -> None:
    """A pitfall fades once its input succeeds in a conversation that has not taken the steps of its fix."""
    query = f"""SELECT id, tool, input, fix_actions FROM pitfall WHERE scope_id = ? AND action = ? AND NOT has_faded
        AND NOT is_routine AND last_failed_at <= ? ORDER BY last_failed_at DESC LIMIT {LOOK_BACK}"""
    taken = "SELECT 1 FROM message WHERE conversation_id = ? AND action = ? AND id < ? LIMIT 1"
    core = call_of(success).core
    for id, tool, input, actions in await store.sql(query, success.scope_id, success.action, success.created_at):
        if calls.parse(tool, input).core == core and not any(
            [await store.sql(taken, success.conversation_id, action, success.id) for action in actions.splitlines()]
        ):
            await store.sql("UPDATE pitfall SET has_faded = TRUE WHERE id = ?", id)


def _step(call: Call) -> str:
    return _cut(call.text if call.is_shell else f"{call.tool} {call.path or call.text}")


def _change(failed: Call, success: Call) -> str:
    if not (failed.arguments and success.arguments):
        return _step(success)
    changed = {name: value for name, value in success.arguments.items() if failed.arguments.get(name) != value}
    dropped = ", ".join(name for name in failed.arguments if name not in success.arguments)
    parts = [changed and f"with {json.dumps(changed, ensure_ascii=False)}", dropped and f"without {dropped}"]
    return _cut(f"the call {' and '.join(part for part in parts if part)}")


def _cut(text: str) -> str:
    """Shorten a step, and replace the unstorable characters that escapes in its JSON may have stood for."""
    return made_storable(text if len(text) <= STEP_CHARACTERS else text[: STEP_CHARACTERS - 1] + "…")
