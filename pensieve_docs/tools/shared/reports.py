"""The report and the summary that migrate and upgrade leave for people and for scripts."""

import json
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.text import credentials
from pensieve_docs.text.escape import markdown_block
from pensieve_docs.tools.shared.plan import Outcome, Result


class ReportFiles(NamedTuple):
    tool: str
    report: Path | None = None  # By default, both are in the state folder.
    summary: Path | None = None

    def write(
        self, project: Project, outcome: Outcome[Result], markdown: str, data: dict[str, Any]
    ) -> Outcome[Result]:
        """Save the report and the summary.

        A failure is only a notice, since the change has been made.
        """
        if outcome.dry_run:
            return outcome
        try:
            report = self.report or project.state_path(f"pensieve-{self.tool}-report.md")
            # A run with nothing to do leaves the last report, which says where the backups are.
            if self.report or outcome.changes or not report.exists():
                _write(report, markdown)
            summary = self.summary or project.state_path(f"pensieve-{self.tool}-summary.json")
            _write(summary, json.dumps(outcome.as_json() | data, ensure_ascii=False, indent=2))
        except (OSError, PensieveError) as error:
            notice = f"The work is done, but its report was not saved: {error}"
            return replace(outcome, notices=[*outcome.notices, notice])
        return outcome


def section(title: str, items: Iterable[str]) -> str:
    """Return a heading and a list, or nothing if there are no items."""
    lines = "\n".join(f"- {item}" for item in items)
    return f"## {title}\n\n{lines}" if lines else ""


def diff_section(title: str, diff: str) -> str:
    """Return a heading and a fenced diff, or nothing if the diff is empty."""
    block = markdown_block(diff.removesuffix("\n"), "diff")
    return f"## {title}\n\n{block}" if diff else ""


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(f"{credentials.mask(text)}\n".encode(errors="backslashreplace"))
