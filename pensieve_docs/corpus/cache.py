"""The one cache. Deleting it, damaging it or being unable to write it only costs time."""

import logging
import os
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar
from zlib import crc32

import msgspec

from pensieve_docs import __version__
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.corpus.project import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import parallel, progress
from pensieve_docs.system.resources import PACKAGE, SCHEMA_FILE, TEMPLATES

Input = TypeVar("Input")
Output = TypeVar("Output")

log = logging.getLogger(__name__)

_SETUP = """
    DROP TABLE IF EXISTS entry;
    DROP TABLE IF EXISTS stamp;
    CREATE TABLE entry (kind TEXT, key BLOB, checksum INTEGER, value BLOB);
    CREATE UNIQUE INDEX entry_key ON entry (kind, key);
    CREATE TABLE stamp (value TEXT);
"""
_FEW = 200  # Below this many keys, looking each up beats reading all of a kind.
_WAIT_SECONDS = 2  # For another process's write. Past that, computing afresh is quicker.
# These say nothing against the file. After any other error it is deleted.
_PASSING_ERRORS = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL)
_UNDECODABLE = (TypeError, msgspec.DecodeError, UnicodeError)


@cache
def code_version() -> str:
    """Changes with our code and templates: installs from git share one version number."""
    files = [SCHEMA_FILE.stat(), *_statuses(str(PACKAGE)), *_statuses(str(TEMPLATES))]
    stamps = sorted((status.st_size, status.st_mtime_ns) for status in files)
    return f"{__version__}-{revision_of(repr(stamps).encode())}"


def stamp_of(file: Path) -> str:
    """Names our code and this very file, so that derived data that came with a clone is ignored."""
    return f"{code_version()} {revision_of(os.fsencode(file))} {file.stat().st_ino}"


class Cache:
    def __init__(self, project: Project) -> None:
        self._project = project

    def derive(
        self,
        kind: str,
        inputs: Mapping[str, Input],
        compute: Callable[[Input], Output],
        type_: type[Output],
        *,
        are_all: bool = False,
    ) -> list[Output]:
        """`compute` of each input, in order. A key must name all that its result depends on.

        If the inputs are few but `are_all` that is wanted of the kind, old entries are dropped.
        """
        decoder = msgspec.msgpack.Decoder(type_)
        keys = list(map(_encoded, inputs))
        unused = self._load(kind, None if are_all else keys)
        results: dict[bytes, Output] = {}
        missing: dict[bytes, Input] = {}
        for key, item in zip(keys, inputs.values(), strict=True):
            try:
                results[key] = decoder.decode(unused.pop(key))
            except (KeyError, *_UNDECODABLE):
                missing[key] = item
        log.debug("%s: %d cached, %d to compute", kind, len(results), len(missing))

        fresh: dict[bytes, bytes] = {}
        computed = parallel.imap(compute, list(missing.values()))
        with progress.bar(f"Reading {kind}", len(missing)) as advance:
            for key, result in zip(missing, computed, strict=True):
                results[key] = result
                with suppress(UnicodeError):  # A file name that is not UTF-8.
                    fresh[key] = msgspec.msgpack.encode(result)
                advance()
        if fresh:
            # Some unused entries stay, since an undo or a branch switch will want them again.
            are_too_many = len(unused) > len(keys) // 2
            self._store(kind, fresh, drop=unused if are_too_many else ())
        return [results[key] for key in keys]

    def get(
        self, kind: str, key: str, compute: Callable[[], Output], type_: type[Output]
    ) -> Output:
        return self.derive(kind, {key: compute}, lambda call: call(), type_)[0]

    def latest(
        self, kind: str, key: str, update: Callable[[Output | None], Output], type_: type[Output]
    ) -> Output:
        """The one value of `kind`. If it has another key, `update` gets it and replaces it."""
        old_key, previous = self.last_kept(kind, type_)
        if previous is not None and old_key == key:
            log.debug("%s: cached", kind)
            return previous
        log.debug("%s: to compute", kind)
        result = update(previous)
        self.keep(kind, key, result)
        return result

    def last_kept(self, kind: str, type_: type[Output]) -> tuple[str, Output | None]:
        """The key and the value that `keep` was last given."""
        for key, value in self._load(kind, None).items():
            with suppress(*_UNDECODABLE):
                decoded = msgspec.msgpack.decode(value, type=type_)
                return key.decode("utf-8", "surrogatepass"), decoded
        return "", None

    def keep(self, kind: str, key: str, value: object) -> None:
        """Make this the one value of `kind`."""
        with suppress(UnicodeError):  # A file name that is not UTF-8.
            self._store(kind, {_encoded(key): msgspec.msgpack.encode(value)}, drop=None)

    def file_system_time(self) -> int:
        """Now, in nanoseconds, by the clock that dates files. 0 if there can be no cache."""
        try:
            file = self._file()
            if file is None:
                return 0
            file.touch()
            return file.stat().st_mtime_ns
        except OSError:
            return 0

    def _load(self, kind: str, keys: list[bytes] | None) -> dict[bytes, bytes]:
        """The entries for `keys`, and perhaps the others of their kind. For None, all."""
        query = "SELECT key, checksum, value FROM entry WHERE kind = ?"
        parameters: list[str | bytes] = [kind]
        if keys is not None and len(keys) < _FEW:
            query += f" AND key IN ({', '.join('?' * len(keys))})"
            parameters += keys

        def read(database: sqlite3.Connection) -> dict[bytes, bytes]:
            entries = {}
            start = crc32(kind.encode())
            for key, checksum, value in database.execute(query, parameters):
                # SQLite checks the shape of its pages, but not what they hold.
                if checksum != crc32(value, crc32(key, start)):
                    raise sqlite3.DataError(f"an entry of {kind} fails its checksum")
                entries[key] = value
            return entries

        return self._use(read) or {}

    def _store(self, kind: str, fresh: dict[bytes, bytes], drop: Iterable[bytes] | None) -> None:
        """Add `fresh`, after deleting the keys in `drop` or, for None, all of the kind."""
        start = crc32(kind.encode())
        rows = ((kind, key, crc32(value, crc32(key, start)), value) for key, value in fresh.items())

        def write(database: sqlite3.Connection) -> None:
            if drop is None:
                database.execute("DELETE FROM entry WHERE kind = ?", (kind,))
            else:
                deletion = "DELETE FROM entry WHERE kind = ? AND key = ?"
                database.executemany(deletion, ((kind, key) for key in drop))
            database.executemany("INSERT OR REPLACE INTO entry VALUES (?, ?, ?, ?)", rows)
            database.commit()

        self._use(write)

    def _use(self, action: Callable[[sqlite3.Connection], Output]) -> Output | None:
        """The action's result, or None if the database cannot be used. A damaged one is deleted."""
        file = self._file()
        if file is None:
            return None
        try:
            with closing(sqlite3.connect(file, timeout=_WAIT_SECONDS)) as database:
                _prepare(database, file)
                return action(database)
        except OSError:
            return None
        # Damage can also show as a value of the wrong type or size, or as a garbled message.
        except (sqlite3.Error, TypeError, UnicodeError, MemoryError) as error:
            primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if primary_code not in _PASSING_ERRORS:
                log.debug("Deleting the cache: %s", error)
                with suppress(OSError):
                    file.unlink()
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


def _encoded(key: str) -> bytes:
    return key.encode("utf-8", "surrogatepass")


def _prepare(database: sqlite3.Connection, file: Path) -> None:
    """Empty the database, unless this code filled it in this very file."""
    database.execute("PRAGMA synchronous = OFF")
    if _stamp_in(database) != stamp_of(file):
        database.executescript(f"BEGIN IMMEDIATE; {_SETUP}")
        database.execute("INSERT INTO stamp VALUES (?)", (stamp_of(file),))
        database.commit()


def _stamp_in(database: sqlite3.Connection) -> object:
    # A view of that name, in a file that came with a clone, could run for ever.
    query = "SELECT 1 FROM sqlite_master WHERE name = 'stamp' AND type = 'table'"
    if not database.execute(query).fetchone():
        return None
    row = database.execute("SELECT * FROM stamp").fetchone()
    return row[0] if row else None
