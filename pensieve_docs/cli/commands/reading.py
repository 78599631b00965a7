"""The commands that answer from the notes: recall, show, impact, check and status."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import click

from pensieve_docs.cli import console, inputs, options
from pensieve_docs.cli.options import Command
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.text.budget import DEFAULT_LIMIT
from pensieve_docs.text.escape import terminal_text
from pensieve_docs.tools.shared.replies import Reply


def _narrowing(
    items: str, *formats: str, budget: int | None = None, limit: int | None = None
) -> Callable[[Command], Command]:
    """Add `--budget`, `--limit`, `--layer`, `--tag` and `--format`."""
    bounded: dict[str, Any] = {"type": click.IntRange(min=1), "show_default": True}
    decorators = [
        click.option(
            "--budget",
            metavar="TOKENS",
            default=budget,
            help="The most to print. A token is four ASCII characters, or one of any other. "
            "Without this, only the text has a budget, and JSON is whole.",
            **bounded,
        ),
        click.option("--limit", metavar="N", default=limit, help=f"The most {items}.", **bounded),
        click.option(
            "--layer",
            "layers",
            metavar="LAYER",
            multiple=True,
            help=f"Only {items} in this layer. Repeat it to allow several.",
        ),
        click.option(
            "--tag",
            "tags",
            metavar="TAG",
            multiple=True,
            help=f"Only {items} with this tag. Repeat it to require several.",
        ),
        options.formats(*formats),
    ]

    def decorate(command: Command) -> Command:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorate


def _report(answer: Reply) -> None:
    console.result(answer.as_json(), lambda: terminal_text(answer.as_text()))


# A question may well be about a flag, or start with one.
@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("query", nargs=-1, required=True)
@_narrowing("results", limit=DEFAULT_LIMIT)
def recall_command(query: tuple[str, ...], **narrowing: Any) -> None:
    """Find the passages that answer a question.

    \b
    Examples:
      pensieve recall "why do sessions expire early?"
      pensieve recall refresh_token --layer decision
      pensieve recall "缓存失效" --budget 500 --format json
    """
    from pensieve_docs.recall import recall

    if query == ("-h",):
        click.echo(click.get_current_context().get_help())
        return
    question = inputs.typed(" ".join(query))
    _report(recall(Corpus.load(options.project()), question, **narrowing))


@click.command()
@click.argument("key")
@_narrowing("links")
def show_command(key: str, **narrowing: Any) -> None:
    """Print one note, or one section, with its links.

    \b
    Examples:
      pensieve show knowledge/taste-review
      pensieve show "run-when-committing#Failure Fallback"
      pensieve show taste-review --budget 300 --format json
    """
    from pensieve_docs.recall import show

    _report(show(Corpus.load(options.project()), key, **narrowing))


@click.command()
@click.argument("targets", metavar="KEY|PATH...", nargs=-1, required=True)
@_narrowing("notes", "html")
def impact_command(targets: tuple[str, ...], **narrowing: Any) -> None:
    """List what is known about code, or rests on a note.

    It lists notes of every layer, and the guards that cover a path. `--format html` prints a page
    that draws the notes, opens with no server, and names no withheld note.

    \b
    Examples:
      pensieve impact knowledge/taste-review
      pensieve impact src/auth.rs src/session/
      pensieve impact src/auth.rs --layer knowledge
      pensieve impact src/auth.rs --format html > impact.html
    """
    from pensieve_docs.recall import impact

    project = options.project()
    named = [_as_meant(project, target) for target in targets]
    corpus = Corpus.load(project)
    if options.chosen_format() == "html":
        _print_page(corpus, named, **narrowing)
    else:
        _report(impact(corpus, named, **narrowing))


def _print_page(corpus: Corpus, targets: list[str], layers: tuple[str, ...], **rest: Any) -> None:
    from pensieve_docs.recall import impact
    from pensieve_docs.site.impact_page import render_impact

    answer = impact(corpus, targets, inherits=False, layers=layers, **rest)
    for notice in answer.notices:  # Not in the page, since they may name a withheld note.
        console.notice(notice)
    # Its names are masked already, and masking the whole could damage its script.
    click.echo(render_impact(corpus, answer, is_filtered=bool(layers or rest["tags"])))


def _as_meant(project: Project, target: str) -> str:
    """Resolve a path that the shell completed in a sub-folder: it starts there, not at the root."""
    here = Path.cwd()
    is_local = here != project.root and project.contains(here) and os.path.lexists(target)
    return str(here / target) if is_local else target


@click.command()
@click.argument("file", metavar="[FILE|-]", type=click.File("rb"), required=False)
@click.option("--text", metavar="PLAN", help="The plan itself, in place of a file.")
@click.option("--command", metavar="LINE", help="A shell line: say which rules it would break.")
@_narrowing("results", limit=DEFAULT_LIMIT)
def check_command(
    file: BinaryIO | None, text: str | None, command: str | None, **narrowing: Any
) -> None:
    """Find the notes that govern a plan.

    A diff will do too, and then the guards that it would break are reported. It gives evidence
    and no verdict, so it exits with 0 whatever it finds.

    \b
    Examples:
      pensieve check --text "Move the queue to Redis"
      pensieve check plan.md
      git diff main | pensieve check -
      pensieve check --command "git push --force"
    """
    if command is not None:
        from pensieve_docs.recall.check_line import check_line

        if file or text is not None:
            raise click.UsageError("Give either --command or a plan, not both.")
        project = options.project()
        folder = Path.cwd() if project.contains(Path.cwd()) else None
        _report(check_line(Corpus.load(project), command, folder))
        return
    from pensieve_docs.recall import check

    if text is None:
        wanted = "Give --text or a FILE, or pipe in a plan or a diff."
        text, _ = inputs.read(file, wanted, quotes_code=True)
    elif file:
        raise click.UsageError("Give either --text or a FILE, not both.")
    _report(check(Corpus.load(options.project()), inputs.typed(text), **narrowing))


@click.command()
@options.formats()
def status_command() -> None:
    """Show the state of the notes at a glance.

    Findings never fail it: the gate is `pensieve doctor`.

    \b
    Examples:
      pensieve status
      pensieve status --format json
    """
    from pensieve_docs.tools.admin.status import status

    console.show(status(Corpus.load(options.project())))
