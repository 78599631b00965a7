"""The one cache. Deleting it, damaging it or being unable to write it only costs time."""

import os
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec

from pensieve_docs import __version__
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.corpus.project import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import parallel, progress
from pensieve_docs.system.resources import PACKAGE, SCHEMA_FILE, TEMPLATES

Input = TypeVar("Input")
Output = TypeVar("Output")

_SETUP = """
    DROP TABLE IF EXISTS entry;
    DROP TABLE IF EXISTS stamp;
    CREATE TABLE entry (kind TEXT, key BLOB, value BLOB);
    CREATE UNIQUE INDEX entry_key ON entry (kind, key);
    CREATE TABLE stamp (value TEXT);
"""
_FEW = 200  # Below this many keys, looking each up beats reading all of a kind.


@cache
def code_version() -> str:
    """Changes with our code and templates: installs from git share one version number."""
    files = [
        SCHEMA_FILE,
        *PACKAGE.glob("*.py"),
        *PACKAGE.glob("*/**/*.py"),
        *TEMPLATES.rglob("*.*"),
    ]
    stamps = sorted((status.st_size, status.st_mtime_ns) for status in map(os.stat, files))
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
    ) -> list[Output]:
        """`compute` of each input, in order. A key must name all that its result depends on."""
        decoder = msgspec.msgpack.Decoder(type_)
        keys = list(map(_encoded, inputs))
        stored = self._load(kind, keys)
        results: dict[bytes, Output] = {}
        missing: dict[bytes, Input] = {}
        for key, item in zip(keys, inputs.values(), strict=True):
            try:
                results[key] = decoder.decode(stored.pop(key))
            except (KeyError, TypeError, msgspec.DecodeError, UnicodeError):
                missing[key] = item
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
            self._store(kind, fresh, drop=list(stored) if len(stored) > len(keys) // 2 else [])
        return [results[key] for key in keys]

    def get(
        self, kind: str, key: str, compute: Callable[[], Output], type_: type[Output]
    ) -> Output:
        return self.derive(kind, {key: compute}, lambda call: call(), type_)[0]

    def latest(
        self, kind: str, key: str, update: Callable[[Output | None], Output], type_: type[Output]
    ) -> Output:
        """The one value of `kind`. If it has another key, `update` gets it and replaces it."""
        stored = self._load(kind, None)
        previous = None
        for old_key, value in stored.items():
            with suppress(TypeError, msgspec.DecodeError, UnicodeError):
                previous = msgspec.msgpack.decode(value, type=type_)
                if old_key == _encoded(key):
                    return previous
        result = update(previous)
        with suppress(UnicodeError):
            self._store(kind, {_encoded(key): msgspec.msgpack.encode(result)}, drop=list(stored))
        return result

    def _load(self, kind: str, keys: list[bytes] | None) -> dict[bytes, bytes]:
        query = "SELECT key, value FROM entry WHERE kind = ?"
        with self._database() as database:
            if database and keys is not None and len(keys) < _FEW:
                query += f" AND key IN ({', '.join('?' * len(keys))})"
                return dict(database.execute(query, (kind, *keys)))
            if database:
                return dict(database.execute(query, (kind,)))
        return {}

    def _store(self, kind: str, fresh: dict[bytes, bytes], drop: list[bytes]) -> None:
        with self._database() as database:
            if database:
                deletion = "DELETE FROM entry WHERE kind = ? AND key = ?"
                database.executemany(deletion, ((kind, key) for key in drop))
                insertion = "INSERT OR REPLACE INTO entry VALUES (?, ?, ?)"
                database.executemany(insertion, ((kind, *entry) for entry in fresh.items()))
                database.commit()

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection | None]:
        """A connection if one can be had. A failure inside the block ends it quietly."""
        try:
            file = self._project.state_path("cache.sqlite") if self._has_folder() else None
            database = _connect(file) if file else None
        except (OSError, PensieveError, sqlite3.Error):
            file = database = None
        if not file or not database:
            yield None
            return
        try:
            with closing(database):
                yield database
        except sqlite3.OperationalError:
            pass  # Busy, full or read-only.
        except sqlite3.DatabaseError:
            with suppress(OSError):
                file.unlink()

    def _has_folder(self) -> bool:
        return self._project.data_root.is_dir()


def _encoded(key: str) -> bytes:
    return key.encode("utf-8", "surrogatepass")


def _connect(file: Path) -> sqlite3.Connection:
    database = sqlite3.connect(file, timeout=2)
    try:
        database.execute("PRAGMA synchronous = OFF")
        if _stamp_in(database) != stamp_of(file):
            database.executescript(f"BEGIN IMMEDIATE; {_SETUP}")
            database.execute("INSERT INTO stamp VALUES (?)", (stamp_of(file),))
            database.commit()
    except sqlite3.DatabaseError as error:
        database.close()
        if not isinstance(error, sqlite3.OperationalError):
            file.unlink()
        raise
    return database


def _stamp_in(database: sqlite3.Connection) -> str | None:
    # A view of that name, in a file that came with a clone, could run for ever.
    query = "SELECT 1 FROM sqlite_master WHERE name = 'stamp' AND type = 'table'"
    if not database.execute(query).fetchone():
        return None
    return next((str(value) for (value,) in database.execute("SELECT * FROM stamp")), None)
