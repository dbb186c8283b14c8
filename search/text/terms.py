"""Splitting documents and queries into the terms that the index holds."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import accumulate, pairwise

from search.text import codes
from search.text.dates import written_dates
from search.text.words import MIN_PART, STOP_WORDS, compound_heads, is_verb_form, plain, stem, without_clitics

QUERY_TERMS = 96
FRAGMENT_WEIGHT = 1 / 3
# An embedding model reads codes badly, so their letters must count for more.
CODE_WEIGHT = 2

_HAN = "\u3005\u3400-\u9fff\uf900-\ufaff\U00020000-\U000323af"
# Thai, Lao, Tibetan, Burmese, Khmer, kana and Han use no spaces, and Korean joins its particles to the word.
_UNSPACED = f"\u0e01-\u0eff\u0f40-\u0fbc\u1000-\u1049\u1780-\u17d3\u3041-\u30fa\u30fc\uac00-\ud7a3{_HAN}"
_EMOJI = "\u2600-\u27bf\U0001f300-\U0001faff"
# Python's \w leaves out the marks that Indic scripts write their vowels with.
_MARKS = "".join(chr(code) for code in range(0x300, 0x1E00) if unicodedata.category(chr(code))[0] == "M")
_WORD = rf"(?:[^\W_{_UNSPACED}][{_MARKS}]*)+"
_TOKEN = re.compile(rf"([{_UNSPACED}]+|[{_EMOJI}])|({codes.SYMBOL_NAME}|(?:#(?=\d))?{_WORD}(?:[-_.]{_WORD}){{,15}})")
_SINGLE_CHARACTER_WORD = re.compile(f"[{_HAN}\uac00-\ud7a3]")
_DIGIT = re.compile(r"\d")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}\b)")
# A ticket may be written with a space, or inside the name of a branch.
_LABELLED_NUMBER = re.compile(r"([A-Z]{2,10})[ _-](\d+)\b")
# The stop words of Chinese and Japanese: particles, pronouns and question words, and pieces in hiragana alone.
_CJK_STOP_WORDS = re.compile("[的了是吗呢吧我你他她谁哪什么怎]|^[\u3041-\u309f]+$")
# These words say when, so they are stop words together, though each can be a subject alone.
_OCCASION = re.compile(r"\b(?:last|previous|this|that|next) time\b", re.IGNORECASE)
_DAY = re.compile("(?:mon|tues|wednes|thurs|fri|satur|sun)day")
_NEXT_WORD = re.compile(r"(?:['’]s)? (\w+)")
_SENTENCE_END = re.compile(r"[.!?:\n][\s\W]*$")


@dataclass(frozen=True)
class Term:
    """A term of a query, with the `word` that the query says. `weight` is below 1 for a fragment of a word.

    A text that holds one of the `spellings` holds the term. The `guesses` are looked for only if no text does, and so
    are longer words if the term may be `unfinished`. A `name` is a code, or has a capital letter in mid-sentence.
    `qualifies` is the term that follows directly, as "shift" does in "morning shift".
    """

    text: str
    word: str
    weight: float = 1
    spellings: tuple[str, ...] = ()
    guesses: tuple[str, ...] = ()
    unfinished: bool = False
    name: bool = False
    identifier: bool = False
    qualifies: str = ""


def allowed_typos(term: str) -> int:
    """Count the typos that a term may have: as Meilisearch's defaults, but none if it has a digit."""
    return (len(term) >= 5) + (len(term) >= 9) if term.isalpha() else 0


def has_identifier(text: str) -> bool:
    """Whether there is an order number, a ticket, a version or a hash in it, as against a count or a year."""
    numbered = " ".join(filter(_DIGIT.search, _normalized(text).split()))
    return any(token and codes.split(token).identifier for _, token in _TOKEN.findall(numbered))


def document_terms(text: str) -> list[str]:
    """Return each term of a text once."""
    text = _normalized(text)
    terms: dict[str, None] = {}
    for run, token in dict.fromkeys(_TOKEN.findall(text)):
        terms.update(dict.fromkeys(map(_hex_term, _ngrams(run, indexing=True)) if run else _indexed(token)))
    terms.update(dict.fromkeys(plain(label + number) for label, number in _LABELLED_NUMBER.findall(text)))
    terms.update(dict.fromkeys(term for date in written_dates(text) for term in date.indexed_terms()))
    return [term for term in terms if term]


def query_terms(query: str) -> list[Term]:
    """The terms worth asking for. Stop words count only as names ("Will", "IT"), or when there is nothing else."""
    query = _normalized(query)
    terms: dict[str, Term] = {}
    stop_words: dict[str, Term] = {}
    mixed_case = not query.isupper() and not query.istitle()
    alone = len(query.split(maxsplit=1)) == 1
    in_occasion = {position for phrase in _OCCASION.finditer(query) for position in range(*phrase.span())}
    for match in _TOKEN.finditer(query):
        run, token = match.groups()
        if run:
            for ngram in dict.fromkeys(_ngrams(run, indexing=False)):
                term = Term(_hex_term(ngram), ngram, FRAGMENT_WEIGHT * min(len(ngram), 2) / 2)
                (stop_words if _CJK_STOP_WORDS.search(ngram) else terms)[term.text] = term
            continue
        before = query[max(match.start() - 8, 0) : match.start()]
        opens_sentence = not any(map(str.isalnum, before)) or bool(_SENTENCE_END.search(before))
        following = _NEXT_WORD.match(query, match.end())
        for term in _asked(token, mixed_case and not opens_sentence, stem(following[1]) if following else ""):
            if alone and not term.guesses:
                term = replace(term, guesses=_head_terms(term.text))
            common = plain(term.word) in STOP_WORDS or match.start() in in_occasion
            group = stop_words if common and not term.name else terms
            known = group.get(term.text)
            if term.text and not (known and (known.weight, known.name) >= (term.weight, term.name)):
                group[term.text] = term
    # Rarity is not known before asking. Names and numbers tend to be rare, and so do long words.
    by_rarity = sorted((terms or stop_words).values(), key=lambda term: (term.name, len(term.text)))
    return by_rarity[-QUERY_TERMS:]


@lru_cache(maxsize=50_000)
def _indexed(token: str) -> tuple[str, ...]:
    """Return a token's terms. Words are also kept as written, for names, and as a typo in an ending spoils a stem."""
    whole, parts, *_ = codes.split(token)
    terms = [stem(whole), plain(whole)]
    for part in parts:
        terms += [stem(part), plain(part), *without_clitics(part), *_head_terms(*compound_heads(part))]
        # Python 3.11.4 is a Python 3.11, and a Python 3.
        terms += map(plain, accumulate(part.split(".")[:3], "{}.{}".format))
    return tuple(dict.fromkeys(terms))


@lru_cache(maxsize=10_000)
def _asked(token: str, mid_sentence: bool, following: str) -> tuple[Term, ...]:
    whole, parts, code, identifier = codes.split(token)
    if not code and len(parts) > 1:
        # "Wi-Fi" is also written "wifi".
        words = (_word(part, mid_sentence, stem(after)) for part, after in pairwise([*parts, following]))
        return tuple(replace(word, spellings=(*word.spellings, stem(whole))) if whole else word for word in words)
    term = replace(_word(whole, mid_sentence, following), word=token)
    if code:
        term = replace(
            term, weight=CODE_WEIGHT if identifier or whole.isalpha() else 1, name=True, identifier=identifier
        )
    if codes.is_hash(term.text):
        shorter = tuple(term.text[:length] for length in codes.SHORT_HASH if length < len(term.text))
        term = replace(term, guesses=shorter, unfinished=True)
    return term, *(
        Term(stem(part), part, FRAGMENT_WEIGHT) for part in parts if part != whole and (len(part) > 1 or part.isdigit())
    )


def _word(word: str, mid_sentence: bool, following: str) -> Term:
    capital = len(word) > 1 and word[0].isupper()
    # IT and WHO are names, but ONLY is emphasis.
    emphasis = word.isupper() and len(word) > 3 and plain(word) in STOP_WORDS
    name = capital and mid_sentence and not emphasis and not _DAY.match(plain(word))
    # In any language, most words of two letters are stop words.
    short = len(plain(word)) <= 2 and word.isalpha() and not name and not word.isupper()
    text, spellings, guesses = stem(word), without_clitics(word), []
    if word.istitle() and is_verb_form(word):
        text, guesses = plain(word), [text]
    elif word.istitle():
        # German gives its nouns a capital. A short word, such as Mark, ends a longer one more often by chance.
        (spellings if len(text) > MIN_PART + 1 else guesses).extend(_head_terms(text))
    weight = FRAGMENT_WEIGHT if short else 1
    return Term(text, word, weight, tuple(spellings), tuple(guesses), name=name, qualifies=following)


def _normalized(text: str) -> str:
    return _THOUSANDS.sub("", unicodedata.normalize("NFKC", text))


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
    """Spell an n-gram in hexadecimal, which Meilisearch does not split."""
    return "0" + ngram.encode("utf-16-be").hex()


def _head_terms(*heads: str) -> tuple[str, ...]:
    """Make terms of the ends of words. The digit keeps each apart from the word itself, and from typos."""
    return tuple(f"0h{head}" for head in heads if len(head) >= MIN_PART and head.isalpha())
