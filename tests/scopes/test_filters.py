"""The filters by key, by any of several tags and by metadata. A list and a search must agree on each."""

import pytest

from tests.scopes.calls import listed
from tests.support.api import refused

NOTES = {
    "a": {"tags": ["Work", "urgent"], "key": "one", "metadata": {"app": "mail", "n": 1, "deep": {"x": [1, 2], "y": 2}}},
    "b": {"tags": ["work"], "key": "One", "metadata": {"app": "Mail", "n": True, "gone": None}, "importance": 5},
    "c": {"tags": ["Straße", "50%"], "metadata": {"app": "mail", "n": "1"}, "kind": "IDEA"},
    "d": {"metadata": ["app", "mail"]},
    "e": {},
}
CASES = [
    ({"tags": ["work"]}, "b"),
    ({"tags": ["work"], "ignoreTagCase": True}, "ab"),
    ({"tags": ["WORK", "Urgent"], "ignoreTagCase": True}, "a"),
    ({"anyTags": ["work", "urgent"]}, "ab"),
    ({"anyTags": ["STRASSE", "none"], "ignoreTagCase": True}, "c"),
    ({"anyTags": ["%", "wor"]}, ""),
    ({"anyTags": []}, ""),
    ({"anyTags": ["urgent", "50%"], "tags": ["Work"]}, "a"),
    ({"anyTags": ["urgent"], "tags": ["Work", "urgent"], "metadata": {"n": 1}}, "a"),
    ({"key": "one"}, "a"),
    ({"key": "on%"}, ""),
    ({"key": "One", "tags": ["work"], "minImportance": 4}, "b"),
    ({"key": "One", "kinds": ["IDEA"]}, ""),
    ({"key": "one", "statuses": []}, ""),
    ({"metadata": {"app": "mail"}}, "ac"),
    ({"metadata": {"app": "mail"}, "kinds": ["IDEA"]}, "c"),
    ({"metadata": {"app": "mail", "n": 1.0}}, "a"),
    ({"metadata": {"n": True}}, "b"),
    ({"metadata": {"gone": None}}, "b"),
    ({"metadata": {"deep": {"y": 2, "x": [1, 2]}}}, "a"),
    ({"metadata": {"deep": {"y": 2}}}, ""),
    ({"metadata": ["app", "mail"]}, "d"),
    ({"metadata": {}}, "abcde"),
]


def passing(client, **filter):
    found = listed(client, **filter)
    assert sorted(client.find("parcel", **filter)) == found
    return "".join(text[-1] for text in found)


@pytest.mark.slow
def test_each_filter(agent, ann, bob):
    bob.save_all([{"text": f"Another parcel {name}", **fields} for name, fields in NOTES.items()])
    for name, fields in NOTES.items():
        (agent if name in "bd" else ann).save_all([{"text": f"Parcel {name}", **fields}])
    assert [(filter, passing(ann, **filter)) for filter, _ in CASES] == CASES
    assert listed(agent, all_scopes=True, key="one") == ["Another parcel a", "Parcel a"]


def test_filters_follow_an_edit(ann):
    id = ann.save("Parcel a", tags=["Old"], metadata={"v": 1})["id"]
    old, new = ({"anyTags": [tag], "ignoreTagCase": True, "metadata": {"v": v}} for tag, v in (("old", 1), ("new", 2)))
    assert (passing(ann, **old), passing(ann, **new)) == ("a", "")
    ann.update(id, tags=["New"], metadata={"v": 2})
    assert (passing(ann, **old), passing(ann, **new)) == ("", "a")


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("anyTags", [str(n) for n in range(33)]),
        ("anyTags", [""]),
        ("metadata", {str(n): n for n in range(33)}),
        ("metadata", {"a": "x" * 20_000}),
        ("metadata", {"a": "\x00"}),
    ],
)
def test_a_bad_filter_is_refused(ann, field, value):
    with refused("INVALID", field):
        listed(ann, **{field: value})
