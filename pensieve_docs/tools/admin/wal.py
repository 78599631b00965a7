"""`wal log` lists transactions; `wal recover` settles an interrupted write and any damage."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pensieve_docs import store
from pensieve_docs.corpus import Project
from pensieve_docs.store import places, recovery
from pensieve_docs.store.change import unified_diff
from pensieve_docs.text.budget import counted
from pensieve_docs.text.escape import terminal_line
from pensieve_docs.tools.shared.replies import first_lines

_FILES_LISTED = 10  # Of each transaction.


@dataclass(frozen=True)
class ShownLog:
    history: store.History
    chosen: Sequence[store.Transaction]
    with_diff: bool
    notices: Sequence[str]

    @cached_property
    def shown_diff(self) -> str:
        return self.chosen[0].diff() if self.with_diff else ""

    def as_json(self) -> dict[str, Any]:
        undone = self.history.undone
        rows = [each.as_json() | {"undone_by": undone.get(each.id)} for each in self.chosen]
        if self.with_diff:
            rows[0]["diff"] = self.shown_diff
        return {"transactions": rows, "damaged_records": len(self.history.damage)}

    def as_text(self) -> str:
        if self.with_diff:
            return "\n".join([self._heading(self.chosen[0]), self.shown_diff.removesuffix("\n")])
        lines = []
        for transaction in self.chosen:
            files = [f"{step.action} {terminal_line(step.path)}" for step in transaction.steps]
            lines.append(self._heading(transaction))
            lines += [f"    {line}" for line in first_lines(files, _FILES_LISTED)]
        if older := len(self.history.transactions) - len(self.chosen):
            lines.append(f"{older} older; --limit lists more.")
        return "\n".join(lines) or "No tool has changed a file in this checkout."

    def _heading(self, transaction: store.Transaction) -> str:
        header = transaction.header
        remarks: list[str] = []
        if header.head and header.head.branch:
            remarks.append(f"on {header.head.branch}")
        if transaction.status != "committed":
            remarks.append(transaction.status)
        if header.undoes:
            remarks.append(f"undoes {header.undoes}")
        if undoer := self.history.undone.get(transaction.id):
            how = "partly undone" if self.history.left_by_undo(transaction) else "undone"
            remarks.append(f"{how} by {undoer}")
        time = f"{transaction.time.astimezone():%Y-%m-%d %H:%M:%S}"
        heading = f"{transaction.id}  {time}  {transaction.tool}"
        return f"{heading}  ({', '.join(remarks)})" if remarks else heading


def show_log(project: Project, id_: str | None, *, limit: int) -> ShownLog:
    """Return the latest transactions, or the one with this id and its diff."""
    project.require_folder()
    history = store.history(project)
    notices = store.left_behind(project)
    if history.damage:
        notices.append(
            f"The log has {counted(len(history.damage), 'damaged record')}. "
            "Run `pensieve wal recover` to put them aside."
        )
    chosen = [history.find(id_)] if id_ else history.transactions[:limit]
    return ShownLog(history, chosen, bool(id_), notices)


@dataclass(frozen=True)
class Recovered:
    report: Sequence[str] = ()  # What was done, or would be, file by file.
    dry_run: bool = False
    shown_diff: str = ""

    def as_json(self) -> dict[str, Any]:
        data: dict[str, Any] = {"notices": list(self.report)}
        if self.dry_run:
            data |= {"dry_run": True, "diff": self.shown_diff}
        return data

    def as_text(self) -> str:
        if self.dry_run:
            changes = self.shown_diff.removesuffix("\n") or "Recovery would change no file."
            return "\n".join([changes, *self.report])
        return "\n".join(self.report) or "Nothing needed recovery."


def recover(project: Project, *, dry_run: bool = False) -> Recovered:
    """Settle an interrupted write, and put aside any damage in the log."""
    project.require_folder()
    if dry_run:
        changes, refusals = recovery.preview(project)
        return Recovered(refusals, dry_run=True, shown_diff=unified_diff(changes))
    notices = []
    for place in places.writable_places(project):
        with store.writer(place) as writer:
            writer.repair()
        notices += writer.notices
    advice = [each.advice for each in recovery.returned_remnants(project) if each.needs_user]
    return Recovered([*notices, *advice])
