"""Carrying out one of refine's actions, for every front."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal

from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools.apply import apply
from pensieve_docs.tools.plan import Outcome, Plan
from pensieve_docs.tools.refine import deletion, merge_notes, move_notes, verdicts
from pensieve_docs.tools.refine.result import Refined, RefinedNotes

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
    """`into` is where `move` and `merge` put the notes. `yes` confirms `delete`."""
    if action == "move" and len(keys) != 1:
        raise PensieveError("`move` takes one key.", "Call it once for each note.")

    def plan(corpus: Corpus) -> Plan[list[Refined]]:
        match action:
            case "promote":
                return move_notes.promote(corpus, keys)
            case "keep":
                return verdicts.keep(corpus, keys, days=days)
            case "archive":
                return verdicts.archive(corpus, keys)
            case "move":
                return move_notes.move(corpus, keys[0], into)
            case "merge":
                return merge_notes.merge(corpus, keys, into, title=title, related=related)
            case "delete":
                return deletion.delete(corpus, keys, confirmed=yes or dry_run)

    outcome: Outcome[Any] = apply(project, f"refine {action}", plan, dry_run=dry_run)
    return replace(outcome, result=RefinedNotes(outcome.result))
