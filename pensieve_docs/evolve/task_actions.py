"""The `task` tool: the journal's actions, each with the reply that every front prints."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

import msgspec

from pensieve_docs.evolve import brief, display
from pensieve_docs.evolve.journal import Journal
from pensieve_docs.tools.shared.replies import PlainReply


def begin(
    journal: Journal,
    id_: str,
    type_: str,
    *,
    goal: str = "",
    metadata: Mapping[str, Any] | None = None,
    fresh: bool = False,
) -> PlainReply:
    task, resumed = journal.begin(id_, type_, goal=goal, metadata=metadata, fresh=fresh)
    text = f"Began {task.id} ({task.type})."
    if resumed:
        so_far = brief.resume(task.id, project=journal.project).as_text()
        text = f"Resumed {task.id}; the option `fresh` starts over instead.\n\n{so_far}"
    return PlainReply(msgspec.to_builtins(task) | {"resumed": resumed}, text, journal.notices)


def log(
    journal: Journal, id_: str, step: str, data: object = None, issues: Sequence[str] = ()
) -> PlainReply:
    entry = journal.log(id_, step, data, issues=issues)
    logged = {"id": id_, "step": entry.name, "data": entry.data, "issues": list(entry.issues)}
    return PlainReply(logged, f"Logged {entry.name}.", journal.notices)


def commit(journal: Journal, id_: str) -> PlainReply:
    task = journal.commit(id_)
    return PlainReply(msgspec.to_builtins(task), f"Committed {task.id}.", journal.notices)


def abort(journal: Journal, id_: str, error: str = "") -> PlainReply:
    task = journal.abort(id_, error)
    kept = f"`pensieve task resume {shlex.quote(task.id)}` shows the state that is kept."
    return PlainReply(msgspec.to_builtins(task), f"Aborted {task.id}. {kept}", journal.notices)


def list_(journal: Journal, *, failed: bool = False) -> PlainReply:
    tasks = journal.unfinished(failed=failed)
    data = {"tasks": msgspec.to_builtins(tasks)}
    return PlainReply(data, display.tasks(tasks), journal.warnings())


def resume(journal: Journal, id_: str | None = None) -> brief.Brief:
    """The brief on one task, else on those that are open, else on the last one that failed."""
    found = brief.resume(id_, project=journal.project)
    if not found.tasks and (failed := journal.unfinished(failed=True)):
        return brief.resume(failed[0].id, project=journal.project)
    return found
