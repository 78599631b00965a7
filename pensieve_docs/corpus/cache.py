"""The one cache and its file. Deleting it, damaging it or failing to write it only costs time."""

import logging
import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar
from zlib import crc32

import msgspec
from msgspec import Raw

from pensieve_docs import __version__
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.corpus.project import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import parallel, progress, state
from pensieve_docs.system.resources import PACKAGE, SCHEMA_FILE, TEMPLATES

Input = TypeVar("Input")
Output = TypeVar("Output")
_Entries = dict[bytes, Raw]  # Each is decoded only if it is wanted.

log = logging.getLogger(__name__)

# SQLite takes longer to fetch a row than we take to decode most entries, so entries share rows.
_ROWS = 256
_FEW = 200  # This many keys are unlikely to be all that is in use of a kind.
_UNDECODABLE = (TypeError, msgspec.DecodeError, UnicodeError)

Result = TypeVar("Result")


_WAIT_SECONDS = 2  # For another process's write. Past that, computing afresh is quicker.


class Cache:
    def __init__(self, project: Project) -> None:
        self._file = CacheFile(project)

    def derive(
        self,
        kind: str,
        inputs: Mapping[str, Input],
        compute: Callable[[Input], Output],
        type_: type[Output],
        *,
        are_all: bool = False,
        abridge: Callable[[Output], Output] | None = None,
    ) -> list[Output]:
        """Return `compute` of each input, in order. A key must name all that its result depends on.

        If the inputs are few but `are_all` that is wanted of the kind, old entries are dropped.
        `abridge` gives what is worth storing of a result, if that is not all of it.
        """
        keys = list(map(_encoded, inputs))
        are_all = are_all or len(keys) >= _FEW
        stored = self._load(kind, None if are_all else set(map(_row_of, keys)))
        decode = msgspec.msgpack.Decoder(type_).decode
        results: dict[bytes, Output] = {}
        missing: dict[bytes, Input] = {}
        for key, item in zip(keys, inputs.values(), strict=True):
            try:
                results[key] = decode(stored[key])
            except (KeyError, *_UNDECODABLE):
                missing[key] = item
        log.debug("%s: %d cached, %d to compute", kind, len(results), len(missing))
        # Some unused entries stay, since an undo or a branch switch will want them again.
        has_too_many = are_all and len(stored) - len(results) > len(keys) // 2

        fresh: dict[bytes, object] = {}
        computed = parallel.imap(compute, list(missing.values()))
        with progress.bar(f"Reading {kind}", len(missing)) as advance:
            for key, result in zip(missing, computed, strict=True):
                results[key] = result
                fresh[key] = abridge(result) if abridge else result
                advance()
        if fresh and has_too_many:
            in_use = {key: stored[key] for key in keys if key in stored}
            self._store(kind, in_use | fresh, are_all=True)
        elif fresh:
            self._store(kind, self._load(kind, set(map(_row_of, fresh))) | fresh, are_all=False)
        return [results[key] for key in keys]

    def get(
        self, kind: str, key: str, compute: Callable[[], Output], type_: type[Output]
    ) -> Output:
        return self.derive(kind, {key: compute}, lambda call: call(), type_)[0]

    def latest(
        self, kind: str, key: str, update: Callable[[Output | None], Output], type_: type[Output]
    ) -> Output:
        """Return the one value of `kind`.

        If it has another key, `update` gets it and replaces it.
        """
        old_key, previous = self.last_kept(kind, type_)
        if previous is not None and old_key == key:
            log.debug("%s: cached", kind)
            return previous
        log.debug("%s: to compute", kind)
        result = update(previous)
        self.keep(kind, key, result)
        return result

    def last_kept(self, kind: str, type_: type[Output]) -> tuple[str, Output | None]:
        """Return the key and the value that `keep` was last given."""
        for key, value in self._file.load(kind).items():
            with suppress(*_UNDECODABLE):
                decoded = msgspec.msgpack.decode(value, type=type_)
                return key.decode("utf-8", "surrogatepass"), decoded
        return "", None

    def keep(self, kind: str, key: str, value: object) -> None:
        """Make this the one value of `kind`."""
        self._file.store(kind, _encoded_rows({_encoded(key): value}), are_all=True)

    def file_system_time(self) -> int:
        return self._file.now()

    def _load(self, kind: str, rows: Collection[bytes] | None) -> _Entries:
        """Return the entries in these rows, or for None in all."""
        entries: _Entries = {}
        for row in self._file.load(kind, rows).values():
            with suppress(*_UNDECODABLE):
                entries |= msgspec.msgpack.decode(row, type=_Entries)
        return entries

    def _store(self, kind: str, entries: Mapping[bytes, object], *, are_all: bool) -> None:
        """Replace the rows that `entries` belong in.

        What another process adds to them at this moment is lost, and will be computed again.
        """
        by_row: dict[bytes, dict[bytes, object]] = {}
        for key, value in entries.items():
            by_row.setdefault(_row_of(key), {})[key] = value
        self._file.store(kind, _encoded_rows(by_row), are_all=are_all)


def _encoded_rows(by_row: Mapping[bytes, object]) -> Iterator[tuple[bytes, bytes]]:
    for row, entries in by_row.items():
        with suppress(UnicodeError):  # A file name that is not UTF-8.
            yield row, msgspec.msgpack.encode(entries)


def _row_of(key: bytes) -> bytes:
    return b"%d" % (crc32(key) % _ROWS)


def _encoded(key: str) -> bytes:
    return key.encode("utf-8", "surrogatepass")


@cache
def code_version() -> str:
    """Return a stamp of our code and templates: installs from git share one version number."""
    files = [SCHEMA_FILE.stat(), *_statuses(str(PACKAGE)), *_statuses(str(TEMPLATES))]
    stamps = sorted((status.st_size, status.st_mtime_ns) for status in files)
    return f"{__version__}-{revision_of(repr(stamps).encode())}"


class CacheFile:
    """Rows with checksums, in a SQLite file that only this version of our code has filled."""

    def __init__(self, project: Project) -> None:
        self._project = project

    def load(self, kind: str, keys: Collection[bytes] | None = None) -> dict[bytes, bytes]:
        """Return the rows of a kind: those of `keys`, or else all."""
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
        """Return the time in nanoseconds by the clock that dates files, or 0 without a cache."""
        try:
            file = self._file()
            if file is None:
                return 0
            file.touch()
            return file.stat().st_mtime_ns
        except OSError:
            return 0

    def _use(self, action: Callable[[sqlite3.Connection], Result]) -> Result | None:
        """Return the action's result, or None if the database cannot be used.

        A damaged one is deleted.
        """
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
    """Cover our version too, since another release may refill the table and leave our stamp."""
    return crc32(value, crc32(key, crc32(f"{code_version()} {kind}".encode())))


def _create(database: sqlite3.Connection) -> None:
    database.execute("CREATE TABLE entry (kind TEXT, key BLOB, checksum INTEGER, value BLOB)")
    database.execute("CREATE UNIQUE INDEX entry_key ON entry (kind, key)")
