"""The `task` commands."""

from collections.abc import Callable

import click

from pensieve_docs.cli import console, options
from pensieve_docs.evolve import actions, values
from pensieve_docs.evolve.journal import Journal
from pensieve_docs.tools.shared.replies import Reply

_id = click.argument("id_", metavar="ID")


@click.group()
def task_command() -> None:
    """Journal a task, to resume it after a crash.

    \b
    Examples:
      pensieve task begin fix-login --type bugfix --goal "Stop the redirect loop"
      pensieve task log fix-login reproduce --data '{"test": "test_login.py"}'
      pensieve task resume
      pensieve task commit fix-login
    """


@task_command.command()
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
    details = values.decode(metadata, "metadata")
    _run(actions.begin_task, id_, type_, goal=goal, metadata=details, fresh=fresh)


@task_command.command()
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
    _run(actions.log_step, id_, step, values.decode(data, "data"), issues)


@task_command.command()
@_id
@options.formats()
def commit(id_: str) -> None:
    """End a task as a success, and clear its state.

    \b
    Examples:
      pensieve task commit fix-login
    """
    _run(actions.commit_task, id_)


@task_command.command()
@_id
@click.option("--error", default="", help="What went wrong.")
@options.formats()
def abort(id_: str, error: str) -> None:
    """End a task as a failure, and keep its state for another attempt.

    \b
    Examples:
      pensieve task abort fix-login --error "Cannot reproduce it"
    """
    _run(actions.abort_task, id_, error)


@task_command.command("list")
@click.option("--all", "failed", is_flag=True, help="Also the aborted tasks whose state is kept.")
@options.formats()
def list_(failed: bool) -> None:
    """Show the unfinished tasks, the latest first.

    \b
    Examples:
      pensieve task list --all
    """
    _run(actions.list_tasks, failed=failed)


@task_command.command()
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
    _run(actions.resume_task, id_)


def _run(action: Callable[..., Reply], *arguments: object, **keywords: object) -> None:
    console.show(action(Journal(options.project()), *arguments, **keywords))
