"""Loading users' chats into an agent, each user in a scope, and asking for their briefings."""

import time
from collections.abc import Callable, Iterator, Sequence

from elysium_cli.connection import Failure
from elysium_cli.evaluation.cases import User
from elysium_cli.evaluation.scoring import Outcome, score
from elysium_client import Client, InvalidError

MESSAGES_PER_REQUEST = 50
# On a server that others write to, the backlog may never be empty.
STALLED_SECONDS = 120
_ADD = """mutation($agent: String, $scope: String, $conversation: String!, $messages: [MessageInput!]!, $key: String) {
    messagesAdd(agent: $agent, scope: $scope, conversation: $conversation, messages: $messages, idempotencyKey: $key) {
    id } }"""
_BRIEFING = """query($agent: String, $scope: String, $situation: String, $budget: Int! = 8000) {
    briefing(agent: $agent, scope: $scope, situation: $situation, maxCharacters: $budget) { text degraded } }"""


def load(client: Client, agent: str, users: Sequence[User], advance: Callable[[int], None]) -> None:
    """Create the agent and fill it. The server's own model leaves it alone, so no tokens are spent."""
    client.create_agent(agent)
    client.update_agent(agent, self_reflects=True)
    for number, user in enumerate(users, 1):
        for position, name in enumerate(user.conversations):
            inputs, place = user.inputs(name), {"agent": agent, "scope": f"user:{number}", "conversation": name}
            for start in range(0, len(inputs), MESSAGES_PER_REQUEST):
                batch, key = inputs[start : start + MESSAGES_PER_REQUEST], f"{number}:{position}:{start}"
                try:
                    client.execute(_ADD, place | {"messages": batch, "key": key}, retry=True)
                except InvalidError as error:
                    raise Failure(f"User {number}, conversation {name}: {error.message}", error.code) from None
                advance(len(batch))


def settle(client: Client, total: int, advance: Callable[[int], None]) -> None:
    """Wait until the `total` messages can be found by their meaning, or until that makes no more progress."""
    least, since = total, time.monotonic()
    while not (health := client.health()).settled and time.monotonic() - since < STALLED_SECONDS:
        if (lag := max(health.index_lag, health.embedding_lag)) < least or health.embedding.state == "loading":
            advance(max(least - lag, 0))
            least, since = min(lag, least), time.monotonic()
        time.sleep(0.05 if least < 100 else 1)


def ask(client: Client, agent: str, users: Sequence[User], budget: int | None) -> Iterator[Outcome]:
    for number, user in enumerate(users, 1):
        variables = {"agent": agent, "scope": f"user:{number}"} | ({"budget": budget} if budget else {})
        texts = user.texts()
        for check in user.checks:
            briefing = client.execute(_BRIEFING, variables | {"situation": check.situation}, retry=True)["briefing"]
            if briefing["degraded"]:
                raise Failure("Search is degraded, so the figures would mislead. See `elysium status`.", "UNAVAILABLE")
            yield score(number, check, texts, briefing["text"])
