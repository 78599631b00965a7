"""The one way from a tool's plan to the user's files: lock, validate, log, write."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Generic, NamedTuple

from pensieve_docs import store
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.corpus.layout import fold
from pensieve_docs.doctor import Finding, Report, baseline, examine, findings, state_files
from pensieve_docs.doctor.examination import findings_in_files
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA, Severity
from pensieve_docs.store.change import Change
from pensieve_docs.system import usage
from pensieve_docs.tools.shared import note_edits, read_only, state_file
from pensieve_docs.tools.shared.plan import Outcome, Plan, RefusedError, Result

Tool = Callable[[Corpus], Plan[Result]]


def apply(
    project: Project, name: str, tool: Tool[Result], *, dry_run: bool = False, creates: bool = False
) -> Outcome[Result]:
    """Run `tool` as one transaction. Only a tool that `creates` the folder may run without it."""
    if not creates:
        project.require_folder()
    if dry_run:
        return replace(_prepare(Corpus.load(project), tool).outcome, dry_run=True)
    if not project.data_root.exists():
        # Taking the lock creates the folder, so refuse, or find nothing to do, before that.
        outcome = _prepare(Corpus.load(project), tool).outcome
        if not outcome.changes:
            return outcome
    with store.writer(project) as writer:
        # Reading under the lock is what keeps concurrent edits of one note from being lost.
        before = Corpus.load(project)
        plan, outcome, report = _prepare(before, tool)
        if outcome.changes:
            keys = store.Keys(dict(plan.moved_keys), tuple(note_edits.shared_keys(before)))
            with _keeping_ages(project, plan.same_age):
                outcome = replace(outcome, transaction=writer.commit(name, outcome.changes, keys))
            writer.notices += _refresh_graph_file(report)
            usage.follow_moves(project, plan.moved_keys)
    return replace(outcome, notices=[*writer.notices, *plan.notices])


@contextmanager
def _keeping_ages(project: Project, moves: Mapping[str, str]) -> Iterator[None]:
    """Give each file that is written the time at which the old one was saved, as `mv` does."""
    times = {}
    for old, new in moves.items():
        with suppress(OSError):
            status = (project.root / old).stat()
            times[new] = status.st_atime_ns, status.st_mtime_ns
    yield
    for path, saved in times.items():
        with suppress(OSError):
            os.utime(project.root / path, ns=saved)


class _Prepared(NamedTuple, Generic[Result]):
    plan: Plan[Result]
    outcome: Outcome[Result]
    report: Report | None  # On the notes as they will be. None if the plan changes nothing.


def _prepare(before: Corpus, tool: Tool[Result]) -> _Prepared[Result]:
    """Run the tool and judge its plan. Raises if the plan may not be carried out."""
    plan = tool(before)
    files = dict(plan.files)
    planned = _changes(before, plan, files)
    if not planned and not plan.refresh_state:
        return _Prepared(plan, Outcome(plan.result, notices=plan.notices), None)
    if not plan.edits_included:
        read_only.refuse_rewrites(before, planned)

    after = before.with_changes(files)
    if plan.moved_keys and (
        followed := baseline.render_after_moves(before, after, plan.moved_keys)
    ):
        files[before.path(baseline.FILE_NAME)] = followed
        after = before.with_changes(files)

    report = examine(after, history=False, log=False)
    caused = _caused(before, report, plan)
    blocking = [finding for finding in caused if finding.severity == Severity.MUST_FIX]
    if blocking and not plan.may_break:
        raise RefusedError(blocking)

    if plan.refresh_state or _needs_state_file(after):
        files |= state_file.refreshed(after, report.state_of_notes)
    changes = _changes(before, plan, files)
    store.refuse_placeholders(before.project, [change.path for change in changes])
    outcome = Outcome(plan.result, changes, caused=caused, notices=plan.notices)
    return _Prepared(plan, outcome, report)


def _needs_state_file(corpus: Corpus) -> bool:
    """Return whether to write state.md.

    A minimal project gets none, nor does one that only includes its own documents.
    """
    only_includes = corpus.collections and all(note.included for note in corpus.files)
    is_wanted = corpus.config.seeds and not only_includes
    return is_wanted or corpus.tree.locate(corpus.path(state_file.FILE_NAME)) is not None


def _changes(before: Corpus, plan: Plan[Result], files: dict[str, bytes | None]) -> list[Change]:
    """Compare the planned files with the present ones, and return those that differ."""
    notes = {note.path: note for note in before.files if note.path in files and note.revision}
    origins = {new: old for old, new in plan.moved_files.items()}
    changes = []
    for path, content in files.items():
        current: bytes | None
        if path in notes:
            # The bytes that the plan was made from, so that the store notices an edit made since.
            current = before.data(notes[path])
        elif path in origins and fold(origins[path]) == fold(path):
            current = None  # A disk that ignores letter case would give the file's own content.
        else:
            current = before.tree.read(path, SCHEMA.limits.attachment_bytes)
        if current != content:
            changes.append(Change(path, current, content, origins.get(path)))
    return changes


def _caused(before: Corpus, after: Report, plan: Plan[Result]) -> list[Finding]:
    """Return the findings that the change adds, of those that its author should hear of."""
    suspects = [finding for finding in after.open if _concerns(plan, finding)]
    if not suspects:
        return []  # The usual case, which spares examining the old corpus as well.
    return findings.added_findings(findings_in_files(before), suspects, plan.moved_keys)


def _concerns(plan: Plan[Result], finding: Finding) -> bool:
    """Return whether the plan's author should hear of this finding."""
    if finding.code.startswith("GUARD-"):
        return False  # The code is at fault. The knowledge is sound, so it may be written.
    if finding.severity == Severity.SHOULD_FIX:
        return plan.may_break or finding.path in plan.files
    return finding.severity == Severity.MUST_FIX


def _refresh_graph_file(report: Report | None) -> list[str]:
    """Write the graph file. A failure is only a notice, since the change has been made."""
    try:
        if report:
            state_files.GRAPH.write(report)
    except (OSError, PensieveError) as error:
        return [f"The change was made, but the graph file was not refreshed: {error}"]
    return []
