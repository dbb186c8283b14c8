"""Loading users' chats into an agent, each user in a scope, and asking for their briefings."""

from collections.abc import Callable, Iterator, Sequence

from elysium_cli.connection import Failure
from elysium_cli.evaluation.cases import User
from elysium_cli.evaluation.scoring import Outcome, score
from elysium_client import Client, InvalidError

MESSAGES_PER_REQUEST = 50
_ADD = """mutation($agent: String, $scope: String, $conversation: String!, $messages: [MessageInput!]!, $key: String) {
    messagesAdd(agent: $agent, scope: $scope, conversation: $conversation, messages: $messages, idempotencyKey: $key) {
    id } }"""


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


def ask(client: Client, agent: str, users: Sequence[User], budget: int | None) -> Iterator[Outcome]:
    for number, user in enumerate(users, 1):
        memory, texts = client.for_agent(agent).scoped(f"user:{number}"), user.texts()
        for check in user.checks:
            briefing = memory.briefing(check.situation, max_characters=budget)
            if briefing.degraded:
                raise Failure("Search is degraded, so the figures would mislead. See `elysium status`.", "UNAVAILABLE")
            yield score(number, check, texts, briefing.text)
