"""Opening, stamping, checking and replacing the files that we keep in a state folder.

Any of them may have come with a clone. The hooks use this module, so it imports nothing slow.
"""

import os
import sqlite3
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar
from zlib import crc32

File = str | os.PathLike[str]
Signature = tuple[int, int, int, int]  # A file's size, modification and change times, and inode.
Target = TypeVar("Target")

TICK_NANOSECONDS = 2 * 10**9  # The coarsest clock of any file system, which is FAT's.

_JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")
# These say nothing against a database. After any other error, one that can be rebuilt is deleted.
_PASSING_ERRORS = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_FULL)
_ON_WINDOWS = os.name == "nt"
_RETRY_SECONDS = (0.01, 0.05, 0.2, 0.7)  # About one second in all.


def connect(file: File | None, *, wait_seconds: float = 0) -> sqlite3.Connection:
    """Open a database, or for None one in memory. The caller begins its own transactions."""
    if file is not None:
        _refuse_special_file(file)
        _discard_planted_journals(file)
    return sqlite3.connect(file or ":memory:", timeout=wait_seconds, isolation_level=None)


def open_cache(
    file: File | None,
    version: str,
    create: Callable[[sqlite3.Connection], object],
    *,
    wait_seconds: float = 0,
) -> sqlite3.Connection:
    """Open a database that can be rebuilt, and let `create` set it up if it is new.

    One that has another `version`, or was not made in this very file, is replaced by a new one.
    """
    for _ in range(2):
        database = connect(file, wait_seconds=wait_seconds)
        try:
            database.execute("PRAGMA synchronous = OFF")
            if _set_up(database, stamp(file, version) if file else 1, create):
                return database
        except BaseException:
            database.close()
            raise
        database.close()
        _discard(file)
    raise sqlite3.DatabaseError("it is from another release or another machine")


def read_cache(file: File, version: str) -> sqlite3.Connection | None:
    """Open what `open_cache` made, with no lock and no journal. Return None if it is not that.

    Unless the file is only ever replaced whole, a write in progress may show in it.
    """
    escaped = os.fspath(file).replace("%", "%25").replace("?", "%3F").replace("#", "%23")
    with suppress(OSError, UnicodeError, sqlite3.Error):
        _refuse_special_file(file)
        expected = stamp(file, version)
        database = sqlite3.connect(f"file:{escaped}?mode=ro&immutable=1", uri=True)
        with suppress(UnicodeError, sqlite3.Error):
            if _stamp_in(database) == expected:
                return database
        database.close()
    return None


def discard_if_damaged(file: File | None, error: Exception) -> bool:
    """Delete a cache that raised `error`, unless the cause will pass. Return whether it is gone."""
    primary_code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return primary_code not in _PASSING_ERRORS and _discard(file)


def stamp(file: File, version: str) -> int:
    """Return a number for `version` and this very file, which a copy or a clone does not share."""
    identity = f"{version} {os.path.dirname(file)!a} {os.stat(file).st_ino}"
    return crc32(identity.encode()) // 2 | 1  # SQLite's `user_version` is signed, and 0 at first.


def signature_of(status: os.stat_result) -> Signature:
    """Return what changes whenever the file does, provided that it `is_settled`."""
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino


def is_settled(signature: Signature, now_ns: int) -> bool:
    """Tell whether the file's times are old enough that another change would move them."""
    _, modified, changed, _ = signature
    return max(modified, changed) < now_ns - TICK_NANOSECONDS


def signature(file: File) -> str:
    """Return the signature as text that starts with the time of the last change. "" if absent."""
    try:
        size, modified, changed, inode = signature_of(os.stat(file))
    except OSError:
        return ""
    return f"{changed} {modified} {size} {inode}"


def settled_signature(file: File) -> str | None:
    """Return the signature as text, or None while the file could change again unseen."""
    now_ns = time.time_ns()
    try:
        found = signature_of(os.stat(file))
    except OSError:
        return ""
    return str(found) if is_settled(found, now_ns) else None


@contextmanager
def replacing(file: File) -> Iterator[str]:
    """Yield a path to write at, and then rename it to `file`: a reader sees the old or the new."""
    temporary = os.path.join(os.path.dirname(file), f".pensieve-{os.urandom(4).hex()}.tmp")
    try:
        yield temporary
        patiently(lambda target: os.replace(temporary, target), file)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary)


def replace(file: File, chunks: Iterable[bytes]) -> None:
    """Give `file` this content in one step, without waiting for the disk."""
    with replacing(file) as temporary, open(temporary, "xb") as opened:
        opened.writelines(chunks)


def patiently(action: Callable[[Target], object], target: Target) -> None:
    """Retry `action` on Windows, which cannot replace or delete a file that a scanner has open."""
    for seconds in _RETRY_SECONDS if _ON_WINDOWS else ():
        with suppress(PermissionError):
            action(target)
            return
        time.sleep(seconds)
    action(target)


def _set_up(
    database: sqlite3.Connection, expected: int, create: Callable[[sqlite3.Connection], object]
) -> bool:
    """Create and stamp the tables of an empty database. Return whether it has the stamp now."""
    if not _stamp_in(database):
        database.execute("BEGIN IMMEDIATE")  # Of several processes, one finds it still empty.
        if not database.execute("SELECT 1 FROM sqlite_master").fetchone():
            create(database)
            database.execute(f"PRAGMA user_version = {expected}")
        database.execute("COMMIT")
    return _stamp_in(database) == expected


def _stamp_in(database: sqlite3.Connection) -> int:
    """Read it from the header, which runs no view or trigger that the file defines."""
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _discard(file: File | None) -> bool:
    if file is not None:
        with suppress(OSError):
            os.unlink(file)
            return True
    return False


def _refuse_special_file(file: File) -> None:
    """Raise for a symlink, which leads elsewhere, and for a pipe, which never opens."""
    with suppress(FileNotFoundError):
        if not stat.S_ISREG(os.lstat(file).st_mode):
            raise sqlite3.DatabaseError("it is not a regular file")


def _discard_planted_journals(database: File) -> None:
    """Delete the files beside a database that SQLite would act on before we can judge it.

    SQLite deletes the file, anywhere on the disk, that a journal names as its "super-journal". Only
    a transaction over several databases has one, so a journal of ours never does.
    """
    for ending in ("-journal", "-wal", "-shm"):
        file = f"{database}{ending}"
        with suppress(FileNotFoundError):  # Also if its transaction has just ended.
            if not stat.S_ISREG(os.lstat(file).st_mode) or _names_super_journal(file):
                os.unlink(file)


def _names_super_journal(journal: str) -> bool:
    with open(journal, "rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - len(_JOURNAL_MAGIC), 0))
        return file.read() == _JOURNAL_MAGIC
