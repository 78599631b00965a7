"""Taking back a transaction: whole, and in the tree where it was made, or not at all."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from pensieve_docs import store
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.doctor import Report, examine, findings, state_files
from pensieve_docs.doctor.examination import findings_in_files
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import Severity
from pensieve_docs.store import heads, queries, recovery
from pensieve_docs.store.steps import Step, as_checked_out, holds, resolve
from pensieve_docs.store.transaction import UNDO_DEPTH
from pensieve_docs.text.budget import counted
from pensieve_docs.text.escape import terminal_line
from pensieve_docs.tools.shared import state_file
from pensieve_docs.tools.shared.note_edits import shared_keys
from pensieve_docs.tools.shared.plan import Outcome
from pensieve_docs.tools.shared.replies import first_lines

_ANOTHER_ID = "To undo another change, name its ID from `pensieve wal log`."


@dataclass(frozen=True)
class Undone:
    transaction: store.Transaction
    steps: Sequence[Step]
    dry_run: bool = False

    def as_json(self) -> dict[str, Any]:
        return {"undone": self.transaction.id, "conflicts": []}  # Only a refusal has conflicts.

    def as_text(self) -> str:
        verb = "Would undo" if self.dry_run else "Undid"
        heading = f"{verb} {self.transaction.id} ({self.transaction.tool})."
        files = [f"  {step.action} {terminal_line(step.path)}" for step in self.steps]
        return "\n".join([heading, *first_lines(files)])


class Conflict(NamedTuple):
    """A file that keeps a transaction from being taken back."""

    path: str
    problem: str
    kept: str | None = None  # A copy of the file as it was before the transaction.


class UndoConflictError(PensieveError):
    def __init__(self, cause: str, remedy: str, conflicts: Sequence[Conflict]) -> None:
        files = [f"  {terminal_line(each.path)} {each.problem}" for each in conflicts]
        super().__init__("\n".join([f"Nothing was undone: {cause}", *first_lines(files)]), remedy)
        self.conflicts = conflicts

    def as_json(self) -> dict[str, object]:
        conflicts = [{"path": each.path, "kept": each.kept} for each in self.conflicts]
        return super().as_json() | {"conflicts": conflicts}


def undo(project: Project, id_: str | None = None, *, dry_run: bool = False) -> Outcome[Undone]:
    """Revert a transaction: by default the newest change that still stands."""
    project.require_folder()
    if dry_run:
        history = store.history(project)
        transaction = _choose(project, history, id_)
        steps, _, notices = _Reversal(project, history, transaction, dry_run=True).plan()
        changes = [step.as_change() for step in steps]
        undone = Undone(transaction, steps, dry_run=True)
        return Outcome(undone, changes, dry_run=True, notices=notices)

    with store.writer(project) as writer:
        was_damaged = writer.repair()
        if id_ is None and (was_damaged or writer.recovered.dropped_a_write):
            # "The last change" may have meant the one that was just rolled back, or lost.
            raise PensieveError(
                "\n".join([*writer.notices, "Nothing more was undone."]),
                "Look at `pensieve wal log`, then run the command again if you still want it.",
            )
        history = store.history(project)
        transaction = _choose(project, history, id_)
        for remnant in writer.recovered.remnants:
            if remnant.transaction.id == transaction.id:  # Recovery has just done it.
                steps = [step.inverse() for step in remnant.written]
                return Outcome(Undone(transaction, steps), [step.as_change() for step in steps])
        steps, report, notices = _Reversal(project, history, transaction, dry_run=False).plan()
        changes = [step.as_change() for step in steps]
        new_id = writer.revert("undo", transaction, steps)
        if report:
            with suppress(OSError, PensieveError):  # The next doctor run writes it too.
                state_files.GRAPH.write(report)
    return Outcome(Undone(transaction, steps), changes, new_id, notices=writer.notices + notices)


class Obstacles:
    """Tells whether `undo` would refuse, cheaply enough to ask of many transactions."""

    def __init__(self, project: Project, history: store.History) -> None:
        self._project = project
        self._history = history
        self._head = heads.Head.of(project)

    def of(self, transaction: store.Transaction) -> Literal["branch", "files", "key", "log", ""]:
        """Return what stands in the way of undoing a transaction now, if anything does."""
        reversal = _Reversal(self._project, self._history, transaction, dry_run=True)
        made_on = transaction.header.head
        obstacle: Literal["branch", "files", "key", "log"] = "log"
        try:
            _choose(self._project, self._history, transaction.id)
            obstacle = "branch"
            if made_on and not made_on.is_same_branch(self._head):
                reversal.require_its_branch()
            obstacle = "files"
            steps = reversal.way_back()
            store.refuse_placeholders(self._project, [step.path for step in steps])
            obstacle = "key"
            if any(step.after and not step.before for step in steps):  # It brings a file back.
                before = self._corpus
                reversal.refuse_shared_keys(before, before.with_changes(_files_after(steps)))
        except PensieveError as error:
            # Notes that cannot be read do not stop an undo.
            return obstacle if obstacle != "key" or isinstance(error, UndoConflictError) else ""
        return ""

    @cached_property
    def _corpus(self) -> Corpus:
        return Corpus.load(self._project)


def _choose(project: Project, history: store.History, id_: str | None) -> store.Transaction:
    """Return the transaction to undo, or raise if it cannot be."""
    if id_ is None:
        if standing := history.standing:
            return standing[0]
        reach = f"The log holds up to {UNDO_DEPTH} changes that the tools made in this checkout."
        raise PensieveError("There is nothing to undo.", *store.left_behind(project) or [reach])
    transaction = history.find(id_)
    if transaction.status != "committed" and not transaction.may_be_elsewhere:
        cause = f"Transaction {transaction.id} is {transaction.status}, so it cannot be undone."
        raise PensieveError(cause, "Choose a committed one from `pensieve wal log`.")
    if undoer := history.undone.get(transaction.id):
        cause = f"Transaction {transaction.id} is undone already."
        raise PensieveError(cause, f"To bring it back, run `pensieve undo {undoer}`.")
    return transaction


class _Planned(NamedTuple):
    steps: list[Step]
    report: Report | None  # On the notes as they will be. None if they cannot be judged.
    notices: list[str]


@dataclass(frozen=True)
class _Reversal:
    project: Project
    history: store.History
    transaction: store.Transaction
    dry_run: bool

    def plan(self) -> _Planned:
        """Plan the undo. Raise `UndoConflictError` unless all of the transaction can be undone."""
        self.require_its_branch()
        steps = self.way_back()
        store.refuse_placeholders(self.project, [step.path for step in steps])
        try:
            before = Corpus.load(self.project)
            report = examine(before.with_changes(_files_after(steps)), history=False, log=False)
        except PensieveError:
            return _Planned(steps, None, [])  # An undo may be the very way out of that.
        self.refuse_shared_keys(before, report.corpus)
        return _Planned(steps + _state_refresh(report, steps), report, _new_faults(before, report))

    def require_its_branch(self) -> None:
        made_on = self.transaction.header.head
        if made_on is None or queries.is_in_work_tree(self.project, self.transaction, self.history):
            return
        files = [Conflict(step.path, f"was {step.action} there") for step in self._own_steps()]
        if heads.is_deleted(self.project, made_on):
            remedy = f"That branch is gone. {_ANOTHER_ID}"
        else:
            remedy = f"Switch to it and undo there. {_ANOTHER_ID}"
        raise self._refusal(f"was made on {made_on}.", files, remedy)

    def way_back(self) -> list[Step]:
        """Return the inverse steps, or raise if a file has changed since or its copy is damaged."""
        own, partly_written = self._own_steps(), self.transaction.may_be_elsewhere
        written, conflicts = [], []
        for logged in self.transaction.steps:
            step = as_checked_out(self.project, logged)
            if holds(self.project, step.path, step.after):
                written.append(step)
            elif logged not in own:
                continue  # It is regenerated instead.
            elif not holds(self.project, step.path, step.before):
                conflicts.append(Conflict(step.path, "has changed since"))
            elif not partly_written:
                conflicts.append(Conflict(step.path, "is already as it was before"))
        if conflicts:
            remedy = (
                "Take back the later changes first, or go back to the branch or stash that has it. "
                + _ANOTHER_ID
            )
            raise self._refusal("can only be taken back whole.", conflicts, remedy)
        if not written:
            raise self._refusal("left nothing in this work tree.", [], "It needs no undo here.")
        if lost := [step for step in written if step.before and not step.before.is_intact()]:
            files = [Conflict(step.path, "has no sound copy in the log") for step in lost]
            raise self._refusal("is damaged.", files, "Restore those files from git.")
        return [step.inverse() for step in written]

    def refuse_shared_keys(self, before: Corpus, after: Corpus) -> None:
        """Raise if the undo gives two files one key, as when an old key has been reused."""
        own_paths = {step.path for step in self.transaction.steps}
        # If it settled two files with one key itself, then both are meant to come back.
        accepted = {*shared_keys(before), *self.transaction.header.keys.shared}
        conflicts = []
        for key, paths in shared_keys(after).items():
            if key not in accepted:
                newer = [path for path in paths if path not in own_paths]
                conflicts += [Conflict(path, f"has the key `{key}` now") for path in newer]
        if conflicts:
            remedy = "Rename the newer note with `pensieve refine move`, then undo this by its ID."
            raise self._refusal("would give two files one key.", conflicts, remedy)

    def _own_steps(self) -> list[Step]:
        return queries.own_steps(self.project, self.transaction)

    def _refusal(self, cause: str, conflicts: list[Conflict], remedy: str) -> UndoConflictError:
        transaction = self.transaction
        text = f"`pensieve wal log {transaction.id}` shows what it changed"
        if not self.dry_run:
            kept = recovery.keep_versions(self.project, transaction, "before")
            conflicts = [each._replace(kept=kept.get(each.path)) for each in conflicts]
            if kept:
                text += f", and the text from before it is in {recovery.folder_of(kept)}"
        cause = f"{transaction.id} ({transaction.tool}) {cause}"
        return UndoConflictError(cause, f"{remedy}\n{text}.", conflicts)


def _files_after(steps: Sequence[Step]) -> dict[str, bytes | None]:
    files: dict[str, bytes | None] = {}
    for step in steps:
        if step.respelled:
            files[step.path] = None
        if not (step.after and step.after.symlink):
            files[step.respelled or step.path] = step.as_change().after
    return files


def _state_refresh(report: Report, steps: Sequence[Step]) -> list[Step]:
    """Return the step that refreshes state.md, unless that is absent or is itself undone."""
    corpus = report.corpus
    path = _state_path(corpus.project)
    if any(step.path == path for step in steps) or not corpus.tree.locate(path):
        return []
    refreshed = state_file.refreshed(corpus, report.state_of_notes)
    changes = [store.Change(path, corpus.tree.read(path), new) for new in refreshed.values()]
    return resolve(corpus.project, changes)


def _new_faults(before: Corpus, after: Report) -> list[str]:
    """Return a notice if the undo adds MUST_FIX findings, which it may."""
    faults = [finding for finding in after.open if finding.severity == Severity.MUST_FIX]
    if faults and (added := findings.added_findings(findings_in_files(before), faults)):
        return [f"This undo adds {counted(len(added), 'MUST_FIX finding')}: see `pensieve doctor`."]
    return []


def _state_path(project: Project) -> str:
    return f"{project.data_path}/{state_file.FILE_NAME}"
