"""Recording, settling and erasing experience."""

from typing import Annotated

import strawberry

from api.schema import scoping
from api.schema.context import Info
from api.schema.fields import AgentName, IdempotencyKey, WriteScope, argument, returns
from api.schema.types.experience import Experience, ExperienceInput
from models.erasing import operations as erasing
from models.errors import Code, ServiceError
from models.reflections import experience as rules
from models.tables import reflections as tables
from models.tables.reflections import ExperienceStatus

ExperienceId = Annotated[strawberry.ID, argument("The experience's id.")]


class Queries:
    @returns(Experience | None)
    async def experience(info: Info, id: ExperienceId) -> tables.Experience | None:
        """One experience, such as a goal to follow up. Null if there is none with this id."""
        return await info.context.access.find(tables.Experience, id)


class Mutations:
    @returns(Experience)
    async def experience_record(
        info: Info,
        *,
        agent: AgentName = None,
        experience: Annotated[ExperienceInput, argument("What to record.")],
        idempotency_key: IdempotencyKey = None,
        scope: WriteScope = None,
    ) -> tables.Experience:
        """Records a thought, a move, an experiment or a goal for the next reflection to study."""
        view = await scoping.root_view(info, agent, scope)
        entry, mask = rules.Entry(**vars(experience)), info.context.mask_secrets
        return await rules.record(info.context.store, view, entry, idempotency_key, mask_secrets=mask)

    @returns(Experience)
    async def experience_settle(
        info: Info,
        id: ExperienceId,
        status: Annotated[ExperienceStatus, argument("CONFIRMED or DROPPED.")] = ExperienceStatus.CONFIRMED,
        succeeded: Annotated[bool | None, argument("Whether it went well. Left out, it is kept.")] = None,
        result: Annotated[str | None, argument("What came of it. Left out, it is kept.")] = None,
    ) -> tables.Experience:
        """Says how an experience ended, or what a thought concluded. `succeeded` goes into the track records of the
        lessons that the thought was shown. Settling again corrects it."""
        if id == str(rules.UNRECORDED):
            raise ServiceError(Code.NOT_FOUND, "This thought was not recorded, because the disk was full.", "id")
        access = info.context.access
        row = await access.writable(tables.Experience, id)
        settling = await rules.settling(status, succeeded, result, mask_secrets=info.context.mask_secrets)
        return await rules.settle(info.context.store, row, settling, by_bound_key=access.is_bound)

    @returns(strawberry.ID)
    async def experience_erase(info: Info, id: ExperienceId) -> int:
        """Deletes an experience for good, with the unshared lessons that a reflection drew from it alone, and returns
        its id. It needs an operator key, or one with `mayErase`."""
        info.context.access.require_eraser()
        row = await info.context.access.writable(tables.Experience, id)
        await erasing.erase_experience(info.context.store, row)
        return row.id
