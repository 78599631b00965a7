"""The working buffer: JSON values by key, durable when `set` returns, shared between processes."""

import re
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Struct

from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve import values
from pensieve_docs.evolve.database import Database
from pensieve_docs.evolve.projects import ProjectLike, project_of
from pensieve_docs.store import checkout

DEFAULT_TTL = timedelta(days=7)
MAX_TTL = timedelta(days=36_500)
MAX_KEYS = 10_000
MAX_BYTES = 64 * 2**20

# `value` comes last, so that reading the other columns never walks through a large one.
_TABLES = (
    "CREATE TABLE item (key TEXT PRIMARY KEY, version INTEGER, accesses INTEGER, size INTEGER,"
    " created REAL, updated REAL, accessed REAL, expires REAL, value TEXT)",
    "CREATE INDEX item_expiry ON item (expires, size)",
)
_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_Time = Annotated[float, msgspec.Meta(ge=1, le=2**35)]  # Seconds, up to about the year 3000.
_Row = tuple[str, int, int, int, _Time, _Time, _Time | None, _Time | None, str]


class ConflictError(PensieveError):
    """A compare-and-set lost: the key is not at the expected version."""


class Item(Struct, frozen=True):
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
    ) -> Item:
        """Store `value`. With `expect`, only if the key is at that version: 0 for a new key."""
        key, text = values.checked_name(key, "key"), values.encode(value, "value")
        if ttl is not None and not timedelta() < ttl <= MAX_TTL:
            raise PensieveError("The expiry is out of range.", "Give a time of up to 100 years.")
        return self.store(key, text, ttl, expect)

    def store(
        self, key: str, text: str, ttl: timedelta | None = DEFAULT_TTL, expect: int | None = None
    ) -> Item:
        """`set` for JSON that has been checked already."""
        with self._cleaned(create=True) as (database, now):
            _compare(database, key, expect)
            expires = now + ttl.total_seconds() if ttl else None
            database.execute(
                "INSERT INTO item VALUES (:key, 1, 0, :size, :now, :now, NULL, :expires, :text)"
                " ON CONFLICT (key) DO UPDATE SET version = version + 1, size = :size,"
                " updated = :now, expires = :expires, value = :text",
                {
                    "key": key,
                    "size": len(text.encode()),
                    "now": now,
                    "expires": expires,
                    "text": text,
                },
            )
            _refuse_overflow(database)
            return _select(database, "key = ?", key)[0]

    def get(self, key: str, default: Any = None) -> Any:
        item = self.item(key)
        return item.value if item else default

    def item(self, key: str) -> Item | None:
        """The value with its version and times. This counts as an access."""
        key = values.checked_name(key, "key")
        with self._cleaned() as (database, now):
            update = "UPDATE item SET accesses = accesses + 1, accessed = ? WHERE key = ?"
            database.execute(update, (now, key))
            return next(iter(_select(database, "key = ?", key)), None)

    def delete(self, key: str, *, expect: int | None = None) -> bool:
        """Whether there was such a key."""
        key = values.checked_name(key, "key")
        with self._cleaned() as (database, _):
            _compare(database, key, expect)
            return bool(database.execute("DELETE FROM item WHERE key = ?", (key,)).rowcount)

    def items(self, prefix: str = "") -> list[Item]:
        """The live keys in order. Looking changes nothing, not even their access counts."""
        prefix = prefix and values.checked_name(prefix, "prefix")
        with self._transaction() as database:
            live = "instr(key, ?) = 1 AND (expires IS NULL OR expires > ?)"
            return _select(database, live, prefix, time.time())

    def cleanup(self) -> int:
        """Remove the expired keys, as every other change does too, and say how many they were."""
        with self._transaction() as database:
            return _remove_expired(database, time.time())

    def stats(self) -> Statistics:
        with self._transaction() as database:
            keys, size, accesses, stored = database.execute(
                "SELECT count(*), total(size), total(accesses), (SELECT count(*) FROM item)"
                " FROM item WHERE expires IS NULL OR expires > ?",
                (time.time(),),
            ).fetchone()
        return Statistics(keys, int(size), int(accesses), stored - keys)

    def take_over(self, file: Path) -> int:
        """Copy from another checkout's buffer the live keys that this one lacks, and count them."""
        with Database(self._project, file, _TABLES).transaction() as other:
            _select(other, "TRUE")  # Damage there must not spread to this one.
            rows = other.execute("SELECT * FROM item").fetchall()
        with self._cleaned(create=True) as (database, now):
            insertion = f"INSERT OR IGNORE INTO item VALUES ({', '.join('?' * 9)})"
            taken = database.executemany(insertion, rows).rowcount - _remove_expired(database, now)
            _refuse_overflow(database)
        return taken

    def _transaction(self, *, create: bool = False) -> AbstractContextManager[sqlite3.Connection]:
        if create:
            self._project.require_folder()  # Or keeping state would create `.pensieve/`.
            checkout.place_anchor(self._project)
        database = Database(self._project, checkout.own_buffer(self._project), _TABLES)
        return database.transaction(create=create)

    @contextmanager
    def _cleaned(self, *, create: bool = False) -> Iterator[tuple[sqlite3.Connection, float]]:
        with self._transaction(create=create) as database:
            now = time.time()
            _remove_expired(database, now)
            yield database, now


def parse_ttl(text: str) -> timedelta | None:
    """A time such as `30m` or `7d`. None for `never`."""
    typed = text.strip().lower()
    if typed == "never":
        return None
    if match := re.fullmatch(r"(\d{1,8}(?:\.\d+)?) ?([smhdw])", typed):
        number, unit = match.groups()
        return timedelta(**{_UNITS[unit]: float(number)})
    remedy = "Give a number with its unit, such as 90s, 30m, 12h, 7d or 2w, or give `never`."
    raise PensieveError(f"`{text}` is not a length of time.", remedy)


def _remove_expired(database: sqlite3.Connection, now: float) -> int:
    return database.execute("DELETE FROM item WHERE expires <= ?", (now,)).rowcount


def _compare(database: sqlite3.Connection, key: str, expected: int | None) -> None:
    row = database.execute("SELECT version FROM item WHERE key = ?", (key,)).fetchone()
    version = row[0] if row else 0
    if expected not in (None, version):
        raise ConflictError(
            f"`{key}` is at version {version}, not {expected}, so it was not changed.",
            "Get it again, and make your change to the value that it has now.",
        )


def _refuse_overflow(database: sqlite3.Connection) -> None:
    keys, size = database.execute("SELECT count(*), total(size) FROM item").fetchone()
    if keys > MAX_KEYS or size > MAX_BYTES:
        raise PensieveError(
            f"The buffer is full: its limits are {MAX_KEYS:,} keys and {MAX_BYTES >> 20} MiB.",
            "See `pensieve buffer list`, and free some room with `pensieve buffer delete KEY`.",
        )


def _select(database: sqlite3.Connection, condition: str, *arguments: object) -> list[Item]:
    rows = database.execute(f"SELECT * FROM item WHERE {condition} ORDER BY key", arguments)
    return [_item(*msgspec.convert(row, _Row)) for row in rows]


def _item(key: str, version: int, accesses: int, size: int, *rest: Any) -> Item:
    *times, text = rest
    created, updated, accessed, expires = (at and datetime.fromtimestamp(at, UTC) for at in times)
    value = msgspec.json.decode(text)
    return Item(key, version, accesses, size, created, updated, accessed, expires, value)
