"""The error in a failed call's output, and its signature: the same words apart from ids, numbers and paths."""

import errno
import hashlib
import os
import re
from dataclasses import dataclass

from models.pitfalls.calls import Call

ERROR_CHARACTERS = 400
SIGNATURE_CHARACTERS = 200
BLANK = "…"
ALIKE_SHARE = 0.75

# Colours, a line that only gives the exit code, and the advice that this memory added.
_NOISE = re.compile(
    r"\x1b\[[\d;]*[A-Za-z]|^(?:error: )?(?:command )?exit(?:ed with)? (?:non-zero )?(?:status )?code:? \d+\r?$"
    r"|<elysium-memory>(?s:.*)",
    re.IGNORECASE | re.MULTILINE,
)
# What stays of that advice in a result that was JSON or a repr, once its own text has been taken out.
_AROUND_ADVICE = re.compile(r"""\\n\\n(?=["'])|, ?["']advice["']: ?["']{2}""")
_SYSTEM_ERRORS = {name: os.strerror(number).lower() for number, name in errno.errorcode.items()}
# What marks the line that names the cause, from the surest sign to the weakest.
_NAMED = re.compile(
    rf"\b(?:{'|'.join(_SYSTEM_ERRORS)})\b"
    r"|(?:Error|Exception|ERROR|FATAL|\berror|\bfatal|\bpanic)(?: ?\[\w+]| TS\d+)?: +\S|(?<=\nE)   +\S"
)
_CAUSE = re.compile(
    r"(?i)not found|no such|denied|refused|cannot |can't |could not|unable to|invalid|timed out|missing"
)
_FAILURE = re.compile(r"(?i)\berr(?:or)?\b|\bfail")
_VARYING = re.compile(r"[\d/\\@]|\w\.\w")
_WORD = re.compile(r"""[^\s,;()\[\]{}<>'"`]+""")
# The call never ran to its end, because a person refused or interrupted it.
_STOPPED = re.compile(
    r"(?i)user (?:doesn.t|does not) want to|(?:interrupted|rejected|denied|cancell?ed) by (?:the )?user"
    r"|tool (?:call|use|execution) was (?:denied|rejected|not approved)|^KeyboardInterrupt"
)
_UNFINISHED_CODE = re.compile(
    r"AssertionError|\bassert|expect\(|NotImplemented|not (?:yet )?implemented|is not (?:a function|defined)"
    r"|SyntaxError|has no attribute|cannot import name|undefined: |error TS\d|error\[E\d|--- FAIL|Expected:"
)
_WRONG_PLACE = re.compile(r"(?i)no such file|not exist|not found|been read|modified since|is a directory|matches of")


@dataclass(frozen=True)
class Error:
    # The output, or the part of a long one that begins with the error.
    text: str
    signature: str
    # Whether it is part of ordinary work: a test of code that is not written yet, or a look at the wrong file.
    is_routine: bool


def pitfall_key(action: str, signature: str) -> str:
    """The digest that names a pitfall within its scope."""
    return hashlib.sha256(f"{action}\n{signature}".encode()).hexdigest()[:32]


def outcome(call: Call, output: str, failed: bool) -> bool | None:
    """Whether the call succeeded. It is None for one that was stopped, found nothing, or may have failed unseen."""
    if not failed:
        return None if call.hides_exit_code and call.changes_something and _NAMED.search(output) else True
    found_nothing = call.ends_in_question and not (_NAMED.search(output) or _CAUSE.search(output))
    return None if found_nothing or _STOPPED.search(output[:ERROR_CHARACTERS]) else False


def parse(call: Call, output: str) -> Error:
    output = _AROUND_ADVICE.sub("", output)
    # An output that is JSON has its line breaks escaped.
    output = _NOISE.sub("", output.replace("\\n", "\n") if output.startswith("{") else output).strip()
    marks = next((found for sign in (_NAMED, _CAUSE, _FAILURE) if (found := list(sign.finditer(output)))), None)
    # Python puts the error after the calls that led to it. With no sign at all, the last line says most.
    at = marks[-1 if "Traceback (most" in output else 0].start() if marks else len(output)
    start = max(output.rfind("\n", 0, at) + 1, at - SIGNATURE_CHARACTERS // 2 if marks else 0)
    excerpt = output[start : start + ERROR_CHARACTERS].strip()
    line = re.sub(r":\s*\n\s*", ": ", excerpt, count=1).partition("\n")[0]
    cause = excerpt if _NAMED.search(excerpt) else output
    is_unfinished = (call.is_shell or "test" in call.tool.lower()) and _UNFINISHED_CODE.search(cause)
    is_slip = (call.path or (call.is_shell and not call.changes_something)) and _WRONG_PLACE.search(line)
    text = output if len(output) <= ERROR_CHARACTERS else excerpt
    return Error(text, _signature(call, line), bool(is_unfinished or is_slip))


def fix_applies(fix: str, known: str, met: str) -> bool:
    """Whether the fix of a known signature may help with another: one of the same system error, or in much the same
    words. A fix that names what the two differ in, as `npm install` names a module, is for its own error alone."""
    causes = [
        {name for name, words in _SYSTEM_ERRORS.items() if name != "ENOENT" and (name in text or words in text.lower())}
        for text in (known, met)
    ]
    old, new, done = (set(re.findall(r"\w+", text.lower())) - {"error"} for text in (known, met, fix))
    shared = len(old & new)
    is_close = shared > 1 and (shared == min(len(old), len(new)) or shared >= ALIKE_SHARE * max(len(old), len(new)))
    return known == met != "" or bool(causes[0] & causes[1]) or (is_close and not (new - old and (old - new) & done))


def _signature(call: Call, line: str) -> str:
    """An id need not have a digit, so the values that the call itself gave are blanked too."""
    given = call.core.split() if call.is_shell else [value for value in call.arguments.values() if type(value) is str]
    values = {value.strip("'\"") for value in given if len(value) > 2 and value[0] != "-"} - set(call.action.split())

    def blanked(word: re.Match[str]) -> str:
        return BLANK if _VARYING.search(word[0]) or word[0].rstrip(".:") in values else word[0]

    line = re.sub(rf"{BLANK}(?:[\W_]*{BLANK})+", BLANK, _WORD.sub(blanked, line))
    return " ".join(line.split())[:SIGNATURE_CHARACTERS]
