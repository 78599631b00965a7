import os
from pathlib import Path
from typing import Any

import click

from pensieve_docs.cli import answers, options
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.recall import impact


@click.command()
@click.argument("targets", metavar="KEY|PATH...", nargs=-1, required=True)
@answers.narrowing("notes")
def command(targets: tuple[str, ...], **narrowing: Any) -> None:
    """List what rests on a note or on code.

    By default, it lists decisions and pipelines.

    \b
    Examples:
      pensieve impact knowledge/taste-review
      pensieve impact src/auth.rs src/session/
      pensieve impact src/auth.rs --layer knowledge
    """
    project = options.project()
    named = [_as_meant(project, target) for target in targets]
    answers.report(impact(Corpus.load(project), named, **narrowing))


def _as_meant(project: Project, target: str) -> str:
    """From a sub-folder, a path that the shell completed starts there, not at the root."""
    here = Path.cwd()
    is_local = here != project.root and project.contains(here) and os.path.lexists(target)
    return str(here / target) if is_local else target
