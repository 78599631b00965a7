import os
import subprocess
import sys
from pathlib import Path

import click

from pensieve_docs.cli import destinations, options, output
from pensieve_docs.corpus import Corpus, Project

# How an older release tells the one that it has just installed what it was.
_PREVIOUS_VERSION = "PENSIEVE_UPGRADED_FROM"


@click.command()
@click.option(
    "--reset-seed",
    "reset",
    metavar="KEY",
    multiple=True,
    help="Replace this seed with ours, even if it was edited. May be repeated.",
)
@click.option("--no-update", is_flag=True, help="Only refresh the files; keep this version.")
@click.option("--report", type=options.FILE, help="Where the Markdown report goes.")
@click.option("--summary-json", type=options.FILE, help="Where the JSON summary goes.")
@options.dry_run
@options.formats()
def command(
    reset: tuple[str, ...],
    no_update: bool,
    report: Path | None,
    summary_json: Path | None,
    dry_run: bool,
) -> None:
    """Update Pensieve Docs, then the unedited seeds.

    It updates from the git URL or checkout that it was installed from, by fast-forward only. Edited
    seeds and generated files are kept, and their differences shown.

    \b
    Examples:
      pensieve upgrade
      pensieve upgrade --no-update --reset-seed pipelines/run-when-committing
    """
    from pensieve_docs.agents import install
    from pensieve_docs.cli import outcomes
    from pensieve_docs.system import origin
    from pensieve_docs.tools import upgrade
    from pensieve_docs.tools.reports import ReportFiles

    project, version = options.project(), upgrade.current_version()
    destinations.require_replaceable(project, report, summary_json)
    previous = os.environ.get(_PREVIOUS_VERSION, version)
    if not no_update:
        upgrade.seed_keys(Corpus.load(project), reset)  # A typing slip must not cost an update.
        update = upgrade.update(origin.installed(), dry_run=dry_run)
        output.notice(update.message)
        if update.installed:
            arguments = [f"--reset-seed={key}" for key in reset]
            if report:
                arguments.append(f"--report={report}")
            if summary_json:
                arguments.append(f"--summary-json={summary_json}")
            raise click.exceptions.Exit(_continue_in_new_code(project, previous, arguments))
    files = ReportFiles("upgrade", report, summary_json)
    hooks = install.refreshed
    outcomes.show(upgrade.refresh(project, previous, reset, files, also=hooks, dry_run=dry_run))


def _continue_in_new_code(project: Project, previous: str, arguments: list[str]) -> int:
    # -P keeps a module in the current folder from standing in for one of ours.
    ours = [sys.executable, "-P", "-m", "pensieve_docs", "-C", str(project.root), "upgrade"]
    command = [*ours, "--no-update", f"--format={options.chosen_format()}", *arguments]
    return subprocess.run(command, env=os.environ | {_PREVIOUS_VERSION: previous}).returncode
