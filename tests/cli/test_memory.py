from datetime import UTC, datetime, timedelta

import pytest

from tests.support.api import ids, texts


def test_remember_and_search_need_no_flags(elysium):
    said = elysium("remember", "Invoices go to Priya").stdout
    [id] = ids(elysium.json("notes"))
    assert said == f"Saved worldview {id}.\n"
    assert elysium("remember", "Invoices", "go", "to", "Priya").stdout == f"Reinforced worldview {id}.\n"
    result = elysium.json("search", "who gets an invoice?")
    assert result["degraded"] is False
    assert result["hits"][0]["note"]["text"] == "Invoices go to Priya"
    heading, first = elysium("search", "-", stdin="invoice\n").stdout.splitlines()
    assert heading.split() == ["ID", "KIND", "IMP", "DATE", "TEXT"]
    assert first.endswith("  Invoices go to Priya")
    nothing = elysium("search", "--", "-zebra")
    assert (nothing.stdout, nothing.stderr) == ("", "Nothing stored bears on that.\n")
    assert f"Similar to {id}: Invoices go to Priya" in elysium("remember", "Invoices go to Priya now").stdout


def test_search_can_say_why_a_note_matched(elysium):
    elysium("remember", "Invoices go to Priya")
    assert elysium.json("search", "Priya")["hits"][0]["why"] == ["has Priya"]
    assert "  has Priya  " in elysium("search", "--why", "Priya").stdout


def test_every_field_of_a_note_can_be_given(elysium, operator):
    old = operator.save("Dana works at Acme", "PERSON")["id"]
    flags = ["-k", "Person", "-i", 5, "-t", "a", "-t", "b", "--supersedes", old, "--metadata", '{"crm_id": 7}']
    dates = ["--learned", "2026-01-02T09:00+09:00", "--due", "2026-06-01T00:00Z"]
    saved = elysium.json("remember", "-", *flags, *dates, stdin="\ufeffDana works\nat Birch ☕\n".encode())
    note = saved["note"]
    assert (note["text"], note["kind"], note["importance"]) == ("Dana works\nat Birch ☕", "PERSON", 5)
    assert (note["tags"], note["metadata"]) == (["a", "b"], {"crm_id": 7})
    assert (note["createdAt"], note["dueAt"]) == ("2026-01-02T00:00:00+00:00", "2026-06-01T00:00:00+00:00")
    assert texts(saved["archived"]) == ["Dana works at Acme"]
    assert elysium.json("show", note["id"]) == note
    assert elysium("show", note["id"]).stdout.endswith("\nDana works\nat Birch ☕\n")
    assert f"Superseded by  {note['id']}" in elysium("show", old).stdout


def test_bad_input_is_named_and_saves_nothing(elysium, operator):
    for words, stdin, naming in [
        (["x", "--importance", 6], None, "--importance"),
        (["x", "--kind", "gossip"], None, "--kind"),
        (["x", "--due", "soon"], None, "--due"),
        (["x", "--due", "9" * 30 + "d"], None, "--due"),
        (["x", "--metadata", "{"], None, "--metadata"),
        (["x", "--metadata", "NaN"], None, "JSON"),
        (["half \udcff"], None, "text"),
        (["-"], "", "text"),
        (["-"], b"\xff\xfe", "UTF-8"),
        (["-"], "x" * 2_000_000, "import"),
    ]:
        assert naming in elysium("remember", *words, stdin=stdin, code=2).stderr
    assert operator.count() == 0


def test_a_promise_is_made_kept_broken_archived_and_restored(elysium, operator):
    soon = elysium.json("remember", "Call Ilse", "--due", "3d")["note"]
    assert timedelta(days=2) < datetime.fromisoformat(soon["dueAt"]) - datetime.now(UTC) <= timedelta(days=3)
    late = operator.save("Send the guide", "PROMISE", dueAt="2020-01-01")["id"]
    _, first, second = elysium("promises").stdout.splitlines()
    assert ("overdue" in first, "overdue" in second) == (True, False)
    assert elysium("mark", soon["id"], "kept").stdout == f"Promise {soon['id']} is now kept: Call Ilse\n"
    assert elysium.json("mark", late, "broken")["status"] == "BROKEN"
    assert elysium.json("promises") == []
    elysium("mark", late, "archived")
    assert texts(elysium.json("notes")) == ["Call Ilse"]
    assert "promise (archived)" in elysium("notes", "--status", "archived").stdout
    elysium("mark", late, "open")
    assert texts(elysium.json("promises")) == ["Send the guide"]


@pytest.mark.slow
def test_notes_are_filtered_and_a_cut_list_says_so(elysium, operator, clock):
    operator.save_all([{"text": f"Note {n}", "createdAt": clock.ago(days=n)} for n in range(120)])
    operator.save("Tagged", "IDEA", tags=["x"], importance=5)
    assert "--limit 0" in elysium("notes").stderr
    assert len(elysium.json("notes", "--limit", 0)) == 121
    assert texts(elysium.json("notes", "--order", "oldest", "-n", 1)) == ["Note 119"]
    assert texts(elysium.json("notes", "--since", clock.ago(days=2), "--before", clock.ago(days=1))) == ["Note 2"]
    for flags in (["-k", "idea"], ["-t", "x"], ["--min-importance", 4]):
        assert texts(elysium.json("notes", *flags)) == ["Tagged"]


def test_lessons_are_rated_and_open_a_briefing(elysium, operator):
    _, second = operator.save_all(["Quote late.", "Check the stock first."], "LESSON")
    assert "1 helpful, 0 harmful" in elysium("rate", second, "helpful").stdout
    assert elysium("lessons").stdout.splitlines()[1].split(None, 4) == [
        second,
        "4.00",
        "3",
        "+1",
        "-0  Check the stock first.",
    ]
    assert elysium.json("rate", second, "harmful")["harmful"] == 1
    assert elysium("briefing").stdout.strip() == operator.briefing()["text"].strip()
    assert (
        texts(elysium.json("briefing", "-", "--think", stdin="Is it in stock?")["lessons"])[0]
        == "Check the stock first."
    )
    assert elysium.json("status")["agent"]["nextReflection"]["newThoughts"] == 1


def test_erasing_must_be_confirmed(elysium, operator):
    id = operator.save("Private")["id"]
    assert "--yes" in elysium("erase", id, code=2).stderr
    assert operator.note(id)
    elysium("erase", id, "--yes")
    assert operator.note(id) is None
    elysium("show", id, code=5)


def test_stored_text_stays_text(elysium, operator):
    text = "refund [bold red]x[/] :smile: \x1b[2J\x1b]0;title\x07 \x9b31m \u202eevil\rover\nnext"
    id = operator.save(text, "LESSON", tags=[text[:40]], metadata=text)["id"]
    operator.save(text, "PROMISE")
    for words in (["search", "refund"], ["notes"], ["lessons"], ["promises"], ["briefing"], ["show", id]):
        shown = elysium(*words).stdout
        assert not set(shown + elysium(*words, "--json").stdout) & set("\x1b\x07\x9b\u202e\r"), words
        assert "[bold red]x[/] :smile:" in shown
    assert len(elysium("notes").stdout.splitlines()) == 3
    assert elysium.json("show", id)["text"] == text
