"""Operations for the tests of history and time zones."""

from tests.support.api import NOTE, texts

VERSION = "version text status importance tags metadata dueAt dueDate since until estimated"
ALL = ["OPEN", "KEPT", "BROKEN", "ARCHIVED"]


def history(api, id, **paging):
    document = f"""query($id: ID!, $last: Int! = 100, $before: Int) {{
        note(id: $id) {{ history(last: $last, before: $before) {{ {VERSION} }} }} }}"""
    return api(document, id=id, **paging)["history"]


def histories(api, scope=None):
    """The history of every note, which does not depend on ids."""
    document = f"""query($statuses: [NoteStatus!]!, $scope: String) {{
        notes(first: 100, orderBy: OLDEST, scope: $scope, filter: {{statuses: $statuses}}) {{
            nodes {{ history {{ {VERSION} }} }} }} }}"""
    return [note["history"] for note in api(document, statuses=ALL, scope=scope)["nodes"]]


def notes_at(api, moment, order="OLDEST", first=100, all_scopes=False, **filter):
    """All the pages of a list, which must agree with its count."""
    document = f"""query($at: DateTime, $order: NoteOrder!, $first: Int!, $after: String, $filter: NoteFilter,
        $scope: String, $all: Boolean!) {{
        notes(asOf: $at, orderBy: $order, first: $first, after: $after, filter: $filter, scope: $scope,
            allScopes: $all) {{
            totalCount pageInfo {{ hasNextPage endCursor }} nodes {{ {NOTE} overdue dueDate }} }} }}"""
    found, after = [], None
    while True:
        page = api(document, at=moment, order=order, first=first, after=after, filter=filter, all=all_scopes)
        found += page["nodes"]
        if not page["pageInfo"]["hasNextPage"]:
            assert page["totalCount"] == len(found)
            return found
        after = page["pageInfo"]["endCursor"]


def texts_at(api, moment, **options):
    return texts(notes_at(api, moment, **options))


def set_zone(operator, zone, agent="default"):
    document = "mutation($name: String!, $zone: String) { agentUpdate(name: $name, timeZone: $zone) { timeZone } }"
    return operator(document, name=agent, zone=zone)["timeZone"]
