import os
from pathlib import Path
from typing import Any

import click

from pensieve_docs.cli import answers, options, output
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.recall import impact
from pensieve_docs.schema import SCHEMA


@click.command()
@click.argument("targets", metavar="KEY|PATH...", nargs=-1, required=True)
@answers.narrowing("notes", "html")
def command(targets: tuple[str, ...], **narrowing: Any) -> None:
    """List what rests on a note or on code.

    By default, it lists decisions and pipelines. `--format html` prints a page that draws every
    layer, opens with no server, and names no withheld note.

    \b
    Examples:
      pensieve impact knowledge/taste-review
      pensieve impact src/auth.rs src/session/
      pensieve impact src/auth.rs --layer knowledge
      pensieve impact src/auth.rs --format html > impact.html
    """
    project = options.project()
    named = [_as_meant(project, target) for target in targets]
    corpus = Corpus.load(project)
    if options.chosen_format() == "html":
        _print_page(corpus, named, **narrowing)
    else:
        answers.report(impact(corpus, named, **narrowing))


def _print_page(corpus: Corpus, targets: list[str], layers: tuple[str, ...], **rest: Any) -> None:
    from pensieve_docs.site.graph.impact_page import render_impact

    answer = impact(corpus, targets, layers=layers or SCHEMA.layers, **rest)
    for notice in answer.notices:  # Not in the page, since they may name a withheld note.
        output.notice(notice)
    # Its names are masked already, and masking the whole could damage its script.
    click.echo(render_impact(corpus, answer, is_filtered=bool(layers or rest["tags"])))


def _as_meant(project: Project, target: str) -> str:
    """From a sub-folder, a path that the shell completed starts there, not at the root."""
    here = Path.cwd()
    is_local = here != project.root and project.contains(here) and os.path.lexists(target)
    return str(here / target) if is_local else target
