from pathlib import Path

import click

from pensieve_docs.cli import options, output
from pensieve_docs.doctor import FAIL_ON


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
def command(out: Path | None, fail_on: str | None, back_to: str | None) -> None:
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
    output.result(built.as_json() if output.wants_json() else {}, built.as_text())
    if built.failures:
        raise click.exceptions.Exit(output.FINDINGS)
