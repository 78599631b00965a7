"""The writer: it holds the lock, and what it does is in the log before it is in a file."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from msgspec.structs import replace

from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.store import adoption, checkout, compaction, disk, recovery, worktree
from pensieve_docs.store.change import Change
from pensieve_docs.store.heads import Head
from pensieve_docs.store.log import Log
from pensieve_docs.store.record import Kind, Record, signature
from pensieve_docs.store.recovery import step_states
from pensieve_docs.store.steps import Step, resolve
from pensieve_docs.store.transaction import NO_KEYS, STREAM, Header, Keys, Transaction, save_steps
from pensieve_docs.text.budget import counted

_logger = logging.getLogger(__name__)

_CHECKS = "Check the free disk space and the permissions, close any program that has the file open"


@contextmanager
def writer(project: Project, timeout: float | None = None) -> Iterator["Writer"]:
    """Wait for the lock, then recover whatever the last writer left. Do not nest two of these."""
    with checkout.locked(project, timeout):
        opened = Writer(project)
        try:
            yield opened
        except PensieveError as error:
            # What recovery did to the files stands, although the command is refused.
            untold = [notice for notice in opened.notices if notice not in str(error)]
            error.remedy = "\n".join([error.remedy, *untold])
            raise


class Writer:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.notices: list[str] = []  # What the user should hear of recovery and damage.
        self._log = self._open_log()
        ends_in_damage = next(self._log.backward(), True) is None
        self.recovered = recovery.recover(project, self._log)
        self.notices += self.recovered.notices
        if ends_in_damage:
            self.compact()
        elif compaction.has_many_records(self._log):
            self._compact_if_possible()

    def commit(self, tool: str, changes: Sequence[Change], keys: Keys = NO_KEYS) -> str:
        """Make all of these changes or none, and return the transaction's id."""
        steps = resolve(self._project, changes)
        checkout.stop_if_cancelled()  # Planning the change may have taken seconds.
        return self._transact(Header(tool, len(steps), keys=keys), steps)

    def revert(self, tool: str, transaction: Transaction, steps: Sequence[Step]) -> str:
        """Commit `steps` as the undoing of `transaction`, and remove the folders that it made."""
        id_ = self._transact(Header(tool, len(steps), undoes=transaction.id), steps)
        worktree.prune(self._project, transaction.header.new_folders)
        return id_

    def append(self, stream: str, id_: str, kind: Kind, data: object = None) -> Record:
        """Add a record to a stream of the caller's. It is on the disk when this returns.

        Compaction keeps an open run whole. Of a run that has ended it keeps only the COMMIT or
        ABORT, so the data of that record should be the run's summary.
        """
        return self._log.append(stream, id_, [(kind, data)])[0]

    def newest_first(self, stream: str, id_: str, *, summaries: bool = True) -> Iterator[Record]:
        """Yield the records with this id, reading only as far back as the caller iterates.

        To learn whether a run is open, the `summaries` that compaction has kept need not be read.
        """
        for record in self._log.backward(signature(stream, id_), summaries=summaries):
            if record and (record.stream, record.id) == (stream, id_):
                yield record

    def compact(self) -> compaction.Compaction:
        result = compaction.compact(self._project, self._log)
        self.notices += result.notices
        return result

    def replace_stream(self, stream: str, records: Sequence[Record]) -> None:
        """Make these, in this order, all the records of a stream of the caller's, in one step."""
        numbered = [replace(each, sequence=n) for n, each in enumerate(records, -len(records))]
        self.notices += compaction.compact(self._project, self._log, numbered, stream).notices

    def adopt(self) -> adoption.Adoption:
        self.repair()
        return adoption.adopt(self._project, self._log)

    def repair(self) -> bool:
        """Read the whole log and put aside any damage. Returns whether there was some."""
        damaged = bool(self._log.damage())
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

    def _transact(self, header: Header, steps: Sequence[Step]) -> str:
        project = self._project
        try:
            transaction = self._begin(header, steps)
            try:
                self.notices += worktree.carry_out(project, steps)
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
        _logger.debug("Wrote %s as transaction %s", counted(len(steps), "file"), transaction.id)
        if self._end(transaction.id, Kind.COMMIT) and compaction.has_much_content(self._log):
            self._compact_if_possible()
        return transaction.id

    def _begin(self, header: Header, steps: Sequence[Step]) -> Transaction:
        new_folders = tuple(worktree.missing_folders(self._project, steps))
        header = replace(header, new_folders=new_folders, head=Head.of(self._project))
        entries: list[tuple[Kind, object]] = [(Kind.BEGIN, header)]
        entries += [(Kind.DATA, step) for step in save_steps(self._log, steps)]
        return Transaction(self._log.append(STREAM, os.urandom(4).hex(), entries), self._log)

    def _abort(self, transaction: Transaction) -> None:
        try:
            progress = step_states(self._project, transaction)
            self.notices += recovery.roll_back(self._project, transaction, progress)
        except OSError as error:
            raise PensieveError(
                f"The write failed part of the way, and so did taking it back: {error.strerror}.",
                f"{_CHECKS}, then run `pensieve wal recover`.",
            ) from None
        self._end(transaction.id, Kind.ABORT)

    def _end(self, id_: str, kind: Kind) -> bool:
        """Log the end. False if the disk is too full: recovery will then see it in the files."""
        try:
            self._log.append(STREAM, id_, [(kind, None)])
        except OSError:
            return False
        return True

    def _compact_if_possible(self) -> None:
        with suppress(OSError):  # There may be room for the write, if not for a second log.
            self.compact()


def _place_of(project: Project, error: OSError) -> str | None:
    """Return the file that could not be written or, for a temporary one, its folder."""
    if not (name := error.filename2 or error.filename):
        return None
    file = Path(name)
    return project.relative(file.parent if file.suffix == ".tmp" else file)
