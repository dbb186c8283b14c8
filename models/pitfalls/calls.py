"""What a tool call does, as far as its tool's name and its input tell."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import dropwhile, pairwise
from typing import Any, NamedTuple

from models.bounds import made_storable

# Only this much of an input is read, and only this much of an action is kept.
INPUT_CHARACTERS = 2_000
ACTION_CHARACTERS = 200

_SHELL_TOOL = re.compile(r"\b(?:bash|shell|sh|zsh|terminal|command|cmd)\b|^(?:run|exec|execute)$")
_COMMAND_ARGUMENTS = ("command", "cmd", "commands")
_PATH_ARGUMENTS = ("file_path", "path", "notebook_path", "filename")
_SOURCE_FILE = re.compile(r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|rb|php|cs|swift|[ch](?:pp)?|cc|scala|exs?|vue|dart)$")


def _names(*lines: str) -> frozenset[str]:
    return frozenset(" ".join(lines).split())


# A tool or a subcommand with one of these at either end of its name only looks, unless it starts with one that writes.
_READING_VERBS = _names(
    "calculate check describe diff fetch find get glob grep info inspect list log logs",
    "lookup ls ps query read search show status think todo todos version view",
)
_READING_SUBCOMMANDS = _READING_VERBS - {"check", "fetch"} | {"help"}
_WRITING_VERBS = _names("add clear create delete remove reset save send set update write")
# These actions answer "no" with an exit code of 1.
_ASKING = _names("[ [[ cmp command diff egrep grep lsof pgrep rg test type which") | {"git diff", "git grep"}
_READING = _ASKING | _names(
    "awk cat cut date df du echo file find head id jq less ls man nc netstat printenv",
    "printf ps pwd sed sleep sort ss stat tail tee tr tree true uniq wc whoami",
)
# These prepare the shell for the command that matters.
_PREPARING = _names(". cd done export fi for popd pushd set source unset")
_WITHOUT_SUBCOMMANDS = _READING | _PREPARING | _names("chmod cp jest kill mkdir mv psql pytest rm ssh touch")

_HEREDOC = re.compile(r"""<<-?\s*(['"]?)(\w+)\1([^\n]*)\n.*?(?:\n\t*\2\b|\Z)""", re.DOTALL)
_TOKEN = re.compile(r"""\d?>>?&?\s*[^\s|;&)]*|&&|\|\||[|;&()\n]|(?:[^\s|;&()>'"]|'[^']*'|"(?:[^"\\]|\\.)*")++""")
_WRITES_FILE = re.compile(r">\s*(?!&|/dev/|/tmp/)[^\s>]")
# What runs another program. `pytest`, `uv run pytest` and `python3 -m pytest` are one action.
_LAUNCHER = re.compile(
    r"""(?:(?:\w+=\S*|sudo|time|env|nohup|if|then|do|timeout\ \S+|npx(?:\ -y|\ --yes)?|bunx|\S*python[\d.]*\ -m
    |(?:bundle|npm|pnpm|yarn)\ exec|(?:uv|poetry|pipenv|pdm|hatch)\ run|xargs(?:\ -\S+|\ \d+|\ \{})*
    |(?:\S*python[\d.]*|node|ruby|bash|sh)(?=\ [^\s-]\S*\.))\ )*""",
    re.VERBOSE,
)
_SUBCOMMAND = re.compile(r"[a-z][a-z:_-]*(?:\d[a-z]+)?")
_TAKES_VALUE = re.compile(r"-[A-Za-z]|--(?!no-)[a-z-]+")
# With one of these a command does not do its work, so it is an action of its own, whose success fixes nothing.
_TRIAL = re.compile(r" (--?help(?!\S)|--dry-run\b|(?:-h|--version)$)")


@dataclass(frozen=True)
class Call:
    tool: str
    # The tool's name or, for a shell, the program and its subcommand.
    action: str
    # The command, or else the input.
    text: str
    # The input without what makes no difference, such as the order of its arguments or a pipe into `tail`.
    core: str
    changes_something: bool
    arguments: dict[str, Any]
    is_shell: bool = False
    # Of a shell: whether a later command decides its exit code, and whether that one answers a question.
    hides_exit_code: bool = False
    ends_in_question: bool = False
    # The actions of its other commands that change something.
    preparations: tuple[str, ...] = ()

    @property
    def path(self) -> str:
        """The file that a tool for files works on."""
        return next((str(self.arguments[one]) for one in _PATH_ARGUMENTS if one in self.arguments), "")

    @property
    def edits_code(self) -> bool:
        return self.changes_something and bool(_SOURCE_FILE.search(self.path))

    @property
    def words(self) -> set[str]:
        return set(re.findall(r"[\w./@-]+", self.core))

    @property
    def label(self) -> str:
        return f"{self.tool}: {self.text}" if self.text else self.tool


class _Command(NamedTuple):
    words: list[str]
    action: str
    changes_something: bool

    @property
    def program(self) -> str:
        return self.action.partition(" ")[0]


def parse(tool: str, input: str) -> Call:
    arguments: dict[str, Any] = {}
    with suppress(ValueError, RecursionError):
        arguments = decoded if isinstance(decoded := json.loads(input), dict) else {}
    name = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", tool.rpartition("__")[2]).lower().strip()
    given = next((arguments[one] for one in _COMMAND_ARGUMENTS if one in arguments), "" if arguments else input)
    if isinstance(given, list):
        # It is a list of commands, or the words of one, such as ["bash", "-lc", "npm test"].
        parts, separator = list(map(str, given)), "\n" if "commands" in arguments else " "
        given = parts[2] if parts[1:2] in (["-c"], ["-lc"]) and parts[2:] else separator.join(parts)
    is_command = isinstance(given, str) and (_SHELL_TOOL.search(name) or (arguments and " " in given))
    if is_command and (call := _shell_call(tool, made_storable(given.strip()[:INPUT_CHARACTERS]))):
        return call
    core = json.dumps(arguments, ensure_ascii=False, sort_keys=True) if arguments else input.strip()
    core = made_storable(core[:INPUT_CHARACTERS])
    return Call(tool, tool, input[:INPUT_CHARACTERS], core, not _only_looks(name.split()), arguments)


def _only_looks(name: list[str]) -> bool:
    return bool(name) and name[0] not in _WRITING_VERBS and not _READING_VERBS.isdisjoint((name[0], name[-1]))


def _shell_call(tool: str, text: str) -> Call | None:
    """Of several commands, the action is that of the last one that changes something."""
    runs: list[list[str]] = [[]]
    for token in _TOKEN.findall(_HEREDOC.sub(r"\3", text).replace("\\\n", " ")):
        if token in ("&&", "||", "|", ";", "&", "(", ")", "\n"):
            runs.append([])
        else:
            runs[-1].append(token)
    if not (commands := [command for words in runs if (command := _command(words))]):
        return None
    working = [one for one in commands if one.program not in _PREPARING] or commands
    main = next((one for one in reversed(working) if one.changes_something), working[0])
    core = " && ".join(" ".join(one.words) for one in commands if one is main or one.changes_something)
    ending = main is not commands[-1], commands[-1].action in _ASKING
    others = tuple(one.action for one in commands if one is not main and one.changes_something)
    return Call(tool, main.action, text, core, main.changes_something, {}, True, *ending, others)


def _command(tokens: list[str]) -> _Command | None:
    words = [token for token in tokens if not re.match(r"\d?>", token)]
    line = " ".join(re.sub(r"\s", "_", word) for word in words)
    if line.startswith("#") or not (launched := _LAUNCHER.sub("", line, count=1).split()):
        return None
    program, *rest = launched
    action = [re.sub(r"^(python|pip)[\d.]+$", r"\1", program.rpartition("/")[2]) or program]
    if action[0] not in _WITHOUT_SUBCOMMANDS:
        plain = [word for before, word in pairwise(launched) if word[0] != "-" and not _TAKES_VALUE.fullmatch(before)]
        # `npm run test` is `npm test`, and `docker compose up` and `kubectl rollout status` are actions of their own.
        named = list(dropwhile(lambda word: word == "run" and program in ("npm", "pnpm", "yarn", "bun"), plain))
        takes_two = named[:1] == ["compose"] or not _READING_SUBCOMMANDS.isdisjoint(named[1:2])
        action += filter(_SUBCOMMAND.fullmatch, named[: 1 + takes_two])
    looks = action[0] in _READING or (action[1:] and action[-1] in _READING_SUBCOMMANDS)
    trial = [] if looks else _TRIAL.findall(line)[:1]
    writes = ("-i" in rest and program == "sed") or any(map(_WRITES_FILE.match, tokens))
    name = " ".join(action + trial).replace("docker-compose", "docker compose")[:ACTION_CHARACTERS]
    return _Command(words, name, writes or not (looks or trial))
