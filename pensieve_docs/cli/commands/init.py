from pathlib import Path

import click

from pensieve_docs.cli import options, output


@click.command()
@click.option("--no-instructions", is_flag=True, help="Leave CLAUDE.md and AGENTS.md alone.")
@options.dry_run
@options.formats()
def command(no_instructions: bool, dry_run: bool) -> None:
    """Set up .pensieve/ in this project.

    It adds what is missing and replaces none of your files, so it is safe to run again.

    \b
    Examples:
      pensieve init
      pensieve init --no-instructions --dry-run
    """
    from pensieve_docs.cli import outcomes
    from pensieve_docs.tools import init

    project = options.project()
    is_named = click.get_current_context().find_root().params.get("root") is not None
    if not is_named and project.root != Path.cwd().resolve():
        output.notice(
            f"The project's root is {project.root}, and the paths below start there. "
            "For this folder alone, run `pensieve -C . init`."
        )
    outcomes.show(init.run(project, instructions=not no_instructions, dry_run=dry_run))
