"""The one way from a tool's plan to the user's files: lock, validate, log, write."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from pensieve_docs import store
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.doctor import Finding, Report, baseline, examine, state_files
from pensieve_docs.doctor.examination import findings_in_files
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA, Severity
from pensieve_docs.store.change import Change
from pensieve_docs.tools import state_file
from pensieve_docs.tools.plan import Outcome, Plan, RefusedError, Result

Tool = Callable[[Corpus], Plan[Result]]


def apply(
    project: Project, name: str, tool: Tool[Result], *, dry_run: bool = False, creates: bool = False
) -> Outcome[Result]:
    """Run `tool` as one transaction. Only a tool that `creates` the folder may run without it."""
    if not creates:
        project.require_folder()
    if dry_run:
        return replace(_prepare(Corpus.load(project), tool)[0], dry_run=True)
    if not project.data_root.exists():
        _prepare(Corpus.load(project), tool)  # Refuse before taking the lock creates the folder.
    with store.writer(project) as writer:
        # Reading under the lock is what keeps concurrent edits of one note from being lost.
        outcome, report = _prepare(Corpus.load(project), tool)
        notices = list(writer.notices)
        if report is None:
            return replace(outcome, notices=notices)
        transaction = writer.commit(name, outcome.changes)
        try:
            state_files.GRAPH.write(report)
        except (OSError, PensieveError) as error:
            notices.append(f"The change was made, but the graph file was not refreshed: {error}")
        return replace(outcome, transaction=transaction, notices=notices)


def _prepare(before: Corpus, tool: Tool[Result]) -> tuple[Outcome[Result], Report | None]:
    """The changes that the tool plans and, if there are any, the report on their result."""
    plan = tool(before)
    files = dict(plan.files)
    if not plan.refresh_state and not _changes(before, plan, files):
        return Outcome(plan.result), None
    after = before.with_changes(files)
    if plan.moved_keys and (followed := baseline.after_moves(before, after, plan.moved_keys)):
        files[before.path(baseline.FILE_NAME)] = followed
        after = before.with_changes(files)

    report = examine(after, history=False, log=False)
    caused = _caused(before, report, plan)
    blocking = [finding for finding in caused if finding.severity == Severity.MUST_FIX]
    if blocking and not plan.may_break:
        raise RefusedError(blocking)
    changes = _changes(before, plan, files | state_file.refreshed(after, report.state))
    return Outcome(plan.result, changes, caused=caused), report if changes else None


def _changes(before: Corpus, plan: Plan[Result], files: dict[str, bytes | None]) -> list[Change]:
    notes = {note.path: note for note in before.files if note.path in files and note.revision}
    origins = {new: old for old, new in plan.moved_files.items()}
    changes = []
    for path, content in files.items():
        # The bytes that the plan was made from, so that the store notices an edit made since.
        if path in notes:
            current: bytes | None = before.data(notes[path])
        else:
            current = before.tree.read(path, SCHEMA.limits.attachment_bytes)
        if current != content:
            changes.append(Change(path, current, content, origins.get(path)))
    return changes


def _caused(before: Corpus, after: Report, plan: Plan[Result]) -> list[Finding]:
    """The findings above INFO that the change adds."""
    # Examining the old corpus as well is only worth its time if there is something to explain.
    suspects = [
        finding
        for finding in after.open
        if finding.severity == Severity.MUST_FIX
        or (finding.severity != Severity.INFO and (plan.may_break or finding.path in plan.files))
    ]
    if not suspects:
        return []
    older = Counter(
        (baseline.follow(finding.identity, plan.moved_keys), finding.severity)
        for finding in findings_in_files(before)
    )
    caused = []
    for finding in suspects:
        older[finding.identity, finding.severity] -= 1
        if older[finding.identity, finding.severity] < 0:
            caused.append(finding)
    return caused
