"""Operations that several of these tests send."""


def listed(client, all_scopes=False, **filter):
    """The texts of the notes that pass the filter, the oldest first."""
    document = """query($scope: String, $all: Boolean!, $filter: NoteFilter) {
        notes(scope: $scope, allScopes: $all, filter: $filter, orderBy: OLDEST, first: 100) {
            totalCount nodes { text } } }"""
    page = client(document, all=all_scopes, filter=filter)
    assert page["totalCount"] == len(page["nodes"])
    return [note["text"] for note in page["nodes"]]


def save(client, text, key, kind="WORLDVIEW", **fields):
    """Saves a note with a `key`, and returns its id."""
    return client.save_all([{"text": text, "key": key, **fields}], kind)[0]


def learn(client, text, claim=None, **fields):
    """Returns the lesson."""
    document = """mutation($scope: String, $claim: ID, $lesson: LessonInput!) {
        lessonSave(scope: $scope, claim: $claim, lesson: $lesson) { note { id text scope evidence { id } } } }"""
    return client(document, claim=claim, lesson={"text": text, **fields})["note"]


def book(client):
    """Each lesson's scope, by its text."""
    return {lesson["text"]: lesson["scope"] for lesson in client("{ lessons(allScopes: true) { text scope } }")}


def scope_names(client):
    return [scope["name"] for scope in client("{ agent { scopes { nodes { name } } } }")["scopes"]["nodes"]]


def export(client):
    document = "query($scope: String, $after: String) { memoryExport(scope: $scope, after: $after) { records next } }"
    pages = [client(document)]
    while pages[-1]["next"]:
        pages.append(client(document, after=pages[-1]["next"]))
    return [record for page in pages for record in page["records"]]


def load(client, records, dry_run=False):
    """Returns the counts that are not 0."""
    document = """mutation($scope: String, $records: [JSON!]!, $dry: Boolean!) {
        memoryImport(scope: $scope, records: $records, dryRun: $dry) {
            notes experience reflections known skippedReflections archivedLessons looseLinks } }"""
    return {name: count for name, count in client(document, records=records, dry=dry_run).items() if count}


def note_record(text, kind="IDEA", **fields):
    return {"type": "note", "kind": kind, "text": text, **fields}


def ranked(client, query, all_scopes=False):
    """The text and the relevance of each hit."""
    document = """query($scope: String, $all: Boolean!, $query: String!) {
        search(scope: $scope, allScopes: $all, query: $query, first: 100) {
            degraded hits { relevance note { text } } } }"""
    found = client(document, all=all_scopes, query=query)
    assert not found["degraded"]
    return [(hit["note"]["text"], hit["relevance"]) for hit in found["hits"]]


def audiences(client):
    """By each unarchived note's text: its scope's name, "shared" or "private"."""
    notes = client("{ notes(allScopes: true, first: 100) { nodes { text scope shared } } }")["nodes"]
    return {note["text"]: note["scope"] or ("shared" if note["shared"] else "private") for note in notes}


def reflect(operator, *lessons, scope=None, closing=""):
    """Carries out the agent's reflection, or a scope's, and returns the ids of its lessons."""
    client = operator.scoped(scope)
    client.request()
    return [lesson["id"] for lesson in operator.complete(client.claim(), *lessons, closing=closing)["lessons"]]
