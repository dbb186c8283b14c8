"""The names and spellings that people use for columns, kinds, statuses and importance."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(1024)
def normalize(word: str) -> str:
    """`Due date (UTC)`, `due_date` and `DueDate` are one word."""
    return re.sub(r"\(.*?\)|\[.*?\]|[\W_]", "", unicodedata.normalize("NFKC", word[:200]).casefold())


def _spellings(**words: str) -> dict[str, str]:
    return {word: meaning for meaning, listed in words.items() for word in listed.split()}


# If a table has two columns for one field, the name that is listed first here wins.
COLUMNS = _spellings(
    text="text memory notetext memorytext content note fact observation memo entry statement message memories "
    "task todo promise lesson idea what item body description notes details summary comment comments",
    about="name title subject person who contact topic",
    kind="kind type notekind notetype memorytype",
    category="category",
    importance="importance priority prio weight",
    status="status state",
    done="done completed complete",
    tags="tags tag labels label keywords categories",
    createdAt="createdat created createdon createddate datecreated creationdate createdtime date timestamp "
    "datetime added addedon dateadded when",
    updatedAt="updatedat updated updatedon lastupdated modified modifiedat lastmodified datemodified "
    "lastedited lasteditedtime",
    reinforcedAt="reinforcedat reinforced",
    dueAt="dueat due duedate dueon dueby datedue deadline",
    expiresAt="expiresat",
    pinned="pinned",
    helpful="helpful",
    harmful="harmful",
    metadata="metadata meta",
    id="id uuid noteid memoryid",
    user="userid",
    agent="agentid",
    run="runid",
)
# A text column of one of these names only adds to a column that says whom or what the row is about.
DETAILS = {"body", "description", "notes", "details", "summary", "comment", "comments"}

KINDS = _spellings(
    PROMISE="promise promises commitment commitments todo todos task tasks reminder reminders actionitems openpromises",
    PERSON="person people persons contact contacts",
    OUTCOME="outcome outcomes event events result results decision decisions",
    WORLDVIEW="worldview worldviews belief beliefs fact facts knowledge preference preferences",
    THREAD="thread threads project projects openthreads",
    IDEA="idea ideas",
    LESSON="lesson lessons learning learnings lessonlearned lessonslearned lessonslearnt",
)
NO_KIND = {"note", "notes", "memory", "memories", "other", "general", "misc"}
STATUSES = _spellings(
    OPEN="open active new todo pending current inprogress ongoing notstarted waiting",
    KEPT="kept done complete completed fulfilled finished resolved closed",
    BROKEN="broken failed missed",
    ARCHIVED="archived archive cancelled canceled obsolete",
)
_LEVELS = (
    "trivial lowest verylow",
    "low minor",
    "medium med normal moderate",
    "high important major",
    "vital critical urgent highest veryhigh",
)
IMPORTANCES = {word: level for level, listed in enumerate(_LEVELS, 1) for word in listed.split()}
TICKS = _spellings(KEPT="yes y true x 1 done ✓ ✔ ✅ ☑", OPEN="no n false 0 ☐")
# What stands for an empty cell.
NOTHING = {"", "-", "--", "–", "—", "n/a", "#n/a", "na", "nan", "nat", "none", "null", "\\n"}
