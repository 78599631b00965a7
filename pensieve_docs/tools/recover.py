"""wal recover: settle an interrupted write, and put aside any damage in the log."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pensieve_docs import store
from pensieve_docs.corpus import Project
from pensieve_docs.store import places, recovery
from pensieve_docs.store.change import unified_diff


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
