"""The writer: it holds the lock, and what it does is in the log before it is in a file."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.store import adoption, checkout, compaction, disk, lock, recovery, worktree
from pensieve_docs.store.change import Change
from pensieve_docs.store.log import Log
from pensieve_docs.store.record import Kind, Record, signature
from pensieve_docs.store.steps import Step, resolve
from pensieve_docs.store.transaction import STREAM, Header, Transaction

_CHECKS = "Check the free disk space and the permissions, close any program that has the file open"


@contextmanager
def writer(project: Project, timeout: float | None = None) -> Iterator["Writer"]:
    """Wait for the lock, then recover whatever the last writer left. Do not nest two of these."""
    with lock.held(project, timeout):
        yield Writer(project)


class Writer:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.notices: list[str] = []  # What the user should hear of recovery and damage.
        self._log = self._open_log()
        ends_in_damage = next(self._log.backward(), True) is None
        self.notices += recovery.recover(project, self._log)
        if ends_in_damage:
            self.compact()
        elif self._log.since_compaction() >= compaction.EVERY_RECORDS:
            with suppress(OSError):  # There may be room for the write, if not for a second log.
                self.compact()

    def commit(self, tool: str, changes: Sequence[Change]) -> str:
        """Make all of these changes or none, and return the transaction's id."""
        return self._transact(tool, resolve(self._project, changes))

    def revert(self, tool: str, transaction: Transaction, steps: Sequence[Step]) -> str:
        """Commit `steps` as the undoing of `transaction`, and remove the folders that it made."""
        id_ = self._transact(tool, steps, undoes=transaction.id)
        worktree.prune(self._project, transaction.header.new_folders)
        return id_

    def append(self, stream: str, id_: str, kind: Kind, data: object = None) -> Record:
        """Add a record to a stream of the caller's. It is on the disk when this returns.

        Compaction keeps an open run whole. Of a run that has ended it keeps only the COMMIT or
        ABORT, so the data of that record should be the run's summary.
        """
        return self._log.append(stream, id_, [(kind, data)])[0]

    def newest_first(self, stream: str, id_: str, *, summaries: bool = True) -> Iterator[Record]:
        """The records with this id. The log is read only as far back as the caller iterates.

        To learn whether a run is open, the `summaries` that compaction has kept need not be read.
        """
        for record in self._log.backward(signature(stream, id_), summaries=summaries):
            if record and (record.stream, record.id) == (stream, id_):
                yield record

    def compact(self) -> compaction.Compaction:
        result = compaction.compact(self._project, self._log)
        self.notices += result.notices
        return result

    def adopt(self) -> adoption.Adoption:
        self.repair()
        return adoption.adopt(self._project, self._log)

    def repair(self) -> bool:
        """Read the whole log and put aside any damage. Returns whether there was some."""
        damaged = bool(self._log.read().damage)
        if damaged:
            self.compact()
        return damaged

    def _open_log(self) -> Log:
        checkout.place_anchor(self._project)
        log = checkout.own_log(self._project)
        if not log.folder.exists():
            self.notices += adoption.left_behind(self._project)
            self.notices += recovery.rescue_foreign(self._project)
            log.folder.mkdir()
            disk.sync_folder(log.folder.parent)
        return log

    def _transact(self, tool: str, steps: Sequence[Step], undoes: str | None = None) -> str:
        project, id_ = self._project, os.urandom(4).hex()
        header = Header(tool, len(steps), tuple(worktree.missing_folders(project, steps)), undoes)
        entries = [(Kind.BEGIN, header), *((Kind.DATA, step) for step in steps)]
        try:
            transaction = Transaction(self._log.append(STREAM, id_, entries))
            try:
                worktree.carry_out(project, steps)
            except BaseException:
                self._abort(transaction)
                raise
        except OSError as error:
            raise PensieveError(
                f"Nothing was written: {error.strerror}.",
                f"{_CHECKS}, then run the command again.",
                path=_place_of(project, error),
            ) from None
        worktree.prune(project, worktree.vacated_folders(project, steps))
        self._end(id_, Kind.COMMIT)
        return id_

    def _abort(self, transaction: Transaction) -> None:
        try:
            recovery.roll_back(self._project, transaction)
        except OSError as error:
            raise PensieveError(
                f"The write failed part of the way, and so did taking it back: {error.strerror}.",
                f"{_CHECKS}, then run `pensieve wal recover`.",
            ) from None
        self._end(transaction.id, Kind.ABORT)

    def _end(self, id_: str, kind: Kind) -> None:
        # The files are settled. If the disk is too full to say so, recovery will see it in them.
        with suppress(OSError):
            self._log.append(STREAM, id_, [(kind, None)])


def _place_of(project: Project, error: OSError) -> str | None:
    """The file that could not be written or, for a temporary one, its folder."""
    if not (name := error.filename2 or error.filename):
        return None
    file = Path(name)
    return project.relative(file.parent if file.suffix == ".tmp" else file)
