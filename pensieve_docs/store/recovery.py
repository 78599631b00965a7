"""Settling a transaction that never ended: all of it stands, or none of it."""

from collections.abc import Iterator
from typing import Literal

from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.store import checkout, lock, worktree
from pensieve_docs.store.backups import keep
from pensieve_docs.store.change import Change
from pensieve_docs.store.log import Log
from pensieve_docs.store.record import Kind
from pensieve_docs.store.steps import Step, holds
from pensieve_docs.store.transaction import STREAM, Transaction, interrupted


def awaiting(project: Project) -> Transaction | None:
    """The transaction that the next writer will settle. Reads only the end of the log."""
    if not _unfinished(project):
        return None
    try:
        with lock.held(project, timeout=0):
            return _unfinished(project)
    except lock.BusyError:
        return None  # It is under way, or the writer that holds the lock is recovering it.
    except (OSError, PensieveError):  # A read-only checkout has no lock to take, and no writer.
        return _unfinished(project)


def finds_damage(project: Project) -> bool:
    return checkout.own_log(project).has_damage()


def recover(project: Project, log: Log) -> list[str]:
    """Safe to interrupt and to run again. Returns what the user should be told."""
    torn = log.drop_torn_record()
    notices = ["The last record of the log was torn, and was dropped."] if torn else []
    transaction = interrupted(log)
    if not transaction:
        return notices
    what = f"the interrupted `{transaction.tool}` ({transaction.id})"
    steps = transaction.steps
    notices += [
        f"{step.path} has changed since, and was left as it is. "
        f"The log's versions: {', '.join(_keep_both(project, transaction, step))}."
        for step in steps
        if not holds(project, step.path, step.before) and not holds(project, step.path, step.after)
    ]
    if _stands(project, transaction):
        worktree.discard_staged(project, steps)
        worktree.prune(project, worktree.vacated_folders(project, steps))
        log.append(STREAM, transaction.id, [(Kind.COMMIT, None)])
        return [f"Recovered {what}: no file was left to write, so it stands.", *notices]

    kept = [keep_version(project, transaction, step, "after") for step in steps if step.after]
    roll_back(project, transaction)
    log.append(STREAM, transaction.id, [(Kind.ABORT, None)])
    where = f" The text it was writing is in {kept[0].rpartition('/')[0]}/." if kept else ""
    return [f"Recovered {what}: it was rolled back, so run it again.{where}", *notices]


def preview(project: Project) -> list[Change]:
    """What `recover` would do to the user's files."""
    transaction = interrupted(checkout.own_log(project))
    if not transaction or _stands(project, transaction):
        return []
    return [step.as_change() for step in _way_back(project, transaction)]


def roll_back(project: Project, transaction: Transaction) -> None:
    """Put back each file that holds what the transaction wrote, and no other."""
    worktree.discard_staged(project, transaction.steps)
    worktree.carry_out(project, _way_back(project, transaction))
    worktree.prune(project, transaction.header.new_folders)


def rescue_foreign(project: Project) -> Iterator[str]:
    """Save the text of writes that were interrupted before this folder was copied or cloned."""
    for transaction in _foreign(project):
        kept = [
            path for step in transaction.steps for path in _keep_both(project, transaction, step)
        ]
        where = f" Its text is in {kept[0].rpartition('/')[0]}/." if kept else ""
        yield (
            f"A log from another checkout holds an interrupted `{transaction.tool}`. "
            f"It was not replayed.{where}"
        )


def keep_version(
    project: Project, transaction: Transaction, step: Step, side: Literal["before", "after"]
) -> str:
    data = getattr(step.as_change(), side)
    return keep(project, transaction.id, f"{step.path}.{side}", data)


def _stands(project: Project, transaction: Transaction) -> bool:
    """Whether only its COMMIT is missing: it wrote something, and no file is still as it was."""
    return (
        transaction.is_whole
        and bool(_way_back(project, transaction))
        and not any(holds(project, step.path, step.before) for step in transaction.steps)
    )


def _way_back(project: Project, transaction: Transaction) -> list[Step]:
    return [step.inverse() for step in transaction.steps if holds(project, step.path, step.after)]


def _keep_both(project: Project, transaction: Transaction, step: Step) -> Iterator[str]:
    if step.before:
        yield keep_version(project, transaction, step, "before")
    if step.after:
        yield keep_version(project, transaction, step, "after")


def _unfinished(project: Project) -> Transaction | None:
    log = checkout.own_log(project)
    return interrupted(log) if log.folder.exists() else next(_foreign(project), None)


def _foreign(project: Project) -> Iterator[Transaction]:
    for log in checkout.other_logs(project):
        try:
            transaction = interrupted(log)
            if transaction and transaction.header and transaction.steps:
                yield transaction
        except (OSError, PensieveError):
            continue  # Whatever came with a clone must not stop this checkout from writing.
