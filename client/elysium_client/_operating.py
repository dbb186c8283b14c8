"""The operator's methods: agents, scopes, keys, webhooks, limits, settings and erasing."""

from collections.abc import AsyncGenerator, Sequence
from decimal import Decimal
from typing import Any, Unpack

from elysium_client._base import Base
from elysium_client._fragments import build, camel_keys
from elysium_client._inputs import LimitChanges, SettingsChanges
from elysium_client._methods import call, stream
from elysium_client._results import (
    Agent,
    ApiKey,
    ApiKeyCreated,
    Health,
    Limit,
    LimitChange,
    Reflection,
    Role,
    Scope,
    ScopeErased,
    Settings,
    Webhook,
    WebhookCreated,
    WebhookDelivery,
    WebhookEvent,
    WebhookTested,
)


class Operating(Base):
    """None of these writes takes an idempotency key, so none is sent twice: a second attempt could make a second key,
    report a false conflict, or undo another operator's change."""

    @call
    async def health(self) -> Health:
        """How each part of the server is doing."""
        return build(Health, await self._request("query { health { ...Health } }"))

    @call
    async def viewer(self) -> ApiKey:
        """The key that this client uses."""
        return build(ApiKey, await self._request("query { viewer { ...ApiKey } }"))

    @stream
    def agents(self) -> AsyncGenerator[Agent, None]:
        """The agents that this key can access, by name."""
        operation = """query($after: String) {
            agents(first: 100, after: $after) { nodes { ...Agent } pageInfo { hasNextPage endCursor } } }"""
        return self._pages(Agent, operation)

    @call
    async def create_agent(self, name: str) -> Agent:
        """Creates an agent with an empty memory. Operator keys only."""
        operation = "mutation($name: String!) { agentCreate(name: $name) { ...Agent } }"
        return build(Agent, await self._request(operation, retry=False, name=name))

    @call
    async def update_agent(
        self,
        name: str,
        *,
        paused: bool | None = None,
        self_reflects: bool | None = None,
        time_zone: str | None = None,
        extracts: bool | None = None,
        **settings: Unpack[SettingsChanges],
    ) -> Agent:
        """Changes an agent's settings. What is left out is kept. Operator keys only."""
        operation = """mutation($name: String!, $paused: Boolean, $own: Boolean, $zone: String,
                $extracts: Boolean, $settings: SettingsChanges) {
            agentUpdate(name: $name, paused: $paused, selfReflects: $own, timeZone: $zone, settings: $settings,
                extracts: $extracts) { ...Agent } }"""
        changes = {"paused": paused, "own": self_reflects, "zone": time_zone, "settings": camel_keys(settings)}
        return build(Agent, await self._request(operation, retry=False, name=name, extracts=extracts, **changes))

    @call
    async def erase_agent(self, name: str) -> None:
        """Deletes an agent for good, with its memory, limits and keys. Operator keys only."""
        await self._request("mutation($name: String!) { agentErase(name: $name) }", retry=False, name=name)

    @stream
    def scopes(self, *, starting_with: str | None = None, containing: str | None = None) -> AsyncGenerator[Scope, None]:
        """The agent's scopes that this client can see, by name."""
        operation = """query($agent: String, $start: String, $part: String, $after: String) { agent(name: $agent) {
            scopes(startingWith: $start, containing: $part, first: 100, after: $after) {
                nodes { ...Scope } pageInfo { hasNextPage endCursor } } } }"""
        return self._pages(Scope, operation, start=starting_with, part=containing)

    @call
    async def erase_scope(self, scope: str, *, dry_run: bool = False) -> ScopeErased:
        """Deletes a scope for good, with its keys. It needs an operator key, or one with `may_erase`."""
        operation = """mutation($agent: String, $scope: String!, $dry: Boolean!) {
            scopeErase(agent: $agent, scope: $scope, dryRun: $dry) { ...ScopeErased } }"""
        return build(ScopeErased, await self._request(operation, retry=dry_run, scope=scope, dry=dry_run))

    @call
    async def move_notes(self, tag: str, scope: str, *, dry_run: bool = False) -> int:
        """Moves the shared notes with this tag into a scope, and returns how many. Operator keys only."""
        operation = """mutation($agent: String, $tag: String!, $scope: String!, $dry: Boolean!) {
            notesMove(agent: $agent, tag: $tag, scope: $scope, dryRun: $dry) }"""
        return int(await self._request(operation, retry=dry_run, tag=tag, scope=scope, dry=dry_run))

    @stream
    async def export(self) -> AsyncGenerator[dict[str, Any], None]:
        """The records of `elysium export`: all that this client's scope holds, or without one the whole agent."""
        operation = """query($agent: String, $after: String) {
            memoryExport(agent: $agent, after: $after) { records next } }"""
        after = None
        while True:
            page = await self._request(operation, after=after)
            for record in page["records"]:
                yield record
            if (after := page["next"]) is None:
                return

    @stream
    def api_keys(self) -> AsyncGenerator[ApiKey, None]:
        """Every key, revoked ones too, the newest first. Operator keys only."""
        operation = """query($after: String) {
            apiKeys(first: 100, after: $after) { nodes { ...ApiKey } pageInfo { hasNextPage endCursor } } }"""
        return self._pages(ApiKey, operation)

    @call
    async def create_key(self, name: str, role: Role = "AGENT", *, may_erase: bool = False) -> ApiKeyCreated:
        """Makes a key for this client's agent, or an OPERATOR key for all. Operator keys only.

        A scoped client's key is bound to that scope, and still reads all shared notes. With `may_erase`, an agent key
        can erase what it may write.
        """
        operation = """mutation($name: String!, $role: Role!, $agent: String, $erase: Boolean!) {
            apiKeyCreate(name: $name, role: $role, agent: $agent, mayErase: $erase) { ...ApiKeyCreated } }"""
        agent = None if role == "OPERATOR" else self._agent
        created = await self._request(operation, retry=False, name=name, role=role, agent=agent, erase=may_erase)
        return build(ApiKeyCreated, created)

    @call
    async def revoke_key(self, id: str) -> ApiKey:
        """Stops a key at once. Operator keys only."""
        operation = "mutation($id: ID!) { apiKeyRevoke(id: $id) { ...ApiKey } }"
        return build(ApiKey, await self._request(operation, retry=False, id=id))

    @call
    async def webhooks(self) -> list[Webhook]:
        """The agent's webhooks, the oldest first. Operator keys only."""
        found = await self._request("query($agent: String) { webhooks(agent: $agent) { ...Webhook } }")
        return [build(Webhook, webhook) for webhook in found]

    @call
    async def create_webhook(self, url: str, events: Sequence[WebhookEvent]) -> WebhookCreated:
        """Sends these events of the agent to `url`, signed with the secret that it returns. Operator keys only."""
        operation = """mutation($agent: String, $url: String!, $events: [WebhookEvent!]!) {
            webhookCreate(agent: $agent, url: $url, events: $events) { ...WebhookCreated } }"""
        return build(WebhookCreated, await self._request(operation, retry=False, url=url, events=events))

    @call
    async def test_webhook(self, id: str) -> WebhookTested:
        """Sends a test event now. If it succeeds, a webhook that is off is switched on. Operator keys only."""
        operation = "mutation($id: ID!) { webhookTest(id: $id) { ...WebhookTested } }"
        return build(WebhookTested, await self._request(operation, retry=False, id=id))

    @call
    async def remove_webhook(self, id: str) -> None:
        """Removes a webhook with its deliveries, sent or not. Operator keys only."""
        await self._request("mutation($id: ID!) { webhookRemove(id: $id) }", retry=False, id=id)

    @stream
    def webhook_deliveries(self, webhook: str) -> AsyncGenerator[WebhookDelivery, None]:
        """The deliveries of the webhook with this id, the newest first. Operator keys only."""
        operation = """query($id: ID!, $after: String) { webhook(id: $id) {
            deliveries(first: 100, after: $after) {
                nodes { ...WebhookDelivery } pageInfo { hasNextPage endCursor } } } }"""
        return self._pages(WebhookDelivery, operation, "webhook", id=webhook)

    @call
    async def set_limit(
        self, name: str, maximum: Decimal | float | str, unit: str | None = None, *, replace: bool = True
    ) -> Limit:
        """Sets one of the agent's limits. Without `replace`, a name in use is a conflict. Operator keys only."""
        operation = """mutation($agent: String, $limit: LimitInput!, $replace: Boolean!) {
            limitSet(agent: $agent, limit: $limit, replace: $replace) { ...Limit } }"""
        limit = {"name": name, "maximum": str(maximum), "unit": unit}
        return build(Limit, await self._request(operation, retry=False, limit=limit, replace=replace))

    @call
    async def update_limit(self, name: str, **changes: Unpack[LimitChanges]) -> Limit:
        """Changes a limit's maximum or unit, and keeps the other as it is. Operator keys only."""
        operation = """mutation($agent: String, $name: String!, $changes: LimitChanges!) {
            limitUpdate(agent: $agent, name: $name, changes: $changes) { ...Limit } }"""
        return build(Limit, await self._request(operation, retry=False, name=name, changes=changes))

    @call
    async def remove_limit(self, name: str) -> None:
        """Removes a limit, after which nothing is allowed under its name. Operator keys only."""
        operation = "mutation($agent: String, $name: String!) { limitRemove(agent: $agent, name: $name) { id } }"
        await self._request(operation, retry=False, name=name)

    @stream
    def limit_changes(self) -> AsyncGenerator[LimitChange, None]:
        """The log of changes to the agent's limits, the newest first."""
        operation = """query($agent: String, $after: String) { agent(name: $agent) {
            limitChanges(first: 100, after: $after) {
                nodes { ...LimitChange } pageInfo { hasNextPage endCursor } } } }"""
        return self._pages(LimitChange, operation)

    @call
    async def settings(self) -> Settings:
        """The settings of agents that have none of their own."""
        return build(Settings, await self._request("query { settings { ...Settings } }"))

    @call
    async def update_settings(self, **changes: Unpack[SettingsChanges]) -> Settings:
        """Changes the server's settings. Operator keys only."""
        operation = "mutation($changes: SettingsChanges!) { settingsUpdate(changes: $changes) { ...Settings } }"
        return build(Settings, await self._request(operation, retry=False, changes=camel_keys(changes)))

    @call
    async def request_reflection(self) -> Reflection:
        """Makes a reflection due now, or returns the unfinished one and ends its delay. Operator keys only."""
        operation = "mutation($agent: String) { reflectionRequest(agent: $agent) { ...Reflection } }"
        return build(Reflection, await self._request(operation, retry=False))

    @call
    async def erase_note(self, id: str) -> None:
        """Deletes a note for good. It needs an operator key, or one with `may_erase`."""
        await self._request("mutation($id: ID!) { noteErase(id: $id) }", retry=False, id=id)

    @call
    async def erase_experience(self, id: str) -> None:
        """Deletes an experience for good. It needs an operator key, or one with `may_erase`."""
        await self._request("mutation($id: ID!) { experienceErase(id: $id) }", retry=False, id=id)
