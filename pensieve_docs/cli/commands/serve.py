import click

from pensieve_docs.cli import options, output
from pensieve_docs.doctor import FAIL_ON
from pensieve_docs.doctor.formats import text
from pensieve_docs.errors import PensieveError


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
def command(host: str, port: int, fail_on: str | None) -> None:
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
            output.error(outcome)
            return
        if outcome.failures:
            click.echo(text.describe(outcome.failures), err=True)
        click.echo(text.verdict(outcome.report), err=True)
        output.notice(f"Serving on {address} (Ctrl+C stops it).")

    serve_site(options.project(), host=host, port=port, fail_on=fail_on, on_built=tell)
