import click

from pensieve_docs import evolve
from pensieve_docs.cli import options, outcomes
from pensieve_docs.evolve import learn_actions


@click.command()
@click.argument("type_", metavar="[TYPE]", required=False)
@click.option("--propose", is_flag=True, help="Write TYPE's usual steps as a draft pipeline.")
@options.dry_run
@options.formats()
def command(type_: str | None, propose: bool, dry_run: bool) -> None:
    """Show what finished tasks of a type have in common.

    \b
    Examples:
      pensieve patterns
      pensieve patterns release --propose
    """
    if not propose:
        outcomes.show(learn_actions.patterns(options.project(), type_))
    elif type_:
        outcomes.show(evolve.propose(type_, project=options.project(), dry_run=dry_run))
    else:
        raise click.UsageError("--propose needs a TYPE.")
