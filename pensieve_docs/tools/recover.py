"""wal recover: settle an interrupted write, and put aside any damage in the log."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from pensieve_docs import store
from pensieve_docs.corpus import Project
from pensieve_docs.store import recovery
from pensieve_docs.store.diff import unified_diff


class Recovered(NamedTuple):
    notices: Sequence[str] = ()
    diff: str | None = None  # Of a dry run.

    def as_json(self) -> dict[str, Any]:
        data = {"notices": self.notices}
        return data if self.diff is None else {**data, "dry_run": True, "diff": self.diff}


def recover(project: Project, *, dry_run: bool = False) -> Recovered:
    project.require_folder()
    if dry_run:
        return Recovered(diff=unified_diff(recovery.preview(project)))
    with store.writer(project) as writer:
        writer.repair()
    return Recovered(writer.notices)
