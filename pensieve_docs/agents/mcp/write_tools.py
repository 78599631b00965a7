"""The tools that change notes, each as one transaction in the log."""

from collections.abc import Sequence
from typing import Any, Literal

from pensieve_docs.agents.mcp.tool import Tool, require
from pensieve_docs.corpus import Project
from pensieve_docs.tools.replies import Reply


def self_improve(
    project: Project,
    notes: Sequence[dict[str, Any]],
    long_term: bool = False,
    dry_run: bool = False,
) -> Reply:
    """Capture reusable conclusions. A note is {type: knowledge|decision|maxim|pipeline, title,
    body, aliases (symptom, translated title), tags, sources, based_on, related, guards: [{forbid:
    regex, in: globs}]} or {update: key, expect: revision, body|append}."""
    from pensieve_docs.tools.self_improve import run

    return run(project, list(notes), long_term=long_term, dry_run=dry_run)


def refine(
    project: Project,
    action: Literal["promote", "keep", "archive", "move", "merge", "delete"],
    keys: Sequence[str] = (),
    into: str = "",
    title: str = "",
    related: Sequence[str] = (),
    days: int = 0,
    yes: bool = False,
    dry_run: bool = False,
) -> Reply:
    """Review notes. move and merge take into; delete takes yes."""
    from pensieve_docs.tools.refine import run

    require(action, keys=keys)
    if action in ("move", "merge"):
        require(action, into=into)
    options: dict[str, Any] = {"into": into, "title": title, "related": related, "yes": yes}
    return run(project, action, keys, days=days or None, dry_run=dry_run, **options)


def maintain(
    project: Project,
    action: Literal[
        "init", "include", "migrate", "sync-instructions", "fix", "recover", "undo", "propose"
    ],
    target: str = "",
    dry_run: bool = False,
) -> Reply:
    """Upkeep. target: a path to include, undo's transaction, or a task type to propose a pipeline
    for."""
    from pensieve_docs import evolve
    from pensieve_docs.tools import doctor, include, init, migrate, recover, sync_instructions, undo

    if action in ("include", "propose"):
        require(action, target=target)
    match action:
        case "init":
            return init.run(project, dry_run=dry_run)
        case "include":
            return include.add(project, [target], include.Choices(), dry_run=dry_run)
        case "migrate":
            return migrate.run(project, dry_run=dry_run)
        case "sync-instructions":
            return sync_instructions.run(project, dry_run=dry_run)
        case "fix":
            return doctor.run(project, fix=True, dry_run=dry_run)
        case "recover":
            return recover.recover(project, dry_run=dry_run)
        case "undo":
            return undo.undo(project, target or None, dry_run=dry_run)
        case "propose":
            return evolve.propose(target, project=project, dry_run=dry_run)


TOOLS = [
    Tool(self_improve, writes=True),
    Tool(refine, writes=True),
    Tool(maintain, writes=True),
]
