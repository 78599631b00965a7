"""Reading the log. None of this takes the lock or writes."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import takewhile

from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.store import checkout
from pensieve_docs.store.compaction import EVERY_BYTES, UNDO_BYTES
from pensieve_docs.store.log import Damage, Log, without_lock
from pensieve_docs.store.record import Record, signature
from pensieve_docs.store.runs import Runs
from pensieve_docs.store.transaction import STREAM, Transaction, newest_first

_STATE_FILE = "/state.md"  # It is regenerated, so an undo may leave it out.


@dataclass(frozen=True)
class History:
    transactions: list[Transaction]  # Newest first.
    log: Log

    @cached_property
    def damage(self) -> list[Damage]:
        return without_lock(self.log.damage)

    @cached_property
    def undone(self) -> dict[str, str]:
        """The id of each transaction that is undone now, and that of the undo."""
        undone: dict[str, str] = {}
        for transaction in self.transactions:
            target = transaction.header.undoes
            stands = transaction.status == "committed" and transaction.id not in undone
            if target and stands and not self._changed_nothing(transaction, target):
                undone.setdefault(target, transaction.id)
        return undone

    @property
    def standing(self) -> list[Transaction]:
        """The changes that were asked for and are in effect: no undo, and none that is undone."""
        standing = []
        for each in self.transactions:
            is_change = each.status == "committed" and not each.header.undoes and not each.is_upkeep
            if is_change and each.id not in self.undone:
                standing.append(each)
        return standing

    def left_by_undo(self, transaction: Transaction) -> list[str]:
        """The files of an undone transaction that were not taken back. Only format 1 has any."""
        undo = self._by_id.get(self.undone.get(transaction.id, ""))
        if not undo or transaction.status != "committed":
            return []
        return sorted(_own_paths(transaction) - _own_paths(undo))

    def find(self, id_: str) -> Transaction:
        """The transaction with this id, or with the one id that starts so."""
        start = id_.strip().lower()
        hits = [each for each in self.transactions if start and each.id.startswith(start)]
        if len(hits) == 1:
            return hits[0]
        cause = "could mean several transactions" if hits else "is not in this checkout's log"
        raise PensieveError(f"`{id_}` {cause}.", "See the ids with `pensieve wal log`.")

    @cached_property
    def _by_id(self) -> dict[str, Transaction]:
        return {transaction.id: transaction for transaction in self.transactions}

    def _changed_nothing(self, undo: Transaction, target: str) -> bool:
        """In format 1, an undo on the wrong branch was logged although it took nothing back."""
        if _own_paths(undo) or target not in self._by_id:
            return False
        return bool(_own_paths(self._by_id[target]))


def history(project: Project, *, since: datetime | None = None) -> History:
    """The transactions in the log, or only those that began at or after `since`."""
    log = checkout.own_log(project)

    def is_wanted(transaction: Transaction) -> bool:
        return since is None or transaction.time >= since

    return History(without_lock(lambda: list(takewhile(is_wanted, _within_reach(log)))), log)


def last_event(project: Project) -> Transaction | None:
    """The newest transaction that was not rolled back."""
    return _newest(project, lambda transaction: transaction.status != "aborted")


def last_transaction(project: Project) -> str | None:
    """The id of the transaction that ended last, either way. It changes whenever files may have."""
    with suppress(OSError, PensieveError):
        for record in checkout.own_log(project).backward(signature(STREAM), summaries=False):
            if record and record.stream == STREAM and record.ends_run:
                return record.id
    return None


def records(project: Project, stream: str) -> list[Record]:
    """The sound records of one stream, oldest first."""
    return without_lock(lambda: checkout.own_log(project).records(stream))


def open_runs(project: Project) -> Runs:
    return without_lock(lambda: Runs.still_open(checkout.own_log(project)))


def _newest(project: Project, is_wanted: Callable[[Transaction], bool]) -> Transaction | None:
    log = checkout.own_log(project)
    return without_lock(lambda: next(filter(is_wanted, newest_first(log)), None))


def _within_reach(log: Log) -> Iterator[Transaction]:
    """A log of format 1 has no bound on its size until the next write compacts it."""
    left = UNDO_BYTES + EVERY_BYTES
    for transaction in newest_first(log):
        yield transaction
        left -= sum(len(record.data) for record in transaction.records)
        if left < 0:
            return


def _own_paths(transaction: Transaction) -> set[str]:
    """Without state.md, and without a change of letter case, whose undo has another path."""
    steps = (step for step in transaction.steps if not step.respelled)
    return {step.path for step in steps if not step.path.endswith(_STATE_FILE)}
