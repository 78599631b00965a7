"""What git brings back of an interrupted write, after recovery has settled it.

Half of a write may lie in a stash or on another branch while recovery runs. The log remembers each
write for which that is possible, and the files show when it has returned.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from pensieve_docs.corpus import Project
from pensieve_docs.store import heads, worktree
from pensieve_docs.store.log import Log
from pensieve_docs.store.queries import own_steps
from pensieve_docs.store.steps import Step, as_checked_out, holds
from pensieve_docs.store.transaction import Transaction, newest_first, possibly_elsewhere
from pensieve_docs.text.budget import listed


class Remnant(NamedTuple):
    """Half of a write, or only its temporary files."""

    transaction: Transaction
    written: Sequence[Step] = ()  # Empty unless the files hold just a part of it.
    needs_user: bool = False  # Recovery leaves it alone, as it does whatever is committed.
    is_foreign: bool = False  # Another checkout's log tells of it, which we never act on.

    @property
    def advice(self) -> str:
        if self.is_foreign:
            return (
                f"Half of the interrupted `{self.transaction.tool}` came with a copy or a stash. "
                f"Complete it, or restore {listed([step.path for step in self.written])}."
            )
        return (
            f"Half of the interrupted `{self.transaction.tool}` has been committed. "
            f"Complete it, or take it back with `pensieve undo {self.transaction.id}`."
        )


def find_remnants(project: Project, log: Log) -> Iterator[Remnant]:
    """Yield each settled write of which a part, or a temporary file, is in the work tree."""
    for transaction in possibly_elsewhere(log):
        has_leftovers = worktree.has_leftovers(project, transaction.steps)
        if half := _find_half(project, transaction, has_leftovers=has_leftovers):
            yield half
        elif has_leftovers:
            yield Remnant(transaction)


def find_foreign_half(project: Project, transaction: Transaction) -> Remnant | None:
    """Find the half of a write that was interrupted under another log than this checkout's."""
    written = _written_part(project, transaction)
    if any(step.after for step in written) or (
        written and worktree.has_leftovers(project, transaction.steps)
    ):
        return Remnant(transaction, written, needs_user=True, is_foreign=True)
    return None


def _find_half(
    project: Project, transaction: Transaction, *, has_leftovers: bool
) -> Remnant | None:
    written = _written_part(project, transaction)
    later = takewhile(lambda other: other.id != transaction.id, newest_first(transaction.log))
    if not written or _is_work_of(later, transaction, written):
        return None
    if not all(step.before.is_intact() for step in written if step.before):
        return None
    made_on = transaction.header.head
    as_in_head = heads.as_committed(project, [step.path for step in written])
    if not as_in_head or made_on == heads.Head.of(project):
        # A draft that git never had is also absent after a stash, or after `git clean`.
        is_here = has_leftovers or len(as_in_head) < len(written)
        return Remnant(transaction, _with_state_file(project, transaction)) if is_here else None
    if not heads.is_checked_out(project, made_on):
        return None
    if not has_leftovers and not any(step.after for step in written):
        return None  # Anyone may have deleted those files.
    if _is_work_of(newest_first(transaction.log), transaction, written):
        return None
    return Remnant(transaction, written, needs_user=True)


def _written_part(project: Project, transaction: Transaction) -> list[Step]:
    """Return the steps that are done, if some are not and no file has changed in another way."""
    written, is_partial = [], False
    for logged in own_steps(project, transaction):
        step = as_checked_out(project, logged)
        if step.before == step.after:
            continue
        if holds(project, step.path, step.before):
            is_partial = True
        elif holds(project, step.path, step.after):
            written.append(step)
        else:
            return []
    return written if is_partial else []


def _with_state_file(project: Project, transaction: Transaction) -> list[Step]:
    """Return every step that is done, the refresh of state.md too."""
    steps = (as_checked_out(project, step) for step in transaction.steps)
    return [step for step in steps if holds(project, step.path, step.after)]


def _is_work_of(
    others: Iterator[Transaction], transaction: Transaction, written: Sequence[Step]
) -> bool:
    """Tell whether one of the `others` left a file just as a `written` step would."""
    paths = {step.path for step in written}
    results = {(step.path, step.after) for step in transaction.steps if step.path in paths}
    for other in others:
        steps = other.steps if other.status == "committed" else []
        if any((step.path, step.after) in results for step in steps):
            return True
    return False
