"""Reading the search index. `indexer.py` writes it, and losing it only costs time.

A posting says how prominent a term is in a note, as one of eight levels. The site's index has the
same levels.

The index is a table of named records in SQLite:

- `count` is the number of notes.
- `shard N` holds the postings of the terms that hash to N.
- `words X` lists the terms that start with the letter X, for correcting typos.
- `note N` is the `Profile` of the note with that number.
- `catalog` says which version of which note has each number.
- `code` names the version of our code that wrote it.

SQLite does not notice a flipped bit, so each record has a checksum. Every record that a reader may
ask for exists, even if it is empty, so a lost one is noticed too.
"""

import json
import sqlite3
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Self
from zlib import crc32

from pensieve_docs.text.words import unspaced_characters

# BM25's two constants, at their usual values.
SATURATION = 1.2
LENGTH_EFFECT = 0.75

# What a term earns at each level: BM25's saturated frequency, rounded to fit in three bits.
LEVEL_SCORES = (0.2, 0.33, 0.45, 0.55, 0.65, 0.75, 0.85, 0.9)
LEVEL_COUNT = len(LEVEL_SCORES)
TITLE_LEVEL = LEVEL_COUNT - 1  # Only for a term of the title or an alias.

# How many mentions in the text it is worth to be in the title, or in a heading or label.
TITLE_MENTIONS = 4
HEADING_MENTIONS = 2

# The mentions at which the level rises: halfway between two of the scores above.
_STEPS = (0.43, 0.77, 1.2, 1.8, 2.8, 4.8)
# In terms. It is fixed, so that adding a note changes the levels of no other.
_USUAL_LENGTH = 400
_CHARACTER_LEVEL = 2  # That of one mention in a note of the usual length.


FILE_NAME = "recall.sqlite"
# With so many, a shard of 10,000 notes is a few pages of the file.
SHARD_NAMES = [f"shard {number}" for number in range(1024)]
VOCABULARY_NAMES = [f"words {letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]

VERSION = "3"


def term_levels(title: Sequence[str], names: Iterable[str], text: Counter[str]) -> dict[str, int]:
    """Return each term's level. `names` are the terms of the headings, tags and other labels."""
    dilution = length_factor(text.total(), _USUAL_LENGTH)
    level_of_count = {count: bisect(_STEPS, count / dilution) for count in set(text.values())}
    levels = dict(zip(text, map(level_of_count.__getitem__, text.values()), strict=True))
    for term in names:
        levels[term] = bisect(_STEPS, text.get(term, 0) / dilution + HEADING_MENTIONS)

    # A word of one character, such as 锁, must be found though only pairs hold it.
    for character in dict.fromkeys(unspaced_characters("".join(levels))):
        levels.setdefault(character, _CHARACTER_LEVEL)
    levels.update(dict.fromkeys([*title, *unspaced_characters("".join(title))], TITLE_LEVEL))
    return levels


def length_factor(length: int, usual_length: int) -> float:
    """Return BM25's divisor, by which a mention counts for less in a long text."""
    return 1 - LENGTH_EFFECT + LENGTH_EFFECT * length / usual_length


class Profile(NamedTuple):
    """A note as the index holds it. Each text is terms, separated by spaces."""

    key: str
    is_current: bool
    is_reviewed: bool
    is_record: bool  # A plan or the like, which tells of one time.
    title: str  # With the aliases.
    labels: str  # The file's name, tags, description, triggers and sources.
    passages: Sequence[Sequence[str]]  # Of each, the headings above it and its text.
    negated: Sequence[str]  # The pairs of terms that have a negation between them.

    @classmethod
    def decode(cls, data: bytes) -> Self:
        return cls(*json.loads(data))

    def encode(self) -> bytes:
        return json.dumps(self, separators=(",", ":")).encode()

    @property
    def headings(self) -> str:
        return " ".join(headings for headings, _ in self.passages)

    @property
    def text(self) -> str:
        return " ".join(text for _, text in self.passages)

    def levels(self) -> dict[str, int]:
        names = {*self.labels.split(), *self.headings.split()}
        return term_levels(self.title.split(), names, Counter(self.text.split()))


class Index:
    """Raises `sqlite3.DatabaseError` if a record that it needs is damaged."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self.note_count = int(read_record(database, "count"))

    def postings(self, term: str) -> Sequence[int]:
        """Return `number * LEVEL_COUNT + level` for each note that holds `term`, in order."""
        shard = decode_shard(read_record(self._database, shard_name(term)))
        return memoryview(shard.get(term, b"")).cast("I")

    def words_starting_with(self, letter: str) -> list[str]:
        return read_record(self._database, f"words {letter}").decode().split()

    def profile(self, number: int) -> Profile:
        return Profile.decode(read_record(self._database, f"note {number}"))

    def verify(self, note_numbers: Iterable[int]) -> None:
        """Read every record that a query could need."""
        names = [f"note {number}" for number in note_numbers]
        for name in (*names, *SHARD_NAMES, *VOCABULARY_NAMES):
            read_record(self._database, name)


def read_record(database: sqlite3.Connection, name: str) -> bytes:
    query = "SELECT checksum, data FROM record WHERE name = ?"
    stored_checksum, data = database.execute(query, (name,)).fetchone() or (None, None)
    if not isinstance(data, bytes) or stored_checksum != checksum(name, data):
        raise sqlite3.DatabaseError(f"The record `{name}` of the search index is damaged.")
    return data


def checksum(name: str, data: bytes) -> int:
    return crc32(data, crc32(name.encode()))


def shard_name(term: str) -> str:
    return SHARD_NAMES[crc32(term.encode()) % len(SHARD_NAMES)]


def encode_shard(shard: dict[str, bytes]) -> bytes:
    """Encode a line of terms, a line with the sizes of their postings, and then the postings."""
    terms = " ".join(shard)
    sizes = " ".join(str(len(postings)) for postings in shard.values())
    return b"".join([f"{terms}\n{sizes}\n".encode(), *shard.values()])


def decode_shard(data: bytes) -> dict[str, bytes]:
    terms, sizes, postings = data.split(b"\n", 2)
    shard = {}
    start = 0
    for term, size in zip(terms.decode().split(), map(int, sizes.split()), strict=True):
        shard[term] = postings[start : start + size]
        start += size
    return shard
