from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import click

from pensieve_docs.cli import options

if TYPE_CHECKING:
    from pensieve_docs.tools.init import Initialised
    from pensieve_docs.tools.plan import Outcome


@click.command()
@click.option("--no-instructions", is_flag=True, help="Leave CLAUDE.md and AGENTS.md alone.")
@options.dry_run
@options.formats()
def command(no_instructions: bool, dry_run: bool) -> None:
    """Set up .pensieve/ in this project.

    It adds what is missing and replaces none of your files, so it is safe to run again.

    \b
    Examples:
      pensieve init
      pensieve init --no-instructions --dry-run
    """
    from pensieve_docs.cli import outcomes
    from pensieve_docs.tools import init
    from pensieve_docs.tools.apply import apply

    tool = partial(init.plan, instructions=not no_instructions)
    outcome = apply(options.project(), "init", tool, dry_run=dry_run, creates=True)
    advice, candidates = outcome.result
    data = {"advice": advice, "candidates": [candidate._asdict() for candidate in candidates]}
    outcomes.report(outcome, data, "\n\n".join(_paragraphs(outcome)))


def _paragraphs(outcome: "Outcome[Initialised]") -> Iterator[str]:
    changes = [change for change in outcome.changes if not change.path.endswith("/.gitkeep")]
    lines = (f"{change.action} {change.path}" for change in changes or outcome.changes)
    yield "\n".join(lines) or "This project is set up already."
    yield from outcome.result.advice
    if outcome.transaction:
        yield "Commit these files. `pensieve doctor` checks the notes; `pensieve serve` shows them."
    if candidates := outcome.result.candidates:
        entries = (f"  {c.source}: {c.evidence}\n      {c.type}: {c.question}" for c in candidates)
        yield "\n".join(["Perhaps worth recording with `pensieve self-improve`:", *entries])
