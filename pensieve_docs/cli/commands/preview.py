from pathlib import Path

import click

from pensieve_docs.cli import options


@click.command()
@click.argument("base")
@click.option(
    "--out",
    type=options.FOLDER,
    help="A new or empty folder, or an earlier build's. [default: .pensieve/.state/preview]",
)
@options.formats()
def command(base: str, out: Path | None) -> None:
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
    from pensieve_docs.cli import outcomes

    comparison = compare(options.project(), base)
    outcomes.show(Preview(comparison, build_preview(comparison, out)))
