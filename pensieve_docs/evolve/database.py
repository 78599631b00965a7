"""The buffer's SQLite file. Unlike a cache, it is never rebuilt or dropped.

A deleted key stays as a row of version 0, so that joining an older copy does not bring it back.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Annotated

import msgspec

from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.store import checkout
from pensieve_docs.system import state

VERSION = 1

_Time = Annotated[float, msgspec.Meta(ge=1, le=2**35)]  # Seconds, up to about the year 3000.
Row = tuple[str, int, int, int, _Time, _Time, _Time | None, _Time | None, str]
PUT_ROW = "INSERT OR REPLACE INTO item SELECT ?, ?, ?, ?, ?, ?, ?, ?, ?"

_WAIT_SECONDS = 30
# `value` comes last, so that reading the other columns never walks through a large one.
_TABLES = (
    "CREATE TABLE item (key TEXT PRIMARY KEY, version INTEGER, accesses INTEGER, size INTEGER,"
    " created REAL, updated REAL, accessed REAL, expires REAL, value TEXT)",
    "CREATE INDEX item_expiry ON item (expires, size)",
)


@contextmanager
def transaction(place: Project, *, create: bool = False) -> Iterator[sqlite3.Connection]:
    """Open the buffer exclusively, and sync it at the end. Without `create`, make no file."""
    if create:
        checkout.place_anchor(place)
    file = checkout.own_buffer(place)
    with _opened(place, file, create=create) as connection:
        # EXTRA also syncs the folder, without which a power cut can undo a commit.
        connection.executescript("PRAGMA synchronous = EXTRA; BEGIN IMMEDIATE")
        if not _has_tables(place, file, connection):
            for statement in (*_TABLES, f"PRAGMA user_version = {VERSION}"):
                connection.execute(statement)
        yield connection
        connection.execute("COMMIT")


def read_rows(place: Project, file: Path) -> list[Row]:
    """Read all of a buffer's file, and check it, so that damage does not spread to another."""
    with _opened(place, file, create=False) as connection:
        if not _has_tables(place, file, connection):
            return []
        rows = msgspec.convert(connection.execute("SELECT * FROM item").fetchall(), list[Row])
        for row in rows:
            msgspec.json.decode(row[-1])
        return rows


def join(home: Project, other: Project) -> None:
    """Take each key that was set or deleted later in the other place's buffer than at home."""
    rows = read_rows(other, checkout.own_buffer(other))
    with transaction(home, create=True) as connection:
        ours = dict(connection.execute("SELECT key, updated FROM item"))
        for row in rows:
            key, _, _, _, _, updated, *_ = row
            if updated > ours.get(key, 0):
                connection.execute(PUT_ROW, row)


@contextmanager
def _opened(place: Project, file: Path, *, create: bool) -> Iterator[sqlite3.Connection]:
    checked = place.state_path(file.name) if create or file.exists() else None
    try:
        with closing(state.connect(checked, wait_seconds=_WAIT_SECONDS)) as connection:
            yield connection
    except sqlite3.OperationalError as error:
        remedy = "Check its permissions and the free disk space, and try again."
        cause = f"It cannot be used: {error}."
        raise PensieveError(cause, remedy, path=place.relative(file)) from None
    except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
        remedy = "It was left as it is. Restore it, or move it away to start an empty one."
        raise PensieveError(f"It is damaged: {error}.", remedy, path=place.relative(file)) from None


def _has_tables(place: Project, file: Path, connection: sqlite3.Connection) -> bool:
    """Tell our tables from none, and raise for any others."""
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    found = {sql for (sql,) in connection.execute("SELECT sql FROM sqlite_master") if sql}
    if version > VERSION:
        cause = f"A newer release wrote it, in format {version}."
        raise PensieveError(cause, "Update Pensieve Docs.", path=place.relative(file))
    if found and found != set(_TABLES):  # Such as triggers that came with a clone.
        raise sqlite3.DatabaseError("its tables are not ours")
    return bool(found)
