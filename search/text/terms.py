"""Splitting notes and queries into the terms that the index holds."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import snowballstemmer

QUERY_TERMS = 96
# Meilisearch skips longer words.
TERM_BYTES = 100
FRAGMENT_WEIGHT = 1 / 3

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

_HAN = "\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han use no spaces, and Korean joins its particles to the word.
_UNSPACED = f"\u0e01-\u0eff\u0f40-\u0fbc\u1000-\u1049\u1780-\u17d3\u3041-\u30fa\u30fc\uac00-\ud7a3{_HAN}"
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
# Python's \w leaves out the marks that Indic scripts write their vowels with.
_MARKS = "".join(chr(code) for code in range(0x300, 0x1E00) if unicodedata.category(chr(code))[0] == "M")
_WORD = re.compile(rf"([{_UNSPACED}]+|[{_EMOJI}])|((?:[^\W_{_UNSPACED}][{_MARKS}]*)+)")
_SINGLE_CHARACTER_WORD = re.compile(f"[{_HAN}\uac00-\ud7a3]")
# Accents, Hebrew and Arabic vowel points, and the Arabic stretching stroke.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7\u0640\u064b-\u065f\u0670]")
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
# The stop words of Chinese and Japanese: particles, pronouns and question words, and pieces in hiragana alone.
_CJK_STOP_WORDS = re.compile("[的了是吗呢吧我你他她谁哪什么怎]|^[\u3041-\u309f]+$")
_IDENTIFIER = re.compile(r"(?<![0-9A-Za-z])(?=[0-9A-Za-z]{5})(?:[A-Za-z]*[0-9]){3}")
_DAY = re.compile("(?:mon|tues|wednes|thurs|fri|satur|sun)day")
_NEXT_WORD = re.compile(r"(?:['’]s)? (\w+)")
_SENTENCE_END = re.compile(r"[.!?:\n][\s\W]*$")


@dataclass(frozen=True)
class Term:
    """`weight` is below 1 for a fragment of a word. A `name` has a capital letter in the middle of a sentence.

    `qualifies` is the term that follows it directly, as "shift" does in "morning shift". An `unfinished` term may be
    only the start of a word.
    """

    text: str
    weight: float = 1
    name: bool = False
    identifier: bool = False
    qualifies: str = ""
    unfinished: bool = False


def allowed_typos(term: str) -> int:
    """Meilisearch's defaults, except that a term with a digit must match exactly."""
    return (len(term) >= 5) + (len(term) >= 9) if term.isalpha() else 0


def has_identifier(text: str) -> bool:
    """Whether there is an order number, a ticket or a hash in it, as against a count or a year."""
    return bool(_IDENTIFIER.search(text))


def script(letter: str) -> str:
    name = unicodedata.name(letter, "").partition(" ")[0]
    return "CJK" if name.startswith(("HIRAGANA", "KATAKANA")) else name


def note_terms(text: str) -> list[str]:
    """Each term once. Words are also kept as written, for a typo in an ending, which spoils the stem."""
    terms: dict[str, None] = {}
    for run, word in _WORD.findall(_normalized(text)):
        terms.update(dict.fromkeys(map(_hex_term, _ngrams(run, indexing=True)) if run else _forms(word)))
    return [term for term in terms if term]


def query_terms(query: str) -> list[Term]:
    """The terms worth asking for. Stop words count only as names ("Will", "IT"), or when there is nothing else."""
    query = _normalized(query)
    terms: dict[str, Term] = {}
    stop_words: dict[str, Term] = {}
    mixed_case = not query.isupper() and not query.istitle()
    for match in _WORD.finditer(query):
        run, word = match.groups()
        if run:
            for ngram in dict.fromkeys(_ngrams(run, indexing=False)):
                term = Term(_hex_term(ngram), FRAGMENT_WEIGHT)
                (stop_words if _CJK_STOP_WORDS.search(ngram) else terms)[term.text] = term
            continue
        stem, plain = _forms(word)
        known = terms.get(stem) or (stop_words.get(stem) if plain in STOP_WORDS else None)
        if not stem or (known and (known.name or not word[0].isupper())):
            continue
        before = query[max(match.start() - 8, 0) : match.start()]
        opens_sentence = not any(map(str.isalnum, before)) or _SENTENCE_END.search(before)
        name = mixed_case and len(word) > 1 and word[0].isupper() and not opens_sentence and not _DAY.match(plain)
        # In any language, most words of two letters are stop words.
        short_word = len(plain) <= 2 and word.isalpha() and not name and not word.isupper()
        if name or not known:
            following = _NEXT_WORD.match(query, match.end())
            qualifies = _forms(following[1])[0] if following else ""
            term = Term(stem, FRAGMENT_WEIGHT if short_word else 1, name, has_identifier(word), qualifies)
            (stop_words if plain in STOP_WORDS and not name else terms)[stem] = term
    # Rarity is not known before asking. Names and numbers tend to be rare, and so do long words.
    by_rarity = sorted((terms or stop_words).values(), key=lambda term: (term.name or term.identifier, len(term.text)))
    return by_rarity[-QUERY_TERMS:]


def _normalized(text: str) -> str:
    return _THOUSANDS.sub("", unicodedata.normalize("NFKC", text))


@lru_cache(maxsize=50_000)
def _forms(word: str) -> tuple[str, str]:
    """A word's stem, and the word without case or accents."""
    bare = _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", word.casefold()))
    plain = unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS).encode()[:TERM_BYTES].decode(errors="ignore")
    stemmer = _STEMMERS.get(script(plain[0])) if plain else None
    if not stemmer or any(map(str.isdigit, plain)):
        return plain, plain
    with _STEMMER_LOCK:
        return stemmer.stemWord(_IRREGULAR.get(plain, plain)) or plain, plain


def _ngrams(run: str, *, indexing: bool) -> Iterator[str]:
    """The n-grams of a run without spaces, and those of its characters that can be a word alone.

    Meilisearch's dictionaries may split a word one way in a sentence and another way alone. N-grams do not depend on
    what is around them. Two letters of an alphabet such as Thai say too little, unless they are all of the query.
    """
    yield from [run] if len(run) == 1 else _SINGLE_CHARACTER_WORD.findall(run)
    widths = (2,) if run[0] > "\u3000" or len(run) == 2 else (2, 3) if indexing else (3,)
    for width in widths:
        yield from (run[start : start + width] for start in range(len(run) - width + 1))


def _hex_term(ngram: str) -> str:
    """Meilisearch does not split hexadecimal, as it would the n-gram itself."""
    return "0" + ngram.encode("utf-16-be").hex()
