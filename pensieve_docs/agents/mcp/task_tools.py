"""The tools for an agent's work in progress: its tasks, its state and what it learns."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import msgspec

from pensieve_docs import evolve, store
from pensieve_docs.agents.mcp.tool import Tool, require, with_notices, written
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve.buffer import DEFAULT_TTL, parse_ttl

_ANY_VERSION = -1


def task(
    project: Project,
    action: Literal["begin", "log", "commit", "abort", "list", "resume"],
    id: str = "",
    type: str = "",
    text: str = "",
    data: Mapping[str, Any] = {},
    issues: Sequence[str] = (),
) -> dict[str, Any] | str:
    """Journal work so it survives a crash. text: begin's goal, log's step, abort's error."""
    journal = evolve.Journal(project)
    if action == "resume":
        return evolve.resume(id or None, project=project).text or "There is no task to resume."
    if action == "list":
        return with_notices({"tasks": journal.unfinished(failed=True)}, store.left_behind(project))
    require(action, id=id)
    match action:
        case "begin":
            require(action, type=type)
            progress, resumed = journal.begin(id, type, goal=text, metadata=data)
            result = msgspec.to_builtins(progress) | {"resumed": resumed}
        case "log":
            require(action, text=text)
            result = {"id": id, "step": journal.log(id, text, data or None, issues=issues).name}
        case "commit":
            result = msgspec.to_builtins(journal.commit(id))
        case "abort":
            result = msgspec.to_builtins(journal.abort(id, text))
    return with_notices(result, journal.notices)


def buffer(
    project: Project,
    action: Literal["set", "get", "delete", "list", "cleanup", "stats"],
    key: str = "",
    value: Any = None,
    ttl: str = "",
    expect: int = _ANY_VERSION,
) -> object:
    """Durable JSON scratch state. ttl: 7d; expect: version."""
    items = evolve.Buffer(project)
    version = None if expect == _ANY_VERSION else expect
    match action:
        case "list":
            return {"items": items.items(key)}
        case "cleanup":
            return {"removed": items.cleanup()}
        case "stats":
            return items.stats()
    require(action, key=key)
    if action == "set":
        require(action, value=value is not None)
        return items.set(key, value, ttl=parse_ttl(ttl) if ttl else DEFAULT_TTL, expect=version)
    if action == "delete":
        return {"key": key, "deleted": items.delete(key, expect=version)}
    if not (item := items.item(key)):
        raise PensieveError(f"There is no key `{key}`, or it expired.", "`list` gives the keys.")
    return item


def learn(
    project: Project,
    action: Literal["lesson", "error", "feature", "list", "promote"],
    title: str = "",
    fields: Mapping[str, Any] = {},
) -> dict[str, Any]:
    """Dated entries. fields: lesson learned,practice,improve; error message,cause,solution,
    prevention; feature need,use_cases,priority,suggestion."""
    if action == "list":
        entries = evolve.entries(project=project)
        return {"entries": [{"key": e.key, "title": e.title, "count": e.count} for e in entries]}
    require(action, title=title)
    if action == "promote":
        promoted = evolve.promote(title, project=project)
        return written(promoted, {"written": promoted.result})
    if other := [name for name, value in fields.items() if not isinstance(value, str)]:
        raise PensieveError(f"The field `{other[0]}` is not text.", "Give each field as a string.")
    learned = evolve.learn(action, title, fields, project=project)
    return written(learned, msgspec.to_builtins(learned.result))


TOOLS = [Tool(function, writes=True) for function in (task, buffer, learn)]
