"""migrate: bring legacy folders, and whatever is dated in `.pensieve/`, into today's format."""

from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from pensieve_docs import store
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.doctor import examine
from pensieve_docs.schema import SCHEMA
from pensieve_docs.tools import sync_instructions
from pensieve_docs.tools.migrate import sources
from pensieve_docs.tools.migrate.merge import merge
from pensieve_docs.tools.migrate.migration import Action, Migration, MigrationStep
from pensieve_docs.tools.migrate.repair import Repair, repaired
from pensieve_docs.tools.shared import editor, project_files, state_file
from pensieve_docs.tools.shared.apply import apply
from pensieve_docs.tools.shared.plan import Outcome, Plan
from pensieve_docs.tools.shared.reports import ReportFiles

__all__ = ["Migration", "plan", "run"]


def run(
    project: Project,
    *,
    from_home: bool = False,
    backup_folder: Path | None = None,
    report_file: Path | None = None,
    summary_file: Path | None = None,
    dry_run: bool = False,
) -> Outcome[Migration]:
    """Migrate the project, with a backup first and a report afterwards."""
    # Named once, since `apply` may plan twice.
    started = f"{datetime.now(UTC):%Y%m%d-%H%M%S-%f}"

    def tool(corpus: Corpus) -> Plan[Migration]:
        planned = plan(corpus, from_home=from_home)
        if dry_run:
            return planned
        backup = _back_up(corpus, planned, started, backup_folder)
        return replace(planned, result=replace(planned.result, backup=backup))

    outcome = apply(project, "migrate", tool, dry_run=dry_run, creates=True)
    result = replace(outcome.result, changed_anything=bool(outcome.changes), dry_run=dry_run)
    outcome = replace(outcome, result=result)
    files = ReportFiles("migrate", report_file, summary_file)
    return files.write(project, outcome, result.as_markdown(outcome.caused), result.as_json())


def plan(corpus: Corpus, *, from_home: bool = False) -> Plan[Migration]:
    """Plan to repair the notes in place, bring in the legacy folders and add what is missing."""
    dates = editor.git_dates(corpus.project, corpus.project.data_path)
    work = repaired(corpus, dates, legacy=False)
    moved_keys = _moved_keys(corpus, work.renamed)
    for source in sources.in_project(corpus):
        merge(work, source)
    if from_home:
        merge(work, sources.in_home())
    if corpus.config.seeds:
        _add(work, project_files.missing_scaffold(work.corpus), Action.CREATED)
    _add(work, sync_instructions.refreshed(work.corpus), Action.REFRESHED)
    # `apply` would refresh state.md too, but then the backup would lack it.
    state = examine(work.corpus, history=False, log=False).state_of_notes
    _add(work, state_file.refreshed(work.corpus, state), Action.REFRESHED)
    summary = examine(work.corpus, history=False, log=False).summary()
    migration = Migration(work.steps, summary)
    return Plan(migration, work.files, work.renamed, moved_keys, may_break=True)


def _add(work: Repair, files: dict[str, bytes], action: Action) -> None:
    work.steps += [MigrationStep(action, path) for path in files]
    work.write(files)


def _moved_keys(corpus: Corpus, renamed: dict[str, str]) -> dict[str, str]:
    keys = {}
    for old_path, new_path in renamed.items():
        old, new = corpus.place(old_path), corpus.place(new_path)
        if old and new:
            keys[old.key] = new.key
    return keys


def _back_up(
    corpus: Corpus, planned: Plan[Migration], name: str, folder: Path | None
) -> str | None:
    """Save each file that is about to change, and return the folder that holds them."""
    project = corpus.project
    if folder is None:
        name = f"migrate-backups/{name}"
    saved = False
    for path, new in planned.files.items():
        old = corpus.tree.read(path, SCHEMA.limits.attachment_bytes)
        if old is not None and old != new:
            # A folder of notes outside the project has a path that starts with `..`.
            store.back_up(project, f"{name}/{path.replace('../', '')}", old, folder=folder)
            saved = True
    if not saved:
        return None
    return project.relative((folder or project.state_root).resolve() / name)
