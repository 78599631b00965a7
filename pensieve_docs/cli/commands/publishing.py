"""The commands that show the notes and their changes to others: build, serve, diff, preview, ci."""

import signal
from pathlib import Path

import click

from pensieve_docs.cli import console, options
from pensieve_docs.doctor import FAIL_ON
from pensieve_docs.doctor.formats import text
from pensieve_docs.errors import PensieveError


@click.command()
@click.option("--out", type=options.FOLDER, help="A new or empty folder, or an earlier build's.")
@click.option(
    "--fail-on",
    type=click.Choice(list(FAIL_ON), case_sensitive=False),
    help="The lowest severity that fails the build. [default: mkdocs.yml's, else must-fix]",
)
@click.option(
    "--back-to",
    metavar="URL",
    help="Build only the notes, to live inside the site at this address, such as ../",
)
@options.formats()
def build_command(out: Path | None, fail_on: str | None, back_to: str | None) -> None:
    """Build the site. Only the pages that changed are written.

    It uses mkdocs.yml if that enables the pensieve plugin. Otherwise it needs no configuration,
    and writes to .pensieve/.state/site/.

    \b
    Examples:
      pensieve build
      pensieve build --out public --fail-on never
      pensieve build --out static/pensieve --back-to ../
    """
    from mkdocs_pensieve.runner import build_site

    built = build_site(options.project(), out, fail_on=fail_on, back_to=back_to)
    console.result(built.as_json() if console.wants_json() else {}, built.as_text())
    if built.failures:
        raise click.exceptions.Exit(console.FINDINGS)


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option(
    "--port", type=click.IntRange(1, 65535), default=8000, show_default=True, help="The port."
)
@click.option(
    "--fail-on",
    type=click.Choice(list(FAIL_ON), case_sensitive=False),
    help="The lowest severity that is shown. [default: mkdocs.yml's, else must-fix]",
)
def serve_command(host: str, port: int, fail_on: str | None) -> None:
    """Serve the site, and reload it as notes change.

    Findings are shown, and never stop it.

    \b
    Examples:
      pensieve serve
      pensieve serve --port 8080
    """
    from mkdocs_pensieve.runner import Built, serve_site

    def tell(address: str, outcome: Built | PensieveError) -> None:
        if isinstance(outcome, PensieveError):
            console.error(outcome)
            return
        if outcome.failures:
            click.echo(text.describe(outcome.failures), err=True)
        click.echo(text.verdict(outcome.report), err=True)
        console.notice(f"Serving on {address} (Ctrl+C stops it).")

    # Stop as on Ctrl+C, which removes the temporary folders. A rebuild would catch `sys.exit`.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    serve_site(options.project(), host=host, port=port, fail_on=fail_on, on_built=tell)


@click.command()
@click.argument("base")
@click.argument("head", required=False)
@options.formats("markdown")
def diff_command(base: str, head: str | None) -> None:
    """Show what a branch does to the notes.

    Compares HEAD, by default the work tree, with the commit at which it branched from BASE. First
    come the guards that it breaks, the lines that it makes untrue and the decisions on its files.
    The Markdown fits a pull request comment, and leaves out withheld notes.

    \b
    Examples:
      pensieve diff main                 this branch, with uncommitted edits
      pensieve diff HEAD                 only the uncommitted edits
      pensieve diff origin/main topic --format markdown
    """
    from pensieve_docs.changes import compare
    from pensieve_docs.changes.diff import Diff

    diff = Diff(compare(options.project(), base, head))
    for notice in diff.notices:
        console.notice(notice)
    as_text = diff.as_markdown if options.chosen_format() == "markdown" else diff.as_text
    console.result(diff.as_json(), as_text)


@click.command()
@click.argument("base")
@click.option(
    "--out",
    type=options.FOLDER,
    help="A new or empty folder, or an earlier build's. [default: .pensieve/.state/preview]",
)
@options.formats()
def preview_command(base: str, out: Path | None) -> None:
    """Build the site with a page of a branch's changes.

    Compares the work tree with the commit at which it branched from BASE. The preview builds even
    when the doctor fails, and shows why.

    \b
    Examples:
      pensieve preview main
      pensieve preview origin/main --out preview
    """
    from mkdocs_pensieve.changes import Preview, build_preview
    from pensieve_docs.changes import compare

    comparison = compare(options.project(), base)
    console.show(Preview(comparison, build_preview(comparison, out)))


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
def ci_command(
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
    from pensieve_docs.tools.admin.ci import write_pipeline

    outcome = write_pipeline(
        options.project(),
        service,
        source=source,
        branch=branch,
        publish=publish,
        force=force,
        dry_run=dry_run,
    )
    console.show(outcome)
