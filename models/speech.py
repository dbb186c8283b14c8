"""What of a message its speaker said. The memory's own output, a model's reasoning and pasted text are not speech."""

import re
from typing import Any

from models.tables.conversations import MessageRole

# Both forms of the memory's output may have been escaped as JSON, even more than once.
_FRAMED = r"<elysium-memory>(?:[\r\n]|\\+[rn])(?:(?!<elysium-memory>).)*?<\\?/elysium-memory>"
# An entry of `search.lines`: facts with a date, a quoted text, and perhaps more texts, each after a label.
_FACTS = (
    r"- \[(?:id \d+, |(?:user|assistant|tool|system)\b|(?=[\d-]{10} to ))[^\n]{0,400}?\d{4}-\d\d-\d\d[^\n]{0,400}?\] "
)
_TEXT = r'[^\n]*?(?:(?<!\\)(?:(?P=escape)\\(?P=escape)\\)*(?P=escape)"|$)'
_ENTRY = rf'{_FACTS}(?P<escape>\\*)"{_TEXT}(?: [A-Z][\w ]{{0,20}}: (?P=escape)"{_TEXT})*'
_ECHO = re.compile(rf"{_FRAMED}|(?:^## [^\n]{{0,200}}\n)?{_ENTRY}(?:\r?\n)?", re.DOTALL | re.MULTILINE)
_HAS_ENTRY = re.compile(rf'{_FACTS}\\*"')
# Code is matched so that it is kept.
_CODE = r"(?P<code>^```.*?(?:^```|\Z))"
_REASONING = r"^\s?<(?P<tag>think|thinking|thought|reasoning)>.*?(?:</(?P=tag)>|\Z)"
# Some chat templates open the reasoning themselves, so only its end is in a reply.
_UNOPENED = r"\A(?=.*</think>)(?>(?!<think>)[^`]|(?P<ticks>`{1,3}+).*?(?P=ticks))*?</think>"
_PASTED = r"<pasted_content\b[^>\n]{0,80}>.*?(?:</pasted_content\b[^>\n]{0,80}>|\Z)"
_NOT_SAID = {
    MessageRole.ASSISTANT: re.compile(f"{_CODE}|{_REASONING}|{_UNOPENED}", re.DOTALL | re.MULTILINE),
    MessageRole.USER: re.compile(f"{_CODE}|{_PASTED}", re.DOTALL | re.MULTILINE),
}
# How the summaries of LangChain, the Agents SDK and Claude Code begin. They pose as the user or the assistant.
_SUMMARIES = (
    "Here is a summary of the conversation to date:",
    "For context, here is the conversation so far",
    "This session is being continued from a previous conversation",
)


def may_echo(text: str) -> bool:
    return "- [" in text or "<elysium-memory>" in text


def without_echoes(text: str) -> str:
    rest = _ECHO.sub("", text) if may_echo(text) else text
    return text if rest == text else rest.strip()


def data_without_echoes(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: data_without_echoes(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return list(map(data_without_echoes, value))
    return without_echoes(value) if isinstance(value, str) else value


def is_own_result(output: str) -> bool:
    """Whether a tool's output is that of one of the memory's tools, however a framework has wrapped or escaped it."""
    return bool(_HAS_ENTRY.search(re.sub(_FRAMED, "", output, flags=re.DOTALL)))


def said(role: MessageRole, text: str) -> str:
    text = without_echoes(text)
    rest = _NOT_SAID[role].sub(r"\g<code>", text) if role in _NOT_SAID and "<" in text else text
    return text if rest == text else rest.strip()


def true_role(role: MessageRole, text: str) -> MessageRole:
    return MessageRole.SYSTEM if role is not MessageRole.TOOL and text.startswith(_SUMMARIES) else role
