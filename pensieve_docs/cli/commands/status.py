import click

from pensieve_docs.cli import options
from pensieve_docs.corpus import Corpus


@click.command()
@options.formats()
def command() -> None:
    """Show the state of the notes at a glance.

    Findings never fail it: the gate is `pensieve doctor`.

    \b
    Examples:
      pensieve status
      pensieve status --format json
    """
    from pensieve_docs.cli import outcomes
    from pensieve_docs.tools.status import status

    outcomes.show(status(Corpus.load(options.project())))
