"""The whole schema."""

from strawberry.schema.config import StrawberryConfig

from api.schema.agents import AgentMutations, AgentQueries
from api.schema.experience import ExperienceMutations, ExperienceQueries
from api.schema.fields import output
from api.schema.gate import AlreadyChecked, GatedSchema
from api.schema.keys import KeyMutations, KeyQueries
from api.schema.limits import LimitMutations, LimitQueries
from api.schema.notes import NoteMutations, NoteQueries
from api.schema.reflections import ReflectionMutations, ReflectionQueries
from api.schema.scalars import SCALARS
from api.schema.search import SearchMutations, SearchQueries
from api.schema.settings import SettingsMutations, SettingsQueries
from api.schema.subscriptions import Subscription, SubscriptionQueries
from api.schema.transfer import TransferMutations, TransferQueries


@output
class Query(
    TransferQueries,
    SubscriptionQueries,
    KeyQueries,
    SettingsQueries,
    LimitQueries,
    AgentQueries,
    ReflectionQueries,
    ExperienceQueries,
    NoteQueries,
    SearchQueries,
):
    """Reads. A failure is a top-level error with `extensions.code`, and `extensions.field` where one input caused it:
    UNAUTHENTICATED, FORBIDDEN, NOT_FOUND, INVALID, CONFLICT, LIMIT_EXCEEDED, CLAIM_EXPIRED, RATE_LIMITED, UNAVAILABLE
    or INTERNAL."""


@output
class Mutation(
    TransferMutations,
    KeyMutations,
    SettingsMutations,
    LimitMutations,
    AgentMutations,
    ReflectionMutations,
    ExperienceMutations,
    NoteMutations,
    SearchMutations,
):
    """Writes. Each is all or nothing, and is on disk when it is answered."""


schema = GatedSchema(
    Query, Mutation, Subscription, extensions=[AlreadyChecked], config=StrawberryConfig(scalar_map=SCALARS)
)
