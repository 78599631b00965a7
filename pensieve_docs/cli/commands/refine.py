"""The `refine` commands."""

import sys
from collections.abc import Callable, Sequence
from typing import Any

import click

from pensieve_docs.cli import console, options, review_walk
from pensieve_docs.corpus import Corpus
from pensieve_docs.tools import refine

_keys = click.argument("keys", metavar="KEY...", nargs=-1, required=True)
_all = click.option(
    "--all", "everything", is_flag=True, help="Also the notes that are not due yet."
)
_budget = click.option(
    "--budget", type=click.IntRange(1), metavar="TOKENS", help="How long the text may be."
)


class _Refine(click.Group):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        bare = not args or (args[0].startswith("-") and args[0] not in ctx.help_option_names)
        completing = ctx.resilient_parsing  # The shell should be offered the commands.
        return super().parse_args(ctx, ["review", *args] if bare and not completing else args)


@click.group(cls=_Refine, subcommand_metavar="[COMMAND [ARGS]...]")
def refine_command() -> None:
    """Review captured notes, and reorganise any note.

    With no command it walks through what is due in a terminal, and lists it elsewhere.

    \b
    Examples:
      pensieve refine list --all
      pensieve refine promote knowledge/auth
      pensieve refine merge knowledge/login knowledge/logout --into knowledge/auth
      pensieve refine move knowledge/auth knowledge/security/auth
    """


def _writes(function: Callable[..., None]) -> click.Command:
    return refine_command.command()(options.dry_run(options.formats()(function)))


@refine_command.command("list")
@_all
@_budget
@options.formats()
def list_(everything: bool, budget: int | None) -> None:
    """List what to review: duplicates, stale notes, then the drafts that are due.

    \b
    Examples:
      pensieve refine list
      pensieve refine list --all --budget 5000
    """
    corpus = Corpus.load(options.project())
    console.show(refine.queue(corpus, everything=everything, budget=budget))


@refine_command.command()
@click.argument("keys", metavar="[KEY]...", nargs=-1)
@_budget
@click.option("--limit", type=click.IntRange(1), help="How many notes, if no KEY is given.")
@options.formats()
def verify(keys: tuple[str, ...], budget: int | None, limit: int | None) -> None:
    """Show the claims of the most doubtful notes beside today's code. It changes nothing.

    \b
    Examples:
      pensieve refine verify
      pensieve refine verify knowledge/auth --budget 8000
    """
    from pensieve_docs.recall.verify import verify

    console.show(verify(Corpus.load(options.project()), keys, budget=budget, limit=limit))


@refine_command.command(hidden=True)
@_all
@_budget
@options.dry_run
@options.formats()
@click.pass_context
def review(ctx: click.Context, everything: bool, budget: int | None, dry_run: bool) -> None:
    """Walk through what is due in a terminal, and list it elsewhere."""
    if sys.stdin.isatty() and sys.stdout.isatty() and not console.wants_json():
        review_walk.walk(everything=everything, dry_run=dry_run)
    else:
        ctx.invoke(list_, everything=everything, budget=budget)


@_writes
@_keys
def promote(keys: tuple[str, ...], dry_run: bool) -> None:
    """Make notes active and long-term. Their keys stay the same.

    \b
    Examples:
      pensieve refine promote knowledge/auth
    """
    _run("promote", keys, dry_run=dry_run)


@_writes
@_keys
@click.option("--into", required=True, metavar="KEY", help="A note, or the key of a new one.")
@click.option("--title", default="", help="The title of a new note.")
@click.option("--related", multiple=True, metavar="KEY", help="A note for the result to link to.")
def merge(
    keys: tuple[str, ...], into: str, title: str, related: tuple[str, ...], dry_run: bool
) -> None:
    """Join notes into one, keeping all text. Links follow.

    \b
    Examples:
      pensieve refine merge knowledge/login knowledge/logout --into knowledge/auth
    """
    _run("merge", keys, into=into, title=title, related=related, dry_run=dry_run)


@_writes
@click.argument("key")
@click.argument("new")
def move(key: str, new: str, dry_run: bool) -> None:
    """Give a note another key, name or layer. Links follow.

    \b
    Examples:
      pensieve refine move knowledge/auth knowledge/security/auth
    """
    _run("move", [key], into=new, dry_run=dry_run)


@_writes
@_keys
@click.option("--days", type=int, help="Until the next review: 7 in short-term, else 90.")
def keep(keys: tuple[str, ...], days: int | None, dry_run: bool) -> None:
    """Confirm that notes are still true, and review them later.

    \b
    Examples:
      pensieve refine keep knowledge/auth --days 30
    """
    _run("keep", keys, days=days, dry_run=dry_run)


@_writes
@_keys
def archive(keys: tuple[str, ...], dry_run: bool) -> None:
    """Mark notes as no longer current. Links to them hold.

    \b
    Examples:
      pensieve refine archive knowledge/auth
    """
    _run("archive", keys, dry_run=dry_run)


@_writes
@_keys
@click.option("--yes", "-y", is_flag=True, help="Confirm, even if other notes link to them.")
def delete(keys: tuple[str, ...], yes: bool, dry_run: bool) -> None:
    """Remove notes and their files. `pensieve undo` brings them back.

    \b
    Examples:
      pensieve refine delete knowledge/auth --dry-run
      pensieve refine delete knowledge/auth --yes
    """
    if not yes and not dry_run:
        review_walk.confirm_deletion(keys)
    _run("delete", keys, yes=True, dry_run=dry_run)


def _run(action: refine.Action, keys: Sequence[str], **arguments: Any) -> None:
    console.show(refine.run(options.project(), action, keys, **arguments))
