"""Taking back a transaction, file by file, without touching what was changed since."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

from pensieve_docs import store
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.doctor import Report, examine, state_files
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import Severity
from pensieve_docs.store.recovery import keep_version
from pensieve_docs.store.steps import Step, holds, resolve
from pensieve_docs.store.transaction import UNDO_DEPTH
from pensieve_docs.tools import state_file
from pensieve_docs.tools.plan import Outcome


class Conflict(NamedTuple):
    """A file that was changed after the transaction, and so was left as it is."""

    path: str
    kept: str | None  # A copy of the file as it was before the transaction, if there was one.

    def __str__(self) -> str:
        copy = f" The earlier version is kept as {self.kept}." if self.kept else ""
        return f"{self.path} has changed since, and was left as it is.{copy}"


@dataclass(frozen=True)
class Undone:
    transaction: store.Transaction
    conflicts: Sequence[Conflict]
    steps: Sequence[Step] = ()
    dry_run: bool = False

    def as_text(self) -> str:
        verb = "Would undo" if self.dry_run else "Undid"
        files = [f"  {step.as_change().action} {step.path}" for step in self.steps]
        heading = f"{verb} {self.transaction.id} ({self.transaction.tool})."
        return "\n".join([heading, *files, *map(str, self.conflicts)])

    def as_json(self) -> dict[str, Any]:
        conflicts = [conflict._asdict() for conflict in self.conflicts]
        return {"undone": self.transaction.id, "conflicts": conflicts}


def undo(project: Project, id_: str | None = None, *, dry_run: bool = False) -> Outcome[Undone]:
    """Revert a transaction: by default the newest that still stands and is not itself an undo."""
    project.require_folder()
    if dry_run:
        transaction = _choose(project, store.history(project), id_)
        steps, blocked = _sort_steps(project, transaction)
        undone = Undone(transaction, [Conflict(step.path, None) for step in blocked], steps, True)
        return Outcome(undone, [step.as_change() for step in steps], dry_run=True)

    with store.writer(project) as writer:
        damaged = writer.repair()
        history = store.history(project)
        rolled_back = writer.notices and any(
            t.status == "aborted" for t in history.transactions[:1]
        )
        if id_ is None and (damaged or rolled_back):
            # "The last write" may have meant the one that was just rolled back, or lost.
            raise PensieveError(
                " ".join([*writer.notices, "Nothing more was undone."]),
                "Look at `pensieve wal log`, then run the command again if you still want it.",
            )
        transaction = _choose(project, history, id_)
        steps, blocked = _sort_steps(project, transaction)
        conflicts = [_keep_earlier(project, transaction, step) for step in blocked]
        if conflicts and all(step.path == _state_file(project) for step in steps):
            raise PensieveError(
                "\n".join(["Nothing was undone.", *map(str, conflicts)]),
                "Undo the later transactions first, or edit the files by hand.",
            )
        report = _report_after(project, steps)
        steps += _state_refresh(project, report, steps)
        new_id = writer.revert("undo", transaction, steps)
        notices = [*writer.notices, *_conclude(report)]
    changes = [step.as_change() for step in steps]
    return Outcome(Undone(transaction, conflicts, steps), changes, new_id, notices=notices)


def _choose(project: Project, history: store.History, id_: str | None) -> store.Transaction:
    if id_ is None:
        standing = (
            each
            for each in history.transactions
            if each.status == "committed" and not (each.header.undoes or each.id in history.undone)
        )
        if transaction := next(standing, None):
            return transaction
        reach = f"The log holds the last {UNDO_DEPTH} changes that the tools made in this checkout."
        raise PensieveError("There is nothing to undo.", *store.left_behind(project) or [reach])
    transaction = history.find(id_)
    if transaction.status != "committed":
        cause = f"Transaction {transaction.id} is {transaction.status}, so it cannot be undone."
        raise PensieveError(cause, "Choose a committed one from `pensieve wal log`.")
    if undoer := history.undone.get(transaction.id):
        cause = f"Transaction {transaction.id} is undone already."
        raise PensieveError(cause, f"To bring it back, run `pensieve undo {undoer}`.")
    return transaction


def _sort_steps(project: Project, transaction: store.Transaction) -> tuple[list[Step], list[Step]]:
    """The steps that take it back, and its own steps whose files have changed since."""
    possible, blocked = [], []
    for step in transaction.steps:
        if holds(project, step.path, step.after):
            possible.append(step.inverse())
        elif not holds(project, step.path, step.before) and step.path != _state_file(project):
            blocked.append(step)
    return possible, blocked


def _keep_earlier(project: Project, transaction: store.Transaction, step: Step) -> Conflict:
    kept = keep_version(project, transaction, step, "before") if step.before else None
    return Conflict(step.path, kept)


def _report_after(project: Project, steps: Sequence[Step]) -> Report | None:
    """None if the folder cannot be judged: an undo may be the very way out of that."""
    files = {
        step.path: step.after.data if step.after else None
        for step in steps
        if not (step.after and step.after.symlink)
    }
    try:
        return examine(Corpus.load(project).with_changes(files), history=False, log=False)
    except PensieveError:
        return None


def _state_refresh(project: Project, report: Report | None, steps: Sequence[Step]) -> list[Step]:
    path = _state_file(project)
    if (
        not report
        or any(step.path == path for step in steps)
        or not report.corpus.tree.locate(path)
    ):
        return []
    refreshed = state_file.refreshed(report.corpus, report.state_of_notes).values()
    old = report.corpus.tree.read
    return resolve(project, [store.Change(path, old(path), new) for new in refreshed])


def _conclude(report: Report | None) -> Iterator[str]:
    if not report:
        return
    with suppress(OSError, PensieveError):  # The next doctor run writes it too.
        state_files.GRAPH.write(report)
    if count := report.counts[Severity.MUST_FIX]:
        yield f"The notes now have {count} MUST_FIX finding(s): see `pensieve doctor`."


def _state_file(project: Project) -> str:
    return f"{project.data_path}/{state_file.FILE_NAME}"
