"""Masking secrets: those of well-known formats, and the values that are assigned to a name such as `password`.

No pattern can read a character more than a bounded number of times. Nothing that is replaced holds a bare quotation
mark or half of an escape, or stands outside a string, so masking JSON text leaves it valid.
"""

import re

MASK = "[masked]"
# Masking a longer text can take over a millisecond.
SHORT_TEXT = 10_000

_WORD = "[A-Za-z0-9]"
_URL_SAFE = "[A-Za-z0-9_-]"
_BASE64 = "[A-Za-z0-9+/=]"
_JWT = rf"{_URL_SAFE}{{10,}}+\.{_URL_SAFE}{{10,}}+\.{_URL_SAFE}{{10,}}+"

# What follows each prefix. The whole token is masked.
_TOKENS = {
    "sk-": rf"{_URL_SAFE}{{32,}}+",  # OpenAI, Anthropic, OpenRouter, DeepSeek and others
    "gsk_": rf"{_WORD}{{48,}}+",  # Groq
    "xai-": rf"{_WORD}{{64,}}+",
    "pplx-": rf"{_WORD}{{48}}",  # Perplexity
    "hf_": rf"{_WORD}{{34}}",  # Hugging Face
    "ely_": rf"{_URL_SAFE}{{43}}",  # This server
    "gh": rf"[pousr]_(?:{_WORD}{{36,}}+|\d++_{_JWT})",  # GitHub
    "github_pat_": r"\w{82}",
    "gl": rf"(?:pat|dt|rt|ptt|oas)-{_URL_SAFE}{{20,}}+(?:\.[0-9a-z]{{2,9}}\b){{0,2}}",  # GitLab
    "npm_": rf"{_WORD}{{36}}",
    "pypi-AgE": rf"{_URL_SAFE}{{50,}}+",
    "AKIA": "[A-Z0-9]{16}",  # AWS
    "ASIA": "[A-Z0-9]{16}",
    "AIza": rf"{_URL_SAFE}{{35}}",  # Google
    "AQ.": rf"{_URL_SAFE}{{40,}}+",
    "GOCSPX-": rf"{_URL_SAFE}{{28}}",
    "ya29.": rf"(?:c\.)?{_URL_SAFE}{{40,}}+",
    "do": "[opr]_v1_[0-9a-f]{64}",  # DigitalOcean
    "xox": rf"[abeprs]-\d{_URL_SAFE}{{20,}}+",  # Slack
    "xapp-": rf"\d{_URL_SAFE}{{20,}}+",
    "sk_": rf"(?:live|test)_{_WORD}{{24,}}+",  # Stripe
    "rk_": rf"(?:live|test)_{_WORD}{{24,}}+",
    "whsec_": rf"{_BASE64}{{32,}}+",
    "SG.": rf"{_URL_SAFE}{{22}}\.{_URL_SAFE}{{43}}",  # SendGrid
    "shp": "(?:at|ca|pa|ss)_[0-9a-fA-F]{32}",  # Shopify
    "ATATT3": "[A-Za-z0-9_=-]{100,}+",  # Atlassian
    "AGE-SECRET-KEY-1": "[A-Z0-9]{58}",
    "eyJ": _JWT,  # JSON Web Tokens
}

# Secrets that are known by what stands before them, which stays.
_LABELLED = [
    rf"(?i:bearer|authorization: token) (?P<body>(?=[\w.~+/-]{{0,60}}\d){_URL_SAFE}[\w.~+/=-]{{19,}}+)",
    rf"""uthorization[\\"' \t:=]{{1,32}}[Bb]asic (?P<body>(?={_BASE64}{{1,60}}[A-Z\d]){_BASE64}{{12,}}+)""",
    rf"hooks\.slack\.com/services/T\w{{6,14}}/B\w{{6,14}}/(?P<body>{_WORD}{{20,}}+)",
    rf"discord\.com/api/webhooks/\d{{17,20}}/(?P<body>{_URL_SAFE}{{60,}}+)",
]

# A key that has lost its last line ends where its lines of Base64 do.
_PRIVATE_KEY = re.compile(
    rf"""-----BEGIN[ A-Z0-9]{{1,30}}PRIVATE\ KEY(?:\ BLOCK)?-----
    (?P<body>(?:[^-"\\]++|\\.|-(?!----))*+(?=-----END)|(?:(?:\s|\\++[nr])*+{_BASE64}{{20,}}+)++)""",
    re.VERBOSE | re.DOTALL,
)
_KEY_MATERIAL = re.compile(f"{_BASE64}{{40}}")
# Passwords that are known by their place: in a URL, where a port is none, and in the flags of curl and MySQL.
_PLACED_PASSWORDS = [
    re.compile(pattern)
    for pattern in (
        r"""://[^\s:/?#"\\\[]{0,100}+:(?!\d+[?#,;])(?P<body>[^\s/"\\<>\[\]]{1,256})@""",
        r"""curl (?:[^\n]{0,300}? )?(?:-u|--user) \\*+["']?(?!\d+:)[\w.@$-]{1,99}+:(?P<body>[^\s"'`\\\[]{1,256}+)""",
        r"""mysql\w{0,8} (?:[^\n;&|]{0,200}? )?-p\\*+["']?(?!\d+(?:[\s:]|$))(?P<body>[^\s"'`\\\[]{1,256}+)""",
    )
]

# People choose passwords, which can be short and look like words. Machines make keys and tokens, which are long.
_CHOSEN = "pass(?:word|wd|phrase)|(?<=_)pass|pwd|secret"
# Most keys open nothing, so only these count, and those in an environment variable. Nor does a page's token.
_KEYS = ("api", "access", "account", "auth", "encryption", "master", "operator", "private", "secret", "signing")
_MADE = (
    rf"key(?:{'|'.join(f'(?<={kind}key)|(?<={kind}[-_]key)' for kind in _KEYS)}|(?-i:(?<=_KEY)(?<!PUBLIC_KEY)))"
    r"|token(?<!pagetoken)(?<!page_token)(?<!nexttoken)(?<!next_token)"
)
# A file of variables needs no quotation marks around a value that ends its line, whatever signs it has.
_REST_OF_LINE = r"(?-i:(?<=[A-Z]=))[\w!\#$%&()*+./:=?@^~|-]{1,128}+(?<![()])(?=$|[\r\n]|\\++[rn])"
# In a shell, a flag, a header, a settings file, Markdown, code, or JSON that may itself be inside JSON.
_ASSIGNMENT = re.compile(
    rf"""(?=[-kpst])(?P<flag>--[a-z-]{{0,30}}?)?(?P<name>(?P<chosen>{_CHOSEN})|{_MADE})
    (?P<closed>\\*+["']\]?)?
    (?P<sign>\*{{0,2}}:\*{{0,2}}[ ][`“]?|[ \t]{{0,8}}(?::[-=]?|=>?)[ \t]{{0,8}}|(?(flag)[ ]|(?!)))
    (?:\\*+(?P<quote>["'])(?![\s,:;)\]}}]|\$\{{)|(?(closed)(?!)|(?![:=])))
    (?P<body>(?(quote)(?:(?!(?P=quote))[^"\\\n]|\\++(?:u[0-9a-f]{{4}}|/))++
    |(?:{_REST_OF_LINE}|[\w!\#$%*+./:=?@^~|À-ɏ-]++)))""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
# What stands in for a secret: a variable, a template's slot, a word of documentation or code, or where it is kept.
_STAND_IN = re.compile(
    r"""\$(?:[A-Z_][A-Z\d_]*|[A-Za-z_:.>-]*|[({].*) | [<\[{].* | %(?:\(\w+\))?s | %\w+% | \+.*\+ | [xX*.•]+
    | (?i:(?:[\w.-]*[_.-]|your|my|db)?(?:pass(?:word|wd|phrase)?|pwd|secret|token|(?:api)?key)(?:[-_]here)?)
    | (?i:true|false|none|null|required|optional|string|redacted|changeme)
    | [A-Za-z_]+(?:\.[A-Za-z_]+\d?)+ | [~.]{0,2}/[a-z._-]+(?:/.*)? | \w+://.*""",
    re.VERBOSE,
)
_NO_WORD = re.compile(r"[A-Za-z]\d|\d[A-Za-z]|\d{6}|\w[!#$%*@^]\w|[A-Za-z+/]{32}")
_WORD_OF_A_NAME = re.compile(r"(?:[A-Z]?[a-z]{1,20}|[A-Z]{1,20})\d{0,4}|\d+|[a-z\d]{1,4}")


def _token(prefix: str, rest: str) -> re.Pattern[str]:
    """A token stands alone, after the escape for a line break or a tab, or as the default of a shell's variable."""
    start = re.escape(prefix)
    alone = rf"(?:(?<![\w\\-]{start})|(?<=\\[nrt]{start})|(?<=:-{start}))"
    return re.compile(rf"{start}{alone}(?P<body>{rest})(?!{_WORD})", re.ASCII)


_TOKEN_PATTERNS = [_token(prefix, rest) for prefix, rest in _TOKENS.items()]
_LABELLED_PATTERNS = [re.compile(pattern, re.ASCII) for pattern in _LABELLED]


def masked(text: str) -> str:
    """The result is never longer than the text, so it meets the same bounds."""
    text = _PRIVATE_KEY.sub(lambda found: _without_body(found) if _KEY_MATERIAL.search(found[0]) else found[0], text)
    for pattern in _TOKEN_PATTERNS:
        text = pattern.sub(lambda found: found[0] if _is_example(found["body"]) else MASK, text)
    for pattern in _LABELLED_PATTERNS:
        text = pattern.sub(lambda found: found[0] if _is_example(found["body"]) else _without_body(found), text)
    for pattern in _PLACED_PASSWORDS:
        text = pattern.sub(lambda found: found[0] if _is_stand_in(found["body"]) else _without_body(found), text)
    return _ASSIGNMENT.sub(lambda found: _without_body(found) if _assigns_secret(found) else found[0], text)


def _assigns_secret(found: re.Match[str]) -> bool:
    """Prose and code put words and names after `password:`, so a value must be plainly literal, or unlike a word."""
    value, after = found["body"], found.string[found.end() : found.end() + 1]
    if after in ("(", "[") or MASK in value or _is_stand_in(value):
        return False
    in_shell = found["sign"] == "=" and bool(found["flag"] or found["name"].isupper())
    is_literal = in_shell or (found["quote"] and " " not in value)
    # A quotation of three words or more is a sentence.
    is_no_word = len(value) >= 6 and value.count(" ") < 2 and _NO_WORD.search(value)
    return len(value) >= (4 if found["chosen"] else 12) and bool(is_literal or is_no_word)


def _is_stand_in(value: str) -> bool:
    return bool(_STAND_IN.fullmatch(value[:256]))


def _is_example(body: str) -> bool:
    """Documentation and names, such as a branch's, have a row of x's or words where a token has random characters."""
    words = re.split("[-_]", body)
    return len(set(body[-24:])) < 6 or (len(words) > 1 and all(map(_WORD_OF_A_NAME.fullmatch, words)))


def _without_body(found: re.Match[str]) -> str:
    (start, end), text = found.span("body"), found.string
    mask = MASK if end - start >= len(MASK) else "*" * (end - start)
    return text[found.start() : start] + mask + text[end : found.end()]
