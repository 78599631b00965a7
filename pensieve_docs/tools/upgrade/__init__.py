"""upgrade: update this package, then let the new code refresh what the old code wrote."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from pensieve_docs.corpus import Project, seeds
from pensieve_docs.store import Change
from pensieve_docs.store.change import unified_diff
from pensieve_docs.text.escape import markdown_code
from pensieve_docs.tools import ci, reports
from pensieve_docs.tools.apply import apply
from pensieve_docs.tools.plan import Outcome
from pensieve_docs.tools.upgrade.files import Refresher, plan, seed_keys
from pensieve_docs.tools.upgrade.package import current_version, update

__all__ = ["Upgraded", "current_version", "refresh", "seed_keys", "update"]


class Upgraded(NamedTuple):
    previous_version: str
    version: str
    refreshed: list[str]
    kept: list[Change]  # For each edited file, the change that would make it ours.
    removed: list[str]

    def as_json(self) -> dict[str, Any]:
        kept = [{"path": change.path, "diff": unified_diff([change])} for change in self.kept]
        return self._asdict() | {"kept": kept}

    def as_text(self) -> str:
        lines = []
        if self.kept:
            lines.append(unified_diff(self.kept).replace("\r\n", "\n"))
        lines.append(self._versions())
        lines += [f"refreshed {path}" for path in self.refreshed]
        lines += [f"removed {path}" for path in self.removed]
        for change in self.kept:
            lines.append(f"kept {change.path}: it is edited, and ours differs as shown")
        if any(_is_seed(change.path) for change in self.kept):
            lines.append("To take our text of a seed, add `--reset-seed KEY`.")
        return "\n".join(lines)

    def as_markdown(self) -> str:
        parts = (
            "# Pensieve Upgrade Report",
            self._versions(),
            reports.section("Refreshed", map(markdown_code, self.refreshed)),
            reports.section("Removed", map(markdown_code, self.removed)),
            reports.diff_section("Edited, and so kept", unified_diff(self.kept)),
        )
        return "\n\n".join(filter(None, parts))

    def _versions(self) -> str:
        return f"Version before: {self.previous_version}. Version now: {self.version}."


def refresh(
    project: Project,
    previous_version: str,
    reset: Sequence[str],
    report_files: reports.ReportFiles,
    *,
    also: Refresher | None = None,
    dry_run: bool = False,
) -> Outcome[Upgraded]:
    """The half of an upgrade that changes the project. Outside one it only reports the versions."""
    if not reset and not project.data_root.is_dir():
        return Outcome(Upgraded(previous_version, current_version(), [], [], []), dry_run=dry_run)
    done = apply(project, "upgrade", partial(plan, reset=reset, also=also), dry_run=dry_run)
    if not dry_run:
        ci.write_above(project, done.result.above)
    changes = [*done.changes, *done.result.above]
    refreshed = [change.path for change in changes if change.after is not None]
    removed = [change.path for change in changes if change.after is None]
    result = Upgraded(previous_version, current_version(), refreshed, done.result.kept, removed)
    outcome = Outcome(result, changes, done.transaction, dry_run, done.caused, done.notices)
    return report_files.write(project, outcome, result.as_markdown(), result.as_json())


def _is_seed(path: str) -> bool:
    return any(key in path for key in seeds.KEYS)
