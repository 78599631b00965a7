from collections.abc import Iterator

import click

from pensieve_docs import store
from pensieve_docs.cli import options, outcomes, output
from pensieve_docs.corpus import Project
from pensieve_docs.text.escape import terminal_text
from pensieve_docs.text.lists import and_more
from pensieve_docs.tools.recover import recover

_FILES_LISTED = 10


@click.group()
def command() -> None:
    """Read and maintain the log of what the tools changed.

    \b
    Examples:
      pensieve wal log          what changed, when, and by which tool
      pensieve wal log 3f9a     one transaction, with its diff
      pensieve wal recover      settle a write that was interrupted
      pensieve wal adopt        get your tasks back after a copy or a restore
    """


@command.command()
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
    project = _project()
    history = store.history(project)
    for notice in store.left_behind(project):
        output.notice(notice)
    if history.damage:
        output.notice(
            f"The log has {len(history.damage)} damaged record(s). "
            "Run `pensieve wal recover` to put them aside."
        )
    chosen = [history.find(transaction)] if transaction else history.transactions[:limit]
    rows = [each.as_json() | {"undone_by": history.undone.get(each.id)} for each in chosen]
    lines = [line for each in chosen for line in _describe(each, history)]
    if transaction:
        rows[0]["diff"] = diff = chosen[0].diff()
        lines[1:] = [outcomes.coloured_diff(diff)]
    elif older := len(history.transactions) - len(chosen):
        lines.append(f"{older} older; --limit lists more.")
    data = {"transactions": rows, "damaged_records": len(history.damage)}
    output.result(data, "\n".join(lines) or "No tool has changed a file in this checkout.")


@command.command("recover")
@options.dry_run
@options.formats()
def recover_(dry_run: bool) -> None:
    """Settle an interrupted write, and check the whole log for damage.

    \b
    Examples:
      pensieve wal recover
      pensieve wal recover --dry-run
    """
    outcomes.show(recover(options.project(), dry_run=dry_run))


@command.command()
@options.formats()
def compact() -> None:
    """Drop what neither undo nor the task journal needs.

    \b
    Examples:
      pensieve wal compact
    """
    with store.writer(_project()) as writer:
        kept, dropped, _ = writer.compact()
    for notice in writer.notices:
        output.notice(notice)
    output.result({"kept": kept, "dropped": dropped}, f"Kept {kept} records, dropped {dropped}.")


@command.command()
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
    for notice in journal.notices:
        output.notice(notice)
    output.result(adopted._asdict(), terminal_text(adopted.as_text()))


def _project() -> Project:
    project = options.project()
    project.require_folder()
    return project


def _describe(transaction: store.Transaction, history: store.History) -> Iterator[str]:
    remarks = [] if transaction.status == "committed" else [str(transaction.status)]
    if transaction.header.undoes:
        remarks.append(f"undoes {transaction.header.undoes}")
    if undoer := history.undone.get(transaction.id):
        remarks.append(f"undone by {undoer}")
    yield (
        f"{click.style(transaction.id, fg='yellow')}  "
        f"{transaction.time.astimezone():%Y-%m-%d %H:%M:%S}  {transaction.tool}"
        + (f"  ({', '.join(remarks)})" if remarks else "")
    )
    changes = transaction.changes
    for change in changes[:_FILES_LISTED]:
        yield f"    {change.action} {terminal_text(change.path)}"
    yield from (f"    {line}" for line in and_more(len(changes) - _FILES_LISTED))
