"""What one conversation has been told. It holds no prompt and no command line."""

import os
import re
import sqlite3
import time
from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from typing import Self

from pensieve_docs.errors import PensieveError
from pensieve_docs.system import state
from pensieve_docs.system.roots import Roots

_FOLDER = "conversations/v1"
_KEPT_SECONDS = 14 * 24 * 3600  # Someone may resume a conversation after a holiday.
_ALWAYS_KEPT = 100  # The latest, whatever their age: the clock may be wrong.
_BUSY_SECONDS = 5  # Another hook holds the lock for one statement, unless the machine is stalled.


class Fact(StrEnum):
    """The kinds of thing that a conversation remembers. The values are stored."""

    NOTE = "note"  # A note that the agent has been told, or has opened.
    FILE = "file"  # A file whose notes have been looked up.
    OPENED = "opened"  # A file for which the agent may have loaded more instructions.
    VISITED = "visited"  # The root of a project elsewhere whose notes have been told.
    WARNING = "warning"
    SPENT = "spent"  # Tokens.
    BRIEF_OWED = "brief owed"
    HELD = "held"  # A message that waits for an event which reaches the model.
    EVENT = "event"  # One that the client may send again.
    EDITED = "edited"
    READ_TOO_EARLY = "read too early"  # Before the index was ready.
    EDITED_TOO_EARLY = "edited too early"
    WATCHED = "watched"  # Lines of code whose loss would make a note untrue.
    FAILURES = "failures"  # Of one command, in this turn.
    NOTES_BEFORE = "notes before"  # Their digest at the turn's first failure.
    SOLVED = "solved"
    CAPTURED = "captured"
    REMINDED = "reminded"
    RULE_OFFERED = "rule offered"
    CHANGED = "changed"  # When each file was last edited.
    PASSED = "passed"  # When the command that a guard requires last succeeded.
    REFUSED = "refused"  # A guard that refuses only once.
    STOP_REFUSED = "stop refused"


class Conversation:
    """Facts by kind and name. SQLite keeps the hooks of parallel tool calls from racing."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    @classmethod
    def open(cls, roots: Roots, name: str) -> Self:
        """Open the conversation. Without a name or a usable file, it lasts for this one event."""
        if name:
            file_name = re.sub(r"[^\w-]", "_", name, flags=re.ASCII)[:120]
            with suppress(OSError, PensieveError, sqlite3.Error):
                return cls(_connect(roots.state_path(f"{_FOLDER}/{file_name}")))
        return cls(_connect(None))

    def close(self) -> None:
        self._database.close()

    @property
    def is_stored(self) -> bool:
        """Whether it lasts beyond this event."""
        query = "SELECT length(file) FROM pragma_database_list"
        return bool(self._database.execute(query).fetchone()[0])

    def has(self, kind: Fact, name: str = "") -> bool:
        query = "SELECT 1 FROM fact WHERE kind = ? AND name = ?"
        return bool(self._database.execute(query, (kind, _encoded(name))).fetchone())

    def claim(self, kind: Fact, name: str = "", value: int | str = 0) -> bool:
        """Record a fact, and say whether it is new."""
        statement = "INSERT OR IGNORE INTO fact VALUES (?, ?, ?)"
        return self._database.execute(statement, (kind, _encoded(name), value)).rowcount == 1

    def add(self, kind: Fact, name: str, amount: int) -> None:
        self.claim(kind, name)
        statement = "UPDATE fact SET value = value + ? WHERE kind = ? AND name = ?"
        self._database.execute(statement, (amount, kind, _encoded(name)))

    def number(self, kind: Fact, name: str = "") -> int:
        query = "SELECT total(value) FROM fact WHERE kind = ? AND name = ?"
        return int(self._database.execute(query, (kind, _encoded(name))).fetchone()[0])

    def values(self, kind: Fact) -> list[str]:
        """Return the values of a kind, oldest first."""
        query = "SELECT value FROM fact WHERE kind = ? ORDER BY rowid"
        return [str(value) for (value,) in self._database.execute(query, (kind,))]

    def take(self, kind: Fact) -> list[str]:
        """Return the values of a kind, and forget them."""
        values = self.values(kind)
        if values:
            self.forget(kind)
        return values

    def keep_paths(self, kind: Fact, paths: Iterable[str]) -> None:
        for path in paths:
            with suppress(UnicodeError):  # No note can cite a name that is not UTF-8.
                self.claim(kind, path, path)

    def keep_times(self, kind: Fact, names: Iterable[str], time_ns: int) -> None:
        rows = [(kind, _encoded(name), time_ns) for name in names]
        self._database.executemany("INSERT OR REPLACE INTO fact VALUES (?, ?, ?)", rows)

    def times(self, kind: Fact) -> dict[str, int]:
        rows = self._database.execute("SELECT name, value FROM fact WHERE kind = ?", (kind,))
        return {name.decode(errors="surrogatepass"): time_ns for name, time_ns in rows}

    def forget(self, *kinds: Fact) -> None:
        self._database.executemany("DELETE FROM fact WHERE kind = ?", [(kind,) for kind in kinds])

    def forget_one(self, kind: Fact, name: str) -> None:
        self._database.execute(
            "DELETE FROM fact WHERE kind = ? AND name = ?", (kind, _encoded(name))
        )


def delete_old(roots: Roots) -> None:
    folder = os.path.dirname(roots.state_path(f"{_FOLDER}/any"))
    with suppress(OSError):  # A file has just gone. The next build of the index tries again.
        files = sorted((file.stat().st_mtime, file.path) for file in os.scandir(folder))
        for modified, file in files[:-_ALWAYS_KEPT]:
            if modified < time.time() - _KEPT_SECONDS:
                os.unlink(file)


def _connect(file: str | None) -> sqlite3.Connection:
    try:
        database = state.open_cache(file, _FOLDER, _create, wait_seconds=_BUSY_SECONDS)
        database.execute("PRAGMA journal_mode = MEMORY")
    except sqlite3.DatabaseError as error:
        state.discard_if_damaged(file, error)
        raise
    return database


def _create(database: sqlite3.Connection) -> None:
    database.execute("CREATE TABLE fact (kind TEXT, name BLOB, value, PRIMARY KEY (kind, name))")


def _encoded(name: str) -> bytes:
    return name.encode(errors="surrogatepass")  # A file's name need not be UTF-8.
