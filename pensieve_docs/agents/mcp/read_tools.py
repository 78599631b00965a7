"""The tools that change nothing. Agents read these docstrings, and pay for every word."""

from collections.abc import Sequence
from typing import Any

from pensieve_docs import evolve
from pensieve_docs import recall as answers
from pensieve_docs.agents.mcp.tool import Tool
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.doctor import examine
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve import display as evolve_text
from pensieve_docs.recall.budget import DEFAULT_BUDGET

_NOTE_BUDGET = 8000
_FINDINGS_LISTED = 30
_FINDING_KEYS = ("code", "severity", "path", "line", "message", "fix")


def recall(
    project: Project,
    query: str,
    budget: int = DEFAULT_BUDGET,
    layers: Sequence[str] = (),
    tags: Sequence[str] = (),
) -> str:
    """Search the project's notes. Use before exploring code. budget is in tokens."""
    corpus = Corpus.load(project)
    return answers.recall(
        corpus, query, budget=_positive(budget), layers=layers, tags=tags
    ).as_text()


def show(project: Project, key: str, budget: int = _NOTE_BUDGET) -> str:
    """One note, or key#heading, with links and revision."""
    return answers.show(Corpus.load(project), key, budget=_positive(budget)).as_text()


def impact(project: Project, targets: Sequence[str], budget: int = DEFAULT_BUDGET) -> str:
    """Decisions and pipelines affected by these note keys or code paths."""
    return answers.impact(Corpus.load(project), targets, budget=_positive(budget)).as_text()


def check(project: Project, text: str, budget: int = DEFAULT_BUDGET) -> str:
    """Maxims and decisions that govern a plan or diff."""
    return answers.check(Corpus.load(project), text, budget=_positive(budget)).as_text()


def doctor(project: Project) -> dict[str, Any]:
    """Validate the notes."""
    report = examine(Corpus.load(project))
    worst = report.open[:_FINDINGS_LISTED]
    return report.summary() | {
        "findings": [{key: getattr(finding, key) for key in _FINDING_KEYS} for finding in worst],
        "omitted": len(report.open) - len(worst),
        "unchecked": report.unchecked,
    }


def patterns(project: Project, type: str = "") -> str:
    """Usual steps and issues of past tasks."""
    return evolve_text.patterns(evolve.patterns(type or None, project=project))


def _positive(budget: int) -> int:
    if budget < 1:
        raise PensieveError(f"The budget is {budget}.", "Give a number of tokens, 1 or more.")
    return budget


TOOLS = [Tool(function) for function in (recall, show, impact, check, doctor, patterns)]
