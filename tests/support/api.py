import itertools
import json
from contextlib import contextmanager

import httpx
from click.testing import CliRunner
from websockets.sync.client import connect

from elysium_cli import main

NOTE = """id kind text status importance recency strength tags metadata dueAt origin helpful harmful archiveReason
    version createdAt updatedAt reinforcedAt supersededBy { id }"""
REFLECTION = f"id status attempts lastError closing dueAt retryAt endedAt lessons {{ {NOTE} }}"
MESSAGE = "id scope conversation role text speaker createdAt externalId payload"
WAIT = 60


class Api:
    """A GraphQL client with one key. Calling it returns the value of the operation's first field."""

    def __init__(self, http: httpx.Client, key, scope=None, extensions=None):
        self.http = http
        self.key = key
        self.scope = scope
        self.extensions = extensions or {}
        self.headers = {"Authorization": f"Bearer {key}"} if key else {}

    def scoped(self, scope):
        """The same key, with this as the variable `$scope` of every operation that has one."""
        return Api(self.http, self.key, scope)

    def confined(self, scope):
        """The same key, with every request confined to the scope."""
        return Api(self.http, self.key, extensions={"scope": scope})

    def post(self, document, /, **variables):
        variables = {"scope": self.scope, **variables} if self.scope is not None else variables
        # Encoded here, so that a test can send a lone surrogate.
        body = json.dumps({"query": document, "variables": variables, "extensions": self.extensions})
        return self.http.post("/graphql", content=body, headers={**self.headers, "Content-Type": "application/json"})

    def __call__(self, document, /, **variables):
        body = self.post(document, **variables).json()
        if "errors" in body:
            raise Refused(body["errors"][0])
        return next(iter(body["data"].values()))

    def save(self, text, kind="WORLDVIEW", *, agent=None, key=None, **fields):
        """Returns the note, with `outcome` and `archived` (ids) added."""
        document = f"""mutation($agent: String, $note: NoteInput!, $key: String, $scope: String) {{
            noteSave(agent: $agent, scope: $scope, note: $note, idempotencyKey: $key) {{
                outcome archived {{ id }} note {{ {NOTE} }} }} }}"""
        saved = self(document, agent=agent, key=key, note={"kind": kind, "text": text, **fields})
        return {**saved["note"], "outcome": saved["outcome"], "archived": ids(saved["archived"])}

    def save_all(self, notes, kind="WORLDVIEW", *, agent=None):
        """Takes texts or inputs, and returns the ids."""
        notes = [{"kind": kind, **({"text": note} if isinstance(note, str) else note)} for note in notes]
        document = """mutation($agent: String, $notes: [NoteInput!]!, $scope: String) {
            notesSave(agent: $agent, scope: $scope, notes: $notes) { note { id } } }"""
        batches = (self(document, agent=agent, notes=notes[n : n + 1000]) for n in range(0, len(notes), 1000))
        return [saved["note"]["id"] for batch in batches for saved in batch]

    def note(self, id):
        return self(f"query($id: ID!) {{ note(id: $id) {{ {NOTE} }} }}", id=id)

    def update(self, id, **changes):
        document = (
            f"mutation($id: ID!, $changes: NoteChanges!) {{ noteUpdate(id: $id, changes: $changes) {{ {NOTE} }} }}"
        )
        return self(document, id=id, changes=changes)

    def share(self, id, text=None):
        return self(f"mutation($id: ID!, $t: String) {{ noteShare(id: $id, text: $t) {{ {NOTE} }} }}", id=id, t=text)

    def configure(self, agent="default", **settings):
        """Changes an agent's settings, which needs an operator's key."""
        given = ", ".join(f"{name}: {json.dumps(value)}" for name, value in settings.items())
        return self(f"mutation($name: String!) {{ agentUpdate(name: $name, {given}) {{ id }} }}", name=agent)

    def erase(self, id):
        return self("mutation($id: ID!) { noteErase(id: $id) }", id=id)

    def rate(self, id, helpful):
        return self(
            f"mutation($id: ID!, $h: Boolean!) {{ lessonRate(id: $id, helpful: $h) {{ {NOTE} }} }}", id=id, h=helpful
        )

    def lessons(self, agent=None):
        document = f"query($agent: String, $scope: String) {{ lessons(agent: $agent, scope: $scope) {{ {NOTE} }} }}"
        return self(document, agent=agent)

    def count(self, agent=None, **filter):
        document = """query($agent: String, $filter: NoteFilter, $scope: String) {
            notes(agent: $agent, scope: $scope, filter: $filter) { totalCount } }"""
        return self(document, agent=agent, filter=filter)["totalCount"]

    def search(self, query, *, agent=None, first=10, **filter):
        document = f"""query($agent: String, $query: String!, $filter: NoteFilter, $first: Int!, $scope: String) {{
            search(agent: $agent, scope: $scope, query: $query, filter: $filter, first: $first) {{
                degraded hits {{ relevance score note {{ {NOTE} }} }} }} }}"""
        return self(document, agent=agent, query=query, filter=filter, first=first)

    def find(self, query, **options):
        """The texts that a search finds, in order."""
        return [hit["note"]["text"] for hit in self.search(query, **options)["hits"]]

    def briefing(self, situation=None, *, agent=None, budget=8000):
        document = """query($agent: String, $situation: String, $budget: Int!, $scope: String) {
            briefing(agent: $agent, scope: $scope, situation: $situation, maxCharacters: $budget) {
                text overBudget degraded limits { name maximum unit } pendingReflection { id }
                openPromises { id text } lessons { id text } memories { id text } } }"""
        return self(document, agent=agent, situation=situation, budget=budget)

    def record(self, text, kind="THOUGHT", *, agent=None, **fields):
        """Records experience, and returns its id."""
        document = """mutation($agent: String, $e: ExperienceInput!, $scope: String) {
            experienceRecord(agent: $agent, scope: $scope, experience: $e) { id } }"""
        return self(document, agent=agent, e={"kind": kind, "text": text, **fields})["id"]

    def say(self, *messages, conversation="chat", key=None):
        """Takes inputs, or texts that the user and the assistant say in turn. Returns the stored messages."""
        roles = itertools.cycle(["USER", "ASSISTANT"])
        inputs = [
            {"role": role, **({"text": one} if isinstance(one, str) else one)}
            for one, role in zip(messages, roles, strict=False)
        ]
        document = f"""mutation($conversation: String!, $messages: [MessageInput!]!, $key: String, $scope: String) {{
            messagesAdd(scope: $scope, conversation: $conversation, messages: $messages, idempotencyKey: $key) {{
                {MESSAGE} }} }}"""
        return self(document, conversation=conversation, messages=inputs, key=key)

    def call(self, *calls, conversation="chat", tool="Bash", **fields):
        """Stores tool calls. Each is an input that succeeded, or an input and its error, or else a whole message."""

        def message(call):
            input, error = (call, None) if isinstance(call, str) else call
            made = {"tool": tool, "input": input, "failed": error is not None}
            return {"role": "TOOL", "text": error or "", "toolCall": made, **fields}

        return self.say(*(one if isinstance(one, dict) else message(one) for one in calls), conversation=conversation)

    def pitfalls(self, tool=None, input=None, error=None, first=3, all_scopes=False):
        document = """query($scope: String, $tool: String, $input: String, $error: String, $first: Int, $all: Boolean) {
            pitfalls(scope: $scope, tool: $tool, input: $input, error: $error, first: $first, allScopes: $all) {
                id scope scopes action tool input error fix failures lastFailedAt text lesson { id } } }"""
        return self(document, tool=tool, input=input, error=error, first=first, all=all_scopes)

    def messages(self, conversation="chat"):
        document = f"""query($conversation: String!, $scope: String) {{
            messages(scope: $scope, conversation: $conversation, first: 100) {{ nodes {{ {MESSAGE} }} }} }}"""
        return self(document, conversation=conversation)["nodes"]

    def find_in(self, table, query, **filter):
        """The texts that a search finds among "messages" or "experience", in order."""
        row = table.removesuffix("s")
        document = f"""query($query: String!, $filter: NoteFilter, $scope: String) {{
            search(scope: $scope, query: $query, filter: $filter) {{ degraded {table} {{ {row} {{ text }} }} }} }}"""
        found = self(document, query=query, filter=filter)
        assert not found["degraded"]
        return [hit[row]["text"] for hit in found[table]]

    def open_thought(self, situation, *, budget=8000, key=None):
        """Returns the thought's id."""
        document = """mutation($situation: String!, $budget: Int!, $key: String, $scope: String) {
            thoughtOpen(scope: $scope, situation: $situation, maxCharacters: $budget, idempotencyKey: $key) {
                thought { id } } }"""
        return self(document, situation=situation, budget=budget, key=key)["thought"]["id"]

    def track_record(self, id):
        """How often the lesson was shown, and how many of those thoughts succeeded and failed."""
        found = self("query($id: ID!) { note(id: $id) { trackRecord { shown succeeded failed } } }", id=id)
        return found["trackRecord"] and tuple(found["trackRecord"].values())

    def think(self, times=6, agent=None):
        return [self.record(f"Thought number {n}", agent=agent) for n in range(times)]

    def settle(self, id, status="CONFIRMED", **fields):
        document = """mutation($id: ID!, $status: ExperienceStatus!, $succeeded: Boolean, $result: String) {
            experienceSettle(id: $id, status: $status, succeeded: $succeeded, result: $result) {
                status succeeded result } }"""
        return self(document, id=id, status=status, **fields)

    def request(self, agent=None):
        document = f"""mutation($agent: String, $scope: String) {{
            reflectionRequest(agent: $agent, scope: $scope) {{ {REFLECTION} }} }}"""
        return self(document, agent=agent)

    def claim(self, agent=None):
        """The claim's id, or None."""
        claim = self(
            "mutation($agent: String, $scope: String) { reflectionClaim(agent: $agent, scope: $scope) { id } }",
            agent=agent,
        )
        return claim and claim["id"]

    def complete(self, claim, *lessons, closing=""):
        document = f"""mutation($claim: ID!, $closing: String!, $lessons: [LessonInput!]!) {{
            reflectionComplete(claim: $claim, closing: $closing, lessons: $lessons) {{ {REFLECTION} }} }}"""
        inputs = [{"text": lesson} if isinstance(lesson, str) else lesson for lesson in lessons]
        return self(document, claim=claim, closing=closing, lessons=inputs)

    def reflections(self, agent=None):
        """The newest first."""
        document = f"""query($name: String, $scope: String) {{
            agent(name: $name) {{ reflections(first: 100, scope: $scope) {{ nodes {{ {REFLECTION} }} }} }} }}"""
        return self(document, name=agent)["reflections"]["nodes"]

    def set_limit(self, name, maximum, unit=None, agent=None):
        document = (
            "mutation($agent: String, $limit: LimitInput!) { limitSet(agent: $agent, limit: $limit) { maximum } }"
        )
        return self(document, agent=agent, limit={"name": name, "maximum": maximum, "unit": unit})

    def erase_scope(self, scope, agent=None, dry_run=False):
        document = """mutation($agent: String, $scope: String!, $dry: Boolean!) {
            scopeErase(agent: $agent, scope: $scope, dryRun: $dry) { notes experience } }"""
        return self(document, agent=agent, scope=scope, dry=dry_run)

    def move(self, tag, scope, agent=None, dry_run=False):
        document = """mutation($agent: String, $tag: String!, $scope: String!, $dry: Boolean!) {
            notesMove(agent: $agent, tag: $tag, scope: $scope, dryRun: $dry) }"""
        return self(document, agent=agent, tag=tag, scope=scope, dry=dry_run)

    def new_key(self, role, agent=None, scope=None, may_erase=False):
        """A client with a new key."""
        document = """mutation($role: Role!, $agent: String, $scope: String, $erase: Boolean!) {
            apiKeyCreate(name: "test", role: $role, agent: $agent, scope: $scope, mayErase: $erase) { secret } }"""
        return Api(self.http, self(document, role=role, agent=agent, scope=scope, erase=may_erase)["secret"])

    def new_agent(self, name):
        """Creates an agent, and returns a client with its key."""
        return self.new_key(
            "AGENT", self("mutation($name: String!) { agentCreate(name: $name) { name } }", name=name)["name"]
        )

    def revoke(self, other):
        return self("mutation($id: ID!) { apiKeyRevoke(id: $id) { revokedAt } }", id=other("{ viewer { id } }")["id"])

    def tool(self, name, **arguments):
        """The text that an MCP tool returns."""
        call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}}
        headers = {**self.headers, "Accept": "application/json, text/event-stream"}
        return self.http.post("/mcp", json=call, headers=headers).json()["result"]["content"][0]["text"]

    def command(self, *words):
        """All that an `elysium` command prints."""
        variables = {"ELYSIUM_URL": str(self.http.base_url), "ELYSIUM_KEY": self.key}
        result = CliRunner().invoke(main, words, env=variables | dict.fromkeys(["ELYSIUM_AGENT", "ELYSIUM_SCOPE"]))
        assert result.exit_code == 0, result.output
        return result.output

    @contextmanager
    def socket(self, protocol="graphql-transport-ws", **options):
        """An open websocket that has sent its key."""
        url = str(self.http.base_url.copy_with(scheme="ws", path="/graphql"))
        with connect(url, subprotocols=[protocol], proxy=None, max_size=None, close_timeout=1, **options) as socket:
            socket.send(json.dumps({"type": "connection_init", "payload": self.headers}))
            yield socket

    @contextmanager
    def subscribe(self, document, /, protocol="graphql-transport-ws", **variables):
        """Yields a function that returns the next event's value, raises `Refused`, or returns None at the end.

        `protocol` may also be "graphql-ws" or "sse".
        """
        payload = {"query": document, "variables": variables}
        if protocol == "sse":
            headers = {**self.headers, "Accept": "text/event-stream"}
            with self.http.stream("POST", "/graphql", json=payload, headers=headers) as response:
                events = (line[5:].strip() for line in response.iter_lines() if line.startswith("data:"))
                yield lambda: _value(json.loads(next(events) or "null"))
            return
        with self.socket(protocol) as socket:
            assert json.loads(socket.recv(WAIT))["type"] == "connection_ack"
            socket.send(
                json.dumps(
                    {"id": "1", "type": "start" if protocol == "graphql-ws" else "subscribe", "payload": payload}
                )
            )
            yield lambda: receive(socket)


class Refused(Exception):
    def __init__(self, error):
        super().__init__(error)
        self.message = error["message"]
        self.extensions = error["extensions"]
        self.code = self.extensions["code"]
        self.field = self.extensions.get("field")


@contextmanager
def refused(code, field=None, saying=""):
    """Asserts that the block is refused with this code, naming this field, in a message that holds `saying`."""
    try:
        yield
    except Refused as refusal:
        assert refusal.code == code, refusal
        assert field in (None, refusal.field), refusal
        assert saying in refusal.message, refusal
    else:
        raise AssertionError(f"not refused with {code}")


def receive(socket):
    message = json.loads(socket.recv(WAIT))
    payload = message.get("payload")
    if message["type"] == "error":
        raise Refused(payload[0] if isinstance(payload, list) else payload)
    return _value(payload)


def ids(rows):
    return [row["id"] for row in rows]


def texts(rows):
    return [row["text"] for row in rows]


def _value(result):
    if result and result.get("errors"):
        raise Refused(result["errors"][0])
    return result and next(iter(result["data"].values()))


def assert_tags_list_their_notes(client):
    """A list by tag reads a derived table, which must agree with the notes in every order."""
    document = """query($tags: [String!], $statuses: [NoteStatus!]!, $order: NoteOrder!) {
        notes(first: 100, orderBy: $order, filter: {tags: $tags, statuses: $statuses}) { nodes { id tags } } }"""
    checked = 0
    for order, statuses in (("NEWEST", ["OPEN", "KEPT", "BROKEN"]), ("STRONGEST", ["OPEN", "ARCHIVED"])):
        notes = client(document, order=order, statuses=statuses)["nodes"]
        for tag in {tag for note in notes for tag in note["tags"]}:
            listed = client(document, order=order, statuses=statuses, tags=[tag])["nodes"]
            assert listed == [note for note in notes if tag in note["tags"]]
            checked += 1
    assert checked
