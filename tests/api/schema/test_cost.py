from tests.support.api import NOTE, refused


def test_ordinary_queries_are_within_the_cost(operator):
    whole = f"fragment Whole on Note {{ __typename {NOTE} }}"
    for document in [
        "{ promises { ...Whole supersedes { id text } evidence { id text result } } }",
        "{ briefing { openPromises { ...Whole } lessons { ...Whole } memories { ...Whole } } }",
        "{ notes(first: 100) { edges { cursor node { ...Whole supersedes { id text } agent { name } } } } }",
        "{ agents(first: 100) { nodes { reflections { nodes { experience { totalCount } } } } } lessons { ...Whole } }",
    ]:
        assert "errors" not in operator.post(f"{document} {whole}").json(), document
    document = """mutation($notes: [NoteInput!]!) {
        notesSave(notes: $notes) { note { ...Whole } archived { ...Whole } similar { ...Whole } } }"""
    with refused("INVALID", "text"):
        operator(f"{document} {whole}", notes=[{"kind": "IDEA", "text": ""}] * 1000)


def test_work_cannot_be_multiplied(operator):
    def repeated(field, times):
        return " ".join(f"a{n}: {field}" for n in range(times))

    for document in [
        f"{{ __schema {{ types {{ {repeated('name', 100)} }} }} }}",
        f"{{ {repeated('__schema { types { name } }', 5)} }}",
        f"{{ {repeated('notes { totalCount }', 101)} }}",
        "{ lessons { supersedes { supersededBy { supersedes { supersededBy { id } } } } } }",
    ]:
        with refused("LIMIT_EXCEEDED", saying="cost"):
            operator(document)


def test_an_answer_of_the_same_long_texts_over_and_over_is_refused(operator):
    operator.save_all([f"Note {n}" for n in range(100)])
    for _ in range(11):
        operator.record("x" * 32_000, result="y" * 32_000)
    with refused("LIMIT_EXCEEDED", saying="32 MiB"):
        operator("{ notes(first: 100) { nodes { agent { experience { nodes { text result } } } } } }")


def test_a_bad_size_below_a_mutation_is_refused_before_the_write(operator):
    operator.request()
    with refused("INVALID", "maxCharacters"):
        operator("mutation { reflectionClaim { id prompt(maxCharacters: 5) } }")
    with refused("INVALID", "first"):
        operator("""mutation { noteSave(note: {kind: IDEA, text: "x"}) {
            note { agent { experience(first: 200) { totalCount } } } } }""")
    assert operator.count() == 0
    assert operator.claim()


def test_the_size_of_an_answer_counts_its_aliases(operator):
    operator.save_all([f"Note {n}" for n in range(100)])
    with refused("LIMIT_EXCEEDED", saying="32 MiB"):
        operator(f"{{ notes(first: 100) {{ nodes {{ {'a' * 700_000}: id }} }} }}")
