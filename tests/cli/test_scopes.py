import pytest

from tests.support.api import texts


@pytest.fixture
def users(elysium):
    elysium("remember", "Parcels leave at noon")
    for name in ("ann", "bob"):
        elysium("remember", f"Send {name} a parcel", "--kind", "promise", "--scope", f"user:{name}")
        elysium("remember", f"Ring {name} about a parcel", "--kind", "lesson", ELYSIUM_SCOPE=f"user:{name}")


@pytest.mark.parametrize("words", [("notes",), ("search", "parcel"), ("promises",), ("lessons",)])
def test_lists_follow_the_flag_the_variable_or_all_scopes(elysium, users, words):
    own = elysium(*words, "--scope", "user:ann", ELYSIUM_SCOPE="user:bob")
    assert "user:ann" in own.stdout and "bob" not in own.output and "Scopes hold" not in own.stderr
    assert elysium(*words, ELYSIUM_SCOPE="user:ann").stdout == own.stdout
    shared = elysium(*words)
    assert "AUDIENCE" not in shared.stdout and "user:" not in shared.stdout
    assert ("Scopes hold 2 more" in shared.stderr) == (words[0] in ("promises", "lessons"))
    assert "user:bob" in elysium(*words, "--all-scopes", ELYSIUM_SCOPE="user:ann").stdout
    assert "either" in elysium(*words, "--all-scopes", "--scope", "user:ann", code=2).stderr


def test_ids_and_briefings_stay_in_the_scope(elysium, users, operator):
    [promise] = elysium.json("promises", "--scope", "user:bob")
    for words in (("show",), ("erase", "--yes"), ("mark",)):
        elysium(*words, promise["id"], *(["kept"] if words == ("mark",) else []), code=5, ELYSIUM_SCOPE="user:ann")
    assert "user:bob" in elysium("show", promise["id"]).stdout
    briefing = elysium("briefing", "--think", "A parcel", "--scope", "user:ann").stdout
    assert "Send ann" in briefing and "bob" not in briefing
    assert elysium.json("status", "--scope", "user:ann")["agent"]["nextReflection"]["newThoughts"] == 1


def test_a_scope_has_reflections_of_its_own(elysium, users, operator):
    [lesson] = elysium.json("reflect", "--lesson", "Be on time", "--scope", "user:ann")["lessons"]
    assert (lesson["scope"], operator.lessons()) == ("user:ann", [])
    assert elysium.json("reflections") == elysium.json("reflections", "--scope", "user:bob") == []
    assert "user:ann" in elysium("reflections", "--all-scopes").stdout
    changed = elysium.json("agents", "set", "default", "--no-scopes-reflect", "--trusts-scopes")
    assert (changed["scopesReflect"], changed["trustsScopes"]) == (False, True)


def test_lessons_wait_until_they_are_shared(elysium, users):
    def read_by_bob():
        return set(texts(elysium.json("lessons", "--scope", "user:bob"))) - {"Ring bob about a parcel"}

    first, *_ = elysium.json("reflect", "--lesson", "Ask Ann twice", "--lesson", "Pack well", "--lesson", "Weigh it")[
        "lessons"
    ]
    listed = elysium("lessons")
    assert "3 lessons wait" in listed.stderr and listed.stdout.count(" private ") == 3
    assert "3 lessons wait" in elysium("status").stdout and elysium.json("status")["waitingLessons"] == 3
    assert "wait" not in elysium("lessons", "--scope", "user:bob").output and read_by_bob() == set()
    for words in ([], [first["id"], "--all"], ["--all", "--text", "All"]):
        elysium("lessons", "share", *words, code=2)
    elysium("lessons", "share", first["id"], "999999", code=5)
    assert read_by_bob() == set()

    assert elysium("lessons", "share", first["id"], "--text", "Ask twice").stdout.endswith(": Ask twice\n")
    assert read_by_bob() == {"Ask twice"} and "2 lessons wait" in elysium("lessons").stderr
    assert len(elysium.json("lessons", "share", "--all")) == 2
    assert read_by_bob() == {"Ask twice", "Pack well", "Weigh it"}
    assert "to be shared" not in elysium("lessons").output + elysium("status").output


def test_a_private_note_is_marked_where_there_are_scopes_and_any_note_can_be_shared(elysium, operator):
    private = elysium.json("remember", "The safe opens at nine", "--private")["note"]["id"]
    elysium("remember", "The shop opens at ten")
    assert "AUDIENCE" not in elysium("notes").stdout
    scoped = elysium.json("remember", "The gate opens at six", "--scope", "ann")["note"]["id"]
    rows = elysium("notes", "--all-scopes").stdout.splitlines()
    assert [row.split()[1] for row in rows] == ["AUDIENCE", "scope", "shared", "private"]
    assert "private" in elysium("show", private).stdout and "private" in elysium("search", "safe").stdout
    assert texts(elysium.json("notes", "--private")) == ["The safe opens at nine"]
    assert texts(elysium.json("notes", "--shared")) == texts(elysium.json("notes", "--scope", "bob"))
    elysium("share", private, scoped)
    assert len(elysium.json("notes", "--scope", "bob")) == 3


def test_erasing_a_scope_lists_the_lessons_that_go_and_those_to_review(elysium, operator):
    moves = {name: operator.scoped(name).record(f"Rang {name}", "MOVE", succeeded=False) for name in ("ann", "bob")}
    operator.request()
    lessons = [{"text": f"Write to {name} first", "evidence": [move]} for name, move in moves.items()]
    gone, kept = (one["id"] for one in operator.complete(operator.claim(), *lessons)["lessons"])
    assert "1 derived lesson" in elysium("scopes", "erase", "ann", code=2).stderr
    for flag, done in (("--dry-run", "Would erase"), ("--yes", "Erased")):
        assert elysium("scopes", "erase", "ann", flag).stdout.splitlines()[1:] == [
            f"{done} lesson {gone}: Write to ann first",
            f"Review lesson {kept}, which stays: Write to bob first",
        ]
    assert texts(operator.lessons()) == ["Write to bob first"]


@pytest.mark.parametrize("words", [("remember", "Private"), ("export",), ("mcp",), ("keys", "create", "browser")])
@pytest.mark.parametrize("name", ["", " ", "a\nb"])
def test_a_blank_scope_never_means_shared(elysium, operator, words, name):
    assert "ELYSIUM_SCOPE" in elysium(*words, code=2, ELYSIUM_SCOPE=name).stderr
    assert "--scope" in elysium(*words, "--scope", name, code=2).stderr
    assert operator.count() == 0


def test_note_keys_and_filters(elysium):
    elysium("remember", "Lives in Lyon", "--note-key", "home")
    assert "Archived" in elysium("remember", "Lives in Porto", "--note-key", "home", "--tag", "Address").stdout
    elysium("remember", "Likes tea", "--tag", "food", "--metadata", '{"crm": 7, "tier": "gold"}')
    assert texts(elysium.json("notes", "--note-key", "home")) == ["Lives in Porto"]
    assert texts(elysium.json("notes", "--metadata", '{"crm": 7}')) == ["Likes tea"]
    either = ("notes", "--any-tag", "address", "--any-tag", "food")
    assert [len(elysium.json(*either, *flag)) for flag in ((), ("--ignore-tag-case",))] == [1, 2]
    assert "--note-key" in elysium("remember", "Lives in Oslo", "--key", "home", code=4).stderr


def test_scopes_are_listed_filled_and_erased(elysium, users, operator):
    operator.save_all({"text": f"Fact {n}", "tags": ["cleo"]} for n in range(2))
    move = ("scopes", "move", "team:cleo", "--tag", "cleo")
    assert elysium(*move, "--dry-run").stdout == "Would move 2 notes into the scope team:cleo.\n"
    assert "--yes" in elysium(*move, code=2).stderr and operator.count() == 3
    assert elysium.json(*move, "--yes") == {"dryRun": False, "notes": 2}
    listed = [(one["name"], one["noteCount"], one["openPromiseCount"]) for one in elysium.json("scopes")]
    assert listed == [("team:cleo", 2, 0), ("user:ann", 2, 1), ("user:bob", 2, 1)]
    first = elysium("scopes", "--starting-with", "user:", "--limit", 1)
    assert first.stdout.split()[-1] == "user:ann" and "--limit 0" in first.stderr

    erase = ("scopes", "erase", "user:ann")
    assert elysium.json(*erase, "--dry-run") == {
        "dryRun": True,
        "existed": True,
        "notes": 2,
        "experience": 0,
        "messages": 0,
        "lessonsErased": [],
        "lessonsToReview": [],
    }
    assert "2 notes" in elysium(*erase, code=2).stderr
    elysium(*erase, "--yes", code=4, ELYSIUM_KEY=operator.new_key("AGENT").key)
    assert elysium(*erase, "--yes", ELYSIUM_SCOPE="user:bob").stdout.startswith("Erased 2 notes")
    assert [one["name"] for one in elysium.json("scopes")] == ["team:cleo", "user:bob"]
    for flag in ("--yes", "--dry-run"):
        missing = elysium(*erase, flag, code=5)
        assert "no such scope" in missing.stderr and not missing.stdout


def test_a_bound_key_comes_with_a_warning_and_may_erase_its_scope(elysium, users):
    made = elysium("keys", "create", "browser", "--scope", "user:ann", "--may-erase")
    assert "reads all the agent's shared notes" in made.stderr and "user:ann, which may erase" in made.stderr
    assert "user:ann  yes" in elysium("keys").stdout
    assert "Warning" not in elysium("keys", "create", "backend").stderr
    assert elysium.json("keys", "create", "phone", ELYSIUM_SCOPE="user:bob")["apiKey"]["scope"] == "user:bob"
    elysium("keys", "create", "wide", "--role", "operator", code=2, ELYSIUM_SCOPE="user:bob")

    key = {"ELYSIUM_KEY": made.stdout.strip()}
    assert "bob" not in elysium("notes", "--all-scopes", **key).output + elysium("promises", **key).output
    elysium("scopes", "erase", "user:bob", "--yes", code=4, **key)
    elysium("scopes", "erase", "user:ann", "--yes", **key)
    elysium("notes", code=4, **key)
