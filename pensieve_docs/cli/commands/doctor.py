import importlib
import os
from pathlib import Path
from typing import Any

import click
import msgspec

from pensieve_docs.cli import destinations, options, output, verbosity
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.doctor import FAIL_ON, Report, examine, explain
from pensieve_docs.doctor.formats import text
from pensieve_docs.doctor.state_files import GRAPH, REPORT, SUMMARY, StateFile
from pensieve_docs.errors import PensieveError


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
@click.option("--write-baseline", is_flag=True, help="Accept today's findings in baseline.json.")
@options.dry_run
@verbosity.option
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
def command(
    fail_on: str,
    fix: bool,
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
      pensieve doctor --write-baseline
      pensieve doctor --explain GRAPH-002
    """
    if code:
        code, rule = explain.find_rule(code)
        output.result({"code": code} | msgspec.to_builtins(rule), explain.explanation(code, rule))
        return
    project = options.project(root, state_dir)
    destinations.require_replaceable(project, report_file, summary_json, graph_output)
    corpus: Corpus | None = None
    written: dict[str, Any] = {}
    if fix or write_baseline:
        corpus, written = _write(project, fix=fix, write_baseline=write_baseline, dry_run=dry_run)
    report = examine(corpus or Corpus.load(project))
    if not dry_run:
        _save(report, {REPORT: report_file, SUMMARY: summary_json, GRAPH: graph_output})
    _print(report, written)
    if report.failures(fail_on):
        raise click.exceptions.Exit(output.FINDINGS)


def _write(
    project: Project, *, fix: bool, write_baseline: bool, dry_run: bool
) -> tuple[Corpus, dict[str, Any]]:
    """Returns the corpus as it is afterwards, or as it would be after a dry run."""
    from pensieve_docs.cli import outcomes
    from pensieve_docs.tools.apply import apply
    from pensieve_docs.tools.doctor import plan

    name = " ".join(["doctor", *["--fix"] * fix, *["--write-baseline"] * write_baseline])
    outcome = apply(
        project, name, lambda c: plan(c, fix=fix, write_baseline=write_baseline), dry_run=dry_run
    )
    if not output.wants_json():
        summary = "\n".join(outcome.result) or "Nothing needs a mechanical fix."
        click.echo(
            outcomes.describe_outcome(outcome, summary), err=options.chosen_format() != "text"
        )
    outcomes.announce(outcome)
    pending = {change.path: change.after for change in outcome.changes if dry_run}
    return Corpus.load(project).with_changes(pending), outcome.as_json() | {"done": outcome.result}


def _print(report: Report, written: dict[str, Any]) -> None:
    chosen = options.chosen_format()
    if chosen == "json":
        output.result(written | report.as_json(), "")
        return
    if chosen == "text":
        output.result(None, text.render(report, fold=not options.is_verbose()))
        return
    renderer = importlib.import_module(f"pensieve_docs.doctor.formats.{chosen}")
    click.echo(renderer.render(report))
    if chosen == "github" and (summary := os.environ.get("GITHUB_STEP_SUMMARY")):
        with Path(summary).open("ab") as file:
            file.write(renderer.step_summary(report))


def _save(report: Report, files: dict[StateFile, Path | None]) -> None:
    for file, destination in files.items():
        if destination:
            file.write(report, destination)
    try:
        for file, destination in files.items():
            if not destination and report.corpus.exists:
                file.write(report)
    except (OSError, PensieveError) as error:  # A read-only checkout can still be judged.
        output.notice(f"The report files were not saved: {error}")
