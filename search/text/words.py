"""The forms of one word: without case and accents, stemmed, and without what is joined to its front."""

import re
import threading
import unicodedata
from functools import lru_cache

import snowballstemmer

# Meilisearch skips longer words.
TERM_BYTES = 100
# The fewest letters that either part of a compound has.
MIN_PART = 4

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a an the this that these those some any each every all both either other another such same own
        i me my mine myself we us our ours you your yours he him his she her hers it its they them their theirs
        himself herself itself themselves what which who whom whose when where why how there here
        am is are was were be been being do does did doing done have has had having
        can could may might must shall should will would
        about above after against at before below between by down during for from in into of off on onto out over
        through to under until up upon with within without and but or nor if so than then because while as
        again also just very too only not no yes more most much many ever still please hmm ok okay
        s t d m ll re ve don doesn didn isn aren wasn weren haven hasn hadn couldn wouldn shouldn""",
    )
)
# Stemming goes by endings, and misses these.
_IRREGULAR_FORMS = """
    become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
    child children, choose chose chosen, come came, draw drew drawn, drink drank drunk, drive drove driven,
    eat ate eaten, fall fell fallen, feed fed, feel felt, fight fought, find found, fly flew flown, foot feet,
    forget forgot forgotten, freeze froze frozen, get got gotten, give gave given, go goes went gone, grow grew grown,
    hear heard, hide hid hidden, hold held, keep kept, know knew known, lead led, leave left, lend lent, lose lost,
    make made, man men, mean meant, meet met, pay paid, person people, ride rode ridden, run ran, say said,
    see saw seen, seek sought, sell sold, send sent, shoot shot, sing sang sung, sit sat, sleep slept,
    speak spoke spoken, spend spent, stand stood, steal stole stolen, swim swam, take took taken, teach taught,
    tell told, think thought, throw threw thrown, tooth teeth, understand understood, wake woke, wear wore worn,
    win won, woman women, write wrote written
"""
_IRREGULAR = {form: forms[0] for forms in map(str.split, _IRREGULAR_FORMS.split(",")) for form in forms[1:]}
_STEMMERS = {
    "LATIN": snowballstemmer.stemmer("english"),
    "CYRILLIC": snowballstemmer.stemmer("russian"),
    "ARABIC": snowballstemmer.stemmer("arabic"),
    "GREEK": snowballstemmer.stemmer("greek"),
    "DEVANAGARI": snowballstemmer.stemmer("hindi"),
}
_STEMMER_LOCK = threading.Lock()

# Accents, Hebrew and Arabic vowel points, and the Arabic stretching stroke.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# Hebrew and Arabic join a conjunction, a preposition and the article to the front of a word, in that order.
_CLITICS = re.compile("(ו?)(כ?ש|)([בכלמ]?)(ה?)(?=[א-ת]{3})|([وف]?)(لل|[بكل]|)(ال|)(?=[ء-ي]{3})")


def script(letter: str) -> str:
    name = unicodedata.name(letter, "").partition(" ")[0]
    return "CJK" if name.startswith(("HIRAGANA", "KATAKANA")) else name


@lru_cache(maxsize=50_000)
def plain(word: str) -> str:
    """The word without case or accents. A dot is spelt out, because Meilisearch would split 2.1.3 there."""
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", word.casefold().replace(".", "dot")))
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS).encode()[:TERM_BYTES].decode(errors="ignore")


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    word = plain(word)
    stemmer = _STEMMERS.get(script(word[0])) if word else None
    if not stemmer or any(map(str.isdigit, word)):
        return word
    with _STEMMER_LOCK:
        return stemmer.stemWord(_IRREGULAR.get(word, word)) or word


def is_verb_form(word: str) -> bool:
    """Whether stemming would take a name such as Drew or Manning for a verb."""
    return plain(word) != stem(word) and (plain(word) in _IRREGULAR or word.endswith(("ed", "ing")))


def without_clitics(word: str) -> list[str]:
    """The stems that are left as each prefix comes off. Any may be right, since a word can begin with those letters."""
    word = plain(word)
    found = _CLITICS.match(word) if not word.isascii() else None
    ends = [found.end(group) for group, prefix in enumerate(found.groups(), 1) if prefix] if found else []
    return [stem(word[end:]) for end in ends]


def compound_heads(word: str) -> list[str]:
    """The ends of a word's stem that could be a word themselves, as "vertrag" is in "Handyvertrag"."""
    word = stem(word)
    starts = range(MIN_PART, len(word) - MIN_PART + 1) if word.isalpha() else ()
    return [word[start:] for start in starts]
