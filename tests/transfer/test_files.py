"""Files as people save them give the clean file's result, or are refused with the cause."""

import csv
import gzip
import io
import json
import math
import re
import zipfile

import pytest

from elysium_cli.transfer.errors import FileRefused
from elysium_cli.transfer.readers import decoding
from tests.support.api import texts
from tests.transfer.samples import FILES, GRAPH, MARKDOWN, MEM0, MEMORIES, TABLE


def fields(records, *names):
    return [tuple(record[name] for name in names) for record in records]


def rewritten(change=lambda row: row, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(map(change, csv.reader(TABLE.splitlines())))
    return out.getvalue()


def dated(form):
    return re.sub(r"(\d{4})-(\d\d)-(\d\d)", form, TABLE)


def workbook():
    with zipfile.ZipFile(out := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo("xl/workbook.xml"), TABLE, zipfile.ZIP_DEFLATED)
    return out.getvalue()


def test_a_table(read):
    assert fields(read(TABLE), "kind", "importance", "status", "tags", "createdAt", "dueAt") == [
        ("PROMISE", 4, "OPEN", ["work", "reports"], "2026-02-24", "2026-03-24"),
        ("PERSON", 5, "OPEN", ["health"], "2025-09-03", None),
        ("OUTCOME", 2, "KEPT", [], "2026-01-15", None),
        ("LESSON", 3, "ARCHIVED", ["safety"], "2026-01-02", "2026-04-05"),
    ]
    assert texts(read(TABLE))[::2] == ["Send the report to Zoë, with charts", 'The café said "closed" again']
    assert texts(read("Notes\nOne, with a comma\nTwo\n")) == ["One, with a comma", "Two"]
    assert texts(read("My notes\nSaved today\n\ntext,floor\nOne,3")) == ["One"]
    people = read("Name,Notes,Category,Floor\nSam,Allergic to peanuts,People,3\nAda,Likes tea,drinks,")
    assert fields(people, "text", "kind", "tags", "metadata") == [
        ("Sam: Allergic to peanuts", "PERSON", [], {"Floor": "3"}),
        ("Ada: Likes tea", "WORLDVIEW", ["drinks"], None),
    ]
    assert fields(read("Task,Done\nCall,yes\nWrite,no"), "kind", "status") == [("PROMISE", "KEPT"), ("PROMISE", "OPEN")]


def test_mem0(read):
    assert fields(read(MEM0), "kind", "tags", "metadata", "createdAt", "updatedAt") == [
        ("PERSON", ["user:zoë"], {"topic": "food"}, "2026-01-24T09:30:00.123456Z", "2026-02-13T10:00:00Z"),
        ("PERSON", ["user:dana"], None, None, None),
        ("WORLDVIEW", ["agent:builder"], None, None, None),
    ]
    relations = [{"source": "dana", "relationship": "works_at", "target": "birch"}]
    assert texts(read(json.dumps({"results": [], "relations": relations}))) == ["dana works at birch"]


def test_a_knowledge_graph(read):
    assert fields(read(GRAPH, "memory.json"), "text", "kind", "tags") == [
        ("Zoë: Speaks French", "PERSON", ["Zoë"]),
        ("Zoë: Runs a café", "PERSON", ["Zoë"]),
        ("Birch: organization", "WORLDVIEW", ["Birch"]),
        ("Zoë works at Birch", "WORLDVIEW", ["Zoë", "Birch"]),
    ]
    *entities, relation = map(json.loads, GRAPH.splitlines())
    assert read(json.dumps({"entities": entities, "relations": [relation]})) == read(GRAPH)


def test_markdown(read):
    assert fields(read(MARKDOWN), "text", "kind", "status", "tags") == [
        ("Zoë: Likes tea", "PERSON", "OPEN", ["Zoë"]),
        ("Zoë works from Köln on Fridays", "PERSON", "OPEN", ["Zoë"]),
        ("Send the report", "PROMISE", "OPEN", []),
        ("Book the room", "PROMISE", "KEPT", []),
        ("Ask before deleting files", "LESSON", "OPEN", []),
        ("Build: It takes ten minutes, so start it early.", "WORLDVIEW", "OPEN", ["Build"]),
    ]
    assert read("## 2026-01-05\n- Met Sam")[0]["createdAt"] == "2026-01-05"


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("- Sam\n  - Diet\n\t- no nuts\n  - is tall\n- Rain", ["Sam: Diet: no nuts", "Sam: is tall", "Rain"]),
        ("**Tools:**\n- uv\n\nPlain words.", ["Tools: uv", "Plain words."]),
        ("- Deploy\n  - [ ] Tag it", ["Deploy: Tag it"]),
        (
            "Run it:\n```sh\n# no heading\n- no bullet\n```\nThen rest.",
            ["Run it:\n```sh\n# no heading\n- no bullet\n```", "Then rest."],
        ),
        ("Ideas\n=====\n> Quoted\n\n---\n<!-- hidden\n- too -->\n- Shown", ["Quoted", "Shown"]),
        ("| Host | Port |\n|---|---|\n| db | 5432 |", ["Host: db; Port: 5432"]),
        ("| Text | Kind |\n|---|---|\n| a \\| b | idea |", ["a | b"]),
        ("[Guide](guide.md) has the steps", ["[Guide](guide.md) has the steps"]),
        ("Tea, not coffee.\n\nTrains, not planes.", ["Tea, not coffee.", "Trains, not planes."]),
        ("Steps:\n    • Wash\n    [x] Dry", ["Steps: Wash", "Steps: Dry"]),
        ("<details>\n## Sam\n- Likes tea", ["<details>", "Sam: Likes tea"]),
        ("Two\nlines\n---\n- After", ["Two lines", "After"]),
        ("| Host |\n|---|\n| db | spare |", ["Host: db; spare"]),
        ("## Zoë\n- Zoe\u0308 likes tea", ["Zoe\u0308 likes tea"]),
        ("##\xa0Sam\n- Likes tea", ["Sam: Likes tea"]),
        ("---\n- Between rules\n---\nPlain", ["Between rules", "Plain"]),
        ("---\nNote: a rule opens it", ["Note: a rule opens it"]),
        ("BMW is Sam's car", ["BMW is Sam's car"]),
        ("- First\n\nNotes\n\n- Second", ["First", "Notes", "Second"]),
    ],
)
def test_markdown_shapes(read, content, expected):
    assert texts(read(content)) == expected


EXPECTED = {
    "table-vendors.md": [
        ("Vendors: Vendor: Alder Print; Phone: 555-0101; Notes: Slow in December", "WORLDVIEW", ["Vendors"], ""),
        ("Vendors: Vendor: Quay Couriers; Phone: 555-0102; Notes: Cash only", "WORLDVIEW", ["Vendors"], ""),
    ],
    "vendors.csv": [("Alder Print: Slow in December", "WORLDVIEW", [], "")],
    "table-status.md": [
        ("Noor speaks Dutch", "WORLDVIEW", [], ""),
        ("Name: Shop redesign; Status: Live; Notes: Launched in March", "THREAD", ["Live"], ""),
        ("Name: Billing rewrite; Status: Blocked; Notes: Waits for the bank", "THREAD", ["Blocked"], ""),
    ],
    "memory-service.json": [("The staging bucket is in Dublin", "WORLDVIEW", ["infra", "reference"], "2026-01-01")],
    "2026-03-06.md": [("Moved the wiki to the new host", "WORLDVIEW", [], "2026-03-06")],
    "front-matter-person.md": [
        ("Noor Haddad: Prefers calls before ten", "PERSON", ["Noor Haddad", "client"], "2026-03-04"),
        ("Noor Haddad: Is allergic to shellfish", "PERSON", ["Noor Haddad", "client"], "2026-03-04"),
    ],
    "graph-created.jsonl": [("Noor: Works at Alder", "PERSON", ["Noor"], "2025-03-24")],
    "graph-relation.jsonl": [("Noor works at Alder", "WORLDVIEW", ["Noor", "Alder"], "2025-03-24")],
    "graph-observation-objects.jsonl": [("Kestrel: Ships in the spring", "THREAD", ["Kestrel"], "2025-05-11")],
}


def days(notes):
    return [(note["createdAt"] or "")[:10] for note in notes]


@pytest.mark.parametrize("name", EXPECTED)
def test_files_of_other_tools(read, name):
    notes = read((FILES / name).read_bytes(), name)
    found = zip(fields(notes, "text", "kind", "tags"), days(notes), strict=True)
    assert [(*note, day) for note, day in found] == EXPECTED[name]


@pytest.mark.parametrize("word", ["Personal", "session", "contract", "Live", "reopened", "✅"])
def test_another_systems_word_is_a_tag(read, word):
    for column in ("Type", "Status"):
        assert fields(read(f"text,{column}\nA,{word}"), "kind", "status", "tags") == [("WORLDVIEW", "OPEN", [word])]


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        *[(name, "- A", ["2026-03-06"]) for name in ("2026-03-06.md", "log/2026_03_06 standup.md", "20260306.md")],
        *[("", f"## {date}\n- A", ["2026-03-06"]) for date in ("Friday, March 6th, 2026", "Call (6 Mar 2026)")],
        ("2026-03-06.md", "---\ndate: 2026-03-05\n---\n- A\n# 2026-03-04\n- B", ["2026-03-05", "2026-03-04"]),
        ("", "# 03.04.2026\n- A\n# 24.04.2026\n- B", ["2026-04-03", "2026-04-24"]),
        ("", "# 03.04.2026\n- A\n# 2026-04-24\n- B", ["", "2026-04-24"]),
        ("2027-01-01.md", "# Version 1.2.26\n- A\n# 2026-02-31\n- B", ["", ""]),
        ("", '{"name": "A", "observations": ["B"], "createdAt": "lately"}', [""]),
    ],
)
def test_a_note_takes_the_nearest_date_that_is_certain(read, name, content, expected):
    assert days(read(content, name)) == expected


@pytest.mark.parametrize(
    "front_matter",
    [
        "---\nname: noor-h\nTitle: 'Noor'\ntags:\n  - client\n  - vip\ndate: 4 March 2026\n---",
        '+++\ntitle = "Noor"\ntags = ["client", "vip"]\ndate = 2026-03-04\n+++',
        "---\nname: Noor\n# A comment\ntags: [client]\ntype: vip\ncreated: 2026-03-04\n---",
    ],
)
def test_front_matter(read, front_matter):
    assert fields(read(f"{front_matter}\n- Likes tea\n# Noor\n- Is tall"), "text", "tags", "createdAt") == [
        ("Noor: Likes tea", ["Noor", "client", "vip"], "2026-03-04"),
        ("Noor: Is tall", ["client", "vip", "Noor"], "2026-03-04"),
    ]


def test_a_title_that_would_make_a_note_too_long_is_left_out(read):
    assert texts(read(f"---\ntitle: Noor\n---\n- {'x' * 8_000}")) == ["x" * 8_000]


SAVED = {
    **{name: lambda text, name=name: text.encode(name) for name in ("utf-8-sig", "utf-16", "utf-16-be", "utf-32")},
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "blank lines around": lambda text: f"\n\n{text}\n\n \n",
}


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("clean", [TABLE, MEM0, GRAPH, MARKDOWN], ids=["table", "mem0", "graph", "markdown"])
def test_encodings_and_line_ends(read, clean, way):
    assert read(SAVED[way](clean)) == read(clean)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp932", "金曜日までに報告書を送る"),
        ("gb18030", "周五之前把报告发给小王"),
        ("cp949", "금요일까지 보고서를 보내세요"),
        ("cp1251", "Отправить отчёт Ивану до пятницы и не удалять файлы без разрешения клиента после переезда офиса"),
        ("cp932", "表はC:\\資料に置いてください"),
        ("cp1250", "Gergő hétfőn"),
        ("cp1252", "Zoë’s “Größe” – São João, €5"),
    ],
)
def test_code_pages(read, encoding, text):
    assert texts(read(f"text;kind\n{text};idea\n".encode(encoding))) == [text]


def test_western_files_in_cp1252(read):
    for clean in (TABLE, GRAPH, MARKDOWN):
        assert read(clean.encode("cp1252")) == read(clean)
    # Its only accents are also Baltic letters, so this file needs the flag.
    assert read(MEM0.encode("cp1252"), encoding="cp1252") == read(MEM0)


def test_an_accent_late_in_a_file(read, monkeypatch):
    content = "<!--" + ("nothing to see " * 100 + "\n") * 200 + "-->\n- Le café a déjà fermé"
    assert texts(read(content.encode("cp1252"))) == ["Le café a déjà fermé"]
    monkeypatch.setattr(decoding, "DETECTION_BYTES", 1_000)
    assert texts(read(content)) == ["Le café a déjà fermé"]
    with pytest.raises(FileRefused, match=r"line 202: .*--encoding"):
        read(content.encode("cp1252"))


HEADER, BODY = TABLE.split("\n", 1)
TABLES = {
    "semicolons": rewritten(delimiter=";"),
    "tabs": rewritten(delimiter="\t"),
    "bars": rewritten(delimiter="|"),
    "all quoted": rewritten(quoting=csv.QUOTE_ALL),
    "separator line": "sep=;\n" + rewritten(delimiter=";"),
    "title": f'Notes,,,,,,\n"Saved on 1 March, by Sam"\n,,,,,,\n{TABLE}',
    "comment": f"# my notes\n{TABLE}",
    "code fence": f"```csv\n{TABLE}```\n",
    "empty rows": TABLE.replace("\n", "\n,,,,,,\n\n"),
    "short rows": TABLE.replace(",\n", "\n"),
    "header again": TABLE.replace("\nSam", f"\n{HEADER}\nSam"),
    "padding": rewritten(lambda row: ["", *(f" {cell} " for cell in row), ""]),
    "other order": rewritten(lambda row: row[::-1]),
    "other names": f"MEMORY,Type,Priority (1-5),State,Labels,Created At,due_date\n{BODY}",
    "other words": TABLE.replace("person,5,open", "People,critical,Active").replace("2,kept,", "2.0,DONE,n/a"),
    "dots": dated(r"\3.\2.\1"),
    "day first": dated(r"\3/\2/\1"),
    "month first": dated(lambda date: f"{int(date[2])}/{int(date[3])}/{date[1][2:]}"),
}
JSONS = {
    "bare list": json.dumps(MEMORIES),
    "lines": "\n".join(map(json.dumps, MEMORIES)),
    "paged": json.dumps({"count": 3, "next": None, "results": MEMORIES}),
    "sorted": json.dumps({"results": MEMORIES}, sort_keys=True, indent="\t"),
    "upper case": json.dumps([{name.upper(): value for name, value in one.items()} for one in MEMORIES]),
    "pasted": f"```json\n// from mem0\n{MEM0}\n```",
    "NaN for nothing": json.dumps([{"user_id": math.nan, "importance": math.nan} | one for one in MEMORIES]),
    "trailing comma": json.dumps(MEMORIES)[:-1] + ",]",
}


@pytest.mark.parametrize("way", TABLES)
def test_a_table_saved_another_way(read, way):
    assert read(TABLES[way]) == read(TABLE)


@pytest.mark.parametrize("way", JSONS)
def test_json_saved_another_way(read, way):
    assert read(JSONS[way]) == read(MEM0)


@pytest.mark.parametrize(
    "written",
    [
        *["2026-03-24T23:30:00+09:00", "1774362600000", "Tue, 24 Mar 2026 15:30:00 +0100", "24-Mar-26 14:30 UTC"],
        *["1774362600", "20260324T143000Z", "24 March 2026 15:30 GMT+1"],
    ],
)
def test_times_with_a_zone(read, written):
    assert read(f'text,date\nA,"{written}"')[0]["createdAt"] == "2026-03-24T14:30:00Z"


@pytest.mark.parametrize(
    "written",
    [
        *["2026-03-24T14:30", "2026/3/24 14:30", "24.03.2026 14:30:00", "24. 3. 2026, 14:30", "3/24/26 2:30 PM"],
        *["March 24th, 2026 at 2:30pm", "2026年3月24日 14:30", "46105.6041666667", "Tues 24 Mar 2026, 2:30 p.m."],
        "2026. 3. 24. 14:30",
    ],
)
def test_a_time_without_a_zone_is_given_none(read, written):
    assert read(f'text,date\nA,"{written}"')[0]["createdAt"] == "2026-03-24T14:30:00"


def test_a_doubtful_date_takes_its_order_from_its_column_or_the_flag(read):
    def first(content, **options):
        return read(f"text,date\nA,03/04/2026\n{content}", **options)[0]["createdAt"][:10]

    assert first("B,24/03/2026") == first("", day_first=True) == "2026-04-03"
    assert first("B,03/24/2026") == first("", day_first=False) == "2026-03-04"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("text,date\nA,05.05.2026\nB,03.04.2026", "row 3: .* --day-first or --month-first"),
        ("text,date\nA,24/03/2026\nB,03/24/2026", "day-first in row 2 and month-first in row 3"),
        ("text,date\nA,26-03-24", "row 2: .* year could come first or last"),
        ('text,importance\n"A\nB",1\nC,2.5', r"row 3 \(line 4\): `importance` is '2.5'"),
        ("Call Sam,promise,3\nBuy tea,note,2\nRest,idea,1", "--text-column"),
        ("Notes\nInhalt;Art\nTee;Idee\nKaffee;Idee", "--text-column"),
        ("text,text\nA,B", "two columns"),
        *[(f"text,date\nA,{date}", "no date") for date in ("March 2026", "24 March", "14:30", "03 04 2026", "7")],
        ("text,date\nA,24 March 2026 14:30 CST", "no date"),
        *[(f"text,type\nA,{word}", "Use one of promise") for word in ("persn", "Promisses", "lessen", "idae")],
        *[(f"text,status\nA,{word}", "Use one of open") for word in ("opne", "archivd")],
        ('{"name": "A", "observations": [{"at": 1}]}', "objects with a `text`"),
        ("---\ntitle: not: YAML\n---\n- A", "front matter: is not valid. Put quotes"),
        ("- A\n<!-- open\n- B", "never closes"),
        (MEM0[:-20], "cut short"),
        (MEM0.replace('"dana"', "'dana'"), "line 19: is not valid JSON"),
        (str({"results": MEMORIES}), "line 1: .* double quotes"),
        (GRAPH.replace('"Zoë"', "Zoë"), "(?s)line 1: is not valid.*line 3: is not valid"),
        ('[{"memory": "A"},\n{"id": 2}]', r"item 2: has no `memory`"),
        ('[{"memory": "\\ud83d"}]', "surrogate"),
        ('[{"memory": "A", "metadata": ' + "[" * 5_000 + "]" * 5_000 + "}]", "too deep"),
        ('[{"memory": "' + "m" * 6_000_000 + '"}]', "item 1: `text` has 6,000,000"),
        ("- A\n```\nopen", "never closes"),
        (gzip.compress(TABLE.encode()), "compressed"),
        (workbook(), "Save the sheet as CSV"),
        ("<!DOCTYPE html><p>Sign in</p>", "HTML"),
        (" \n", "empty"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_refusals_name_the_cause(read, content, cause):
    with pytest.raises(FileRefused, match=cause):
        read(content)
