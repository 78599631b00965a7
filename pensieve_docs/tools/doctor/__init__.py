"""`doctor`: an optional write of mechanical fixes or a baseline, and then the report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import click

from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.doctor import Report, examine
from pensieve_docs.doctor.formats import text

if TYPE_CHECKING:
    from pensieve_docs.tools.shared.plan import Outcome


@dataclass(frozen=True)
class Checkup:
    report: Report  # Of the notes as they are afterwards, or would be after a dry run.
    written: "Outcome[Any] | None" = None

    @property
    def notices(self) -> Sequence[str]:
        return self.written.notices if self.written else ()

    def as_json(self) -> dict[str, Any]:
        written = self.written.as_json() if self.written else {}
        return written | self.report.as_json()

    def as_text(self) -> str:
        verdict = click.unstyle(text.render(self.report))
        return f"{self.written.as_text()}\n{verdict}" if self.written else verdict


def run(
    project: Project,
    *,
    fix: bool = False,
    included: bool = False,
    write_baseline: bool = False,
    dry_run: bool = False,
) -> Checkup:
    """Write the fixes or the baseline, if asked to, and then examine the notes."""
    if not (fix or write_baseline):
        return Checkup(examine(Corpus.load(project)))
    # A plain check runs often, and should not wait for the writer to be imported.
    from pensieve_docs.tools.doctor import repairs

    written = repairs.run(
        project, fix=fix, included=included, write_baseline=write_baseline, dry_run=dry_run
    )
    corpus = Corpus.load(project)
    if dry_run:
        corpus = corpus.with_changes({change.path: change.after for change in written.changes})
    return Checkup(examine(corpus), written)
