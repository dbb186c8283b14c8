"""Finding the JSON or the prose in a model's reply, whatever task it answers."""

import json
import re
from contextlib import suppress
from typing import Any

import json_repair

from models import bounds
from scheduler.llm.failures import BROKEN, EMPTY, REFUSED, Failure
from scheduler.llm.fields import as_text, normalize

# A failed decode can cost a pass over the whole reply, so the passes may cover this many characters in all.
MAX_RESCANNED_CHARACTERS = 4_000_000
MAX_DETAIL_CHARACTERS = 200

# Not strict, because models put raw line breaks in strings.
_DECODER = json.JSONDecoder(strict=False)
_TAGS = "think|thinking|thought|reasoning"
_MARKER = re.compile(
    rf"""(?P<open><(?:{_TAGS})>|\[think\])|(?P<close></(?:{_TAGS})>|\[/think\])|\{{(?=\s*["'])""", re.I
)
_STRING_OR_BRACKET = re.compile(r"""(["'])(?:\\.|(?!\1).)*\1?|[][{}]""", re.S)
_FENCE = re.compile(r"\A(?:```|~~~)[\w-]*|(?:```|~~~)\Z")
_LOOKS_LIKE_JSON = r"""\A(?:\{|\[\s*(?:[\[\]{"']|\Z))|```json|\{\s*(?:["']\w*["']?)?\Z|["'](?:%s|text)["']\s*:"""
_HTML = re.compile(r"<(?:!doctype|html|head|body|\?xml)\b", re.I)
_UNABLE = r"I(?: can ?not| can['’]t| won['’]t| will not|(?: am|['’]m) (?:unable|not able) to)"
_REFUSAL = re.compile(
    rf"(?:(?:I['’]m |I am )?(?:sorry|afraid)|I apologi[sz]e|As an AI\b[^.,]{{0,40}})[,.!]? (?:but )?{_UNABLE}"
    rf"|(?:Unfortunately, )?{_UNABLE} (?:help|assist|comply|fulfill?|do|answer)(?: you)?(?: with)?"
    r"(?: (?:that|this|your)(?: request| task)?)?(?:[.!]|\Z)",
    re.I,
)
# What a program prints, or a careless wrapper returns, when its call to the model has failed.
_ORIGIN = "api|http|llm|model|provider|upstream|server|internal|network|connection|request|fatal|unknown|unexpected"
_STATUS = (
    r"rate.limit(?:ed| exceeded| reached)|too many requests|(?:you )?exceeded your (?:current )?quota|quota exceeded"
    r"|(?:service|model|server) (?:is )?(?:temporarily |currently )?(?:unavailable|overloaded)|overloaded"
    r"|bad (?:gateway|request)|gateway time-?out|(?:request|connection) (?:timed out|failed|refused)"
    r"|(?:invalid|incorrect) api key|unauthori[sz]ed|forbidden|not found|something went wrong"
)
_ERROR = re.compile(
    r"\W{0,4}(?:HTTP\S{0,4} )?(?:[45]\d\d\W{1,3})?(?:"
    rf"(?:(?:{_ORIGIN}) ){{0,3}}[\w.]{{0,80}}(?:error|exception)(?: code)?(?:\s?[]:(]|\s[-–—]\s|\s\d{{3}}\b|[.!]?\Z)"
    rf"|(?:{_STATUS})(?:[.:!,(]|\s\(|\Z)"
    r"|an? (?:\w+ )?error (?:has )?occurred(?:[.:!,]|\Z)|traceback \(most recent)",
    re.I,
)


def is_no_answer(text: str) -> bool:
    return bool(_REFUSAL.match(text) or _ERROR.match(text))


def parse(content: str, key: str, *other_keys: str) -> object:
    """The last JSON object that has `key`, or else the whole reply as JSON, or else its prose. Reasoning is skipped.

    Raises `Failure` for a refusal, an error message, a web page, or JSON that is cut off or beyond repair. Text that
    names one of the keys as JSON does is never taken for prose.
    """
    text, answer = _scan(content, key)
    if answer is not None:
        return answer
    bare = _FENCE.sub("", text).strip()
    with suppress(ValueError, RecursionError):
        return _DECODER.decode(bare)
    pattern = _LOOKS_LIKE_JSON % key + rf"""|[{{,]\s*["']?(?:{"|".join([key, *other_keys])})["']?\s*:"""
    if re.search(pattern, bare, re.I) or re.search(pattern, text, re.I):
        raise Failure(BROKEN)
    if _HTML.match(bare):
        raise Failure("The model's reply was a web page.")
    if _REFUSAL.match(bare):
        raise Failure(REFUSED)
    if _ERROR.match(bare):
        raise Failure("The model's reply was an error message.", as_text(bare[:MAX_DETAIL_CHARACTERS]))
    if prose := as_text(text if "```" in bare else bare):
        return prose
    raise Failure(EMPTY)


def _scan(content: str, key: str) -> tuple[str, dict[str, Any] | None]:
    """The text after any reasoning, and the last answer in it. A tag inside a JSON string is only text."""
    answer = malformed_at = None
    start = position = rescanned = 0
    reasoning = broken = False
    while marker := _MARKER.search(content, position):
        position = marker.end()
        if marker["open"]:
            reasoning = True
        elif marker["close"]:
            # The opening tag may be missing, because some chat templates write it themselves.
            answer, malformed_at, start, reasoning = None, None, position, False
        elif not reasoning and rescanned < MAX_RESCANNED_CHARACTERS:
            try:
                value, position = _DECODER.raw_decode(content, marker.start())
                answer = _object_with(key, value) or answer
            except (ValueError, RecursionError):
                rescanned += len(content)
                if key in content[position : position + 40]:
                    answer, malformed_at, broken = None, marker.start(), True  # Any earlier answer was a draft.
                elif malformed_at is None:
                    malformed_at = marker.start()
    if answer is None and reasoning:
        raise Failure("The model's reply ended in the middle of its reasoning.")
    if answer is None and malformed_at is not None:
        answer = _object_with(key, _repair(content[malformed_at : malformed_at + bounds.LONG_TEXT]))
    if answer is None and broken:
        raise Failure(BROKEN)
    return content[start:].strip().removeprefix("\ufeff"), answer


def _repair(text: str) -> object:
    """The object that `text` starts with, if the model closed it. json-repair would also complete a cut-off one."""
    depth = 0
    for token in _STRING_OR_BRACKET.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if depth == 0:
            with suppress(ValueError, RecursionError):
                return json_repair.loads(text[: token.end()], strict=True)
            break
    return None


def _object_with(key: str, value: object) -> dict[str, Any] | None:
    """Models sometimes wrap the answer in another object."""
    candidates = (value, *value.values()) if isinstance(value, dict) else ()
    return next((item for item in candidates if isinstance(item, dict) and key in map(normalize, item)), None)
