"""Text as search terms. `templates/site/search/terms.js` reads a query by the same rules."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from itertools import chain

from pensieve_docs.corpus.file_text import HUMP

# Han, kana and hangul. Without a dictionary we cannot tell where their words end, so we index
# each character and each pair of neighbours, and a word of any length is the sum of its pairs.
_UNSPACED = re.compile(
    "([\u3041-\u3096\u30a1-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U000323af]+)"
)
_PAIR = re.compile(r"(?=(\S\S))")
_ACCENT = re.compile("(?<=[A-Za-z])[\u0300-\u036f]+")
_IDENTIFIER = re.compile(r"[^\W_]+(?:[-_.]+[^\W_]+)*")
_WORD = re.compile(r"[^\W_]+")
_ASCII_WORDS = "".join(char.lower() if char.isalnum() else " " for char in map(chr, range(128)))
_JOINT = re.compile(r"[-_.A-Z](?<=[^\W_].)(?:(?<=[A-Z])|(?=[^ ]))[^ ]*")


def count_terms(text: str) -> Counter[str]:
    """This is most of the cost of indexing, so no Python code runs for an ordinary word."""
    counts = Counter[str]()
    if not text.isascii():
        pieces = _UNSPACED.split(_plain(text))
        runs = " ".join(pieces[1::2])
        counts.update(chain(runs.replace(" ", ""), _PAIR.findall(runs)))
        text = " ".join(pieces[::2])
    counts.update(_words(text))
    text = text.replace("\n", " ")
    for joint in _JOINT.finditer(text):
        counts.update(_identifier_terms(text[text.rfind(" ", 0, joint.start()) + 1 : joint.end()]))
    return counts


def squeeze(text: str) -> str:
    """All of `text` as one term, so that case, spaces and punctuation make no difference."""
    return "".join(_WORD.findall(_plain(text))).lower()


def _plain(text: str) -> str:
    """Without accents, ligatures and full-width forms."""
    return unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFKD", text)))


def _words(text: str) -> list[str]:
    return text.translate(_ASCII_WORDS).split() if text.isascii() else _WORD.findall(text.lower())


@lru_cache(maxsize=1 << 14)
def _identifier_terms(chunk: str) -> tuple[str, ...]:
    """What finds `ade.maeSetVar` besides its two words: all of it, `mae`, `set` and `var`."""
    terms: list[str] = []
    for identifier in _IDENTIFIER.findall(chunk):
        words = _WORD.findall(identifier)
        terms += ["".join(words)] if len(words) > 1 else []
        terms += [part for word in words for part in HUMP.split(word) if part != word]
    return tuple(term.lower() for term in terms)
