"""What the wording of a text or a query signals. The words are English: other languages lack them, and still match."""

import json
import re
from enum import StrEnum

from search.text.dates import written_dates
from search.text.terms import document_terms, has_identifier, query_terms
from search.text.words import STOP_WORDS

_CHANGE = re.compile(
    r"""\b(?:now|nowadays|these\ days|no\ longer|any\ ?more|instead|henceforth|going\ forward|as\ of|effective
    |actually|correction|update|(?:'s|’s|the|our|my|their|his|her)\ new|(?:chang|switch|mov|relocat|migrat|replac|renam
    |updat|upgrad|downgrad|revis|correct|reschedul|postpon|delay|extend|shorten|rais|lower|increas|decreas|reduc
    |cancell?|stopp|dropp|retir|resign|promot|transferr|reassign|supersed|revok|swapp|shift|join|divorc|discontinu
    |deprecat|abandon)ed|bec[ao]me|quit|left|(?:took|taken|takes|handed)\ over|(?:gave|given)\ up
    |(?:cut|rose|fell|grew|pushed|went\ up|went\ down)\ (?:back|to))\b
    |(?:\Bed|\bup|\bdown)(?:\ \S{1,20}){0,4}\ to\ \W?\d""",
    re.VERBOSE,
)
_MENTION = re.compile(
    r"\b(?:asked|discussed|mentioned"
    r"|(?:wrote|written|sent|spoke|talked|told|[a-z]*mailed)(?: \S+){0,4} (?:about|regarding))\b"
)
_PAST = re.compile(
    r"^\W*ha(?:s|ve)\b|\b(?:did|was|were|had|happened|ago|between|used to|previous(?:ly)?|former(?:ly)?|originally)\b"
)
_LATEST = re.compile(r"\b(?:now|current(?:ly)?|latest|last(?! (?:week|month|year))|newest|still|changed?)\b")
OUTSTANDING = re.compile(
    r"""\b(?:ow(?:e[sd]?|ing)|outstanding|overdue|due|pending|unfinished|remain(?:s|ing)|promis(?:e[sd]?|ing)
    |commit(?:ted|ments?)|to-?dos?|still|yet|(?:need|have|has|left|supposed)\ to(?:\ do)?|waiting|open|left|late|behind
    |un(?:fulfilled|paid|done|kept|resolved)|obligations?|expect(?:s|ing)?
    |(?:should|must)\ (?:i|we)|(?:i|we)(?:\ would|['’]d))\b""",
    re.VERBOSE,
)
_SETTLED = re.compile(r"\b(?:ke(?:pt|ep)|br(?:oken?|eak)|fulfill?(?:ed)?|completed?|finished|done|already)\b")
# What is not done, or has to be done, is outstanding although the query speaks of doing it.
_NOT_DONE = re.compile(
    r"""\b(?:ha(?:ve|s)(?:n['’]?t|(?:\ \w+)?\ not)
    |(?:(?:is|are)(?:n['’]?t|\ not)|(?:needs?|ha(?:ve|s)|yet|left)\ to|must|should)
        (?:\ \w+){0,2}\ (?:ke(?:pt|ep)|fulfil|complete|finish|done))""",
    re.VERBOSE,
)
_QUESTION = re.compile(r"[?？؟]|^\W*(?:who|whom|whose|what|which|when|where|why|how|is|are|do|does|did)\b")
_CAPITALISED = re.compile(r"\b[^\W\d_a-z]\w+")
OWNED = re.compile(r"\b(?:my|our) (\w+)")
_ANY_SUBJECT = {"what", "which", "anything"}
_DIGIT = re.compile(r"\d")
MAX_BARE = 200
# With the stop words, these make up what is said only to keep a conversation going.
ACKNOWLEDGEMENTS = frozenset(
    re.findall(
        r"\w+",
        """thanks thank thx ty cheers yeah yep yup nope sure alright right fine good great nice cool perfect awesome
        sounds got continue proceed go ahead carry keep going next try retry hi hello hey bye goodbye lot oh ah wow""",
    )
)

_ADVERBS = r"(?:\ (?:\w+ly|also|still|just|now|much|very|quite|do)){0,2}"
_I = rf"(?:i|we){_ADVERBS}"
_I_HAVE = rf"(?:i|we)(?:'ve|{_ADVERBS}\ have)"
_I_AM = rf"(?:i'?m|i\ am|we're|we\ are){_ADVERBS}"
_NOT = r"(?:don't|do\ not|won't|will\ not|never|no\ longer|only)"
# After "always" or "never", these words tell of the past or make a remark.
_NO_ORDER = r"(?:\w{3,}(?:ing|ed)|mind|saw|seen|been|had|heard|thought|knew|felt|here|good|great|nice|a|an|too)\b"
# What is liked must be named, or the sentence says nothing away from its conversation.
_NAMED = r"(?!(?:you|your|it|this|that|these|those|them|the|all|both|some|how|what|to\W*$)\b)"
_CLOSE_ONES = r"(?:new\ )?(?:boss|manager|wife|husband|partner|daughter|son)"
# Each of the patterns below is tried at the start of a sentence, and at these words.
SUBJECT = re.compile(r"^|\b(?<!like )(?<!why )(?<!if )(?<!when )(?<!what )(?:i|im|we|my|from now on)\b")
# What users say that goes on being true, from what is worst to forget to what is least bad to. A sentence is compared
# in lower case, and with plain apostrophes.
STANDING = [
    re.compile(pattern, re.VERBOSE)
    for pattern in (
        # Health and diet.
        rf"""(?:{_I_AM}|{_I_HAVE}|{_I}\ (?:(?:adhere|stick)\ to|follow|keep|went|became|suffer\ from|use\ a)
            |my\ \w+\ (?:is|has))
            (?:\ (?!(?:by|in|for|to|at|with|about|of|\w+ing)\b)[\w-]+){{0,5}}?\ (?:allerg|intoleran|vegan|vegetarian
            |pescatarian|co?eliac|diabet|asthma|epilep|pregnant|kosher|halal|disabled|disability|wheelchair
            |(?:colou?r.?)?blind\b|deaf\b|dyslexi|diet\b)
        |{_I}(?:\ (?:{_NOT}|can't|cannot|stopped|started|quit))?\ (?:eat|drink)""",
        # How to treat them, and what has stopped being true.
        rf"""^(?:(?:and|also|but|please|oh),?\ )*(?:(?:always|never)\ (?!{_NO_ORDER})|going\ forward
            |in\ (?:the\ )?future,|(?:don't|do\ not)\ ever|(?:call|address)\ me\b|remember\ that\ (?:i|my|we)\b
            |when(?:ever)?\ i\ ask|(?:keep|make)\ (?:all\ |your\ )+(?:replies|answers|responses)
            |stop\ (?:using|calling|saying|apologi))
        |i(?:'d|\ would)?\ (?:want|like|need)\ you\ to\ (?:always|never)|from\ now\ on|my\ (?:name\ is|pronouns)
        |(?:{_I}|{_I_AM})\ no\ longer|(?:i|we)\b.{{,60}}\bany(?:more\b|\ more\W*$)
        |(?:{_I}|{_I_HAVE}{_ADVERBS})\ (?:moved|switched)\ to\b""",
        # Tastes and habits.
        rf"""(?:{_I}|i'd|i\ would)(?:\ always)?\ (?:prefer|rather\ (?!not)|avoid|hate|dislike|detest|despise|loathe
            |refuse|steer\ clear|can(?:'t|not)\ (?:stand|tolerate)
            |{_NOT}\ (?:\w+ly\ )?(?:like|enjoy|use|wear|buy|watch|drive|fly|care\ for|do\b))
        |^{_I}\ find\ (?!out\b|a\b|myself)(?:it\ (?:\w+\ )+?to\ |{_NAMED})
        |{_I_HAVE}(?:\ [\w-]+){{0,3}}\ (?:aversion|preference|dislike|distaste|fear|\w*phobia|no\ interest)
        |{_I_AM}\ (?:afraid\ of|scared\ of|opposed|against|averse|sensitive\ to|prone\ to
            |not\ (?:\w+ly\ )?(?:interested|into|fond|keen|comfortable|a\ (?:\w+\ )?fan))
        |my\ favou?rite\ (?:\w+\ ){{1,2}}(?:is|are)""",
        # Who they are, what they like, and who is around them.
        rf"""{_I_AM}\ (?:an?\ (?!bit|little|lot|mix|(?:\w+\ ){{,2}}fan\b(?!\ of\ {_NAMED}))|\d\d\b(?!%)
            |married|divorced|retired|based\ in|from\ )
        |{_I}\ (?:live\ (?:in|with|on)|work\ (?:as|at|for|from)|speak)
        |^(?:[\w\ ]{{,12}},\ )?i{_ADVERBS}\ (?:(?:like|love|enjoy)\ {_NAMED}
            |(?:always|never|only|usually)\ (?!{_NO_ORDER}|want|need|have)
            |can(?:'t|not)\ (?!wait|believe|seem|find|get|remember|imagine))
        |my\ (?:\w+\ )?\w+(?:'s\ name\ is|\ is\ (?:called|named))|(?<=is\ )my\ {_CLOSE_ONES}|my\ {_CLOSE_ONES}\ is\b""",
    )
]
# A sentence that opens so goes on about the one before it.
REFERS_BACK = re.compile(r"(?:it|they|that|this|to me|for me)\b")
SUPPOSES = re.compile(r"\W*(?:if|suppose|imagine|pretend|assume|let's say|say)\b")
# "I'm vegan, so what can I cook?" says something before it asks.
ASKING = re.compile(r"[,;:—–-] ?(?:so |and |but )?(?:(?:can|could|would) you |(?:wh|how|any|can|do|is|are|should).*\?)")
# A letter opens or ends so. What the assistant undertakes in a draft is the user's affair.
LETTER = re.compile(r"^\W{,4}(?:dear|subject:|sincerely|(?:best|kind) regards)", re.MULTILINE)
UNDERTAKES = re.compile(r"\b(?:i|we)(?:['’]ll| will| shall| promise to|(?: am|['’]m) going to) (?!not |be |need )")
REMIND_ME = re.compile(
    r"(?:^|, |\b(?:please|you|and|also|just|so) )remind me\b(?! (?:again |about |of )?(?:wh|how|the name))( to\b)?"
)


class Flag(StrEnum):
    """What the index records about a document beside its terms. The sign keeps a flag apart from any term."""

    CHANGE = "#change"
    NAMELESS_CHANGE = "#nameless"
    ASIDE = "#aside"
    NUMBER = "#number"
    IDENTIFIER = "#identifier"


def flags(document: str) -> list[Flag]:
    """Flag a text. A change says that something is no longer so. An aside speaks of a subject, and gives no value."""
    change, number = bool(_CHANGE.search(document.lower())), bool(_DIGIT.search(document))
    applies = {
        Flag.CHANGE: change,
        Flag.NAMELESS_CHANGE: change and not any(map(_may_be_name, set(_CAPITALISED.findall(document)))),
        Flag.ASIDE: not change and not number and speaks_about(document),
        Flag.NUMBER: number,
        Flag.IDENTIFIER: number and has_identifier(document),
    }
    return [flag for flag in Flag if applies[flag]]


def tagged_terms(text: str, tags_json: str) -> list[str]:
    return document_terms("\n".join([text, *json.loads(tags_json)]))


def spaced_terms(text: str, tags_json: str = "[]") -> str:
    """Return the terms and flags by which the index would find a document, with a space on both sides of each."""
    return f" {' '.join([*tagged_terms(text, tags_json), *flags(text)])} "


def speaks_about(text: str) -> bool:
    return bool(_MENTION.search(text.lower()))


def asks_about_past(query: str) -> bool:
    """Whether a query asks what once happened, to which a newer document is no better an answer."""
    query = query.lower()
    return bool(_PAST.search(query)) and not _LATEST.search(query)


def asks_what_is_outstanding(query: str) -> bool:
    query = query.lower()
    return bool(_NOT_DONE.search(query) or (OUTSTANDING.search(query) and not _SETTLED.search(query)))


def names_no_subject(query: str) -> bool:
    """Whether it asks "what" or "anything", with only stop words beside those which say that it is outstanding."""
    rest = _SETTLED.sub("", OUTSTANDING.sub("", query.lower()))
    words = set(re.findall(r"\w+", rest))
    return bool(words & _ANY_SUBJECT) and words <= STOP_WORDS | _ANY_SUBJECT


def is_question(query: str) -> bool:
    return bool(_QUESTION.search(query.lower()))


def is_bare(situation: str) -> bool:
    """Whether it has no subject, as "Thanks!" and "Continue." have none."""
    if len(situation) > MAX_BARE:
        return False
    words = (term for term in query_terms(situation) if any(map(str.isalnum, term.word)))
    return not any(term.name or term.word.lower() not in STOP_WORDS | ACKNOWLEDGEMENTS for term in words)


def _may_be_name(word: str) -> bool:
    return word.lower() not in STOP_WORDS and not written_dates(word)
