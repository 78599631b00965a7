"""Asking a person at a terminal for refine's verdicts."""

import sys
from collections.abc import Sequence
from typing import Any, cast

import click

from pensieve_docs.cli import options, outcomes, output
from pensieve_docs.corpus import Corpus
from pensieve_docs.errors import PensieveError
from pensieve_docs.text.escape import terminal_text
from pensieve_docs.tools import lookup, refine

_VERDICTS = ("promote", "keep", "merge", "move", "archive", "delete", "skip", "quit")
_PREVIEW_LINES = 30  # With the prompt, about one screen.


def run(action: refine.Action, keys: Sequence[str], **arguments: Any) -> refine.RefinedNotes:
    outcome = refine.run(options.project(), action, keys, **arguments)
    outcomes.show(outcome)
    return outcome.result


def confirm_deletion(keys: Sequence[str]) -> None:
    """Ask before the lock is taken, so that other writers do not wait for the answer."""
    doomed = refine.delete(Corpus.load(options.project()), keys, confirmed=True).result
    gentler = "`refine archive` and `refine merge` keep the links working."
    if not sys.stdin.isatty():
        cause = f"Deleting needs confirming. {refine.consequences(doomed)}"
        raise PensieveError(cause, f"Add --yes to go ahead. {gentler}")
    output.notice(refine.consequences(doomed))
    if not click.confirm("Delete?", err=True):
        raise PensieveError("Nothing was deleted.", gentler)


def walk(*, everything: bool, dry_run: bool) -> None:
    """Each verdict is a transaction of its own, so quitting loses none of them."""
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
    lines = corpus.body(lookup.find_file(corpus, path)).strip().split("\n")
    if len(lines) > _PREVIEW_LINES:
        lines[_PREVIEW_LINES:] = [f"... the rest is in {path}"]
    click.echo(terminal_text("\n".join(["", *lines, ""])))


def _settle(item: refine.Item, dry_run: bool) -> bool:
    """Ask until a verdict has been carried out. False ends the walk."""
    path = item.path
    choices = click.Choice(_VERDICTS, case_sensitive=False)
    while True:
        verdict = click.prompt("Verdict", "skip", type=choices)
        if verdict in ("skip", "quit"):
            return bool(verdict == "skip")
        try:
            if verdict == "delete" and not dry_run:
                confirm_deletion([path])
            into = _ask_destination(verdict, item)
            done = run(cast(refine.Action, verdict), [path], into=into, yes=True, dry_run=dry_run)
        except PensieveError as error:
            output.error(error)
            continue
        if verdict != "move" or dry_run:
            return True
        path = done.written[0].path  # In its new place, it still needs a verdict.


def _ask_destination(verdict: str, item: refine.Item) -> str:
    if verdict == "move":
        return str(click.prompt("New key, name or layer"))
    if verdict == "merge":
        likeliest = item.duplicates[0].key if item.duplicates else None
        return str(click.prompt("Into", likeliest))
    return ""
