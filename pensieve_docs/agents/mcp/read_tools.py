"""The tools that change nothing. Agents read these docstrings, and pay for every word."""

from collections.abc import Sequence
from typing import Literal

from pensieve_docs.agents.mcp import tool
from pensieve_docs.agents.mcp.tool import Tool
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools.shared.replies import PlainReply, Reply

_LARGEST_BUDGET = tool.ANSWER_BUDGET - 100  # So that the tool says what it left out, and not we.
_NOT_GIVEN = -1  # With None, the type in the schema would cost three times as much.
_FINDINGS_LISTED = 30


def recall(
    project: Project,
    query: str,
    budget: int = _NOT_GIVEN,
    layers: Sequence[str] = (),
    tags: Sequence[str] = (),
) -> Reply:
    """Search the project's notes. Use before exploring code. budget is in tokens."""
    from pensieve_docs.recall import recall as ask

    return ask(Corpus.load(project), query, budget=_usable(budget), layers=layers, tags=tags)


def show(project: Project, key: str, budget: int = _NOT_GIVEN) -> Reply:
    """One note, or key#heading, with links and revision."""
    from pensieve_docs.recall import show as ask

    return ask(Corpus.load(project), key, budget=_usable(budget))


def impact(project: Project, targets: Sequence[str], budget: int = _NOT_GIVEN) -> Reply:
    """Notes affected by these note keys or code paths."""
    from pensieve_docs.recall import impact as ask

    return ask(Corpus.load(project), targets, budget=_usable(budget))


def check(project: Project, text: str = "", command: str = "", budget: int = _NOT_GIVEN) -> Reply:
    """Notes and guards that govern a plan or diff, or a shell command."""
    from pensieve_docs.recall import check as ask
    from pensieve_docs.recall.check_line import check_line

    if command:
        return check_line(Corpus.load(project), command)
    tool.require("check", text=text)
    return ask(Corpus.load(project), text, budget=_usable(budget))


def doctor(project: Project) -> Reply:
    """Validate the notes."""
    from pensieve_docs.doctor import examine
    from pensieve_docs.doctor.formats import text

    report = examine(Corpus.load(project))
    data = report.as_json()
    unaccepted = [finding for finding in data["findings"] if not finding["baselined"]]
    worst = unaccepted[:_FINDINGS_LISTED]
    data |= {"findings": worst, "omitted": len(unaccepted) - len(worst)}
    return PlainReply(data, text.render(report))


def patterns(project: Project, type: str = "") -> Reply:
    """Usual steps and issues of past tasks."""
    from pensieve_docs.evolve import actions

    return actions.list_patterns(project, type or None)


def look(
    project: Project,
    at: Literal["tasks", "resume", "buffer", "stats", "learnings", "worklist", "verify", "include"],
    key: str = "",
    all: bool = False,
    budget: int = _NOT_GIVEN,
) -> Reply:
    """Read state. resume: open tasks' steps; buffer: a key or all; worklist: notes to review;
    verify: doubtful claims beside the code; include: existing documents."""
    from pensieve_docs import evolve
    from pensieve_docs.evolve import actions

    match at:
        case "tasks":
            return actions.list_tasks(evolve.Journal(project), failed=all)
        case "resume":
            return actions.resume_task(evolve.Journal(project), key or None)
        case "buffer":
            return actions.get_key(project, key) if key else actions.list_keys(project)
        case "stats":
            return actions.buffer_stats(project)
        case "learnings":
            return actions.list_learnings(project)
        case "worklist":
            from pensieve_docs.tools import refine

            return refine.queue(Corpus.load(project), everything=all, budget=_usable(budget))
        case "verify":
            from pensieve_docs.recall.verify import verify

            return verify(Corpus.load(project), [key] if key else [], budget=_usable(budget))
        case "include":
            from pensieve_docs.tools.admin import include

            return include.survey(Corpus.load(project))


def _usable(budget: int) -> int | None:
    """None stands for the tool's own default."""
    if budget == _NOT_GIVEN:
        return None
    if budget < 1:
        raise PensieveError(f"The budget is {budget}.", "Give a number of tokens, 1 or more.")
    return min(budget, _LARGEST_BUDGET)


TOOLS = [
    *(Tool(function, format="text") for function in (recall, show, impact, check, patterns, look)),
    Tool(doctor),
]
