"""What the calls return. Each field is the API's field of that name; one that leads to another object holds its id."""

from dataclasses import dataclass, field
from datetime import date, datetime
from decimal import Decimal
from typing import Any, Literal

NoteKind = Literal["PROMISE", "PERSON", "OUTCOME", "WORLDVIEW", "THREAD", "IDEA", "LESSON"]
NoteStatus = Literal["OPEN", "KEPT", "BROKEN", "ARCHIVED"]
NoteOrder = Literal["NEWEST", "OLDEST", "STRONGEST"]
ExperienceKind = Literal["THOUGHT", "MOVE", "EXPERIMENT", "GOAL"]
ExperienceStatus = Literal["OPEN", "CONFIRMED", "DROPPED"]
MessageRole = Literal["USER", "ASSISTANT", "TOOL", "SYSTEM"]
Role = Literal["OPERATOR", "AGENT", "READER"]
WebhookEvent = Literal["LESSON_ADDED", "REFLECTION_DUE", "PROMISE_DUE", "EXTRACTION_DUE"]
SettingSource = Literal["BUILT_IN", "ENVIRONMENT", "SERVER", "AGENT"]


@dataclass(frozen=True)
class TrackRecord:
    """How often a lesson was shown to a thought as a match, and how those thoughts ended. It is no proof of cause."""

    shown: int
    succeeded: int
    failed: int
    last_shown_at: datetime | None


@dataclass(frozen=True)
class Note:
    """One thing that an agent remembers. `agent` is that agent's name, and `scope` is None if the note is shared."""

    id: str
    kind: NoteKind
    text: str
    status: NoteStatus
    importance: int
    tags: list[str]
    metadata: Any
    due_at: datetime | None
    origin: Literal["AGENT", "OPERATOR", "IMPORT", "REFLECTION", "CLOSING_REFLECTION"]
    helpful: int
    harmful: int
    archive_reason: Literal["REQUESTED", "BOOK_FULL", "SUPERSEDED"] | None
    version: int
    created_at: datetime
    updated_at: datetime
    reinforced_at: datetime
    recency: float
    strength: float
    agent: str = field(metadata={"pick": "name"})
    reflection: str | None = field(metadata={"pick": "id"})
    evidence: list[str] = field(metadata={"pick": "id"})
    superseded_by: str | None = field(metadata={"pick": "id"})
    scope: str | None = None
    key: str | None = None
    due_date: date | None = None
    overdue_at: datetime | None = None
    overdue: bool = False
    extracted: bool = False
    is_discredited: bool = False
    track_record: TrackRecord | None = None


@dataclass(frozen=True)
class NoteVersion:
    """What a note was from `since` to `until`, which is None for its present version."""

    version: int
    text: str
    status: NoteStatus
    importance: int
    tags: list[str]
    metadata: Any
    due_at: datetime | None
    due_date: date | None
    since: datetime
    until: datetime | None
    estimated: bool


@dataclass(frozen=True)
class NoteSaved:
    """The result of a save. With `find_similar`, `similar` holds notes that say nearly the same, or the opposite."""

    note: Note
    outcome: Literal["ADDED", "REINFORCED"]
    archived: list[Note]
    similar: list[Note]


@dataclass(frozen=True)
class NoteRestored:
    """`archived` holds the notes that gave way: the one that had its key, and a lesson evicted from the book."""

    note: Note
    archived: list[Note]


@dataclass(frozen=True)
class SearchHit:
    """A match. `score` is relevance x importance x recency, and `why` says in a few phrases why it matched."""

    note: Note
    relevance: float
    score: float
    why: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Experience:
    """Something that the agent thought or did."""

    id: str
    kind: ExperienceKind
    text: str
    status: ExperienceStatus
    succeeded: bool | None
    result: str | None
    created_at: datetime
    settled_at: datetime | None
    scope: str | None = None


@dataclass(frozen=True)
class ExperienceHit:
    """Experience that matches."""

    experience: Experience
    relevance: float
    why: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Message:
    """One turn of a conversation. `payload` can be large, so only the method `messages` reads it."""

    id: str
    scope: str | None
    conversation: str
    role: MessageRole
    text: str
    speaker: str | None
    created_at: datetime
    external_id: str | None
    payload: Any = field(default=None, metadata={"on_request": True})


@dataclass(frozen=True)
class MessageHit:
    """A message that matches, by itself or together with its neighbours."""

    message: Message
    relevance: float
    why: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Conversation:
    """A sequence of messages in one scope."""

    name: str
    scope: str | None
    message_count: int
    last_active_at: datetime


@dataclass(frozen=True)
class SearchResult:
    """`hits` has lessons, then other notes. If `degraded`, matches may be missing or misplaced."""

    hits: list[SearchHit]
    degraded: bool
    messages: list[MessageHit] = field(default_factory=list)
    experience: list[ExperienceHit] = field(default_factory=list)


@dataclass(frozen=True)
class Reflection:
    """One study of a period's experience."""

    id: str
    status: Literal["PENDING", "RUNNING", "COMPLETED", "FAILED"]
    attempts: int
    last_error: str | None
    due_at: datetime
    retry_at: datetime | None
    ended_at: datetime | None
    closing: str | None
    model: str | None
    lessons: list[Note]


@dataclass(frozen=True)
class ReflectionClaim:
    """What a reflection callback is given. `prompt` holds the task, the experience and the book, for a model."""

    id: str = field(repr=False)
    prompt: str
    reflection: Reflection


@dataclass(frozen=True)
class ExtractionBatch:
    """Consecutive messages of one conversation. `size` is how many."""

    id: str
    scope: str | None
    conversation: str
    size: int
    attempts: int
    last_error: str | None


@dataclass(frozen=True)
class ExtractionClaim:
    """What an extraction callback is given. `prompt` holds the task, the messages and related notes, for a model."""

    id: str = field(repr=False)
    prompt: str
    batch: ExtractionBatch


@dataclass(frozen=True)
class ExtractionBacklog:
    """Counts of messages. The server's model leaves the `held` ones until `backfill_extraction`."""

    waiting: int
    held: int
    set_aside: int


@dataclass(frozen=True)
class ExtractionProgress:
    """How the extraction of an agent's messages is going, in all scopes."""

    backlog: ExtractionBacklog
    last_error: str | None
    paused_until: datetime | None
    prompt_tokens: float
    completion_tokens: float


@dataclass(frozen=True)
class Limit:
    """A ceiling that the operator sets and the agent's host enforces."""

    name: str
    maximum: Decimal
    unit: str | None


@dataclass(frozen=True)
class LimitCheck:
    """True in an `if` only when `allowed`. `limit` is None if the agent has none of that name."""

    allowed: bool
    limit: Limit | None

    def __bool__(self) -> bool:
        return self.allowed


@dataclass(frozen=True)
class LimitChange:
    """An entry in the log of changes to limits. `before` is counted in `unit_before`, and `after` in `unit`."""

    id: str
    name: str
    before: Decimal | None
    after: Decimal | None
    unit: str | None
    key_id: str
    key_name: str
    created_at: datetime
    unit_before: str | None = None


@dataclass(frozen=True)
class PromiseCounts:
    """In a briefing without a scope, the open promises that only the scopes' own briefings show."""

    open: int = 0
    overdue: int = 0


@dataclass(frozen=True)
class Briefing:
    """What to have in mind. `text` holds every section, ready for a prompt."""

    text: str
    limits: list[Limit]
    open_promises: list[Note]
    lessons: list[Note]
    memories: list[Note]
    pending_reflection: str | None = field(metadata={"pick": "id"})
    over_budget: bool
    degraded: bool
    promises_in_scopes: PromiseCounts = PromiseCounts()
    messages: list[Message] = field(default_factory=list)
    tried_before: list[Experience] = field(default_factory=list)
    open_goals: list[Experience] = field(default_factory=list)


@dataclass(frozen=True)
class ThoughtOpened:
    """A thought, and its briefing. On a full disk `recorded` is False, and the thought cannot be settled."""

    thought: Experience
    briefing: Briefing
    recorded: bool = True


@dataclass(frozen=True)
class Settings:
    """A reflection is due when the hours have passed and there are enough new thoughts."""

    reflection_hours: float
    reflection_hours_source: SettingSource
    reflection_min_thoughts: int
    reflection_min_thoughts_source: SettingSource


@dataclass(frozen=True)
class ReflectionProgress:
    """How near the next reflection is. `current` is the one that is pending or running."""

    new_thoughts: int
    thoughts_needed: int
    since: datetime
    earliest_at: datetime
    current: Reflection | None
    nothing_to_study: bool | None = None


@dataclass(frozen=True)
class Week:
    """The outcomes and the promises that were settled in the week from the Monday `start`."""

    start: date
    settled: int
    failed: int
    repeated_failures: int
    promises_kept: int
    promises_kept_late: int
    promises_broken: int


@dataclass(frozen=True)
class Agent:
    """The owner of one memory."""

    id: str
    name: str
    paused: bool
    self_reflects: bool
    reflector: Literal["AGENT", "SERVER"]
    created_at: datetime
    settings: Settings
    limits: list[Limit]
    lesson_count: int
    lesson_capacity: int
    open_promise_count: int
    next_reflection: ReflectionProgress
    time_zone: str = "UTC"
    extracts: bool = True


@dataclass(frozen=True)
class Scope:
    """One user, customer or repository inside an agent. The counts leave out shared and archived notes."""

    name: str
    note_count: int
    open_promise_count: int
    last_active_at: datetime


@dataclass(frozen=True)
class ScopeErased:
    """What the erasure of a scope removed, or in a dry run would remove."""

    notes: int
    experience: int
    messages: int


@dataclass(frozen=True)
class ApiKey:
    """A key, without its secret. `agent` is its agent's name, or None for an operator key."""

    id: str
    name: str
    role: Role
    agent: str | None = field(metadata={"pick": "name"})
    created_at: datetime
    revoked_at: datetime | None
    scope: str | None = None
    may_erase: bool = False


@dataclass(frozen=True)
class ApiKeyCreated:
    """A new key. The server shows `secret` this once."""

    api_key: ApiKey
    secret: str = field(repr=False)


@dataclass(frozen=True)
class Webhook:
    """An address that is sent an agent's events. `last_error` is None if the latest attempt succeeded."""

    id: str
    url: str
    events: list[WebhookEvent]
    agent: str = field(metadata={"pick": "name"})
    created_at: datetime
    last_error: str | None
    disabled_at: datetime | None


@dataclass(frozen=True)
class WebhookTested:
    """What came of a test event. `error` is None if the receiver took it."""

    error: str | None


@dataclass(frozen=True)
class WebhookCreated:
    """A new webhook. The server shows `secret` this once."""

    webhook: Webhook
    secret: str = field(repr=False)


@dataclass(frozen=True)
class WebhookDelivery:
    """One event for one webhook. `id` is its `webhook-id` header."""

    id: str
    event: WebhookEvent
    note_id: str | None
    reflection_id: str | None
    created_at: datetime
    status: Literal["PENDING", "DELIVERED", "FAILED"]
    attempts: int
    last_attempt_at: datetime | None
    next_attempt_at: datetime | None
    last_error: str | None


@dataclass(frozen=True)
class HealthPart:
    """`state` is `ok`, `loading`, `off` or `down`."""

    state: str
    detail: str


@dataclass(frozen=True)
class Health:
    """How each part of the server is doing."""

    version: str
    ready: bool
    settled: bool
    database: HealthPart
    index: HealthPart
    embedding: HealthPart
    llm: HealthPart
    index_lag: int
    embedding_lag: int
    reranker: HealthPart = HealthPart("off", "")
