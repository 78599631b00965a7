"""Settling a transaction that never ended: all of it stands, none of it, or no file is touched.

Between the crash and the recovery, people edit files, stash them and switch branches. A file that
looks written may therefore be git's doing, and rolling it back would destroy what was committed.
"""

import posixpath
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.store import checkout, heads, worktree
from pensieve_docs.store.backups import keep
from pensieve_docs.store.change import Change
from pensieve_docs.store.heads import Head
from pensieve_docs.store.log import Log, without_lock
from pensieve_docs.store.record import Kind
from pensieve_docs.store.remnants import Remnant, find_foreign_half, find_remnants
from pensieve_docs.store.steps import Step, as_checked_out, holds
from pensieve_docs.store.transaction import STREAM, AbortDetails, Transaction, interrupted
from pensieve_docs.text.escape import terminal_line

Side = Literal["before", "after"]


@dataclass
class StepStates:
    """A transaction's steps, by what their files hold now."""

    written: list[Step] = field(default_factory=list)
    unwritten: list[Step] = field(default_factory=list)
    changed: list[Step] = field(default_factory=list)  # By someone else.

    def way_back(self) -> list[Step]:
        """Invert the written steps, last first, so a crash looks like one in the write."""
        return [step.inverse() for step in reversed(worktree.in_order(self.written))]


@dataclass(frozen=True)
class Diagnosis:
    verdict: Literal["stands", "roll back", "abandon"]
    progress: StepStates
    reason: str = ""  # Why it is abandoned.


def diagnose(project: Project, transaction: Transaction) -> Diagnosis:
    """Decide whether an interrupted transaction stands, is rolled back, or is abandoned."""
    progress = step_states(project, transaction)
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


def step_states(project: Project, transaction: Transaction) -> StepStates:
    """Sort the transaction's steps by what their files hold now."""
    progress = StepStates()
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


def is_all_here(project: Project, progress: StepStates) -> bool:
    """Tell whether each file is as a crash leaves it, so that git has carried no part away."""
    if not progress.written and not any(step.after for step in progress.unwritten):
        return False
    for step in progress.unwritten:
        if step.after and not worktree.is_staged(project, step):
            return False
        if not step.after and worktree.has_leftovers(project, [step]):
            return False
    return True


def _may_be_stashed(project: Project, transaction: Transaction, progress: StepStates) -> bool:
    """Tell whether its only sign is that untracked files are gone, as they are after a stash."""
    if not progress.written or any(step.after for step in progress.written):
        return False
    if worktree.has_leftovers(project, transaction.steps):
        return False
    return bool(heads.as_committed(project, [step.path for step in progress.written]))


def _committed_since(
    project: Project, progress: StepStates, made_on: Head | None, now: Head | None
) -> set[str]:
    """Find the files that look written, but that a commit or a checkout may have made so."""
    if made_on == now:
        return set()
    suspects = progress.written
    if made_on is None:
        # Format 1 does not say whether HEAD moved, and a deleted draft is usually not in it.
        suspects = [step for step in suspects if step.after]
    return heads.as_committed(project, [step.path for step in suspects])


def _can_restore(transaction: Transaction, progress: StepStates) -> bool:
    earlier = [step.before for step in progress.written if step.before]
    return transaction.is_whole and all(content.is_intact() for content in earlier)


class Recovery(NamedTuple):
    notices: list[str]
    dropped_a_write: bool = False
    remnants: Sequence[Remnant] = ()  # Those that were taken back.


def pending_transaction(project: Project) -> Transaction | None:
    """Return the transaction that the next writer will settle. Read only the end of the log."""
    if not _unfinished(project):
        return None
    try:
        with checkout.locked(project, timeout=0):
            return _unfinished(project)
    except checkout.BusyError:
        return None  # It is under way, or the writer that holds the lock is recovering it.
    except (OSError, PensieveError):  # A read-only checkout has no lock to take, and no writer.
        return _unfinished(project)


def returned_remnants(project: Project) -> list[Remnant]:
    """Find what git has brought back of earlier interrupted writes. None during a write."""

    def find() -> list[Remnant]:
        own = without_lock(lambda: list(find_remnants(project, checkout.own_log(project))))
        foreign = (find_foreign_half(project, transaction) for transaction in _foreign(project))
        return [*own, *filter(None, foreign)]

    if not (found := find()):
        return []
    try:
        with checkout.locked(project, timeout=0):
            return find()
    except checkout.BusyError:
        return []
    except (OSError, PensieveError):
        return found


def recover(project: Project, log: Log) -> Recovery:
    """Settle what the last writer left. Safe to interrupt and to run again."""
    notices = []
    if log.drop_torn_record():
        notices.append("The last record of the log was torn, and was dropped.")
    transaction = interrupted(log)
    if not transaction:
        return _clear_remnants(project, log, notices)
    diagnosis = diagnose(project, transaction)
    match diagnosis.verdict:
        case "stands":
            notices += _finish(project, transaction)
        case "roll back":
            notices += _take_back(project, transaction, diagnosis.progress)
        case "abandon":
            notices += _abandon(project, transaction, diagnosis)
    return Recovery(notices, dropped_a_write=diagnosis.verdict != "stands")


def preview(project: Project) -> tuple[list[Change], list[str]]:
    """Return what `recover` would do to the user's files, and why it would leave them alone."""
    transaction = interrupted(checkout.own_log(project))
    if not transaction:
        halves = [each for each in returned_remnants(project) if each.written]
        written = [step for each in halves if not each.needs_user for step in each.written]
        changes = [step.as_change() for step in StepStates(written).way_back()]
        return changes, [each.advice for each in halves if each.needs_user]
    diagnosis = diagnose(project, transaction)
    if diagnosis.verdict == "roll back":
        return [step.as_change() for step in diagnosis.progress.way_back()], []
    if diagnosis.verdict == "abandon":
        return [], [_refusal(transaction, diagnosis)]
    return [], []


def roll_back(project: Project, transaction: Transaction, progress: StepStates) -> list[str]:
    """Put back each file that the transaction wrote. Returns notices of displaced saves."""
    notices = worktree.remove_leftovers(project, transaction.steps, interrupted=True)
    notices += worktree.carry_out(project, progress.way_back())
    worktree.respell(project, [step.inverse() for step in transaction.steps])
    worktree.prune(project, transaction.header.new_folders)
    return notices


def rescue_foreign(project: Project) -> Iterator[str]:
    """Save the text of writes that were interrupted before this folder was copied or cloned."""
    for transaction in _foreign(project):
        notice = (
            f"A log from another checkout holds an interrupted `{transaction.tool}`. "
            "It was not replayed."
        )
        folder = folder_of(keep_versions(project, transaction, "before", "after"))
        yield f"{notice} Its text is in {folder}." if folder else notice


def keep_versions(project: Project, transaction: Transaction, *sides: Side) -> dict[str, str]:
    """Copy these sides of each step to where the user can read them, and say where by path."""
    kept = {}
    for step in transaction.steps:
        for side in sides:
            content = step.before if side == "before" else step.after
            if content and content.is_intact():
                name = f"{step.path}.{side}"
                kept[step.path] = keep(project, transaction.id, name, content.read())
    return kept


def folder_of(kept: Mapping[str, str]) -> str:
    """Return the one folder of what `keep_versions` returned. Empty if it kept nothing."""
    return next((f"{posixpath.dirname(copy)}/" for copy in kept.values()), "")


def _clear_remnants(project: Project, log: Log, notices: list[str]) -> Recovery:
    taken_back = []
    for remnant in find_remnants(project, log):
        transaction = remnant.transaction
        if remnant.written and not remnant.needs_user:
            opening = f"Git has brought back half of the {_named(transaction)}"
            notices += _roll_back_and_tell(
                project, transaction, StepStates([*remnant.written]), opening
            )
            taken_back.append(remnant)
        elif worktree.has_leftovers(project, transaction.steps):
            notices += worktree.remove_leftovers(project, transaction.steps, interrupted=True)
            worktree.prune(project, transaction.header.new_folders)
            notices.append(f"Removed the temporary files of the {_named(transaction)}.")
    return Recovery(notices, bool(taken_back), taken_back)


def _finish(project: Project, transaction: Transaction) -> list[str]:
    displaced = worktree.remove_leftovers(project, transaction.steps, interrupted=True)
    worktree.respell(project, transaction.steps)
    worktree.prune(project, worktree.vacated_folders(project, transaction.steps))
    transaction.log.append(STREAM, transaction.id, [(Kind.COMMIT, None)])
    notice = f"Recovered the {_named(transaction)}: no file was left to write, so it stands."
    return [notice, *displaced]


def _take_back(project: Project, transaction: Transaction, progress: StepStates) -> list[str]:
    is_unmoved = transaction.header.head == heads.Head.of(project)
    ending = (
        None if is_unmoved and is_all_here(project, progress) else AbortDetails(abandoned=False)
    )
    opening = f"Recovered the {_named(transaction)}"
    notices = _roll_back_and_tell(project, transaction, progress, opening)
    transaction.log.append(STREAM, transaction.id, [(Kind.ABORT, ending)])
    return notices


def _roll_back_and_tell(
    project: Project, transaction: Transaction, progress: StepStates, opening: str
) -> list[str]:
    folder = folder_of(keep_versions(project, transaction, "after"))
    displaced = roll_back(project, transaction, progress)
    lines = [f"{opening}: it was rolled back, so run it again."]
    for step in progress.way_back():
        lines.append(f"  {'restored' if step.after else 'removed'} {terminal_line(step.path)}")
    if not progress.written:
        lines.append("  None of its changes was in the work tree.")
    if folder:
        lines.append(f"The text that it was writing is in {folder}.")
    return ["\n".join(lines), *displaced]


def _abandon(project: Project, transaction: Transaction, diagnosis: Diagnosis) -> list[str]:
    folder = folder_of(keep_versions(project, transaction, "before", "after"))
    displaced = worktree.remove_leftovers(project, transaction.steps, interrupted=True)
    worktree.prune(project, transaction.header.new_folders)
    transaction.log.append(STREAM, transaction.id, [(Kind.ABORT, AbortDetails(abandoned=True))])
    lines = [_refusal(transaction, diagnosis)]
    if folder:
        lines.append(f"The text of each file, before and after, is in {folder}.")
    where = transaction.header.head or "the branch where it was made"
    lines.append(f"If part of it remains on {where}, run `pensieve undo {transaction.id}` there.")
    return ["\n".join(lines), *displaced]


def _refusal(transaction: Transaction, diagnosis: Diagnosis) -> str:
    progress = diagnosis.progress
    lines = [
        f"The {_named(transaction)} cannot be finished or taken back here: {diagnosis.reason}. "
        "Every file is left as it is.",
        *_listed(progress.changed, "has changed since"),
        *_listed(progress.written, "is as the write would leave it"),
        *_listed(progress.unwritten, "was not written"),
    ]
    return "\n".join(lines)


def _listed(steps: Iterable[Step], remark: str) -> list[str]:
    return [f"  {terminal_line(step.path)} {remark}" for step in steps]


def _named(transaction: Transaction) -> str:
    return f"interrupted `{transaction.tool}` ({transaction.id})"


def _unfinished(project: Project) -> Transaction | None:
    log = checkout.own_log(project)
    if not log.folder.exists():
        return next(_foreign(project), None)
    return without_lock(lambda: interrupted(log))


def _foreign(project: Project) -> Iterator[Transaction]:
    for log in checkout.other_logs(project):
        try:
            transaction = interrupted(log)
            # Both are decoded here, where a malformed one does no harm.
            if transaction and transaction.header and transaction.steps:
                yield transaction
        except (OSError, PensieveError):
            continue  # Whatever came with a clone must not stop this checkout from writing.
