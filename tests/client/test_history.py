from datetime import UTC, date, datetime

from elysium_client._api import bounds


def test_history_is_read_whole_and_lists_go_back_in_time(memory, clock, monkeypatch):
    monkeypatch.setattr(bounds, "PAGE", 2)
    id = memory.remember("Oak from Alder").note.id
    for supplier in ("Birch", "Cedar", "Dale"):
        clock.advance(days=1)
        memory.update(id, text=f"Oak from {supplier}")
    versions = memory.history(id)
    assert [version.text[9:] for version in versions] == ["Alder", "Birch", "Cedar", "Dale"]
    assert (versions[-1].since, versions[-1].until) == (clock.now, None)
    assert memory.history("999999") == []
    assert [note.text for note in memory.notes(as_of=date(2026, 3, 3))] == ["Oak from Birch"]


def test_a_due_date_ends_in_the_agents_time_zone(admin, memory):
    assert admin.update_agent("default", time_zone="Asia/Tokyo").time_zone == "Asia/Tokyo"
    promise = memory.remember("Call Ilse", "PROMISE", due_at=date(2026, 3, 2)).note
    assert (promise.due_date, promise.overdue) == (date(2026, 3, 2), False)
    assert promise.overdue_at == datetime(2026, 3, 2, 15, tzinfo=UTC)
