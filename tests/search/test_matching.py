"""What a query finds, and what it does not."""

import pytest

from tests.support.api import refused

pytestmark = pytest.mark.usefixtures("indexed")

OFFICE = [
    "Invoices go to Priya",
    "The staging server runs out of disk every Monday",
    "Sam is allergic to peanuts",
    "We met at the café by the station",
    "Refunds above 200 euros need a manager's approval",
    "The children bought a kite",
]


def test_sentences_typos_and_word_forms_find_their_note(api):
    api.save_all(OFFICE)
    for query in ("invocie", "hmm, who gets an invoice again?", "invoices", "INVOICE", "ｉｎｖｏｉｃｅ"):
        assert api.find(query)[:1] == [OFFICE[0]], query
    assert api.find("cafe")[:1] == api.find("cafe\u0301")[:1] == [OFFICE[3]]
    assert api.find("stagign")[:1] == [OFFICE[1]]
    assert api.find("What did the child buy?")[:1] == [OFFICE[5]]


def test_a_word_that_a_note_holds_is_not_taken_for_a_typo(operator):
    operator.save_all(["The price is fixed", "She spoke with pride"])
    assert operator.find("price") == ["The price is fixed"]


def test_numbers_match_exactly(api, clock):
    api.save("order 100235 was shipped", importance=5)
    assert api.find("order 100234") == api.find("100234") == []
    api.save("order 100234 was shipped", importance=1, createdAt=clock.ago(days=200))
    assert api.find("order 100234") == api.find("100,234") == ["order 100234 was shipped"]


def test_query_syntax_is_plain_text(api):
    api.save_all(OFFICE)
    for query in ("-refund", '"refund', "refund*", "refund\\", "(refund)"):
        assert api.find(query)[:1] == [OFFICE[4]], query
    for query in ("*", '"unclosed', "\\", "agent = 1 OR agent = 2", "\u200b"):
        assert api.find(query) == [], query


def test_stop_words_count_as_names_and_when_there_is_nothing_else(operator):
    operator.save_all(["To be or not to be", "Will owes us a drawing", "The laptop is with IT"])
    assert operator.find("to be or not") == ["To be or not to be"]
    assert operator.find("any word from Will?") == ["Will owes us a drawing"]
    assert operator.find("ask IT") == ["The laptop is with IT"]


def test_bad_input_is_refused_by_name(operator):
    for query in ("", " \n\t", "x" * 32_001, "a\x00b", "\ud83d"):
        with refused("INVALID", "query"):
            operator.search(query)
    for first in (0, 101):
        with refused("INVALID", "first"):
            operator.search("anything", first=first)


def test_other_scripts_are_found_and_kept_apart(api):
    notes = {
        "周五之前把报告发给小王": ["报告", "报告要发给谁？"],
        "我的猫喜欢吃鱼": ["猫"],
        "金曜日までに請求書を田中さんに送ります": ["請求書", "請求書はいつ送りますか"],
        "コーヒーメーカーが壊れています": ["コーヒー"],
        "금요일까지 보고서를 보내야 한다": ["보고서"],
        "ส่งรายงานให้สมชายภายในวันศุกร์": ["รายงาน"],
        "แมวของฉันต้องกินยา": ["ยา"],
        "Отправить отчёты Ивану до пятницы": ["отчет", "Кому отправить отчёт?"],
        "Кошка спит на диване": ["кошки"],
        "أرسل التقرير إلى أحمد قبل الجمعة": ["تقرير", "التَّقْرِير"],
        "शुक्रवार तक रिपोर्ट भेजनी है": ["रिपोर्ट"],
        "Die Größe der Lieferung für Søren": ["grosse", "soren"],
        "用Python写的脚本": ["python"],
    }
    assert len(set(api.save_all(list(notes)))) == len(notes)
    for text, queries in notes.items():
        for query in queries:
            assert api.find(query) == [text], query
    for query in ("明天的天气怎么样", "天気はどうですか", "Какая погода на улице?", "อากาศเป็นอย่างไร"):
        assert api.find(query) == [], query


def test_a_long_query_is_read_to_its_end_and_its_middle(api):
    api.save_all(OFFICE)
    filler = " ".join(f"matter{chr(97 + n % 26)}{chr(97 + n // 26 % 26)}" for n in range(1700))
    assert OFFICE[0] in api.find(f"{filler} and then Priya")
    assert OFFICE[0] in api.find(f"{filler} with Priya {filler}")


@pytest.mark.slow
@pytest.mark.with_model
def test_a_long_note_is_found_by_its_end(server):
    api = server.operator
    text = "The committee went over the budget line by line. " * 150 + "Our dog is terrified of thunder. " * 14
    api.save_all([text, *OFFICE])
    assert api.find("thunder") == api.find("Which animal is scared of storms?") == [text]


@pytest.mark.with_model
def test_meaning_finds_a_note_that_shares_no_word(server):
    server.operator.save_all([*OFFICE, "The flight to Tokyo leaves at six"])
    assert server.operator.find("When is my trip to Japan?")[0] == "The flight to Tokyo leaves at six"


@pytest.mark.parametrize("size", [0, 1, len(OFFICE)])
def test_a_question_about_nothing_stored_returns_nothing(api, size):
    api.save_all(OFFICE[:size])
    for query in ("How many moons does Jupiter have?", "Who runs fastest among the big cats of Africa?", "xylophone"):
        assert api.search(query) == {"hits": [], "degraded": False}
    assert api.find("Who gets the invoices?") == OFFICE[:size][:1]


def test_filters(operator, clock):
    operator.save("budget one", "IDEA", importance=1, tags=["a"], createdAt=clock.ago(days=10))
    operator.save("budget two", "THREAD", importance=4, tags=["a", "B"], status="KEPT", createdAt=clock.ago(days=5))
    operator.save("budget three", "THREAD", status="ARCHIVED")

    def found(**filter):
        return {text.split()[1] for text in operator.find("budget", **filter)}

    assert found() == found(tags=["a"]) == {"one", "two"}
    assert found(kinds=["IDEA"]) == found(createdBefore=clock.ago(days=5)) == {"one"}
    assert found(tags=["B", "a"]) == found(minImportance=4) == found(createdAfter=clock.ago(days=5)) == {"two"}
    assert found(statuses=["ARCHIVED"]) == {"three"}
    assert found(tags=["b"]) == found(kinds=[]) == found(statuses=[]) == set()


@pytest.mark.slow
def test_filtered_out_notes_do_not_crowd_out_the_right_one(server, operator, clock):
    archived = [{"text": f"budget {n}", "status": "ARCHIVED"} for n in range(1200)]
    wanted = {"text": "A long and old remark about the budget", "importance": 1, "createdAt": clock.ago(days=300)}
    operator.save_all([*archived[:600], wanted, *archived[600:]])
    server.settle()
    assert operator.find("budget") == [wanted["text"]]


def test_neighbours_never_see_each_others_notes(api):
    clients = {name: api.new_agent(name) for name in ("ann", "ann1", "team:ann")}
    for name, client in clients.items():
        client.save(f"The secret of {name}")
    for name, client in clients.items():
        assert client.find("secret") == client.find("secert") == [f"The secret of {name}"]
        assert [note["text"] for note in client.briefing("secret")["memories"]] == [f"The secret of {name}"]


SIMILAR = "mutation($notes: [NoteInput!]!) { notesSave(notes: $notes) { note { id } similar { text } } }"


def similar(api, *texts):
    saved = api(SIMILAR, notes=[{"kind": "THREAD", "text": text} for text in texts])
    return [[note["text"] for note in result["similar"]] for result in saved]


def test_similar_offers_near_matches_and_merges_nothing(api):
    api.save_all([*OFFICE, "Send the report to Lena", {"text": "Send a report to Lena", "status": "ARCHIVED"}])
    api.new_agent("other").save("Send the report to Lena!")
    assert similar(api, "Do not send the report to Lena", "Sam") == [["Send the report to Lena"], []]
    assert similar(api, "周五之前把报告发给小王", "周六之前把报告发给小王")[0] == ["周六之前把报告发给小王"]


@pytest.mark.with_model
def test_similar_goes_by_meaning(server):
    server.operator.save_all([*OFFICE, "The car needs new brakes"])
    assert similar(server.operator, "My vehicle has worn brakes") == [["The car needs new brakes"]]


@pytest.mark.slow
def test_similar_for_each_note_of_a_large_batch(api):
    found = similar(api, *(f"Parcel {n} left the depot" for n in range(150)))
    assert all(len(near) == 5 and f"Parcel {n} left the depot" not in near for n, near in enumerate(found))


def test_a_word_that_is_being_typed_finds_the_words_that_begin_with_it(api):
    api.save_all(["The espresso machine leaks", "Sam ordered tea", "Samples go out on Monday"])

    def typed(query):
        document = "query($q: String!) { search(query: $q, typing: true) { hits { note { text } } } }"
        return [hit["note"]["text"] for hit in api(document, q=query)["hits"]]

    for query in ("es", "espr", "espresso mach"):
        assert typed(query) == ["The espresso machine leaks"]
    assert typed("Sam")[0] == "Sam ordered tea"
    assert typed("leak qu")[0] == "The espresso machine leaks"
    assert typed("mo ") == api.find("mo") == []
