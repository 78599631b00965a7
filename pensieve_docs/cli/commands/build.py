from pathlib import Path

import click

from pensieve_docs.cli import options, output
from pensieve_docs.doctor import FAIL_ON
from pensieve_docs.doctor.formats import text
from pensieve_docs.text.escape import terminal_text


@click.command()
@click.option("--out", type=options.FOLDER, help="A new or empty folder, or an earlier build's.")
@click.option(
    "--fail-on",
    type=click.Choice(list(FAIL_ON), case_sensitive=False),
    help="The lowest severity that fails the build. [default: mkdocs.yml's, else must-fix]",
)
@options.formats()
def command(out: Path | None, fail_on: str | None) -> None:
    """Build the site. Only the pages that changed are written.

    It uses mkdocs.yml if that enables the pensieve plugin. Otherwise it needs no configuration,
    and writes to .pensieve/.state/site/.

    \b
    Examples:
      pensieve build
      pensieve build --out public --fail-on never
    """
    from mkdocs_pensieve.runner import build_site

    built = build_site(options.project(), out, fail_on=fail_on)
    if built.failures:
        advice = (
            "The site was not built. Fix these findings, accept all but credentials with "
            "`pensieve doctor --write-baseline`, or pass `--fail-on never`."
        )
        lines = text.describe(built.failures), text.verdict(built.report), advice
    else:
        done = f"Built {built.pages:,} pages in {built.out} ({built.written:,} written)."
        lines = "", text.verdict(built.report), terminal_text(done)
    facts = {"built": not built.failures, "out": built.out, "pages": built.pages}
    report = built.report.as_json() if output.wants_json() else {}
    output.result(facts | {"written": built.written} | report, "\n".join(filter(None, lines)))
    if built.failures:
        raise click.exceptions.Exit(output.FINDINGS)
