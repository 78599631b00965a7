import click

from pensieve_docs.cli import options, output
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text.escape import terminal_line


@click.command()
@click.option(
    "--target",
    type=click.Choice(["all", "auto", *SCHEMA.instruction_files], case_sensitive=False),
    help="Which files: `auto` means those that exist.  [default: all; with --check, auto]",
)
@click.option(
    "--file",
    "files",
    metavar="FILE",
    multiple=True,
    help="Use this file instead, named from the project's root. May be repeated.",
)
@click.option("--check", is_flag=True, help="Change nothing; exit with 3 if a file is out of date.")
@click.option("--force", is_flag=True, help="Rewrite a block even if its routes are right.")
@click.option("--memory", is_flag=True, help="Also point Claude Code's memory at the notes.")
@options.dry_run
@options.formats()
def command(
    target: str | None,
    files: tuple[str, ...],
    check: bool,
    force: bool,
    memory: bool,
    dry_run: bool,
) -> None:
    """Update the routes in CLAUDE.md and AGENTS.md.

    Only the text between the two markers changes.

    \b
    Examples:
      pensieve sync-instructions
      pensieve sync-instructions --check
      pensieve sync-instructions --file GEMINI.md
    """
    from pensieve_docs.cli import outcomes
    from pensieve_docs.tools import sync_instructions

    if target and files:
        raise click.UsageError("Give --target or --file, not both.")
    outcome = sync_instructions.run(
        options.project(),
        target or ("auto" if check else "all"),
        files,
        force=force,
        with_memory=memory,
        dry_run=dry_run or check,
    )
    if not check:
        outcomes.show(outcome)
        return
    verdict = "The routes are up to date."
    if out_of_date := outcome.result.out_of_date:
        verdict = f"Out of date: {', '.join(out_of_date)}. Run it again without --check."
    output.result(outcome.result.as_json(), terminal_line(verdict))
    if out_of_date:
        raise click.exceptions.Exit(output.FINDINGS)
