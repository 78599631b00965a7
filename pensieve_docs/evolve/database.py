"""A versioned SQLite file of the user's data. Unlike a cache, it is never rebuilt or dropped."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import msgspec

from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import state

VERSION = 1
_WAIT_SECONDS = 30


@dataclass(frozen=True)
class Database:
    project: Project
    file: Path  # In the state folder.
    tables: tuple[str, ...]  # The statements that create it.

    @contextmanager
    def transaction(self, *, create: bool = False) -> Iterator[sqlite3.Connection]:
        """Exclusive, and on disk when the block ends. Without `create`, no file is made."""
        file = self.project.state_path(self.file.name) if create or self.file.exists() else None
        try:
            connection = state.connect(file, wait_seconds=_WAIT_SECONDS)
            with closing(connection):
                # EXTRA also syncs the folder, without which a power cut can undo a commit.
                connection.executescript("PRAGMA synchronous = EXTRA; BEGIN IMMEDIATE")
                self._prepare(connection)
                yield connection
                connection.execute("COMMIT")
        except sqlite3.OperationalError as error:
            remedy = "Check its permissions and the free disk space, and try again."
            raise self._error(f"It cannot be used: {error}.", remedy) from None
        except (sqlite3.DatabaseError, msgspec.DecodeError) as error:
            raise self._damaged(str(error)) from None

    def _prepare(self, connection: sqlite3.Connection) -> None:
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        found = {sql for (sql,) in connection.execute("SELECT sql FROM sqlite_master") if sql}
        if version > VERSION:
            cause = f"A newer release wrote it, in format {version}."
            raise self._error(cause, "Update Pensieve Docs.")
        if not found:
            for statement in (*self.tables, f"PRAGMA user_version = {VERSION}"):
                connection.execute(statement)
        elif found != set(self.tables):  # Such as triggers that came with a clone.
            raise self._damaged("its tables are not ours")

    def _damaged(self, reason: str) -> PensieveError:
        remedy = "It was left as it is. Restore it, or move it away to start an empty one."
        return self._error(f"It is damaged: {reason}.", remedy)

    def _error(self, cause: str, remedy: str) -> PensieveError:
        return PensieveError(cause, remedy, path=self.project.relative(self.file))
