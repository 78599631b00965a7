"""The full-text index. It follows the files by itself, and losing it only costs time."""

import math
import sqlite3
import zlib
from collections.abc import Callable, Iterable
from contextlib import closing, suppress
from pathlib import Path
from typing import TypeVar

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.cache import stamp_of
from pensieve_docs.errors import PensieveError
from pensieve_docs.recall import words
from pensieve_docs.recall.library import Library
from pensieve_docs.recall.passages import passages, visible

Result = TypeVar("Result")

_FILE = "recall.sqlite"
_TABLES = (
    "CREATE TABLE version (id INTEGER PRIMARY KEY, name BLOB)",
    f"CREATE VIRTUAL TABLE page USING fts5(title, text, tokenize='{words.TOKENIZER}')",
    f"CREATE VIRTUAL TABLE passage USING fts5(title, heading, text, tokenize='{words.TOKENIZER}')",
    "CREATE VIRTUAL TABLE vocabulary USING fts5vocab(page, row)",
)
_PASSAGES = 1 << 24  # A passage's row is its note's times this, plus its place in the note.
_TITLE_WEIGHT = 4
_HEADING_WEIGHT = 2


class Index:
    def __init__(self, database: sqlite3.Connection, library: Library) -> None:
        self._database = database
        self._library = library
        self._notes: dict[int, Note] = {}

    def update(self) -> None:
        wanted = {
            f"{note.revision} {note.key}".encode(): note for note in self._library.notes.values()
        }
        rows = self._versions()
        if rows.keys() != wanted.keys():
            self._database.execute("ROLLBACK")
            self._database.execute("BEGIN IMMEDIATE")
            rows = self._versions()  # Another process may have done the work while we waited.
            for name in rows.keys() - wanted.keys():
                self._remove(rows.pop(name))
            rows |= {name: self._add(name, wanted[name]) for name in wanted if name not in rows}
        self._notes = {row: wanted[name] for name, row in rows.items()}

    def pages(self, phrases: Iterable[str]) -> dict[str, float]:
        """BM25 of each note that holds any of the phrases, by key."""
        rows = self._match(f"-bm25(page, {_TITLE_WEIGHT}) FROM page WHERE page", phrases)
        return {self._notes[row].key: score for row, score in rows}

    def passages(self, phrases: Iterable[str]) -> dict[tuple[str, int], float]:
        """The same by key and place in `passages(note)`."""
        score = f"-bm25(passage, {_TITLE_WEIGHT}, {_HEADING_WEIGHT})"
        rows = self._match(f"{score} FROM passage WHERE passage", phrases)
        return {(self._notes[row // _PASSAGES].key, row % _PASSAGES): score for row, score in rows}

    def holds(self, phrase: str) -> bool:
        query = "SELECT 1 FROM page WHERE page MATCH ? LIMIT 1"
        return bool(self._database.execute(query, (words.any_of([phrase]),)).fetchone())

    def frequency(self, stem: str) -> int:
        """How many notes hold a stem."""
        row = self._database.execute("SELECT doc FROM vocabulary WHERE term = ?", (stem,))
        return int(next(row, (0,))[0])

    def rarity(self, stem: str) -> float:
        return math.log(1 + len(self._notes) / (1 + self.frequency(stem)))

    def _match(self, selection: str, phrases: Iterable[str]) -> Iterable[tuple[int, float]]:
        expression = words.any_of(phrases)
        query = f"SELECT rowid, {selection} MATCH ?"
        return self._database.execute(query, (expression,)) if expression else ()

    def _versions(self) -> dict[bytes, int]:
        return dict(self._database.execute("SELECT name, id FROM version"))

    def _add(self, name: bytes, note: Note) -> int:
        execute = self._database.execute
        row = execute("INSERT INTO version (name) VALUES (?)", (name,)).lastrowid or 0
        body = self._library.body(note)
        title = words.indexed(note.title)
        labels = " ".join((note.name, *note.tags, note.description))
        lists = " ".join((*note.listed("triggers"), *note.listed("sources")))
        page = row, title, words.indexed(f"{labels} {lists}\n{visible(body)}")
        execute("INSERT INTO page (rowid, title, text) VALUES (?, ?, ?)", page)
        self._database.executemany(
            "INSERT INTO passage (rowid, title, heading, text) VALUES (?, ?, ?, ?)",
            (
                (
                    row * _PASSAGES + place,
                    title,
                    words.indexed(" ".join(heading.text for heading in passage.trail)),
                    words.indexed(visible(passage.text)),
                )
                for place, passage in enumerate(passages(note, body))
            ),
        )
        return row

    def _remove(self, row: int) -> None:
        self._database.execute("DELETE FROM version WHERE id = ?", (row,))
        self._database.execute("DELETE FROM page WHERE rowid = ?", (row,))
        span = row * _PASSAGES, (row + 1) * _PASSAGES - 1
        self._database.execute("DELETE FROM passage WHERE rowid BETWEEN ? AND ?", span)


def consult(library: Library, ask: Callable[[Index], Result]) -> Result:
    """Put a question to an up-to-date index: the stored one, else a new one, else one in memory."""
    with suppress(OSError, PensieveError):
        file = library.corpus.project.state_path(_FILE)
        for _ in range(2):
            try:
                return _consult(file, library, ask)
            except sqlite3.DatabaseError as error:
                if getattr(error, "sqlite_errorname", "").startswith(
                    ("SQLITE_BUSY", "SQLITE_FULL")
                ):
                    break
                file.unlink()
    try:
        return _consult(None, library, ask)
    except sqlite3.OperationalError as error:
        cause = f"SQLite could not build the search index: {error}."
        raise PensieveError(cause, "Use a Python whose SQLite has FTS5.") from None


def _consult(file: Path | None, library: Library, ask: Callable[[Index], Result]) -> Result:
    with closing(sqlite3.connect(file or ":memory:", timeout=20, isolation_level=None)) as database:
        database.execute("PRAGMA synchronous = OFF")
        _prepare(database, zlib.crc32(stamp_of(file).encode()) // 2 | 1 if file else 1)
        # One transaction, so that no other process changes the rows between update and question.
        database.execute("BEGIN")
        index = Index(database, library)
        index.update()
        result = ask(index)
        database.execute("COMMIT")
        return result


def _prepare(database: sqlite3.Connection, stamp: int) -> None:
    """The stamp is in the file's header, so no query ever runs on tables that we did not make."""

    def stamped() -> int:
        return int(database.execute("PRAGMA user_version").fetchone()[0])

    if not stamped():
        database.execute("BEGIN IMMEDIATE")
        if not stamped() and not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            for statement in (*_TABLES, f"PRAGMA user_version = {stamp}"):
                database.execute(statement)
        database.execute("COMMIT")
    if stamped() != stamp:
        raise sqlite3.DatabaseError("The index is from another release or another machine.")
