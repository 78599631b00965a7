"""Where the cache is stored: rows with checksums, in a file that only this code has filled."""

import logging
import os
import sqlite3
from collections.abc import Callable, Collection, Iterable
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar
from zlib import crc32

from pensieve_docs import __version__
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.corpus.project import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import state
from pensieve_docs.system.resources import PACKAGE, SCHEMA_FILE, TEMPLATES

Result = TypeVar("Result")

log = logging.getLogger(__name__)

_WAIT_SECONDS = 2  # For another process's write. Past that, computing afresh is quicker.


@cache
def code_version() -> str:
    """Changes with our code and templates: installs from git share one version number."""
    files = [SCHEMA_FILE.stat(), *_statuses(str(PACKAGE)), *_statuses(str(TEMPLATES))]
    stamps = sorted((status.st_size, status.st_mtime_ns) for status in files)
    return f"{__version__}-{revision_of(repr(stamps).encode())}"


class CacheFile:
    def __init__(self, project: Project) -> None:
        self._project = project

    def load(self, kind: str, keys: Collection[bytes] | None = None) -> dict[bytes, bytes]:
        """The rows of a kind: those of `keys`, or else all."""
        query = "SELECT key, checksum, value FROM entry WHERE kind = ?"
        if keys is not None:
            query += f" AND key IN ({', '.join('?' * len(keys))})"

        def read(database: sqlite3.Connection) -> dict[bytes, bytes]:
            rows = {}
            for key, checksum, value in database.execute(query, [kind, *(keys or ())]):
                # SQLite checks the shape of its pages, but not what they hold.
                if checksum != _checksum(kind, key, value):
                    raise sqlite3.DataError(f"a row of {kind} fails its checksum")
                rows[key] = value
            return rows

        return self._use(read) or {}

    def store(self, kind: str, rows: Iterable[tuple[bytes, bytes]], *, are_all: bool) -> None:
        """Add or replace rows. If they `are_all` of the kind, its others are deleted."""
        checked = ((kind, key, _checksum(kind, key, value), value) for key, value in rows)

        def write(database: sqlite3.Connection) -> None:
            database.execute("BEGIN IMMEDIATE")
            if are_all:
                database.execute("DELETE FROM entry WHERE kind = ?", (kind,))
            database.executemany("INSERT OR REPLACE INTO entry VALUES (?, ?, ?, ?)", checked)
            database.commit()

        self._use(write)

    def now(self) -> int:
        """Now, in nanoseconds, by the clock that dates files. 0 if there can be no cache."""
        try:
            file = self._file()
            if file is None:
                return 0
            file.touch()
            return file.stat().st_mtime_ns
        except OSError:
            return 0

    def _use(self, action: Callable[[sqlite3.Connection], Result]) -> Result | None:
        """The action's result, or None if the database cannot be used. A damaged one is deleted."""
        file = self._file()
        if file is None:
            return None
        try:
            database = state.open_cache(file, code_version(), _create, wait_seconds=_WAIT_SECONDS)
            with closing(database):
                return action(database)
        except OSError:
            return None
        # Damage can also show as a value of the wrong type or size, or as a garbled message.
        except (sqlite3.Error, TypeError, UnicodeError, MemoryError) as error:
            if state.discard_if_damaged(file, error):
                log.debug("Deleted the cache: %s", error)
            return None

    def _file(self) -> Path | None:
        with suppress(OSError, PensieveError):
            if self._project.data_root.is_dir():
                return self._project.state_path("cache.sqlite")
        return None


def _statuses(folder: str) -> list[os.stat_result]:
    statuses = []
    for entry in os.scandir(folder):
        if not entry.is_dir():
            statuses.append(entry.stat())
        elif entry.name != "__pycache__":
            statuses += _statuses(entry.path)
    return statuses


def _checksum(kind: str, key: bytes, value: bytes) -> int:
    return crc32(value, crc32(key, crc32(kind.encode())))


def _create(database: sqlite3.Connection) -> None:
    database.execute("CREATE TABLE entry (kind TEXT, key BLOB, checksum INTEGER, value BLOB)")
    database.execute("CREATE UNIQUE INDEX entry_key ON entry (kind, key)")
