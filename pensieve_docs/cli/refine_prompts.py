"""Running refine's verdicts, and asking a person at a terminal for them."""

import sys
from collections.abc import Callable, Sequence

import click
import msgspec

from pensieve_docs.cli import options, outcomes, output
from pensieve_docs.corpus import Corpus
from pensieve_docs.errors import PensieveError
from pensieve_docs.text.escape import terminal_text
from pensieve_docs.tools import lookup, refine
from pensieve_docs.tools.apply import Tool, apply
from pensieve_docs.tools.plan import Plan

_VERDICTS = ("promote", "keep", "merge", "move", "archive", "delete", "skip", "quit")
_PREVIEW_LINES = 30


def run(verdict: str, tool: Tool[list[refine.Refined]], dry_run: bool) -> list[refine.Refined]:
    outcome = apply(options.project(), f"refine {verdict}", tool, dry_run=dry_run)
    text = "\n".join(each.as_text() for each in outcome.result)
    outcomes.report(outcome, {"written": msgspec.to_builtins(outcome.result)}, text)
    return outcome.result


def delete(keys: Sequence[str], *, yes: bool, dry_run: bool) -> None:
    confirmed = yes or dry_run
    if not confirmed and sys.stdin.isatty():
        # Asked before the lock is taken, so that other writers do not wait for the answer.
        doomed = refine.delete(Corpus.load(options.project()), keys, confirmed=True).result
        output.notice(refine.consequences(doomed))
        if not (confirmed := click.confirm("Delete?", err=True)):
            raise PensieveError("Nothing was deleted.", "`refine archive` keeps the links working.")
    run("delete", lambda corpus: refine.delete(corpus, keys, confirmed=confirmed), dry_run)


def walk(*, everything: bool, dry_run: bool) -> None:
    """Each verdict is a transaction of its own, so quitting loses none of them."""
    queue = refine.queue(Corpus.load(options.project()), everything=everything)
    click.echo(refine.questions() if queue.items else queue.as_text())
    for number, item in enumerate(queue.items, 1):
        corpus = Corpus.load(options.project())
        if corpus.tree.locate(item.path) is None:
            continue
        click.secho(terminal_text(f"\n[{number}/{len(queue.items)}] {item.as_text()}"), bold=True)
        lines = corpus.body(lookup.find_file(corpus, item.path)).strip().split("\n")
        more = [f"... the rest is in {item.path}"] if len(lines) > _PREVIEW_LINES else []
        click.echo(terminal_text("\n".join(["", *lines[:_PREVIEW_LINES], *more, ""])))
        if not _settle(item, dry_run):
            return


def _settle(item: refine.Item, dry_run: bool) -> bool:
    """Ask until a verdict has been carried out. False ends the walk."""
    path = item.path
    while True:
        verdict = click.prompt(
            "Verdict", "skip", type=click.Choice(_VERDICTS, case_sensitive=False)
        )
        try:
            if verdict == "delete":
                delete([path], yes=False, dry_run=dry_run)
            elif verdict not in ("skip", "quit"):
                done = run(verdict, _tool(verdict, path, item), dry_run)
                if verdict == "move" and not dry_run:  # In its new place, it still needs a verdict.
                    path = done[0].path
                    continue
        except PensieveError as error:
            output.error(error)
        else:
            return bool(verdict != "quit")


def _tool(verdict: str, path: str, item: refine.Item) -> Tool[list[refine.Refined]]:
    if verdict == "merge":
        into = click.prompt("Into", item.duplicates[0].key if item.duplicates else None)
        return lambda corpus: refine.merge(corpus, [path], into)
    if verdict == "move":
        new = click.prompt("New key, name or layer")
        return lambda corpus: refine.move(corpus, path, new)
    plans: dict[str, Callable[[Corpus, list[str]], Plan[list[refine.Refined]]]] = {
        "promote": refine.promote,
        "keep": refine.keep,
        "archive": refine.archive,
    }
    return lambda corpus: plans[verdict](corpus, [path])
