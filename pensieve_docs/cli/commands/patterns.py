import click
import msgspec

from pensieve_docs import evolve, store
from pensieve_docs.cli import options, output
from pensieve_docs.evolve import display
from pensieve_docs.text.escape import terminal_text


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
    project = options.project()
    for notice in store.left_behind(project):
        output.notice(notice)
    found = evolve.patterns(type_, project=project)
    if not propose:
        output.result(msgspec.to_builtins(found), terminal_text(display.patterns(found)))
        return
    if not type_:
        raise click.UsageError("--propose needs a TYPE.")

    from pensieve_docs.cli import outcomes

    outcome = evolve.propose(type_, project=project, dry_run=dry_run)
    keys = " ".join(each.key for each in outcome.result.written)
    said = f"{outcome.result.as_text()}\nReview both, then run: pensieve refine promote {keys}"
    outcomes.report(outcome, msgspec.to_builtins(found) | outcome.result.as_json(), said)
