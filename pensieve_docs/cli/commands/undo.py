import click

from pensieve_docs.cli import options, outcomes
from pensieve_docs.tools.undo import undo


@click.command()
@click.argument("transaction", metavar="[ID]", required=False)
@options.dry_run
@options.formats()
def command(transaction: str | None, dry_run: bool) -> None:
    """Take back a change that a tool made.

    Without an ID, the newest change that still stands. It is taken back whole, on the branch where
    it was made, or not at all: a refusal names the files, and where their earlier text is.

    \b
    Examples:
      pensieve undo                      the last change; repeat to go further back
      pensieve undo 3f9a --dry-run       what undoing this one would do
    """
    outcomes.show(undo(options.project(), transaction, dry_run=dry_run))
