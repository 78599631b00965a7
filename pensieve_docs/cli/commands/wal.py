"""The commands on the log of changes: undo and wal."""

import click

from pensieve_docs import store
from pensieve_docs.cli import console, options
from pensieve_docs.store import places
from pensieve_docs.store.compaction import Compaction
from pensieve_docs.tools.admin.wal import recover, show_log
from pensieve_docs.tools.shared.replies import PlainReply


@click.command()
@click.argument("transaction", metavar="[ID]", required=False)
@options.dry_run
@options.formats()
def undo_command(transaction: str | None, dry_run: bool) -> None:
    """Take back a change that a tool made.

    Without an ID, the newest change that still stands. It is taken back whole, on the branch where
    it was made, or not at all: a refusal names the files, and where their earlier text is.

    \b
    Examples:
      pensieve undo                      the last change; repeat to go further back
      pensieve undo 3f9a --dry-run       what undoing this one would do
    """
    from pensieve_docs.tools.admin.undo import undo

    console.show(undo(options.project(), transaction, dry_run=dry_run))


@click.group()
def wal_command() -> None:
    """Read and maintain the log of what the tools changed.

    \b
    Examples:
      pensieve wal log          what changed, when, and by which tool
      pensieve wal log 3f9a     one transaction, with its diff
      pensieve wal recover      settle a write that was interrupted
      pensieve wal adopt        get your tasks back after a copy or a restore
    """


@wal_command.command()
@click.argument("transaction", metavar="[ID]", required=False)
@click.option(
    "--limit", type=click.IntRange(1), default=20, show_default=True, help="How many to list."
)
@options.formats()
def log(transaction: str | None, limit: int) -> None:
    """List transactions, newest first, or show the diff of one.

    \b
    Examples:
      pensieve wal log --limit 100
      pensieve wal log 3f9a
    """
    console.show(show_log(options.project(), transaction, limit=limit))


@wal_command.command("recover")
@options.dry_run
@options.formats()
def recover_(dry_run: bool) -> None:
    """Settle an interrupted write, and check the whole log for damage.

    \b
    Examples:
      pensieve wal recover
      pensieve wal recover --dry-run
    """
    console.show(recover(options.project(), dry_run=dry_run))


@wal_command.command()
@options.formats()
def compact() -> None:
    """Drop what neither undo nor the task journal needs.

    \b
    Examples:
      pensieve wal compact
    """
    project = options.project()
    project.require_folder()
    kept, dropped, notices = 0, 0, []
    for place in places.writable_places(project):
        with store.writer(place) as writer:
            compacted = writer.compact()
        kept, dropped = kept + compacted.kept, dropped + compacted.dropped
        notices += writer.notices
    console.show(Compaction(kept, dropped, notices))


@wal_command.command()
@options.formats()
def adopt() -> None:
    """Take over the tasks and the buffer that came with a copy or a backup.

    Earlier changes to files are not replayed. Adopt only your own: agents read open tasks.

    \b
    Examples:
      pensieve wal adopt
    """
    from pensieve_docs.evolve import Journal

    journal = Journal(options.project())
    adopted = journal.adopt()
    console.show(PlainReply(adopted._asdict(), adopted.as_text(), journal.notices))
