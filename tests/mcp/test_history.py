from tests.support.history import set_zone


def test_recall_goes_back_in_time_and_shows_earlier_versions(tools, clock):
    id = tools.id("remember", text="Oak comes from Alder")
    clock.advance(days=5)
    tools("update_note", id=id, text="Oak comes from Birch")
    for query in ("oak", None):
        assert tools("recall", query=query, as_of="2026-03-03").endswith('"Oak comes from Alder"')
        assert tools("recall", query=query, as_of="").endswith('"Oak comes from Birch"')
        lines = tools("recall", query=query, history=True).splitlines()
        assert lines[1:] == ['  - [2026-03-02 to 2026-03-07, open] "Oak comes from Alder"']


def test_notes_are_dated_in_the_agents_time_zone(operator, tools):
    set_zone(operator, "Pacific/Honolulu")
    assert "2026-03-01, due 2026-03-01]" in tools("remember", text="Call Sam", due_at="2026-03-01")
    assert "OVERDUE since 2026-03-01 22:00 HST]" in tools("remember", text="Pay the rent", due_at="2026-03-02T08:00Z")
