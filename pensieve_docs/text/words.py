"""What a word is, for recall, the site's search, similarity and diffs.

A *word* is text as it was typed. A *term* is a word as an index holds it: in lower case, without
accents, and stemmed. `templates/site/search/words.js` is the browser's copy of the rules for terms,
and a test holds the two together.

The prompt hook imports this module, so it compiles each pattern only when that is first needed.
"""

import re
from collections import Counter
from functools import cache, lru_cache
from itertools import chain, pairwise

from pensieve_docs.text import word_lists

# Thai, kana, Han and hangul: scripts in which a space does not reliably end a word.
UNSPACED = (
    "\u0e01-\u0e4e\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\uf900-\ufaff"
    "\U00020000-\U000323af"
)

_WORD = rf"[{UNSPACED}]|[^\W{UNSPACED}]+"
_UNSPACED_RUN = f"([{UNSPACED}]+)"
_LATIN_ACCENT = "(?<=[A-Za-z])[\u0300-\u036f]+"
# `C++`, `C#` and `.NET` would be other words without their signs.
_SIGNED_NAME = r"(?<![A-Za-z0-9])(?:[A-Za-z]\+\+|[A-Za-z]#(?![A-Za-z])|\.[Nn]et\b)|\.NET\b"
_IDENTIFIER = r"[^\W_]+(?:(?:[-.]|_+|::)[^\W_]+)*"
# Between the parts of `max_age`, `us-east`, `maeSetVar` or `HTTPServer`.
_JOINT = r"[-_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})"

LONGEST_TERM = 64  # Anything longer is a hash or encoded data, which its start identifies.

_STOP_WORDS = frozenset(word_lists.STOP_WORDS.split())
_CHINESE_STOP_WORD = "|".join(word_lists.CHINESE_STOP_WORDS.split())

# Endings that make one English word of another, with the longer first.
DERIVATIONS = (
    "ization", "isation", "ation", "ator", "izer", "iser", "ment", "ence", "ance", "ion", "ate",
    "ize", "ise", "ent", "at", "iz", "is", "ly", "er",
)  # fmt: skip
SHORTEST_ROOT = 5  # Any shorter, and `comment` would be `com`, and `server` would be `serve`.

_compiled = cache(re.compile)


def split_words(text: str) -> list[str]:
    """The words as typed. In a script without spaces, each character counts as one."""
    return _compiled(_WORD).findall(text)


def split_losslessly(text: str) -> list[str]:
    """The words, the runs of white space and each other character. Joined, they give `text`."""
    return _compiled(rf"{_WORD}|\s+|.").findall(text)


def terms(text: str) -> list[str]:
    """The terms of `text` in order, with repeats and without stop words.

    An identifier gives itself and its parts. A script without spaces gives each pair of
    neighbouring characters, since only a dictionary could tell where its words end.
    """
    return list(chain.from_iterable(map(_terms_of_chunk, text.split())))


def count_terms(text: str) -> Counter[str]:
    """This is most of the cost of indexing, so no Python code runs for a word seen before."""
    return Counter(chain.from_iterable(map(_terms_of_chunk, text.split())))


def telling_terms(text: str) -> list[str]:
    """The terms that tell what `text` is about, in order: each once, and no everyday one."""
    return [term for term in dict.fromkeys(terms(text)) if not is_everyday(term)]


def search_words(text: str) -> list[str]:
    """The words that terms are made of: whole identifiers, and whole runs of unspaced script."""
    if text.isascii():
        return _spaced_words(text)
    found: list[str] = []
    text = _compiled(_CHINESE_STOP_WORD).sub(" ", _plain(text))
    for number, piece in enumerate(_compiled(_UNSPACED_RUN).split(text)):
        is_run = number % 2 == 1
        found += [piece] if is_run else _spaced_words(piece)
    return found


def terms_of_word(word: str) -> list[str]:
    """The terms of one of `search_words`. For an identifier, the whole of it is the first."""
    if is_unspaced(word):
        return [first + second for first, second in pairwise(word)] or [word]
    if not word[0].isalnum() or not word[-1].isalnum():
        return [word.lower()]  # A name with a sign.

    spellings = []
    names = word.replace("::", ".").split(".")
    if len(names) > 1:
        spellings.append("".join(filter(str.isalnum, word)))
    for name in names:
        parts = _compiled(_JOINT).split(name)
        if len(parts) > 1:
            spellings.append("".join(parts))
        spellings += parts
    lowered = map(str.lower, spellings)
    return [stem(each)[:LONGEST_TERM] for each in lowered if each not in _STOP_WORDS]


def is_unspaced(word: str) -> bool:
    return not word.isascii() and bool(_compiled(_UNSPACED_RUN).match(word))


def is_everyday(term: str) -> bool:
    """Whether a term suits any subject: a common word, a lone character or a small number."""
    return term in _everyday_terms() or len(term) == 1 or (len(term) == 2 and term.isdigit())


def squeeze(text: str) -> str:
    """All of `text` as one term, so that case, spaces and punctuation make no difference."""
    return "".join(filter(str.isalnum, _plain(text))).lower()[:LONGEST_TERM]


def stem(word: str) -> str:
    """What the forms of a lower-case English word share: `rotat` for `rotates` and `rotating`."""
    if len(word) <= 3 or not word.isascii() or not word.isalpha():
        return word
    word = _without_inflection(word)
    for ending in DERIVATIONS:
        if word.endswith(ending) and len(word) - len(ending) >= SHORTEST_ROOT:
            word = word.removesuffix(ending)
            break
    if len(word) > 3 and word[-1] == "e":
        word = word[:-1]  # So that `cache` meets `cach(ed)`.
    if len(word) > 3 and word[-1] == word[-2]:
        word = word[:-1]  # So that `runn(ing)` meets `run`.
    return word


def _without_inflection(word: str) -> str:
    if word.endswith(("ies", "ied")) and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    for ending in ("ing", "ed"):
        root = word.removesuffix(ending)
        # `string` and `speed` only look inflected.
        is_root = len(root) >= 3 and not set(root).isdisjoint("aeiouy") and root[-1] != "e"
        if root != word and is_root:
            return root
    return word


@cache
def _everyday_terms() -> frozenset[str]:
    return frozenset(map(stem, word_lists.EVERYDAY_WORDS.split()))


@lru_cache(maxsize=1 << 16)
def _terms_of_chunk(chunk: str) -> tuple[str, ...]:
    """The terms of some text without white space."""
    return tuple(chain.from_iterable(map(terms_of_word, search_words(chunk))))


def _spaced_words(text: str) -> list[str]:
    signed = _compiled(_SIGNED_NAME)
    return _compiled(_IDENTIFIER).findall(signed.sub(" ", text)) + signed.findall(text)


def _plain(text: str) -> str:
    """Without Latin accents, ligatures and full-width forms."""
    if text.isascii():
        return text
    from unicodedata import normalize

    return normalize("NFC", _compiled(_LATIN_ACCENT).sub("", normalize("NFKD", text)))
