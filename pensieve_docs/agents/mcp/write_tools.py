"""The tools that write: notes, tasks, the buffer and learnings. Agents read these docstrings."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pensieve_docs.agents.mcp.tool import Tool, require
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools.shared.replies import Reply

_ANY_VERSION = -1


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


def rule(
    project: Project,
    text: str,
    because: str,
    forbid_command: str = "",
    forbid_edit: Sequence[str] = (),
    require_command: str = "",
    before: str = "",
    forbid: str = "",
    within: Sequence[str] = (),
    excepted: Sequence[str] = (),
    once: bool = False,
    long_term: bool = False,
    dry_run: bool = False,
) -> Reply:
    """Keep a user's lasting correction as an enforced rule. Commands as typed, with * and {a,b}.
    before: a command or finish. forbid: regex. within: globs."""
    from pensieve_docs.tools.self_improve import short_rule

    def listed(value: str) -> list[str]:
        return [value] if value else []

    given = short_rule.ShortRule(
        text,
        because,
        listed(forbid_command),
        forbid_edit,
        listed(require_command),
        listed(before),
        listed(forbid),
        within,
        excepted,
        once=once,
    )
    return short_rule.run(project, given, long_term=long_term, dry_run=dry_run)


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
    from pensieve_docs.tools import doctor, init, migrate, sync_instructions
    from pensieve_docs.tools.admin import include, undo, wal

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
            return wal.recover(project, dry_run=dry_run)
        case "undo":
            return undo.undo(project, target or None, dry_run=dry_run)
        case "propose":
            return evolve.propose(target, project=project, dry_run=dry_run)


def task(
    project: Project,
    action: Literal["begin", "log", "commit", "abort"],
    id: str = "",
    type: str = "",
    text: str = "",
    data: Mapping[str, Any] = {},
    issues: Sequence[str] = (),
    fresh: bool = False,
) -> Reply:
    """Journal work so it survives a crash. text: begin's goal, log's step, abort's error."""
    from pensieve_docs.evolve import Journal, actions

    journal = Journal(project)
    require(action, id=id)
    match action:
        case "begin":
            require(action, type=type)
            return actions.begin_task(journal, id, type, goal=text, metadata=data, fresh=fresh)
        case "log":
            require(action, text=text)
            return actions.log_step(journal, id, text, data or None, issues)
        case "commit":
            return actions.commit_task(journal, id)
        case "abort":
            return actions.abort_task(journal, id, text)


def buffer(
    project: Project,
    action: Literal["set", "delete", "cleanup"],
    key: str = "",
    value: Any = None,
    ttl: str = "",
    expect: int = _ANY_VERSION,
) -> Reply:
    """Durable JSON scratch state. ttl: 7d; expect: version."""
    from pensieve_docs.evolve import actions

    version = None if expect == _ANY_VERSION else expect
    if action in ("set", "delete"):
        require(action, key=key)
    match action:
        case "set":
            require(action, value=value is not None)
            return actions.set_key(project, key, value, ttl=ttl, expect=version)
        case "delete":
            return actions.delete_key(project, key, expect=version)
        case "cleanup":
            return actions.clean_buffer(project)


def learn(
    project: Project,
    action: Literal["lesson", "error", "feature", "promote"],
    title: str = "",
    fields: Mapping[str, Any] = {},
) -> Reply:
    """Dated entries. fields: lesson learned,practice,improve; error message,cause,solution,
    prevention; feature need,use_cases,priority,suggestion."""
    from pensieve_docs import evolve

    require(action, title=title)
    if action == "promote":
        return evolve.promote(title, project=project)
    for name, value in fields.items():
        if not isinstance(value, str):
            raise PensieveError(f"The field `{name}` is not text.", "Give each field as a string.")
    return evolve.learn(action, title, fields, project=project)


TOOLS = [
    Tool(self_improve, writes=True),
    Tool(rule, writes=True, only_adds=True),
    Tool(refine, writes=True),
    Tool(maintain, writes=True),
    Tool(task, writes=True, only_adds=True),
    Tool(buffer, writes=True),
    Tool(learn, writes=True, only_adds=True),
]
