import click

from pensieve_docs.cli import options, outcomes
from pensieve_docs.tools.undo import undo


@click.command()
@click.argument("transaction", metavar="[ID]", required=False)
@options.dry_run
@options.formats()
def command(transaction: str | None, dry_run: bool) -> None:
    """Take back a change that a tool made.

    Without an ID, the newest change that still stands. A file that was edited since is left as it
    is, and its earlier version is kept in .pensieve/.state/kept/.

    \b
    Examples:
      pensieve undo                      the last change; repeat to go further back
      pensieve undo 3f9a --dry-run       what undoing this one would do
    """
    outcomes.show(undo(options.project(), transaction, dry_run=dry_run))
