from pathlib import Path

import click

from pensieve_docs.cli import options, output
from pensieve_docs.corpus import Corpus
from pensieve_docs.doctor import Report, examine, state_files
from pensieve_docs.doctor.formats import markdown, text
from pensieve_docs.doctor.state_files import StateFile
from pensieve_docs.errors import PensieveError


@click.command()
@options.formats("markdown")
@options.fail_on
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
    root: Path | None,
    state_dir: Path | None,
    report_file: Path | None,
    summary_json: Path | None,
    graph_output: Path | None,
) -> None:
    """Check the notes, and say what to fix."""
    report = examine(Corpus.load(options.project(root, state_dir)))
    _save(
        report,
        {
            state_files.REPORT: report_file,
            state_files.SUMMARY: summary_json,
            state_files.GRAPH: graph_output,
        },
    )
    render = markdown.render if options.chosen_format() == "markdown" else text.render
    output.result(report.as_json(), lambda: render(report))
    if report.failures(fail_on):
        raise click.exceptions.Exit(output.FINDINGS)


def _save(report: Report, destinations: dict[StateFile, Path | None]) -> None:
    for file, destination in destinations.items():
        if destination:
            file.write(report, destination)
    try:
        for file, destination in destinations.items():
            if not destination and report.corpus.exists:
                file.write(report)
    except (OSError, PensieveError) as error:  # A read-only checkout can still be judged.
        output.notice(f"The report files were not saved: {error}")
