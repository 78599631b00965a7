"""The `refine` commands, and the prompts that ask a person at a terminal for verdicts."""

import sys
from collections.abc import Callable, Sequence
from typing import Any, cast

import click

from pensieve_docs.cli import console, options
from pensieve_docs.corpus import Corpus
from pensieve_docs.errors import PensieveError
from pensieve_docs.text.escape import terminal_text
from pensieve_docs.tools import refine
from pensieve_docs.tools.shared import note_edits

_keys = click.argument("keys", metavar="KEY...", nargs=-1, required=True)
_all = click.option(
    "--all", "everything", is_flag=True, help="Also the notes that are not due yet."
)
_budget = click.option(
    "--budget", type=click.IntRange(1), metavar="TOKENS", help="How long the text may be."
)

_VERDICTS = ("promote", "keep", "merge", "move", "archive", "delete", "skip", "quit")
_PREVIEW_LINES = 30  # With the prompt, about one screen.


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
        _walk(everything=everything, dry_run=dry_run)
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
        _confirm_deletion(keys)
    _run("delete", keys, yes=True, dry_run=dry_run)


def _run(action: refine.Action, keys: Sequence[str], **arguments: Any) -> refine.RefinedNotes:
    outcome = refine.run(options.project(), action, keys, **arguments)
    console.show(outcome)
    return outcome.result


def _confirm_deletion(keys: Sequence[str]) -> None:
    """Ask before the lock is taken, so that other writers do not wait for the answer."""
    deleted = refine.delete(Corpus.load(options.project()), keys, confirmed=True).result
    gentler = "`refine archive` and `refine merge` keep the links working."
    if not sys.stdin.isatty():
        cause = f"Deleting needs confirming. {refine.consequences(deleted)}"
        raise PensieveError(cause, f"Add --yes to go ahead. {gentler}")
    console.notice(refine.consequences(deleted))
    if not click.confirm("Delete?", err=True):
        raise PensieveError("Nothing was deleted.", gentler)


def _walk(*, everything: bool, dry_run: bool) -> None:
    """Ask for a verdict on each note. Each is its own transaction, so quitting loses none."""
    queue = refine.queue(Corpus.load(options.project()), everything=everything)
    click.echo(refine.questions() if queue.items else terminal_text(queue.as_text()))
    for number, item in enumerate(queue.items, 1):
        corpus = Corpus.load(options.project())
        if corpus.tree.locate(item.path) is None:
            continue
        click.secho(terminal_text(f"\n[{number}/{len(queue.items)}] {item.in_full()}"), bold=True)
        _preview(corpus, item.path)
        if not _settle(item, dry_run):
            return


def _preview(corpus: Corpus, path: str) -> None:
    lines = corpus.body(note_edits.find_file(corpus, path)).strip().split("\n")
    if len(lines) > _PREVIEW_LINES:
        lines[_PREVIEW_LINES:] = [f"... the rest is in {path}"]
    click.echo(terminal_text("\n".join(["", *lines, ""])))


def _settle(item: refine.ReviewItem, dry_run: bool) -> bool:
    """Ask until a verdict has been carried out. False ends the walk."""
    path = item.path
    choices = click.Choice(_VERDICTS, case_sensitive=False)
    while True:
        verdict = click.prompt("Verdict", "skip", type=choices)
        if verdict in ("skip", "quit"):
            return bool(verdict == "skip")
        try:
            if verdict == "delete" and not dry_run:
                _confirm_deletion([path])
            into = _ask_destination(verdict, item)
            done = _run(cast(refine.Action, verdict), [path], into=into, yes=True, dry_run=dry_run)
        except PensieveError as error:
            console.error(error)
            continue
        if verdict != "move" or dry_run:
            return True
        path = done.written[0].path  # In its new place, it still needs a verdict.


def _ask_destination(verdict: str, item: refine.ReviewItem) -> str:
    if verdict == "move":
        return str(click.prompt("New key, name or layer"))
    if verdict == "merge":
        likeliest = item.duplicates[0].key if item.duplicates else None
        return str(click.prompt("Into", likeliest))
    return ""
