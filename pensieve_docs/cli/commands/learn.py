"""The commands on what work has taught: learn and patterns."""

from collections.abc import Callable

import click

from pensieve_docs import evolve
from pensieve_docs.cli import console, options
from pensieve_docs.cli.options import Command
from pensieve_docs.evolve import actions
from pensieve_docs.evolve.learnings.kinds import KINDS


@click.group()
def learn_command() -> None:
    """Keep lessons, errors and requests in .learnings/.

    \b
    Examples:
      pensieve learn lesson "Pin the browser" --learned "CI took a newer Chromium"
      pensieve learn error "Port in use" --message "EADDRINUSE :8000" --solution "Use port 0"
      pensieve learn list
      pensieve learn promote "Port in use"
    """


def _fields(kind: str) -> Callable[[Command], Command]:
    def add_options(function: Command) -> Command:
        for name, (heading, *_) in reversed(KINDS[kind].fields.items()):
            flag = f"--{name.replace('_', '-')}"
            function = click.option(flag, default="", help=f"{heading}.")(function)
        return function

    return add_options


@learn_command.command()
@click.argument("title")
@_fields("lesson")
@options.dry_run
@options.formats()
def lesson(title: str, dry_run: bool, **fields: str) -> None:
    """Add an entry to LEARNINGS.md.

    \b
    Examples:
      pensieve learn lesson "Pin the browser" --learned "CI took a newer Chromium"
    """
    _add("lesson", title, fields, dry_run)


@learn_command.command()
@click.argument("title")
@_fields("error")
@options.dry_run
@options.formats()
def error(title: str, dry_run: bool, **fields: str) -> None:
    """Add an entry to ERRORS.md, or count a repeated one.

    \b
    Examples:
      pensieve learn error "Port in use" --message "EADDRINUSE :8000" --solution "Use port 0"
    """
    _add("error", title, fields, dry_run)


@learn_command.command()
@click.argument("title")
@_fields("feature")
@options.dry_run
@options.formats()
def feature(title: str, dry_run: bool, **fields: str) -> None:
    """Add an entry to FEATURE_REQUESTS.md.

    \b
    Examples:
      pensieve learn feature "Export to PDF"
    """
    _add("feature", title, fields, dry_run)


@learn_command.command("list")
@click.option("--kind", type=click.Choice(list(KINDS), case_sensitive=False), help="Only these.")
@options.formats()
def list_(kind: str | None) -> None:
    """Show the entries, with their keys and counts.

    \b
    Examples:
      pensieve learn list --kind error
    """
    from pensieve_docs.evolve import actions

    console.show(actions.list_learnings(options.project(), kind))


@learn_command.command()
@click.argument("entry", metavar="KEY|TITLE")
@options.dry_run
@options.formats()
def promote(entry: str, dry_run: bool) -> None:
    """Make a draft knowledge note of an entry.

    \b
    Examples:
      pensieve learn promote "Port in use"
    """
    console.show(evolve.promote(entry, project=options.project(), dry_run=dry_run))


def _add(kind: str, title: str, fields: dict[str, str], dry_run: bool) -> None:
    console.show(evolve.learn(kind, title, fields, project=options.project(), dry_run=dry_run))


@click.command()
@click.argument("type_", metavar="[TYPE]", required=False)
@click.option("--propose", is_flag=True, help="Write TYPE's usual steps as a draft pipeline.")
@options.dry_run
@options.formats()
def patterns_command(type_: str | None, propose: bool, dry_run: bool) -> None:
    """Show what finished tasks of a type have in common.

    \b
    Examples:
      pensieve patterns
      pensieve patterns release --propose
    """
    if not propose:
        console.show(actions.list_patterns(options.project(), type_))
    elif type_:
        console.show(evolve.propose(type_, project=options.project(), dry_run=dry_run))
    else:
        raise click.UsageError("--propose needs a TYPE.")
