"""The working buffer: JSON values by key, durable when `set` returns, shared between processes."""

import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from pensieve_docs.corpus import Project
from pensieve_docs.corpus.project import ProjectLike, project_of
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve import values
from pensieve_docs.evolve.database import PUT_ROW, Row, read_rows, transaction
from pensieve_docs.evolve.joining import home_of

DEFAULT_TTL = timedelta(days=7)
MAX_TTL = timedelta(days=36_500)
MAX_KEYS = 10_000
MAX_BYTES = 64 * 2**20

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}

# An expired key is hidden, and stays until its room is needed: the clock may be wrong, and go back.
_LIVE = "version > 0 AND (expires IS NULL OR expires > :now)"
_EXPIRED = "version > 0 AND expires <= :now"
# Each change of a key is later than the one before, whatever the clock says. Joining relies on it.
_NEXT_UPDATE = "max(:now, updated + 0.00001)"


class ConflictError(PensieveError):
    """A compare-and-set lost: the key is not at the expected version."""


class BufferItem(Struct, frozen=True):
    key: str
    version: int  # 1 when first set, and one more with every `set`.
    accesses: int
    size: int  # Bytes of JSON.
    created: datetime
    updated: datetime
    accessed: datetime | None
    expires: datetime | None
    value: Any


class Statistics(Struct, frozen=True):
    keys: int
    bytes: int
    accesses: int
    expired: int  # Keys that await cleanup. The other figures leave them out.
    max_keys: int = MAX_KEYS
    max_bytes: int = MAX_BYTES


class Buffer:
    def __init__(self, project: ProjectLike = None) -> None:
        self._project = project_of(project)

    def set(
        self,
        key: str,
        value: object,
        *,
        ttl: timedelta | None = DEFAULT_TTL,
        expect: int | None = None,
    ) -> BufferItem:
        """Store `value`. With `expect`, only if the key is at that version: 0 for a new key."""
        key, text = values.checked_name(key, "key"), values.encode(value, "value")
        if ttl is not None and not timedelta() < ttl <= MAX_TTL:
            raise PensieveError("The expiry is out of range.", "Give a time of up to 100 years.")
        return self.store(key, text, ttl, expect)

    def store(
        self, key: str, text: str, ttl: timedelta | None = DEFAULT_TTL, expect: int | None = None
    ) -> BufferItem:
        """Store JSON that has been checked already, as `set` does."""
        with self._transaction(create=True) as (database, now):
            _compare(database, key, expect, now)
            _erase(database, f"key = :key AND {_EXPIRED}", key=key, now=now)
            database.execute(
                "INSERT INTO item VALUES (:key, 1, 0, :size, :now, :now, NULL, :expires, :text)"
                " ON CONFLICT (key) DO UPDATE SET version = version + 1, size = :size,"
                " created = CASE version WHEN 0 THEN :now ELSE created END,"
                f" updated = {_NEXT_UPDATE}, expires = :expires, value = :text",
                {
                    "key": key,
                    "size": len(text.encode()),
                    "now": now,
                    "expires": now + ttl.total_seconds() if ttl else None,
                    "text": text,
                },
            )
            _make_room(database, now)
            return _select(database, "key = :key", key=key, now=now)[0]

    def get(self, key: str, default: Any = None) -> Any:
        item = self.item(key)
        return item.value if item else default

    def item(self, key: str) -> BufferItem | None:
        """Return the value with its version and times. This counts as an access."""
        key = values.checked_name(key, "key")
        with self._transaction() as (database, now):
            update = "UPDATE item SET accesses = accesses + 1, accessed = :now"
            database.execute(f"{update} WHERE key = :key AND {_LIVE}", {"key": key, "now": now})
            return next(iter(_select(database, "key = :key", key=key, now=now)), None)

    def delete(self, key: str, *, expect: int | None = None) -> bool:
        """Delete a key, and return whether there was one."""
        key = values.checked_name(key, "key")
        with self._transaction() as (database, now):
            version = _compare(database, key, expect, now)
            _erase(database, "key = :key AND version > 0", key=key, now=now)
            return version > 0

    def items(self, prefix: str = "") -> list[BufferItem]:
        """List the live keys in order. Looking changes nothing, not even their access counts."""
        prefix = prefix and values.checked_name(prefix, "prefix")
        with self._transaction() as (database, now):
            return _select(database, "instr(key, :prefix) = 1", prefix=prefix, now=now)

    def cleanup(self) -> int:
        """Remove the expired keys for good, and return how many they were."""
        with self._transaction() as (database, now):
            return _erase(database, _EXPIRED, now=now)

    def stats(self) -> Statistics:
        with self._transaction() as (database, now):
            keys, size, accesses, expired = database.execute(
                "SELECT count(*), total(size), total(accesses),"
                f" (SELECT count(*) FROM item WHERE {_EXPIRED}) FROM item WHERE {_LIVE}",
                {"now": now},
            ).fetchone()
        return Statistics(keys, int(size), int(accesses), expired)

    def take_over(self, place: Project, file: Path) -> int:
        """Copy from another checkout's buffer the keys that this one lacks. Count the live ones."""
        rows = read_rows(place, file)
        with self._transaction(create=True) as (database, now):
            count_live = f"SELECT count(*) FROM item WHERE {_LIVE}", {"now": now}
            (before,) = database.execute(*count_live).fetchone()
            used = {key for (key,) in database.execute("SELECT key FROM item")}
            database.executemany(PUT_ROW, [row for row in rows if row[0] not in used])
            _make_room(database, now)
            return int(database.execute(*count_live).fetchone()[0] - before)

    @contextmanager
    def _transaction(self, *, create: bool = False) -> Iterator[tuple[sqlite3.Connection, float]]:
        with transaction(self._home(create=create), create=create) as database:
            yield database, time.time()

    def _home(self, *, create: bool) -> Project:
        return home_of(self._project, create=create)


class BufferAt(Buffer):
    """The buffer of a place that is chosen already. Choosing again could wait for its own lock."""

    def _home(self, *, create: bool) -> Project:
        return self._project


def parse_ttl(text: str) -> timedelta | None:
    """Parse a time such as `30m` or `7d`. Return None for `never`."""
    typed = text.strip().lower()
    if typed == "never":
        return None
    if match := re.fullmatch(r"(\d{1,8}(?:\.\d+)?) ?([smhdw])", typed):
        number, unit = match.groups()
        return timedelta(**{_UNITS[unit]: float(number)})
    remedy = "Give a number with its unit, such as 90s, 30m, 12h, 7d or 2w, or give `never`."
    raise PensieveError(f"`{text}` is not a length of time.", remedy)


def _erase(database: sqlite3.Connection, condition: str, **parameters: object) -> int:
    """Leave of these keys only that they were deleted, and when. Return how many they were."""
    emptied = "version = 0, accesses = 0, size = 0, accessed = NULL, expires = NULL, value = 'null'"
    statement = f"UPDATE item SET {emptied}, updated = {_NEXT_UPDATE} WHERE {condition}"
    return database.execute(statement, parameters).rowcount


def _compare(database: sqlite3.Connection, key: str, expected: int | None, now: float) -> int:
    """Return the key's version, or raise if another is expected."""
    query = f"SELECT version FROM item WHERE key = :key AND {_LIVE}"
    row = database.execute(query, {"key": key, "now": now}).fetchone()
    version = int(row[0]) if row else 0
    if expected not in (None, version):
        raise ConflictError(
            f"`{key}` is at version {version}, not {expected}, so it was not changed.",
            "Get it again, and make your change to the value that it has now.",
        )
    return version


def _make_room(database: sqlite3.Connection, now: float) -> None:
    """Drop as few expired keys as keep the buffer within its limits, or raise if that fails."""
    rows, size = database.execute("SELECT count(*), total(size) FROM item").fetchone()
    if rows <= MAX_KEYS and size <= MAX_BYTES:
        return
    deleted = "SELECT key FROM item WHERE version = 0 ORDER BY updated DESC LIMIT -1 OFFSET ?"
    database.execute(f"DELETE FROM item WHERE key IN ({deleted})", (MAX_KEYS,))
    (keys,) = database.execute("SELECT count(*) FROM item WHERE version > 0").fetchone()
    expired = f"SELECT key, size FROM item WHERE {_EXPIRED} ORDER BY expires"
    for key, key_size in database.execute(expired, {"now": now}).fetchall():
        if keys <= MAX_KEYS and size <= MAX_BYTES:
            break
        _erase(database, "key = :key", key=key, now=now)
        keys, size = keys - 1, size - key_size
    if keys > MAX_KEYS or size > MAX_BYTES:
        raise PensieveError(
            f"The buffer is full: its limits are {MAX_KEYS:,} keys and {MAX_BYTES >> 20} MiB.",
            "See `pensieve buffer list`, and free some room with `pensieve buffer delete KEY`.",
        )


def _select(database: sqlite3.Connection, condition: str, **parameters: object) -> list[BufferItem]:
    query = f"SELECT * FROM item WHERE {condition} AND {_LIVE} ORDER BY key"
    return [_item(*msgspec.convert(row, Row)) for row in database.execute(query, parameters)]


def _item(key: str, version: int, accesses: int, size: int, *rest: Any) -> BufferItem:
    *times, text = rest
    created, updated, accessed, expires = (at and datetime.fromtimestamp(at, UTC) for at in times)
    value = msgspec.json.decode(text)
    return BufferItem(key, version, accesses, size, created, updated, accessed, expires, value)
