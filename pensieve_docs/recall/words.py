"""Words, as the index holds them and as a question asks for them.

SQLite splits at punctuation, folds case and accents, and stems English. This adds what it lacks:
the parts of camelCase names, and words for scripts that are written without spaces.
"""

import re
import sqlite3
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import closing
from itertools import pairwise
from typing import NamedTuple

from pensieve_docs.corpus.file_text import HUMP

TOKENIZER = "porter unicode61 remove_diacritics 2"
MAX_WORDS = 200  # Of one question. A search costs time for each.
_LONGEST = 120  # Characters of one word, such as a path: it is searched as a phrase of its parts.

_UNSPACED = "\u0e00-\u0e7f\u3041-\u30fa\u30fc\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7af"
_RUN = re.compile(f"[{_UNSPACED}]+")
_LETTER = rf"[^\W_{_UNSPACED}]"
_WORD = re.compile(rf"[{_UNSPACED}]+|{_LETTER}++(?:(?:[-./]|_+|::){_LETTER}++)*")
_HAS_HUMP = re.compile(r"[A-Z](?:(?<=[a-z0-9][A-Z])|(?<=[A-Z]{2})[a-z]{2})")
_CAMEL_CASE = re.compile(r"\b\w+?[A-Z]\w*", re.ASCII)
_PART = re.compile(f"{_LETTER}+")

_ASKING = re.compile(
    "为什么|是什么|怎么样|怎么办|是不是|有没有|什么|怎么|怎样|如何|哪些|哪个|哪里|是否|我们|[吗呢]"
)
_COMMON = frozenset(
    re.findall(
        r"\w+",
        """a about after all also am an and any are as at be been but by can could did do does for
        from had has have how i if in into is it its may me much must my no not of on or our s
        should so some t than that the their them then there these they this those to us was we
        were what when where which who why will with would you your 的 了 是 在 和""",
    )
)


class Query(NamedTuple):
    words: Sequence[str]
    hints: Sequence[str] = ()  # Weaker signs: two words side by side, or part of an identifier.


def indexed(text: str) -> str:
    """`text` as SQLite should see it."""
    if not text.isascii():
        text = _RUN.sub(lambda run: f" {' '.join(_pairs(run[0]))} {run[0][-1]} ", _normal(text))
    if not _HAS_HUMP.search(text):
        return text
    return f"{text}\n{HUMP.sub(' ', ' '.join(_CAMEL_CASE.findall(text)))}"


def words_in(text: str) -> list[str]:
    """In order, with repeats. An identifier such as `std::thread` or `us-east-1` is one word."""
    found = _WORD.findall(_ASKING.sub(" ", _normal(text)))
    return [
        word
        for each in found
        for word in (_pairs(each) if is_unspaced(each) else [each[:_LONGEST]])
    ]


def telling(words: Iterable[str]) -> list[str]:
    return [word for word in words if word.lower() not in _COMMON]


def parts_of(word: str) -> list[str]:
    return _PART.findall(HUMP.sub(" ", word)) or [word]


def is_unspaced(word: str) -> bool:
    return bool(_RUN.match(word))


def read_question(text: str) -> Query:
    every = words_in(text)[: 10 * MAX_WORDS]
    words = telling(every) or every
    hints = [f"{one} {other}" for one, other in pairwise(words) if not is_unspaced(one)]
    for word in words:
        parts = parts_of(word)
        if len(parts) > 1:
            hints += [" ".join(parts), *telling(parts)]
    return Query(_distinct(words), _distinct(hints))


def any_of(phrases: Iterable[str]) -> str:
    """An FTS5 expression. Each phrase is quoted, so that nothing in it is an operator."""
    # A lone character is found as the start of a pair, or as the end of a run.
    return " OR ".join(
        '"' + phrase.replace('"', " ") + '"' + "*" * (len(phrase) == 1 and is_unspaced(phrase))
        for phrase in phrases
    )


def stems(texts: Sequence[str]) -> list[set[str]]:
    """The terms that the index would hold for each text."""
    found: list[set[str]] = [set() for _ in texts]
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute(f"CREATE VIRTUAL TABLE texts USING fts5(text, tokenize='{TOKENIZER}')")
        database.execute("CREATE VIRTUAL TABLE terms USING fts5vocab(texts, instance)")
        rows = enumerate(map(indexed, texts))
        database.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", rows)
        for number, term in database.execute("SELECT doc, term FROM terms"):
            found[number].add(term)
    return found


def _normal(text: str) -> str:
    """Full-width letters become plain, and bytes that were not UTF-8 become `?`."""
    return unicodedata.normalize("NFKC", text.encode(errors="replace").decode())


def _pairs(run: str) -> list[str]:
    return [one + other for one, other in pairwise(run)] or [run]


def _distinct(words: Iterable[str]) -> list[str]:
    return list({word.lower(): word for word in words}.values())[:MAX_WORDS]
