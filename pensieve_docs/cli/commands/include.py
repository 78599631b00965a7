import os
from pathlib import Path

import click

from pensieve_docs.cli import options
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.schema import SCHEMA


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Include all that is found.")
@click.option("--remove", is_flag=True, help="Stop including each PATH. Its files stay.")
@click.option("--layer", type=click.Choice(list(SCHEMA.layers)), help="The documents' layer.")
@click.option("--name", help="The part of their keys that follows the layer.")
@click.option("--exclude", metavar="GLOB", multiple=True, help="Leave these out. May be repeated.")
@click.option("--publish/--no-publish", default=None, help="Whether they may leave this machine.")
@options.dry_run
@options.formats()
def command(
    paths: tuple[str, ...],
    everything: bool,
    remove: bool,
    layer: str | None,
    name: str | None,
    exclude: tuple[str, ...],
    publish: bool | None,
    dry_run: bool,
) -> None:
    """Read documents that you already have, where they lie.

    Decision records, a vault, agents' memories and rules, or any Markdown become notes, and not a
    byte of them changes. With no PATH, it lists what it finds. A vault or plain Markdown shows in
    `serve`, and is published only with --publish.

    \b
    Examples:
      pensieve include
      pensieve include docs/adr
      pensieve include docs --publish
      pensieve include --remove docs/adr
    """
    from pensieve_docs.cli import outcomes
    from pensieve_docs.tools import include

    choices = include.Choices(layer, name, list(exclude) or None, publish)
    if everything and (paths or remove):
        raise click.UsageError("--all takes no PATH, and does not go with --remove.")
    if remove and (choices.given() or not paths):
        raise click.UsageError("--remove takes a PATH, and no settings.")
    if choices.given() and not (paths or everything):
        raise click.UsageError("Name the PATH that these settings are for.")

    project = options.project()
    from_root = [_from_root(project, path) for path in paths]
    if remove:
        outcomes.show(include.remove(project, from_root, dry_run=dry_run))
    elif paths or everything:
        outcomes.show(include.add(project, from_root or None, choices, dry_run=dry_run))
    else:
        outcomes.show(include.survey(Corpus.load(project)))


def _from_root(project: Project, typed: str) -> str:
    """A path may start at the current folder, as a shell completes it, or at the root."""
    if Path(typed).is_absolute():
        return project.relative(Path(typed).resolve())
    if Path.cwd().is_relative_to(project.root) and os.path.lexists(typed):
        return project.relative(Path.cwd() / typed)
    return typed
