"""Advice on tool calls: the pitfalls to tell of before a call, after a failure and in a briefing, and their lines."""

import re
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

from models import days
from models.db.ids import sql_list
from models.db.store import Store
from models.masking import SHORT_TEXT, masked
from models.notes import book
from models.pitfalls import calls, errors, learning
from models.pitfalls.calls import Call
from models.plumbing.pacing import offload
from models.scopes import View
from models.tables.notes import Note
from models.tables.pitfalls import Pitfall
from models.tables.reflections import Experience, ExperienceKind
from search import lines
from search.text.quoting import quoted
from search.text.terms import document_terms

# Nobody is warned of a pitfall that has not recurred for this long. After a failure, its fix is still given.
FADES_AFTER = timedelta(days=60)
# Any call of an action is warned of if this share of its last calls failed. Otherwise only an input that failed is.
RECENT_CALLS = 50
RISKY_SHARE = 0.1
# A fix whose commands were run this recently is not told again before the call that they prepare.
JUST_DONE = timedelta(hours=1)
# A failure whose input shares half of the words counts for a sixteenth of one that shares all.
VOTE_POWER = 4
# How many pitfalls are compared with a call or an error, the latest first.
CANDIDATES = 200
MAX_RECURRING = 5
MAX_LESSONS = 2
WIDTH = 200

_LIVE = "NOT has_faded AND NOT is_routine AND last_failed_at >= ?"


async def advise(
    store: Store, view: View, tool: str | None, input: str | None, error: str | None, first: int, *, mask_secrets: bool
) -> list[Pitfall]:
    """The pitfalls for a failure or for a call, with the lessons that match it. With neither, the commonest."""

    def read() -> tuple[Call, errors.Error | None, bool | None]:
        # What is stored has been masked, and must be compared with its like.
        given, output = (masked(text or "") if mask_secrets else text or "" for text in (input, error))
        call = calls.parse(tool or "", given)
        return call, None if error is None else errors.parse(call, output), errors.outcome(call, output, bool(error))

    call, failure, outcome = await offload(read) if len(input or "") + len(error or "") > SHORT_TEXT else read()
    if outcome is None:
        return []
    if failure:
        found = await _after(store, view, call, failure)
    elif input is not None and not view.all_scopes:
        found = await _before(store, view, call)
    else:
        found = await commonest(store, view, tool, first)
    lessons = _matching(await book.seen_by(store, view), call, failure) if tool or failure else []
    # Lessons come last, and take the place of pitfalls only where one of those remains.
    return (found[: max(first - len(lessons), 1)] + [_standing_in(one, call) for one in lessons])[:first]


async def commonest(store: Store, view: View, tool: str | None, first: int) -> list[Pitfall]:
    """One for each action and error, whatever its scopes. Those that are old or routine come last."""
    own = f"{view.own.column} = {view.own.id:d} AND NOT has_faded"
    if not view.all_scopes:
        query = f"""SELECT * FROM pitfall WHERE {own} AND ? IN (tool, action, '')
            ORDER BY ({_LIVE}) DESC, failures DESC, last_failed_at DESC, key LIMIT ?"""
        return await store.rows(Pitfall, query, tool or "", _horizon(store, view), first)
    query = f"""SELECT key, SUM(failures), COUNT(*) FROM pitfall WHERE {own} AND ? IN (tool, action, '') GROUP BY key
        ORDER BY COUNT(*) FILTER (WHERE {_LIVE}) DESC, SUM(failures) DESC, MAX(last_failed_at) DESC, key LIMIT ?"""
    latest = f"SELECT * FROM pitfall WHERE {own} AND key = ? ORDER BY fix IS NULL, last_failed_at DESC LIMIT 1"
    found = []
    for key, failures, scopes in await store.sql(query, tool or "", _horizon(store, view), first):
        for pitfall in await store.rows(Pitfall, latest, key):
            pitfall.failures, pitfall.scopes = failures, scopes
            found.append(pitfall)
    return found


async def recurring(store: Store, view: View) -> list[Pitfall]:
    """The commonest that have recurred and have a fix, in an order that their counts do not change."""
    query = f"""SELECT * FROM pitfall WHERE scope_id = ? AND {_LIVE} AND failures > 1 AND fix IS NOT NULL
        ORDER BY failures DESC, id LIMIT {MAX_RECURRING}"""
    return sorted(await store.rows(Pitfall, query, view.scope_id, _horizon(store, view)), key=lambda one: one.id)


async def behind(store: Store, view: View, tried: Sequence[Experience]) -> dict[int, list[tuple[Experience, Pitfall]]]:
    """By the id of each of these, its live pitfall if it is a move, or those of its moves if it is a thought."""
    moves = [(one.id, one) for one in tried if one.pitfall]
    if thoughts := [one.id for one in tried if one.kind is ExperienceKind.THOUGHT]:
        query = f"SELECT * FROM experience WHERE thought_id IN ({sql_list(thoughts)}) AND pitfall IS NOT NULL LIMIT ?"
        moves += [(move.thought_id, move) for move in await store.rows(Experience, query, CANDIDATES)]
    found = defaultdict(list)
    if keys := list({move.pitfall for _, move in moves}):
        query = f"SELECT * FROM pitfall WHERE scope_id = ? AND {_LIVE} AND key IN ({', '.join('?' * len(keys))})"
        live = {one.key: one for one in await store.rows(Pitfall, query, view.scope_id, _horizon(store, view), *keys)}
        for id, move in moves:
            if pitfall := live.pop(move.pitfall or "", None):
                found[id].append((move, pitfall))
    return found


async def of_moves(store: Store, view: View, moves: Sequence[Experience]) -> dict[int, Pitfall]:
    """The pitfall of each move, for a reflection. The agent's studies all scopes, and is told the failures of all."""
    owner = f"scope_id = {view.scope_id:d}" if view.scope else f"agent_id = {view.agent.id:d}"
    found = {}
    for move in moves:
        if pitfall := await learning.find(store, move.scope_id, move.pitfall):
            query = f"SELECT SUM(failures) FROM pitfall WHERE {owner} AND key = ?"
            pitfall.failures, found[move.id] = (await store.sql(query, pitfall.key))[0][0], pitfall
    return found


def line(pitfall: Pitfall, zone: ZoneInfo, width: int | None = None, *, id: int | None = None) -> str:
    """`id` is that of a move that the line stands for, which a reflection can cite."""
    if pitfall.lesson:
        return lines.note_line(pitfall.lesson, zone, None, width)
    count = "once" if pitfall.failures == 1 else f"{pitfall.failures} times"
    facts = [
        f"id {id}" if id else None,
        "pitfall",
        f"FAILED {count}",
        f"last {lines.day(pitfall.last_failed_at, zone)}",
    ]
    label = calls.parse(pitfall.tool, pitfall.input).label
    return lines.line(facts, label, width or WIDTH) + _outcome(pitfall.error, pitfall.fix, width)


def standing_line(pitfall: Pitfall, width: int) -> str:
    """It stays the same when the pitfall recurs, so it has no count, no date, and nothing of the latest failure."""
    return lines.line(["pitfall"], pitfall.action, width) + _outcome(pitfall.signature, pitfall.fix, width)


def _outcome(error: str, fix: str | None, width: int | None) -> str:
    return f" Error: {quoted(error, width)}" + (f" What worked: {quoted(fix, width)}" if fix else "")


def _horizon(store: Store, view: View) -> datetime:
    """It moves once a day, so that a briefing stays the same in between."""
    return days.start_of((days.local(store.now(), view.zone) - FADES_AFTER).date(), view.zone)


async def _before(store: Store, view: View, call: Call) -> list[Pitfall]:
    """Those that this very input has met come first. Otherwise each failure votes, by how similar its input was."""
    query = f"SELECT * FROM pitfall WHERE scope_id = ? AND action = ? AND {_LIVE} ORDER BY last_failed_at DESC LIMIT ?"
    if not (live := await store.rows(Pitfall, query, view.scope_id, call.action, _horizon(store, view), RECENT_CALLS)):
        return []
    query = f"""SELECT pitfall, tool, SUBSTR(tool_input, 1, {calls.INPUT_CHARACTERS}) FROM message
        WHERE scope_id = ? AND action = ? ORDER BY id DESC LIMIT {RECENT_CALLS}"""
    recent = [(key, calls.parse(*given).words) for key, *given in await store.sql(query, view.scope_id, call.action)]
    is_risky = sum(key is not None for key, _ in recent) >= RISKY_SHARE * len(recent)
    words, scored = call.words, []
    has_just_worked = next((key is None for key, theirs in recent if theirs == words), False)
    for pitfall in live:
        failed = [one for key, one in recent if key == pitfall.key] or [calls.parse(pitfall.tool, pitfall.input).words]
        closeness = max(shares := [len(words & one) / len(words | one) if words | one else 1 for one in failed])
        # Where the fix was another input, a call that has that input needs no warning.
        has_fix = has_just_worked or (pitfall.fix_words and words.issuperset(pitfall.fix_words.split()))
        if (is_risky or closeness == 1) and not (has_fix and (not pitfall.fix_actions or closeness < 1)):
            scored.append((closeness == 1, sum(share**VOTE_POWER for share in shares), pitfall))
    found = [pitfall for *_, pitfall in sorted(scored, key=lambda entry: entry[:2], reverse=True)]
    done = await _just_done(store, view, call) if any(one.fix_actions for one in found) else []
    steps = [(one, set(one.fix_actions.splitlines()) - {call.action}) for one in found]
    # A later command may have undone the steps, so they must be the last that were run.
    fixed = [one for one, actions in steps if actions and actions == set(done[: len(actions)])]
    # Once a fix has been carried out, only another fix is worth telling.
    return [one for one in found if one.fix and one not in fixed] if fixed else found


async def _just_done(store: Store, view: View, call: Call) -> list[str]:
    """What the scope's latest conversation has run since it last tried this action, the latest first."""
    query = f"""SELECT action, tool, SUBSTR(tool_input, 1, {calls.INPUT_CHARACTERS}), NOT failed AND created_at >= ?
        FROM message WHERE conversation_id = (
            SELECT conversation_id FROM message WHERE scope_id = ? ORDER BY revision DESC LIMIT 1
        ) ORDER BY id DESC LIMIT {RECENT_CALLS}"""
    rows = takewhile(lambda row: row[0] != call.action, await store.sql(query, store.now() - JUST_DONE, view.scope_id))
    made = (calls.parse(tool, input) for action, tool, input, counts in rows if action and counts)
    return list(dict.fromkeys(one.action for one in made if one.is_shell and one.changes_something))


async def _after(store: Store, view: View, call: Call, error: errors.Error) -> list[Pitfall]:
    """The same pitfall, and those with the same cause in other words or in another command of the same tool."""
    own, key = f"{view.own.column} = {view.own.id:d}", errors.pitfall_key(call.action, error.signature)
    query = f"""SELECT id, action, signature, fix FROM pitfall WHERE {own} AND ? IN (tool, '') AND NOT is_routine
        ORDER BY last_failed_at DESC LIMIT {CANDIDATES}"""
    alike, program = [], call.action.partition(" ")[0]
    for id, action, signature, fix in await store.sql(query, call.tool):
        is_related = action.partition(" ")[0] == program or not call.is_shell
        if (
            errors.fix_applies(fix or "", signature, error.signature)
            if is_related
            else signature == error.signature != ""
        ):
            alike.append(id)
    query = f"""SELECT * FROM pitfall WHERE {own} AND key = ?
        UNION SELECT * FROM pitfall WHERE id IN ({sql_list(alike)})"""
    # Routine errors look alike whatever their cause, so one counts only if it is the same to the letter.
    found = [one for one in await store.rows(Pitfall, query, key) if not one.is_routine or one.error == error.text]
    return sorted(found, key=lambda one: (not one.fix, one.key != key, one.action != call.action, -one.failures))


def _matching(lessons: Sequence[Note], call: Call, error: errors.Error | None) -> list[Note]:
    """The lessons that name the action, or its program and a word of the call, or that repeat most of the error."""
    action = set(document_terms(call.action))
    names = [re.escape(name).replace("_", "[_ ]") for name in (call.action, call.action.partition(" ")[0])]
    # A plain word, such as the name of a tool called Read, must be written as the tool is.
    whole, program = (re.compile(rf"\b{name}\b", 0 if name.isalpha() else re.IGNORECASE) for name in names)
    said = set(document_terms(error.signature)) - action - set(document_terms("error")) if error else set()
    scored = []
    for lesson in lessons:
        text = " ".join([lesson.text, *lesson.tags])
        if not lesson.is_discredited and (said or program.search(text)):
            terms = set(document_terms(text))
            shared, is_named = len(said & terms), bool(call.tool and whole.search(text))
            is_about = call.tool and program.search(text) and terms & (said | set(document_terms(call.core))) - action
            if is_named or is_about or shared >= max(2 * len(said) / 3, 2):
                scored.append((shared + is_named, lesson))
    return [lesson for _, lesson in sorted(scored, key=lambda entry: -entry[0])[:MAX_LESSONS]]


def _standing_in(lesson: Note, call: Call) -> Pitfall:
    """A lesson as advice: it has no failure of its own, and its text is the fix."""
    texts = {"tool": call.tool, "action": call.action, "input": "", "error": "", "fix": lesson.text}
    pitfall = Pitfall(agent_id=lesson.agent_id, scope_id=lesson.scope_id, last_failed_at=lesson.created_at, **texts)
    pitfall.lesson, pitfall.scopes = lesson, 0
    return pitfall
