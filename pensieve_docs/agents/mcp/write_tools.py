"""The tools that change notes, each as one transaction in the log."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Literal

from pensieve_docs import evolve
from pensieve_docs.agents.mcp.tool import Tool, require, written
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools import doctor, init, migrate, sync_instructions
from pensieve_docs.tools import refine as reviewing
from pensieve_docs.tools import self_improve as capturing
from pensieve_docs.tools import undo as undoing
from pensieve_docs.tools.apply import apply
from pensieve_docs.tools.plan import Plan
from pensieve_docs.tools.recover import recover


def self_improve(
    project: Project,
    notes: Sequence[dict[str, Any]],
    long_term: bool = False,
    dry_run: bool = False,
) -> dict[str, Any]:
    """Capture reusable conclusions. A note is {type: knowledge|decision|maxim|pipeline, title,
    body, tags, sources, based_on, related} or {update: key, expect: revision, body|append}."""
    outcome = capturing.run(project, list(notes), long_term=long_term, dry_run=dry_run)
    return written(outcome, outcome.result.as_json())


def refine(
    project: Project,
    action: Literal["list", "promote", "keep", "archive", "move", "merge", "delete"],
    keys: Sequence[str] = (),
    into: str = "",
    title: str = "",
    related: Sequence[str] = (),
    yes: bool = False,
    dry_run: bool = False,
) -> dict[str, Any]:
    """Review notes. move and merge take into; delete takes yes."""
    if action == "list":
        return reviewing.queue(Corpus.load(project), everything=True).as_json()
    require(action, keys=keys)
    if action in ("move", "merge"):
        require(action, into=into)
    if action == "move" and len(keys) > 1:
        raise PensieveError("`move` takes one key.", "Call it once for each note.")

    def plan(corpus: Corpus) -> Plan[list[reviewing.Refined]]:
        match action:
            case "move":
                return reviewing.move(corpus, keys[0], into)
            case "merge":
                return reviewing.merge(corpus, keys, into, title=title, related=related)
            case "delete":
                return reviewing.delete(corpus, keys, confirmed=yes or dry_run)
            case "promote":
                return reviewing.promote(corpus, keys)
            case "archive":
                return reviewing.archive(corpus, keys)
        return reviewing.keep(corpus, keys)

    outcome = apply(project, f"refine {action}", plan, dry_run=dry_run)
    return written(outcome, {"written": outcome.result})


def maintain(
    project: Project,
    action: Literal["init", "migrate", "sync-instructions", "fix", "recover", "undo", "propose"],
    target: str = "",
    dry_run: bool = False,
) -> dict[str, Any]:
    """Upkeep. target: undo's transaction, or the task type to propose a pipeline for."""
    match action:
        case "init":
            created = apply(project, action, init.plan, dry_run=dry_run, creates=True)
            return written(created, {"advice": created.result.advice})
        case "migrate":
            migrated = migrate.run(project, dry_run=dry_run)
            return written(migrated, migrate.report.as_json(migrated))
        case "sync-instructions":
            return written(sync_instructions.run(project, dry_run=dry_run), {})
        case "fix":
            fixed = apply(project, "doctor --fix", partial(doctor.plan, fix=True), dry_run=dry_run)
            return written(fixed, {"fixes": fixed.result})
        case "undo":
            undone = undoing.undo(project, target or None, dry_run=dry_run)
            return written(undone, undone.result.as_json())
        case "propose":
            require(action, target=target)
            proposed = evolve.propose(target, project=project, dry_run=dry_run)
            return written(proposed, {"written": proposed.result})
    return recover(project, dry_run=dry_run).as_json()


TOOLS = [Tool(function, writes=True) for function in (self_improve, refine, maintain)]
