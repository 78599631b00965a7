"""Whether a transaction belongs to the work tree that is checked out now.

Git's history shows that for a new branch or a merge. It does not for a squash merge, a cherry-pick,
a deleted or renamed branch, or uncommitted files that went along to another branch. There, the
files themselves must show it.
"""

from collections.abc import Sequence

from pensieve_docs import git
from pensieve_docs.corpus import Project
from pensieve_docs.store import heads
from pensieve_docs.store.queries import History
from pensieve_docs.store.steps import Step, as_checked_out, holds
from pensieve_docs.store.transaction import Transaction


def has_arrived(project: Project, transaction: Transaction, history: History) -> bool:
    """True if it was made on this branch, or if git has brought its result here."""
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
    """All but the refresh of state.md, which is regenerated, unless that is all it did."""
    state_file = f"{project.data_path}/state.md"
    return [step for step in transaction.steps if step.path != state_file] or transaction.steps


def _was_also_done_here(project: Project, transaction: Transaction, history: History) -> bool:
    """If both branches promoted one note, the files here are the work of this branch."""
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
    """False if the files look as the steps left them only because they were so at the fork.

    A note that one branch added and then deleted is absent from every other branch too.
    """
    wrote_new_text, deleted_only_shared_files = False, True
    with git.Objects(project.root) as objects:
        for step in steps:
            change = step.as_change()
            at_fork = _lines(objects.read(f"{fork}:./{step.path}"))
            if step.after:
                wrote_new_text |= at_fork != _lines(change.after)
            else:
                deleted_only_shared_files &= at_fork == _lines(change.before)
    deleted_any = any(step.after is None for step in steps)
    return wrote_new_text or (deleted_any and deleted_only_shared_files)


def _lines(content: bytes | None) -> list[bytes] | None:
    """Without their ends, which git may convert."""
    return None if content is None else content.splitlines()
