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


def test_a_time_without_an_offset_is_the_agents(operator, agent, tools):
    set_zone(operator, "America/Los_Angeles")
    id = tools.id("remember", text="Call Sam", kind="promise", due_at="2026-03-05T15:00")
    assert agent.note(id)["dueAt"] == "2026-03-05T23:00:00+00:00"
    assert "due 2026-03-06 15:00 PST]" in tools("update_note", id=id, due_at="2026-03-06 15:00")
