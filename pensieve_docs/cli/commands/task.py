import shlex
from collections.abc import Iterator
from contextlib import contextmanager

import click
import msgspec

from pensieve_docs import store
from pensieve_docs.cli import options, output
from pensieve_docs.evolve import brief, display, values
from pensieve_docs.evolve.journal import Journal
from pensieve_docs.text.escape import terminal_text

_id = click.argument("id_", metavar="ID")


@click.group()
def command() -> None:
    """Journal a task, to resume it after a crash.

    \b
    Examples:
      pensieve task begin fix-login --type bugfix --goal "Stop the redirect loop"
      pensieve task log fix-login reproduce --data '{"test": "test_login.py"}'
      pensieve task resume
      pensieve task commit fix-login
    """


@command.command()
@_id
@click.option("--type", "type_", required=True, help="The kind of task. Patterns are per type.")
@click.option("--goal", default="", help="What the task is for.")
@click.option("--metadata", metavar="JSON", default="{}", help="An object to keep with the task.")
@click.option("--fresh", is_flag=True, help="Discard the progress of an earlier attempt.")
@options.formats()
def begin(id_: str, type_: str, goal: str, metadata: str, fresh: bool) -> None:
    """Open a task, or carry on with an unfinished one that has this id.

    \b
    Examples:
      pensieve task begin fix-login --type bugfix --goal "Stop the redirect loop"
    """
    with _journal() as journal:
        details = values.decode(metadata, "metadata")
        task, resumed = journal.begin(id_, type_, goal=goal, metadata=details, fresh=fresh)
    output.result(
        msgspec.to_builtins(task) | {"resumed": resumed},
        lambda: (
            f"Resumed {task.id}; --fresh starts over instead.\n\n"
            + brief.resume(task.id, project=journal.project).text.rstrip()
            if resumed
            else f"Began {task.id} ({task.type})."
        ),
    )


@command.command()
@_id
@click.argument("step")
@click.option("--data", metavar="JSON", default="null", help="Merged into the task's state.")
@click.option("--issue", "issues", multiple=True, help="A problem met in this step. Repeatable.")
@options.formats()
def log(id_: str, step: str, data: str, issues: tuple[str, ...]) -> None:
    """Record that a step is done.

    \b
    Examples:
      pensieve task log fix-login reproduce --issue "It fails only in Safari"
    """
    with _journal() as journal:
        entry = journal.log(id_, step, values.decode(data, "data"), issues=issues)
    logged = {"id": id_, "step": entry.name, "data": entry.data, "issues": entry.issues}
    output.result(logged, f"Logged {entry.name}.")


@command.command()
@_id
@options.formats()
def commit(id_: str) -> None:
    """End a task as a success, and clear its state.

    \b
    Examples:
      pensieve task commit fix-login
    """
    with _journal() as journal:
        task = journal.commit(id_)
    output.result(msgspec.to_builtins(task), f"Committed {task.id}.")


@command.command()
@_id
@click.option("--error", default="", help="What went wrong.")
@options.formats()
def abort(id_: str, error: str) -> None:
    """End a task as a failure, and keep its state for another attempt.

    \b
    Examples:
      pensieve task abort fix-login --error "Cannot reproduce it"
    """
    with _journal() as journal:
        task = journal.abort(id_, error)
    kept = f"`pensieve task resume {shlex.quote(task.id)}` shows the state that is kept."
    output.result(msgspec.to_builtins(task), f"Aborted {task.id}. {kept}")


@command.command("list")
@click.option("--all", "failed", is_flag=True, help="Also the aborted tasks whose state is kept.")
@options.formats()
def list_(failed: bool) -> None:
    """Show the unfinished tasks, the latest first.

    \b
    Examples:
      pensieve task list --all
    """
    with _journal() as journal:
        tasks = journal.unfinished(failed=failed)
        journal.notices += store.left_behind(journal.project)
    output.result({"tasks": msgspec.to_builtins(tasks)}, terminal_text(display.tasks(tasks)))


@command.command()
@click.argument("id_", metavar="[ID]", required=False)
@options.formats()
def resume(id_: str | None) -> None:
    """Print a brief on the open tasks.

    It is also kept as .state/SESSION-STATE.md.

    \b
    Examples:
      pensieve task resume
      pensieve task resume fix-login
    """
    with _journal() as journal:
        journal.notices += store.left_behind(journal.project)
        found = brief.resume(id_, project=journal.project)
        if not found.tasks and (failed := journal.unfinished(failed=True)):
            found = brief.resume(failed[0].id, project=journal.project)
    output.result(found.as_json(), found.text.rstrip() or "There is no task to resume.")


@contextmanager
def _journal() -> Iterator[Journal]:
    journal = Journal(options.project())
    try:
        yield journal
    finally:
        for notice in journal.notices:
            output.notice(notice)
