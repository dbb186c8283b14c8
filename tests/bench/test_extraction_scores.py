from bench.extraction import read_chats


def note(text, kind="PERSON", status="OPEN", due=None, extracted=True):
    return {"text": text, "kind": kind, "status": status, "dueAt": due, "extracted": extracted}


def test_facts_and_promises_are_found_missed_or_invented():
    notes = [
        note("Order 5512 has a cracked screen."),
        note("Omar owns a yacht."),
        note("Call the warehouse.", "PROMISE", due="2026-03-03T00:00:00+00:00"),
        note("Refund Omar.", "PROMISE"),
    ]
    rows = "facts found, facts missed, facts invented, promises found, promises with the right date, promises invented"
    assert +read_chats()["callback"].score(notes) == dict.fromkeys(rows.split(", "), 1)


def test_a_known_note_must_change_only_as_expected():
    chat = read_chats()["new-job"]
    notes = [note(known["text"], status="ARCHIVED", extracted=False) for known in chat.known]
    assert +chat.score(notes) == {"facts missed": 1, "changes made": 1, "wrong changes": 1}
