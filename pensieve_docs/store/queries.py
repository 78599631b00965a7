"""Reading the log. None of this takes the lock or writes."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import takewhile

from pensieve_docs import git
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.store import checkout, heads
from pensieve_docs.store.compaction import EVERY_BYTES, UNDO_BYTES, Runs
from pensieve_docs.store.log import Damage, Log, without_lock
from pensieve_docs.store.record import Record, signature
from pensieve_docs.store.steps import Step, as_checked_out, holds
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
        """List the files of an undone transaction that were not taken back, as in format 1."""
        undo = self._by_id.get(self.undone.get(transaction.id, ""))
        if not undo or transaction.status != "committed":
            return []
        return sorted(_own_paths(transaction) - _own_paths(undo))

    def find(self, id_: str) -> Transaction:
        """Find the transaction with this id, or with the one id that starts so."""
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
        """Tell whether an undo took nothing back. Format 1 logged those on the wrong branch."""
        if _own_paths(undo) or target not in self._by_id:
            return False
        return bool(_own_paths(self._by_id[target]))


def history(project: Project, *, since: datetime | None = None) -> History:
    """Read the transactions in the log, or only those that began at or after `since`."""
    log = checkout.own_log(project)

    def is_wanted(transaction: Transaction) -> bool:
        return since is None or transaction.time >= since

    return History(without_lock(lambda: list(takewhile(is_wanted, _within_reach(log)))), log)


def last_event(project: Project) -> Transaction | None:
    """Return the newest transaction that was not rolled back."""
    return _newest(project, lambda transaction: transaction.status != "aborted")


def last_transaction(project: Project) -> str | None:
    """Return the id of the last transaction to end, which changes whenever files may have."""
    with suppress(OSError, PensieveError):
        for record in checkout.own_log(project).backward(signature(STREAM), summaries=False):
            if record and record.stream == STREAM and record.ends_run:
                return record.id
    return None


def records(project: Project, stream: str) -> list[Record]:
    """Return the sound records of one stream, oldest first."""
    return without_lock(lambda: checkout.own_log(project).records(stream))


def open_runs(project: Project) -> Runs:
    return without_lock(lambda: Runs.still_open(checkout.own_log(project)))


def _newest(project: Project, is_wanted: Callable[[Transaction], bool]) -> Transaction | None:
    log = checkout.own_log(project)
    return without_lock(lambda: next(filter(is_wanted, newest_first(log)), None))


def _within_reach(log: Log) -> Iterator[Transaction]:
    """Yield the newest transactions, up to a size. Format 1 has no bound until it is compacted."""
    left = UNDO_BYTES + EVERY_BYTES
    for transaction in newest_first(log):
        yield transaction
        left -= sum(len(record.data) for record in transaction.records)
        if left < 0:
            return


def _own_paths(transaction: Transaction) -> set[str]:
    """Return its paths, less state.md and any change of letter case, whose undo has another."""
    steps = (step for step in transaction.steps if not step.respelled)
    return {step.path for step in steps if not step.path.endswith(_STATE_FILE)}


def is_in_work_tree(project: Project, transaction: Transaction, history: History) -> bool:
    """Tell whether it was made on this branch, or git has brought its result here.

    Git's history shows that for a new branch or a merge. It does not for a squash merge, a
    cherry-pick, a deleted or renamed branch, or uncommitted files that went along to another
    branch. There, the files themselves must show it.
    """
    made_on = transaction.header.head
    if made_on is None:
        return True
    in_history = heads.is_checked_out(project, made_on)
    # A deleted branch may never have been merged, although the commit that it began at is here.
    if in_history and not heads.is_deleted(project, made_on):
        return True
    steps = [as_checked_out(project, step) for step in own_steps(project, transaction)]
    if not all(holds(project, step.path, step.after) for step in steps):
        return in_history  # The files have changed since, so they tell nothing.
    fork = heads.fork_point(project, made_on)
    if fork is None or not _is_new_since(project, fork, steps):
        return False
    return not _was_also_done_here(project, transaction, history)


def own_steps(project: Project, transaction: Transaction) -> list[Step]:
    """Return all but the refresh of state.md, which is regenerated, unless that is all it did."""
    state_file = f"{project.data_path}/state.md"
    return [step for step in transaction.steps if step.path != state_file] or transaction.steps


def _was_also_done_here(project: Project, transaction: Transaction, history: History) -> bool:
    """Tell whether this branch did the same, as when both promoted one note."""
    results = {(step.path, step.after) for step in own_steps(project, transaction)}
    for other in history.transactions:
        if other.id == transaction.id or other.id in history.undone or other.status != "committed":
            continue
        if other.header.head and other.header.head.is_same_branch(transaction.header.head):
            continue
        shares_a_result = any((step.path, step.after) in results for step in other.steps)
        if shares_a_result and heads.is_checked_out(project, other.header.head):
            return True
    return False


def _is_new_since(project: Project, fork: str, steps: Sequence[Step]) -> bool:
    """Tell whether the steps' result differs from what the files were at the fork.

    A note that one branch added and then deleted is absent from every other branch too.
    """
    wrote_new_text, deleted_only_shared_files = False, True
    with git.Objects(project.root) as objects:
        for step in steps:
            change = step.as_change()
            at_fork = _split_lines(objects.read(f"{fork}:./{step.path}"))
            if step.after:
                wrote_new_text |= at_fork != _split_lines(change.after)
            else:
                deleted_only_shared_files &= at_fork == _split_lines(change.before)
    deleted_any = any(step.after is None for step in steps)
    return wrote_new_text or (deleted_any and deleted_only_shared_files)


def _split_lines(content: bytes | None) -> list[bytes] | None:
    """Return the lines without their ends, which git may convert."""
    return None if content is None else content.splitlines()
