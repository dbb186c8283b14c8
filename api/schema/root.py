"""The whole schema."""

from strawberry.schema.config import StrawberryConfig

from api.schema.execution import FieldExecutor
from api.schema.executor import CheckedSchema, ReuseDocument
from api.schema.fields import output
from api.schema.operations.agents import AgentMutations, AgentQueries
from api.schema.operations.experience import ExperienceMutations, ExperienceQueries
from api.schema.operations.extractions import ExtractionMutations
from api.schema.operations.keys import KeyMutations, KeyQueries
from api.schema.operations.limits import LimitMutations, LimitQueries
from api.schema.operations.messages import MessageMutations, MessageQueries
from api.schema.operations.notes import NoteMutations, NoteQueries
from api.schema.operations.reflections import ReflectionMutations, ReflectionQueries
from api.schema.operations.scopes import ScopeMutations
from api.schema.operations.search import SearchMutations, SearchQueries
from api.schema.operations.settings import SettingsMutations, SettingsQueries
from api.schema.operations.subscriptions import Subscription, SubscriptionQueries
from api.schema.operations.transfer import TransferMutations, TransferQueries
from api.schema.operations.webhooks import WebhookMutations, WebhookQueries
from api.schema.scalars import SCALARS


@output
class Query(
    TransferQueries,
    SubscriptionQueries,
    WebhookQueries,
    KeyQueries,
    SettingsQueries,
    LimitQueries,
    AgentQueries,
    ReflectionQueries,
    ExperienceQueries,
    MessageQueries,
    NoteQueries,
    SearchQueries,
):
    """Reads. A failure is a top-level error with `extensions.code`, and `extensions.field` where one input caused it:
    UNAUTHENTICATED, FORBIDDEN, NOT_FOUND, INVALID, CONFLICT, LIMIT_EXCEEDED, CLAIM_EXPIRED, RATE_LIMITED, UNAVAILABLE
    or INTERNAL."""


@output
class Mutation(
    TransferMutations,
    WebhookMutations,
    KeyMutations,
    SettingsMutations,
    LimitMutations,
    ScopeMutations,
    AgentMutations,
    ReflectionMutations,
    ExperienceMutations,
    ExtractionMutations,
    MessageMutations,
    NoteMutations,
    SearchMutations,
):
    """Writes. Each is all or nothing, and is on disk when it is answered."""


schema = CheckedSchema(
    Query,
    Mutation,
    Subscription,
    extensions=[ReuseDocument],
    execution_context_class=FieldExecutor,
    config=StrawberryConfig(scalar_map=SCALARS),
)
