from pathlib import Path

import click

from pensieve_docs.cli import destinations, options


@click.command()
@click.option("--from-home", is_flag=True, help="Also copy the notes in ~/.claude/pensieve.")
@click.option("--root", type=options.FOLDER, help="The notes' folder, if not .pensieve/.")
@click.option("--state-dir", type=options.FOLDER, help="The state folder, if not .state/ in it.")
@click.option("--report", type=options.FILE, help="Where the Markdown report goes.")
@click.option("--summary-json", type=options.FILE, help="Where the JSON summary goes.")
@click.option("--backup-dir", type=options.FOLDER, help="Where backups go, if not in .state/.")
@options.dry_run
@options.formats()
def command(
    from_home: bool,
    root: Path | None,
    state_dir: Path | None,
    report: Path | None,
    summary_json: Path | None,
    backup_dir: Path | None,
    dry_run: bool,
) -> None:
    """Bring an older folder into today's layout.

    It moves notes out of legacy folders, adds missing frontmatter, folders and seeds, and points
    pipelines at our commands. Whatever it changes or removes is backed up first.

    \b
    Examples:
      pensieve migrate --dry-run
      pensieve migrate
    """
    from pensieve_docs.cli import outcomes
    from pensieve_docs.tools import migrate

    project = options.project(root, state_dir)
    destinations.require_replaceable(project, report, summary_json, backup_dir)
    outcome = migrate.run(
        project,
        from_home=from_home,
        backup_folder=backup_dir,
        report_file=report,
        summary_file=summary_json,
        dry_run=dry_run,
    )
    outcomes.show(outcome)
