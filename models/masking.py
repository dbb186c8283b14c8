"""Masking secrets of well-known formats.

Each pattern starts with a literal, which `re` finds quickly, and none can read a character more than a bounded number
of times. No match holds a bare quotation mark or half of an escape, so masking JSON text leaves it valid.
"""

import re

MASK = "[masked]"
# Masking a longer text can take over a millisecond.
SHORT_TEXT = 10_000

_WORD = "[A-Za-z0-9]"
_URL_SAFE = "[A-Za-z0-9_-]"
_BASE64 = "[A-Za-z0-9+/=]"
# What stands between a name and its value in a header, a settings file, or JSON that may itself be inside JSON.
_ASSIGNED = r"""[\\"']{0,8}[ \t]{0,8}[:=][ \t]{0,8}[\\"']{0,8}"""

# What follows each prefix. The whole token is masked.
_TOKENS = {
    "sk-": rf"{_URL_SAFE}{{32,}}+",  # OpenAI, Anthropic, OpenRouter, DeepSeek and others
    "gsk_": rf"{_WORD}{{48,}}+",  # Groq
    "xai-": rf"{_WORD}{{64,}}+",
    "pplx-": rf"{_WORD}{{48}}",  # Perplexity
    "hf_": rf"{_WORD}{{34}}",  # Hugging Face
    "ely_": rf"{_URL_SAFE}{{43}}",  # This server
    "gh": rf"[pousr]_{_WORD}{{36,}}+",  # GitHub
    "github_pat_": r"\w{82}",
    "gl": rf"(?:pat|dt|rt|ptt|oas)-{_URL_SAFE}{{20,}}+(?:\.[0-9a-z]{{2,9}}\b){{0,2}}",  # GitLab
    "npm_": rf"{_WORD}{{36}}",
    "pypi-AgE": rf"{_URL_SAFE}{{50,}}+",
    "AKIA": "[A-Z0-9]{16}",  # AWS
    "ASIA": "[A-Z0-9]{16}",
    "AIza": rf"{_URL_SAFE}{{35}}",  # Google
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
    "eyJ": rf"{_URL_SAFE}{{10,}}+\.{_URL_SAFE}{{10,}}+\.{_URL_SAFE}{{10,}}+",  # JSON Web Tokens
}

# Secrets that are known by what stands before them, which stays.
_LABELLED = [
    rf"Bearer (?P<body>(?=[\w.~+/-]{{0,60}}\d){_URL_SAFE}[\w.~+/=-]{{19,}}+)",
    rf"uthorization{_ASSIGNED}Basic (?P<body>{_BASE64}{{12,}}+)",
    *(
        rf"{name}{_ASSIGNED}(?P<body>(?={_BASE64}{{0,39}}[A-Z]){_BASE64}{{40}})(?!{_BASE64})"
        for name in ("secret_access_key", "SECRET_ACCESS_KEY", "SecretAccessKey")  # AWS
    ),
    rf"AccountKey=(?P<body>{_BASE64}{{88}})",  # Azure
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
# It does not take a port for a password, nor a template's variable.
_URL_PASSWORD = re.compile(r"""://[^\s:/?#"\\\[]{0,100}+:(?!\d+[?#,;]|[${]|%s)(?P<body>[^\s/"\\<>\[\]]{1,256})@""")
_EXAMPLE_PASSWORD = re.compile(r"(?:your|my|db)?[-_]?(?:pass(?:word|wd)?|pwd|secret|token)|[x*.]+", re.IGNORECASE)
_WORDS = re.compile(r"[a-z]++(?:[-_][a-z]++)++|[A-Z]++(?:[-_][A-Z]++)++")


def _token(prefix: str, rest: str) -> re.Pattern[str]:
    """A token stands alone, or after the escape for a line break or a tab."""
    start = re.escape(prefix)
    alone = rf"(?:(?<![\w\\-]{start})|(?<=\\[nrt]{start}))"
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
    return _URL_PASSWORD.sub(
        lambda found: found[0] if _EXAMPLE_PASSWORD.fullmatch(found["body"]) else _without_body(found), text
    )


def _is_example(body: str) -> bool:
    """Documentation writes a row of x's or a few words where a real token has random characters."""
    return len(set(body[-24:])) < 6 or bool(_WORDS.fullmatch(body))


def _without_body(found: re.Match[str]) -> str:
    (start, end), text = found.span("body"), found.string
    mask = MASK if end - start >= len(MASK) else "*" * (end - start)
    return text[found.start() : start] + mask + text[end : found.end()]
