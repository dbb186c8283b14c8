"""The generated ends of the manual's pages. The command's and the client's are written beside their own tests."""

from pathlib import Path

from api.schema import cost
from api.server.config import Config, variable
from api.server.metrics import Metrics
from elysium_cli.transfer.readers import vocabulary
from elysium_client._tools import arguments, mcp
from elysium_client._tools.tool import Signature
from models import bounds
from models.transfer import records

ROOT = Path(__file__).parent.parent
MARK = "<!-- Generated from the code by `make generated`. -->\n"


def page(name, sections):
    written = (ROOT / name).read_text().partition(MARK)[0]
    return written + MARK + "".join(f"\n{section}\n" for section in sections)


def table(headings, rows):
    lines = [f"| {' | '.join(row)} |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


def name(text, is_required=False):
    return f"**`{text}`**" if is_required else f"`{text}`"


def settings():
    rows = []
    for setting, field in sorted(Config.model_fields.items()):
        default = "" if field.default_factory or field.default in (None, ()) else name(field.default)
        rows.append((name(variable(setting)), default, field.description))
    yield table(("Variable", "Default", "Meaning"), rows)


def tools():
    for tool in mcp.TOOLS:
        schema = arguments.json_schema(tool)
        rows = [
            (name(argument, argument in schema.get("required", ())), described["description"])
            for argument, described in schema["properties"].items()
        ]
        yield f"### `{tool.name}`"
        yield Signature.of(tool.function).summary + " Read-only." * (tool.effect == "reads")
        yield table(("Argument", ""), rows)


def limits():
    def size(count):
        return f"{count // 2**20} MiB" if count >= 2**20 else f"{count // 2**10} KiB"

    rows = {
        "Characters of a note": bounds.NOTE_TEXT,
        "Characters of a lesson": bounds.LESSON_TEXT,
        "Characters of an experience's text or result, a query, a situation or a closing text": bounds.LONG_TEXT,
        "Characters of a message": bounds.MESSAGE_TEXT,
        "Characters of a model's reply": bounds.REPLY_TEXT,
        "Characters of a briefing or a prompt": bounds.BUDGET,
        "Characters of a tag or a name": bounds.NAME,
        "Characters of a scope's name": bounds.SCOPE,
        "Characters of a note key": bounds.NOTE_KEY,
        "Characters of a conversation's name": bounds.CONVERSATION,
        "Characters of a speaker": bounds.SPEAKER,
        "Characters of an `externalId`": bounds.EXTERNAL_ID,
        "Characters of an `idempotencyKey`": bounds.IDEMPOTENCY_KEY,
        "Characters of a webhook's URL": bounds.URL,
        "Tags of a note": bounds.TAGS,
        "Size of metadata": size(bounds.METADATA_BYTES),
        "Depth of metadata": bounds.METADATA_DEPTH,
        "Size of a payload": size(bounds.PAYLOAD_BYTES),
        "Depth of a payload": bounds.PAYLOAD_DEPTH,
        "Values in a payload": bounds.PAYLOAD_VALUES,
        "Notes, messages or records in a batch": bounds.BATCH,
        "Ids in `supersedes` or `evidence`": bounds.LINKS,
        "Items on a page": bounds.PAGE,
        "Open promises in each scope, and without one": bounds.OPEN_PROMISES,
        "Limits of an agent": bounds.LIMITS,
        "Webhooks of an agent": bounds.WEBHOOKS,
        "Size of a request's body or a websocket message": size(bounds.REQUEST_BYTES),
        "Size of a response": size(cost.MAX_RESPONSE_CHARACTERS),
        "Size of a GraphQL document": size(cost.MAX_DOCUMENT_CHARACTERS),
        "Tokens in a document": cost.MAX_TOKENS,
        "Selections in a document": cost.MAX_SELECTIONS,
        "Nested aliases in a document": cost.MAX_NESTED_ALIASES,
        "Depth of a document": cost.MAX_DEPTH,
        "Values in the variables": cost.MAX_VARIABLE_VALUES,
        "Items in one list of the variables, outside a payload": cost.MAX_VARIABLE_ITEMS,
        "Cost of a query": cost.MAX_COST,
    }
    shown = [(what, f"{most:,}" if isinstance(most, int) else most) for what, most in rows.items()]
    yield table(("What", "Most"), shown)


def metrics():
    families = [family for family in Metrics()._registry.collect() if family.name.startswith("elysium_")]
    rows = [(name(one.name + "_total" * (one.type == "counter")), one.type, one.documentation) for one in families]
    yield table(("Metric", "Type", "Meaning"), rows)


def formats():
    def spellings(words):
        return [
            (name(meaning), ", ".join(word for word in words if words[word] == meaning))
            for meaning in dict.fromkeys(words.values())
        ]

    yield "### Columns"
    yield table(("Field", "Names, in any case and with any spacing"), spellings(vocabulary.COLUMNS))
    values = (vocabulary.KINDS, vocabulary.STATUSES, vocabulary.IMPORTANCES)
    yield table(("Kind, status or importance", "Spellings"), [row for words in values for row in spellings(words)])
    yield "### Records"
    rows = [
        (name(kind), ", ".join(name(field.alias, field.is_required()) for field in record.model_fields.values()))
        for kind, record in records.TYPES.items()
    ]
    yield table(("`type`", "Fields"), [(kind, fields.replace("`type`, ", "")) for kind, fields in rows])


PAGES = {
    "docs/settings.md": settings,
    "docs/mcp.md": tools,
    "docs/limits.md": limits,
    "docs/operating.md": metrics,
    "docs/import-export.md": formats,
}
