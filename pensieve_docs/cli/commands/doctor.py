"""The `doctor` command, with its report formats and files."""

import importlib
import os
from pathlib import Path

import click
import msgspec

from pensieve_docs.cli import console, options, report_paths
from pensieve_docs.doctor import FAIL_ON, Report, rules
from pensieve_docs.doctor.formats import text
from pensieve_docs.doctor.state_files import GRAPH, REPORT, SUMMARY, StateFile
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools import doctor


def _default_format() -> str:
    return "github" if os.environ.get("GITHUB_ACTIONS") == "true" else "text"


@click.command()
@options.formats("markdown", "github", "sarif", "gitlab", default=_default_format)
@click.option(
    "--fail-on",
    type=click.Choice(list(FAIL_ON), case_sensitive=False),
    default="must-fix",
    show_default=True,
    help="The lowest severity that fails the run, with exit code 3.",
)
@click.option("--fix", is_flag=True, help="First repair what is mechanical.")
@click.option(
    "--included", is_flag=True, help="With --fix: also moved paths in included documents."
)
@click.option("--write-baseline", is_flag=True, help="Accept today's findings in baseline.json.")
@options.dry_run
@console.verbose_option
@click.option("--explain", "code", metavar="CODE", help="Describe one rule, and check nothing.")
@click.option("--strict", is_flag=True, expose_value=False, help="Fail on MUST_FIX: the default.")
@click.option("--root", type=options.FOLDER, help="The notes' folder, if not .pensieve/.")
@click.option("--state-dir", type=options.FOLDER, help="The state folder, if not .state/ in it.")
@click.option("--report", "report_file", type=options.FILE, help="Where the Markdown report goes.")
@click.option("--summary-json", type=options.FILE, help="Where the JSON summary goes.")
@click.option("--graph-output", type=options.FILE, help="Where the Mermaid graph goes.")
@click.option(
    "--skip-maintain-state",
    is_flag=True,
    expose_value=False,
    help="Accepted for older scripts. A check never changes state.md.",
)
def doctor_command(
    fail_on: str,
    fix: bool,
    included: bool,
    write_baseline: bool,
    dry_run: bool,
    code: str | None,
    root: Path | None,
    state_dir: Path | None,
    report_file: Path | None,
    summary_json: Path | None,
    graph_output: Path | None,
) -> None:
    """Check the notes, and say what to fix.

    \b
    Examples:
      pensieve doctor --fail-on should-fix
      pensieve doctor --fix --dry-run
      pensieve doctor --fix --included
      pensieve doctor --write-baseline
      pensieve doctor --explain GRAPH-002
    """
    if code:
        code, rule = rules.find_rule(code)
        console.result({"code": code} | msgspec.to_builtins(rule), rules.explanation(code, rule))
        return
    if included and not fix:
        raise click.UsageError("--included goes with --fix. Included documents are always checked.")
    project = options.project(root, state_dir)
    report_paths.require_replaceable(project, report_file, summary_json, graph_output)
    checkup = doctor.run(
        project, fix=fix, included=included, write_baseline=write_baseline, dry_run=dry_run
    )
    if not dry_run:
        _save(checkup.report, {REPORT: report_file, SUMMARY: summary_json, GRAPH: graph_output})
    _print(checkup)
    if checkup.report.failures(fail_on):
        raise click.exceptions.Exit(console.FINDINGS)


def _print(checkup: doctor.Checkup) -> None:
    chosen = options.chosen_format()
    if checkup.written:
        console.announce(checkup.written)
    if chosen == "json":
        console.result(checkup.as_json(), "")
        return
    if checkup.written:
        # Another format's stdout is read by a program.
        click.echo(console.styled(checkup.written), err=chosen != "text")
    if chosen == "text":
        console.result(None, text.render(checkup.report, fold=not options.is_verbose()))
        return
    renderer = importlib.import_module(f"pensieve_docs.doctor.formats.{chosen}")
    console.result(None, renderer.render(checkup.report))
    if chosen == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        with Path(summary).open("ab") as file:
            file.write(renderer.step_summary(checkup.report))


def _save(report: Report, files: dict[StateFile, Path | None]) -> None:
    for file, destination in files.items():
        if destination:
            file.write(report, destination)
    try:
        for file, destination in files.items():
            if not destination and report.corpus.exists:
                file.write(report)
    except (OSError, PensieveError) as error:  # A read-only checkout can still be judged.
        console.notice(f"The report files were not saved: {error}")
