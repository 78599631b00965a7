"""The hooks' index: what they need to know of the notes, without reading any of them.

A background process keeps it current, so that no hook has to build it.
"""

import json
import os
import sqlite3
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple, Self

from pensieve_docs.errors import PensieveError
from pensieve_docs.system import state
from pensieve_docs.system.roots import Roots

FILE_NAME = "hooks.sqlite"
REFLOG = "logs/HEAD"  # In .git/. It grows with each commit and each switch of branch.
TABLES = """
    CREATE TABLE summary (json TEXT);
    CREATE TABLE note (key PRIMARY KEY, path, signature, title, lesson, marks, is_deliverable);
    CREATE INDEX note_path ON note (path);
    CREATE TABLE passages (key PRIMARY KEY, json);
    CREATE TABLE citation (path, key, PRIMARY KEY (path, key));
    CREATE TABLE concern (path, key, line, text);
    CREATE INDEX concern_path ON concern (path);
    CREATE TABLE pattern (folder, pattern, PRIMARY KEY (folder, pattern));
    CREATE TABLE watched (path, starts, keys);
    CREATE INDEX watched_path ON watched (path);
    CREATE TABLE source (key, path, symbol, has_changed, fingerprints);
    CREATE INDEX source_key ON source (key);
    CREATE INDEX source_symbol ON source (path) WHERE symbol != '';
    CREATE TABLE code (path PRIMARY KEY, text);
    CREATE TABLE word (word PRIMARY KEY, weight, paragraphs);
    CREATE TABLE paragraph (number INTEGER PRIMARY KEY, key, line, text);
"""
MOST_NOTES_PER_FILE = 2  # An agent learns to skip a longer message.
# The other notes are only counted, and need not be counted exactly.
_MOST_CITATIONS = 200

# A file that is there while the indexer runs. Hooks wait only while it is empty: once the indexer
# has failed, or has turned to a long history, it says so.
MARKER = "hooks.building"
LOCK = "indexer.lock"  # The indexer holds it, so that a slow one is not taken for dead.

# Up to this many notes are indexed in about a second, which is worth waiting for.
FEW_NOTES = 300
_WAIT_SECONDS = 4.0  # Unless PENSIEVE_HOOK_WAIT says otherwise.
_POLL_SECONDS = 0.02
# Not all that matters is watched: the date, uncommitted code, most notes of a large folder.
_FRESH_SECONDS = 300
# A marker this old, with the lock free, was left by an indexer that failed or was killed.
_ABANDONED_SECONDS_IF_FEW = 30
_ABANDONED_SECONDS_IF_MANY = 600


class Summary(NamedTuple):
    note_count: int
    command: str  # What stands for `pensieve` in this project.
    switches: dict[str, bool]  # The `[hooks]` table.
    watched: dict[str, str]  # Each path's signature. If one differs, the index is behind.
    guards: list[list[Any]]
    accepted_breaches: list[list[str]]  # The key and subject of each one in the baseline.


class IndexedNote(NamedTuple):
    key: str
    path: str
    signature: str
    title: str
    lesson: str  # What it teaches as a whole. Empty if it holds many lessons.
    marks: str  # Such as "unreviewed draft". Empty for a note that can be relied on.
    is_deliverable: bool


class IndexedSource(NamedTuple):
    """A file or symbol in a note's `sources`."""

    key: str
    path: str
    symbol: str  # Empty for all of the file.
    has_changed: bool  # Between the note's last edit and the building of the index.
    fingerprints: list[tuple[str, int]]


class Citation(NamedTuple):
    key: str
    path: str = ""  # The file that the agent touched. Empty for a note that covers a prompt.
    line: int = 0
    text: str = ""  # What it says of that file or prompt. Empty if its lesson says it all.


class HookIndex:
    def __init__(self, roots: Roots, database: sqlite3.Connection, built_at: float) -> None:
        self._roots = roots
        self._database = database
        self.built_at = built_at
        self.summary = Summary(*json.loads(self._rows("SELECT json FROM summary")[0][0]))

    @classmethod
    def open(cls, roots: Roots) -> Self | None:
        """Return None if the index is absent, damaged, from other code, or came with a clone."""
        database = None
        try:
            file = roots.state_path(FILE_NAME)
            built_at = os.stat(file).st_mtime
            database = state.read_cache(file, version())
            if database:
                return cls(roots, database, built_at)
        except (OSError, PensieveError, sqlite3.Error, ValueError, TypeError, IndexError):
            pass
        if database:
            database.close()
        return None

    def close(self) -> None:
        self._database.close()

    @cached_property
    def is_behind(self) -> bool:
        watched = self.summary.watched.items()
        return any(signature(self._roots, path) != expected for path, expected in watched)

    def notes_digest(self) -> str:
        """Return a text that changes when a note is written, however that is done."""
        paths = sorted(path for path in self.summary.watched if not path.endswith(REFLOG))
        signatures = " ".join(signature(self._roots, path) for path in paths)
        return str(zlib.crc32(signatures.encode()))

    def is_unchanged(self, note: IndexedNote) -> bool:
        return signature(self._roots, note.path) == note.signature

    def note(self, key: str) -> IndexedNote | None:
        rows = self._rows("SELECT * FROM note WHERE key = ?", key)
        return IndexedNote(*rows[0]) if rows else None

    def key_at(self, path: str) -> str | None:
        rows = self._rows("SELECT key FROM note WHERE path = ?", path)
        return str(rows[0][0]) if rows else None

    def citations(self, path: str) -> list[Citation]:
        """Return the lessons that concern the file, the strongest first."""
        rows = []
        for cited in (path, *self._patterns_covering(path)):
            query = f"SELECT rowid, * FROM concern WHERE path = ? LIMIT {_MOST_CITATIONS}"
            rows += self._rows(query, cited)
        best: dict[str, Citation] = {}
        for _, _, key, line, text in sorted(rows):  # They were stored in order.
            best.setdefault(key, Citation(key, path, line, text))
        return list(best.values())

    def passages(self, key: str) -> list[tuple[int, str]]:
        """Return the line and text of each paragraph of a note that may be delivered."""
        rows = self._rows("SELECT json FROM passages WHERE key = ?", key)
        return [(line, text) for line, text in json.loads(rows[0][0])] if rows else []

    def watched_lines(self, path: str) -> list[tuple[list[str], list[str]]]:
        """List, for each of a file's names in notes, how its lines start and the notes' keys."""
        rows = self._rows("SELECT starts, keys FROM watched WHERE path = ?", path)
        return [(json.loads(starts), json.loads(keys)) for starts, keys in rows]

    def committed_code(self, path: str) -> str:
        """Return a file's text in the last commit. Empty if the index does not hold it."""
        rows = self._rows("SELECT text FROM code WHERE path = ?", path)
        return str(rows[0][0]) if rows else ""

    def word(self, word: str) -> tuple[float, list[int]]:
        """Return a word's weight and, if it is rare, the numbers of the paragraphs that have it."""
        rows = self._rows("SELECT weight, paragraphs FROM word WHERE word = ?", word)
        return (rows[0][0], json.loads(rows[0][1])) if rows else (0, [])

    def paragraph(self, number: int) -> tuple[str, int, str]:
        """Return a paragraph's key, first line and text."""
        query = "SELECT key, line, text FROM paragraph WHERE number = ?"
        [(key, line, text)] = self._rows(query, str(number))
        return key, line, text

    def sources_of(self, key: str) -> list[IndexedSource]:
        return self._sources("key = ?", key)

    def symbols_cited_in(self, path: str) -> list[IndexedSource]:
        return self._sources("path = ? AND symbol != ''", path)

    def _sources(self, condition: str, value: str) -> list[IndexedSource]:
        rows = self._rows(f"SELECT * FROM source WHERE {condition} LIMIT {_MOST_CITATIONS}", value)
        return [IndexedSource._make([*row[:-1], json.loads(row[-1])]) for row in rows]

    def keys_referring_to(self, path: str) -> set[str]:
        """Find the notes that name this file or folder, or anything in it."""
        where = "WHERE path = ? OR (path > ? AND path < ?)"
        bounds = path, f"{path}/", f"{path}0"  # "0" is the character after "/".
        keys = {key for (key,) in self._rows(f"SELECT key FROM citation {where}", *bounds)}
        for (listed,) in self._rows(f"SELECT keys FROM watched {where}", *bounds):
            keys.update(json.loads(listed))
        return keys

    def _patterns_covering(self, path: str) -> Iterator[str]:
        names = path.split("/")
        for depth in range(len(names)):
            folder = "/".join(names[:depth])
            for (pattern,) in self._rows("SELECT pattern FROM pattern WHERE folder = ?", folder):
                from pensieve_docs.text import globs

                if globs.covers(pattern, path):
                    yield pattern

    def _rows(self, query: str, *values: str) -> list[Any]:
        try:
            return self._database.execute(query, values).fetchall()
        except UnicodeError:  # A path that is not UTF-8, which no note can cite.
            return []


def signature(roots: Roots, path: str) -> str:
    """Return what changes when the project's file or folder does. Empty if there is none."""
    return state.signature(f"{roots.root}/{path}")  # Three times as fast as with os.path.join.


def version() -> str:
    """Return a name for this installation of our code, which is quick to learn."""
    return str(os.stat(__file__).st_mtime_ns)


def current_index(roots: Roots, *, may_wait: bool = True) -> HookIndex | None:
    """Open the best index to be had without stalling the agent. It may be behind the notes."""
    index = HookIndex.open(roots)
    if index and not index.is_behind:
        if abs(time.time() - index.built_at) > _FRESH_SECONDS:  # The clock may have gone back.
            start_indexer(roots, index)
        return index
    has_started = start_indexer(roots, index)
    if not may_wait or not has_few_notes(roots, index):
        return index
    index = _after_build(roots, index)
    # A build that was running already may have missed the latest change.
    if not has_started and index and index.is_behind and start_indexer(roots, index):
        return _after_build(roots, index)
    return index


def wait_for_build(roots: Roots) -> None:
    """Wait for the indexer. Time counts from its start, so a slow one holds up only one hook."""
    marker = os.path.join(roots.state_root, MARKER)
    longest = _wait_seconds()
    with suppress(OSError):  # The marker has gone, so the index is ready.
        while os.path.getsize(marker) == 0 and 0 <= _age(marker) < longest:
            time.sleep(_POLL_SECONDS)


def has_few_notes(roots: Roots, index: HookIndex | None) -> bool:
    if index:
        return index.summary.note_count <= FEW_NOTES
    return has_at_most(roots, FEW_NOTES)


def has_at_most(roots: Roots, files_in_all: int) -> bool:
    """Tell whether the notes' folder is that small. It stops counting once it knows."""
    seen = 0
    for _, folders, files in os.walk(roots.data_root):
        folders[:] = [name for name in folders if not name.startswith(".")]
        seen += len(files)
        if seen > files_in_all:
            return False
    return True


def start_indexer(roots: Roots, index: HookIndex | None) -> bool:
    """Start the indexer. False if it is running, or the state folder cannot be written."""
    try:
        marker = roots.state_path(MARKER)
        if _is_old(marker, roots, index) and not _is_indexer_alive(roots):
            os.unlink(marker)
        os.close(os.open(marker, os.O_CREAT | os.O_EXCL, 0o666))
        _spawn(roots)
    except (OSError, PensieveError):
        return False
    return True


def _is_indexer_alive(roots: Roots) -> bool:
    import filelock  # Slow to import, and seldom needed.

    with suppress(filelock.Timeout), filelock.FileLock(roots.state_path(LOCK), timeout=0):
        return False
    return True


def _is_old(marker: str, roots: Roots, index: HookIndex | None) -> bool:
    age = _age(marker)
    if age < 0:  # The clock was set back, or the marker came with a clone.
        return True
    if age > _ABANDONED_SECONDS_IF_MANY:
        return True
    return age > _ABANDONED_SECONDS_IF_FEW and has_few_notes(roots, index)


def _spawn(roots: Roots) -> None:
    import subprocess
    import warnings

    # With -P, no module of the project's can pose as one of ours.
    python = sys.executable, "-P", "-X", "utf8"
    with warnings.catch_warnings(action="ignore", category=ResourceWarning):
        # The agent waits until our pipes are closed, and may end our process group.
        subprocess.Popen(
            [*python, "-m", "pensieve_docs.agents.hooks.index_builder", *roots],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )


def _after_build(roots: Roots, old: HookIndex | None) -> HookIndex | None:
    if old:
        old.close()  # Windows cannot replace a file that is open.
    wait_for_build(roots)
    return HookIndex.open(roots)


def _wait_seconds() -> float:
    try:
        return float(os.environ["PENSIEVE_HOOK_WAIT"])
    except (KeyError, ValueError):
        return _WAIT_SECONDS


def _age(file: str) -> float:
    try:
        return round(time.time() - os.stat(file).st_mtime, 1)  # The two clocks differ by a tick.
    except OSError:
        return 0
