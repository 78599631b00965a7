"""sync-instructions: route agents to the binding pipelines, from CLAUDE.md and AGENTS.md."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.tools.apply import apply
from pensieve_docs.tools.plan import Outcome
from pensieve_docs.tools.sync_instructions import memory
from pensieve_docs.tools.sync_instructions.files import Synced, SyncedFiles, plan, refreshed

__all__ = ["Synced", "SyncedFiles", "plan", "refreshed", "run"]


def run(
    project: Project,
    target: str = "all",
    files: Sequence[str] = (),
    *,
    force: bool = False,
    with_memory: bool = False,
    dry_run: bool = False,
) -> Outcome[SyncedFiles]:
    # Prepared first, so that malformed markers there refuse the whole run.
    pointer = memory.prepare(Corpus.load(project)) if with_memory else None
    tool = partial(plan, target=target, files=files, force=force)
    outcome = apply(project, "sync-instructions", tool, dry_run=dry_run)
    if pointer is None:
        return outcome
    outcome.result.append(Synced.of(pointer))
    if pointer.before == pointer.after:
        return outcome
    notices = list(outcome.notices)
    if not dry_run and (backup := memory.write(project, pointer)):
        notices.append(f"The previous memory file is in {project.relative(backup)}.")
    return replace(outcome, changes=[*outcome.changes, pointer], notices=notices)
