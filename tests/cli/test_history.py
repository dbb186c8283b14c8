def test_a_note_has_a_history_and_the_past_can_be_searched(elysium, operator, clock):
    id = operator.save("Oak comes from Alder", createdAt="2026-01-10")["id"]
    operator.update(id, text="Oak comes from Birch")
    heading, old, new = elysium("history", id).stdout.splitlines()
    assert (heading.split()[:2], old[-5:], new[-5:]) == (["VERSION", "SINCE"], "Alder", "Birch")
    assert [version["until"] for version in elysium.json("history", id)] == [clock.ago(), None]
    assert "no note" in elysium("history", "999999", code=5).stderr
    for command in (["notes"], ["search", "oak"]):
        assert elysium(*command, "--as-of", "2026-02-01").stdout.endswith("Oak comes from Alder\n")
    assert "--as-of" in elysium("notes", "--as-of", "then", code=2).stderr


def test_a_promise_for_today_is_overdue_when_the_agents_day_ends(elysium, clock):
    assert elysium.json("remember", "Call Ilse", "--due", "2026-03-02")["note"]["dueDate"] == "2026-03-02"
    clock.advance(hours=7)
    assert " 2026-03-02  3 " in elysium("promises").stdout
    assert "Asia/Tokyo" in elysium("agents", "set", "default", "--time-zone", "Asia/Tokyo").stdout
    assert " 2026-03-02 overdue " in elysium("promises").stdout
    assert "IANA" in elysium("agents", "set", "default", "--time-zone", "Tokyo", code=2).stderr


def test_a_time_without_an_offset_is_the_agents(elysium):
    elysium("agents", "set", "default", "--time-zone", "America/Los_Angeles")
    note = elysium.json("remember", "Call Ilse", "--due", "2026-03-24T15:00", "--learned", "2026-02-01")["note"]
    assert (note["dueAt"], note["createdAt"]) == ("2026-03-24T22:00:00+00:00", "2026-02-01T08:00:00+00:00")
    assert [len(elysium.json("notes", "--before", f"2026-02-01T{time}")) for time in ("00:00", "00:01")] == [0, 1]
