import click

from pensieve_docs.cli import options


@click.command()
@click.argument("service", type=click.Choice(["github", "gitlab"], case_sensitive=False))
@click.option(
    "--source",
    metavar="URL|PATH",
    help="Where CI installs Pensieve Docs from: a git URL, or a path from the top of the "
    "repository. By default, the git URL and commit that this copy came from.",
)
@click.option("--branch", help="The branch that the site is built from. By default, the main one.")
@click.option("--publish", is_flag=True, help="Deploy to Pages, where anyone may read the notes.")
@click.option("--force", is_flag=True, help="Replace pipeline files that were edited.")
@options.dry_run
@options.formats()
def command(
    service: str, source: str | None, branch: str | None, publish: bool, force: bool, dry_run: bool
) -> None:
    """Set up CI to check, build and preview the notes.

    The doctor gates each change, and each pull request gets a preview and one comment. Without
    --publish, the site and the previews are artifacts.

    \b
    Examples:
      pensieve ci github
      pensieve ci gitlab --publish
      pensieve ci github --source tools/pensieve-docs --dry-run
    """
    from pensieve_docs.cli import outcomes
    from pensieve_docs.tools.ci import write_pipeline

    outcome = write_pipeline(
        options.project(),
        service,
        source=source,
        branch=branch,
        publish=publish,
        force=force,
        dry_run=dry_run,
    )
    outcomes.show(outcome)
