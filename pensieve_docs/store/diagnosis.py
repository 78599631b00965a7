"""How far an interrupted transaction came, and whether it can still be settled whole.

Between the crash and the recovery, people edit files, stash them and switch branches. A file that
looks written may therefore be git's doing, and rolling it back would destroy what was committed.
"""

from dataclasses import dataclass, field
from typing import Literal

from pensieve_docs.corpus import Project
from pensieve_docs.store import heads, worktree
from pensieve_docs.store.heads import Head
from pensieve_docs.store.steps import Step, as_checked_out, holds
from pensieve_docs.store.transaction import Transaction


@dataclass
class Progress:
    """A transaction's steps, by what their files hold now."""

    written: list[Step] = field(default_factory=list)
    unwritten: list[Step] = field(default_factory=list)
    changed: list[Step] = field(default_factory=list)  # By someone else.

    def way_back(self) -> list[Step]:
        """In reverse, so that a crash in the rollback looks like one earlier in the write."""
        return [step.inverse() for step in reversed(worktree.in_order(self.written))]


@dataclass(frozen=True)
class Diagnosis:
    verdict: Literal["stands", "roll back", "abandon"]
    progress: Progress
    reason: str = ""  # Why it is abandoned.


def diagnose(project: Project, transaction: Transaction) -> Diagnosis:
    progress = progress_of(project, transaction)
    made_on, now = transaction.header.head, Head.of(project)
    switched = made_on is not None and not made_on.is_same_branch(now)
    committed = _committed_since(project, progress, made_on, now)

    # Uncommitted changes go along to another branch, and only they can be settled there.
    if switched and (committed or progress.changed or not progress.written):
        return Diagnosis("abandon", progress, f"it was made on {made_on}, which is not checked out")
    if progress.changed:
        return Diagnosis("abandon", progress, "its files have changed since")
    if _may_be_stashed(project, transaction, progress):
        return Diagnosis("abandon", progress, "git may have taken its files away")
    if transaction.is_whole and not progress.unwritten:
        return Diagnosis("stands", progress)
    if committed:
        return Diagnosis("abandon", progress, "part of what it wrote has been committed")
    if progress.written and not _can_restore(transaction, progress):
        return Diagnosis("abandon", progress, "the log's record of it is damaged")
    return Diagnosis("roll back", progress)


def progress_of(project: Project, transaction: Transaction) -> Progress:
    progress = Progress()
    for logged in worktree.in_order(transaction.steps):
        step = as_checked_out(project, logged)
        if step.before == step.after:
            continue  # Only its letter case changes.
        too_early = step.after is None and any(each.after for each in progress.unwritten)
        if too_early:
            # Deletions follow the last write, so whatever became of this file was not our doing.
            is_gone = holds(project, step.path, None)
            (progress.changed if is_gone else progress.unwritten).append(step)
        elif holds(project, step.path, step.before) or worktree.is_staged(project, step):
            progress.unwritten.append(step)
        elif holds(project, step.path, step.after):
            progress.written.append(step)
        else:
            progress.changed.append(step)
    return progress


def is_all_here(project: Project, progress: Progress) -> bool:
    """Tell whether each file is as a crash leaves it, so that git has carried no part away."""
    if not progress.written and not any(step.after for step in progress.unwritten):
        return False
    for step in progress.unwritten:
        if step.after and not worktree.is_staged(project, step):
            return False
        if not step.after and worktree.has_leftovers(project, [step]):
            return False
    return True


def _may_be_stashed(project: Project, transaction: Transaction, progress: Progress) -> bool:
    """Tell whether its only sign is that untracked files are gone, as they are after a stash."""
    if not progress.written or any(step.after for step in progress.written):
        return False
    if worktree.has_leftovers(project, transaction.steps):
        return False
    return bool(heads.as_committed(project, [step.path for step in progress.written]))


def _committed_since(
    project: Project, progress: Progress, made_on: Head | None, now: Head | None
) -> set[str]:
    """The files that look written, but that a commit or a checkout may have made so."""
    if made_on == now:
        return set()
    suspects = progress.written
    if made_on is None:
        # Format 1 does not say whether HEAD moved, and a deleted draft is usually not in it.
        suspects = [step for step in suspects if step.after]
    return heads.as_committed(project, [step.path for step in suspects])


def _can_restore(transaction: Transaction, progress: Progress) -> bool:
    earlier = [step.before for step in progress.written if step.before]
    return transaction.is_whole and all(content.is_intact() for content in earlier)
