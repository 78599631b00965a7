"""The commands that set a project up: init, include, sync-instructions, migrate and upgrade."""

import os
import subprocess
import sys
from pathlib import Path

import click

from pensieve_docs.cli import console, options, report_paths
from pensieve_docs.corpus import Corpus, Project
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text.escape import terminal_line

# How an older release tells the one that it has just installed what it was.
_PREVIOUS_VERSION = "PENSIEVE_UPGRADED_FROM"


@click.command()
@click.option("--minimal", is_flag=True, help="Write no seeds, noxfile.py or mkdocs.yml.")
@click.option("--no-instructions", is_flag=True, help="Leave CLAUDE.md and AGENTS.md alone.")
@options.dry_run
@options.formats()
def init_command(minimal: bool, no_instructions: bool, dry_run: bool) -> None:
    """Set up .pensieve/ in this project.

    It adds what is missing and replaces none of your files, so it is safe to run again.

    \b
    Examples:
      pensieve init
      pensieve init --minimal
      pensieve init --no-instructions --dry-run
    """
    from pensieve_docs.tools import init

    project = options.project()
    is_named = click.get_current_context().find_root().params.get("root") is not None
    if not is_named and project.root != Path.cwd().resolve():
        console.notice(
            f"The project's root is {project.root}, and the paths below start there. "
            "For this folder alone, run `pensieve -C . init`."
        )
    console.show(
        init.run(project, instructions=not no_instructions, minimal=minimal, dry_run=dry_run)
    )


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Include all that is found.")
@click.option("--remove", is_flag=True, help="Stop including each PATH. Its files stay.")
@click.option("--layer", type=click.Choice(list(SCHEMA.layers)), help="The documents' layer.")
@click.option("--name", help="The part of their keys that follows the layer.")
@click.option("--exclude", metavar="GLOB", multiple=True, help="Leave these out. May be repeated.")
@click.option("--publish/--no-publish", default=None, help="Whether they may leave this machine.")
@options.dry_run
@options.formats()
def include_command(
    paths: tuple[str, ...],
    everything: bool,
    remove: bool,
    layer: str | None,
    name: str | None,
    exclude: tuple[str, ...],
    publish: bool | None,
    dry_run: bool,
) -> None:
    """Read documents that you already have, where they lie.

    Decision records, a vault, agents' memories and rules, or any Markdown become notes, and not a
    byte of them changes. With no PATH, it lists what it finds. A vault or plain Markdown shows in
    `serve`, and is published only with --publish.

    \b
    Examples:
      pensieve include
      pensieve include docs/adr
      pensieve include docs --publish
      pensieve include --remove docs/adr
    """
    from pensieve_docs.tools.admin import include

    choices = include.Choices(layer, name, list(exclude) or None, publish)
    if everything and (paths or remove):
        raise click.UsageError("--all takes no PATH, and does not go with --remove.")
    if remove and (choices.given() or not paths):
        raise click.UsageError("--remove takes a PATH, and no settings.")
    if choices.given() and not (paths or everything):
        raise click.UsageError("Name the PATH that these settings are for.")

    project = options.project()
    from_root = [_from_root(project, path) for path in paths]
    if remove:
        console.show(include.remove(project, from_root, dry_run=dry_run))
    elif paths or everything:
        console.show(include.add(project, from_root or None, choices, dry_run=dry_run))
    else:
        console.show(include.survey(Corpus.load(project)))


def _from_root(project: Project, typed: str) -> str:
    """Return a path from the root, whether it was typed from there or from the current folder."""
    if Path(typed).is_absolute():
        return project.relative(Path(typed).resolve())
    if Path.cwd().is_relative_to(project.root) and os.path.lexists(typed):
        return project.relative(Path.cwd() / typed)
    return typed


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
def sync_instructions_command(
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
        console.show(outcome)
        return
    verdict = "The routes are up to date."
    if out_of_date := outcome.result.out_of_date:
        verdict = f"Out of date: {', '.join(out_of_date)}. Run it again without --check."
    console.result(outcome.result.as_json(), terminal_line(verdict))
    if out_of_date:
        raise click.exceptions.Exit(console.FINDINGS)


@click.command()
@click.option("--from-home", is_flag=True, help="Also copy the notes in ~/.claude/pensieve.")
@click.option("--root", type=options.FOLDER, help="The notes' folder, if not .pensieve/.")
@click.option("--state-dir", type=options.FOLDER, help="The state folder, if not .state/ in it.")
@click.option("--report", type=options.FILE, help="Where the Markdown report goes.")
@click.option("--summary-json", type=options.FILE, help="Where the JSON summary goes.")
@click.option("--backup-dir", type=options.FOLDER, help="Where backups go, if not in .state/.")
@options.dry_run
@options.formats()
def migrate_command(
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
    from pensieve_docs.tools import migrate

    project = options.project(root, state_dir)
    report_paths.require_replaceable(project, report, summary_json, backup_dir)
    outcome = migrate.run(
        project,
        from_home=from_home,
        backup_folder=backup_dir,
        report_file=report,
        summary_file=summary_json,
        dry_run=dry_run,
    )
    console.show(outcome)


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
def upgrade_command(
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
    from pensieve_docs.system import origin
    from pensieve_docs.tools import upgrade
    from pensieve_docs.tools.shared.reports import ReportFiles

    project, version = options.project(), upgrade.current_version()
    report_paths.require_replaceable(project, report, summary_json)
    previous = os.environ.get(_PREVIOUS_VERSION, version)
    if not no_update:
        upgrade.seed_keys(Corpus.load(project), reset)  # A typing slip must not cost an update.
        update = upgrade.update(origin.installed(), dry_run=dry_run)
        console.notice(update.message)
        if update.installed:
            arguments = [f"--reset-seed={key}" for key in reset]
            if report:
                arguments.append(f"--report={report}")
            if summary_json:
                arguments.append(f"--summary-json={summary_json}")
            raise click.exceptions.Exit(_continue_in_new_code(project, previous, arguments))
    files = ReportFiles("upgrade", report, summary_json)
    hooks = install.refreshed
    console.show(upgrade.refresh(project, previous, reset, files, also=hooks, dry_run=dry_run))


def _continue_in_new_code(project: Project, previous: str, arguments: list[str]) -> int:
    # -P keeps a module in the current folder from standing in for one of ours.
    ours = [sys.executable, "-P", "-m", "pensieve_docs", "-C", str(project.root), "upgrade"]
    command = [*ours, "--no-update", f"--format={options.chosen_format()}", *arguments]
    return subprocess.run(command, env=os.environ | {_PREVIOUS_VERSION: previous}).returncode
