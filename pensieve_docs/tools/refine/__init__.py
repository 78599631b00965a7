"""refine: reviewing captures, and what a review decides about them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools.refine.merge_notes import merge
from pensieve_docs.tools.refine.move_notes import move, promote
from pensieve_docs.tools.refine.refined import Refined, RefinedNotes
from pensieve_docs.tools.refine.verdicts import archive, consequences, delete, keep
from pensieve_docs.tools.refine.worklist import Queue, ReviewItem, questions, queue
from pensieve_docs.tools.shared.apply import apply
from pensieve_docs.tools.shared.plan import Outcome, Plan

__all__ = [
    "Action",
    "Queue",
    "Refined",
    "RefinedNotes",
    "ReviewItem",
    "archive",
    "consequences",
    "delete",
    "keep",
    "merge",
    "move",
    "promote",
    "questions",
    "queue",
    "run",
]

Action = Literal["promote", "keep", "archive", "move", "merge", "delete"]


def run(
    project: Project,
    action: Action,
    keys: Sequence[str],
    *,
    into: str = "",
    title: str = "",
    related: Sequence[str] = (),
    days: int | None = None,
    yes: bool = False,
    dry_run: bool = False,
) -> Outcome[RefinedNotes]:
    """Carry out an action.

    `into` is where `move` and `merge` put notes; `yes` confirms `delete`.
    """
    if action == "move" and len(keys) != 1:
        raise PensieveError("`move` takes one key.", "Call it once for each note.")

    def plan(corpus: Corpus) -> Plan[list[Refined]]:
        match action:
            case "promote":
                return promote(corpus, keys)
            case "keep":
                return keep(corpus, keys, days=days)
            case "archive":
                return archive(corpus, keys)
            case "move":
                return move(corpus, keys[0], into)
            case "merge":
                return merge(corpus, keys, into, title=title, related=related)
            case "delete":
                return delete(corpus, keys, confirmed=yes or dry_run)

    outcome: Outcome[Any] = apply(project, f"refine {action}", plan, dry_run=dry_run)
    return replace(outcome, result=RefinedNotes(outcome.result))
