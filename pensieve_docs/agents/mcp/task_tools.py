"""The tools for an agent's work in progress: its tasks, its state and what it learns."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from pensieve_docs.agents.mcp.tool import Tool, require
from pensieve_docs.corpus import Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools.replies import Reply

_ANY_VERSION = -1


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
    from pensieve_docs.evolve import Journal, task_actions

    journal = Journal(project)
    require(action, id=id)
    match action:
        case "begin":
            require(action, type=type)
            return task_actions.begin(journal, id, type, goal=text, metadata=data, fresh=fresh)
        case "log":
            require(action, text=text)
            return task_actions.log(journal, id, text, data or None, issues)
        case "commit":
            return task_actions.commit(journal, id)
        case "abort":
            return task_actions.abort(journal, id, text)


def buffer(
    project: Project,
    action: Literal["set", "delete", "cleanup"],
    key: str = "",
    value: Any = None,
    ttl: str = "",
    expect: int = _ANY_VERSION,
) -> Reply:
    """Durable JSON scratch state. ttl: 7d; expect: version."""
    from pensieve_docs.evolve import buffer_actions

    version = None if expect == _ANY_VERSION else expect
    if action in ("set", "delete"):
        require(action, key=key)
    match action:
        case "set":
            require(action, value=value is not None)
            return buffer_actions.set_(project, key, value, ttl=ttl, expect=version)
        case "delete":
            return buffer_actions.delete(project, key, expect=version)
        case "cleanup":
            return buffer_actions.cleanup(project)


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


TOOLS = [Tool(function, writes=True) for function in (task, buffer, learn)]
