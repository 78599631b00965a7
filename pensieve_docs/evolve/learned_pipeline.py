"""A pattern as a draft pipeline, based on a knowledge note that holds the evidence."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import msgspec

from pensieve_docs.corpus.project import ProjectLike, project_of
from pensieve_docs.errors import PensieveError
from pensieve_docs.evolve import display
from pensieve_docs.evolve.journal import begin_command
from pensieve_docs.evolve.pattern_miner import Pattern, Patterns, patterns
from pensieve_docs.tools import self_improve
from pensieve_docs.tools.self_improve import Captured
from pensieve_docs.tools.self_improve.captured import WrittenNote
from pensieve_docs.tools.shared import note_names
from pensieve_docs.tools.shared.apply import apply
from pensieve_docs.tools.shared.plan import Outcome


@dataclass(frozen=True)
class Proposed:
    found: Patterns
    captured: Captured

    @property
    def written(self) -> Sequence[WrittenNote]:
        return self.captured.written

    def as_json(self) -> dict[str, Any]:
        return {**msgspec.to_builtins(self.found), **self.captured.as_json()}

    def as_text(self) -> str:
        keys = " ".join(note.key for note in self.written)
        return f"{self.captured.as_text()}\nReview both, then run: pensieve refine promote {keys}"


def propose(type: str, *, project: ProjectLike = None, dry_run: bool = False) -> Outcome[Proposed]:
    """Write both notes to short-term. They are new notes, so no existing pipeline is changed."""
    found = patterns(type, project=project)
    remedy = "Journal more runs with `pensieve task`, and give each step the same name every time."
    if not found.patterns:
        raise PensieveError(display.format_patterns(found), remedy)
    (pattern,) = found.patterns
    if not pattern.best_practice:
        raise PensieveError(pattern.best_practice_evidence, remedy)
    tool = partial(self_improve.plan, request=_request(pattern))
    outcome: Outcome[Any] = apply(project_of(project), "patterns --propose", tool, dry_run=dry_run)
    return replace(outcome, result=Proposed(found, outcome.result))


def _request(pattern: Pattern) -> list[dict[str, object]]:
    render = partial(display.render_template, pattern=pattern, duration=display.format_duration)
    name = note_names.name_from(pattern.type) or "a task"
    evidence = f"Evidence from {pattern.runs} runs of {name}"
    type_ = re.sub(r"\[\[|\]\]", "", pattern.type)  # Even in frontmatter, that would be a link.
    return [
        {
            "type": "knowledge",
            "title": evidence,
            "tags": ["learned"],
            "body": render("evidence.md"),
        },
        {
            "type": "pipeline",
            "title": f"{type_.capitalize()} (learned)",
            "tags": ["learned"],
            "description": f"The steps that successful runs of {type_} usually take.",
            "triggers": [type_],
            "based_on": [evidence],
            "body": render("pipeline.md", begin=begin_command("RUN", pattern.type)),
        },
    ]
