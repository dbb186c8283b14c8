"""A receiver on loopback, and the operations on webhooks."""

from tests.scheduler.endpoint import Endpoint, Response

EVENTS = ["LESSON_ADDED", "REFLECTION_DUE", "PROMISE_DUE", "EXTRACTION_DUE"]
OK = Response(b"")


class Receiver(Endpoint):
    request_queue_size = 64

    def __init__(self):
        super().__init__()
        self.answer = OK

    @property
    def events(self):
        return [(request.body["type"], request.body["data"]) for request in self.requests]

    @property
    def ids(self):
        return [request.headers["webhook-id"] for request in self.requests]


def create(operator, url, *events, agent=None):
    """Returns the webhook's id and its secret."""
    document = """mutation($agent: String, $url: String!, $events: [WebhookEvent!]!) {
        webhookCreate(agent: $agent, url: $url, events: $events) { webhook { id } secret } }"""
    created = operator(document, agent=agent, url=url, events=events or EVENTS)
    return created["webhook"]["id"], created["secret"]


def remove(operator, id):
    return operator("mutation($id: ID!) { webhookRemove(id: $id) }", id=id)


def send_test(operator, id):
    """Returns the error."""
    return operator("mutation($id: ID!) { webhookTest(id: $id) { error } }", id=id)["error"]


def deliveries(operator, id):
    document = """query($id: ID!) { webhook(id: $id) { deliveries(first: 100) {
        nodes { id event noteId reflectionId status attempts nextAttemptAt lastError } } } }"""
    return operator(document, id=id)["deliveries"]["nodes"]


def last_error(operator, id):
    return operator("query($id: ID!) { webhook(id: $id) { lastError } }", id=id)["lastError"]


def deliver(server, **span):
    """Move the clock on, tick, and wait for the receivers."""
    server.tick(**span)
    server.call(server.services.dispatcher.idle())
