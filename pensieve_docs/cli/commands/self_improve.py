"""The `self-improve` and `rule` commands."""

from typing import Any

import click

from pensieve_docs.cli import console, inputs, options
from pensieve_docs.corpus import Corpus
from pensieve_docs.schema import SCHEMA


@click.command()
@click.argument("names", nargs=-1, metavar="[FILE | MEMORY...]")
@click.option("--type", metavar="LAYER", help=f"One of {', '.join(SCHEMA.layers)}.")
@click.option("--signal", "signals", multiple=True, help="In place of --type: a signal that holds.")
@click.option("--title", help="The conclusion, in one line.")
@click.option("--body", help="The text, in Markdown.")
@click.option("--description", help="When to run a pipeline.")
@click.option("--name", help="The file's name, in place of one made from the title.")
@click.option("--tag", "--tags", "tags", multiple=True, help="A tag, or several with commas.")
@click.option("--alias", "aliases", multiple=True, help="Other words that it should be found by.")
@click.option(
    "--guard",
    "guards",
    multiple=True,
    metavar="JSON",
    help='A rule for the code, such as {"forbid": "^tokio", "in": "Cargo.toml"}.',
)
@click.option("--source", "sources", multiple=True, metavar="PATH", help="Code that it is about.")
@click.option("--based-on", multiple=True, metavar="KEY", help="A note that it rests on.")
@click.option("--leads-to", multiple=True, metavar="KEY", help="A note that follows from it.")
@click.option("--related", multiple=True, metavar="KEY", help="A note to read with it.")
@click.option("--update", metavar="KEY", help="Change this note instead of creating one.")
@click.option("--append", metavar="TEXT", help="With --update: add this at the end.")
@click.option("--expect", metavar="REVISION", help="With --update: refuse if it has changed since.")
@click.option(
    "--again", is_flag=True, default=None, help="Capture a note anew that was merged or deleted."
)
@click.option("--long-term", is_flag=True, help="Write an active note, skipping the review.")
@click.option(
    "--from-diff",
    is_flag=False,
    flag_value="",
    default=None,
    metavar="[REV]",
    help="Only print the evidence of the staged changes, else the work tree, or since REV.",
)
@click.option(
    "--from-memory",
    is_flag=True,
    help="List Claude Code's memories of this project, or capture each MEMORY as a draft.",
)
@options.dry_run
@options.formats()
def self_improve_command(
    names: tuple[str, ...],
    long_term: bool,
    from_diff: str | None,
    from_memory: bool,
    dry_run: bool,
    **given: Any,
) -> None:
    """Capture a note, or update one.

    FILE is JSON (one note, or a list that is one transaction) or Markdown; - is stdin. Flags take
    the place of the same keys in it.

    \b
    Examples:
      pensieve self-improve --type knowledge --title "Tokens last an hour" --body "..."
      pensieve self-improve --update knowledge/auth --append "Refresh tokens last a week."
      pensieve self-improve notes.json
      pensieve self-improve --from-diff main
      pensieve self-improve --from-memory
    """
    from pensieve_docs.tools import self_improve

    given["tags"] = ",".join(given["tags"]) or None
    given["guards"] = [self_improve.load(each, "--guard") for each in given["guards"]] or None
    flags = {key: value for key, value in given.items() if value not in (None, False, ())}
    if from_memory:
        if long_term or from_diff is not None or flags.keys() & {"update", "body"}:
            raise click.UsageError(
                "--from-memory captures new drafts, so it takes no --long-term, --update, --body "
                "or --from-diff."
            )
        _from_memory(names, flags, dry_run)
        return
    if len(names) > 1:
        raise click.UsageError("Give one FILE. For several notes, put a JSON list in it.")
    context = click.get_current_context()
    file = click.File("rb").convert(names[0], None, context) if names else None
    if from_diff is not None:
        if file or flags.keys() - {"type"}:
            raise click.UsageError("--from-diff only prints evidence, so it takes no note.")
        _print_evidence(from_diff, flags.get("type", "knowledge"))
        return
    request: object = {}
    if file or not flags.keys() - {"again"}:
        remedy = "Give a FILE, pipe a note in, or use --type, --title and --body."
        request = self_improve.load(*inputs.read(file, remedy))
    outcome = self_improve.run(
        options.project(), request, long_term=long_term, flags=flags, dry_run=dry_run
    )
    console.show(outcome)


@click.command()
@click.argument("text")
@click.option("--because", metavar="WHY", required=True, help="The reason. A refusal quotes it.")
@click.option("--forbid-command", multiple=True, metavar="COMMAND", help="Refuse this command.")
@click.option("--forbid-edit", multiple=True, metavar="GLOB", help="Refuse edits of these files.")
@click.option(
    "--require-command", multiple=True, metavar="COMMAND", help="What must pass after an edit."
)
@click.option(
    "--before", multiple=True, metavar="COMMAND", help="What has to wait for that, or `finish`."
)
@click.option("--forbid", multiple=True, metavar="REGEX", help="What no line of code may match.")
@click.option(
    "--in", "within", multiple=True, metavar="GLOB", help="The files that it is about; else all."
)
@click.option(
    "--except",
    "excepted",
    multiple=True,
    metavar="COMMAND|GLOB",
    help="A command that --forbid-command allows; without that option, files to leave out.",
)
@click.option("--message", default="", metavar="TEXT", help="What to do instead.")
@click.option("--once", is_flag=True, help="Refuse only the first attempt in a conversation.")
@click.option("--long-term", is_flag=True, help="Write an active note, skipping the review.")
@options.dry_run
@options.formats()
def rule_command(long_term: bool, dry_run: bool, **given: Any) -> None:
    """Keep a correction as a rule for every agent.

    It captures a short decision with guards, and shows what they refuse and match today. Until the
    note is promoted, only an agent's first attempt is refused.

    \b
    Examples:
      pensieve rule "Use pnpm" --because "npm ignores our lock" --forbid-command "npm {i,install}"
      pensieve rule "Run make proto" --because "It overwrites edits" --forbid-edit "**/*.pb.go"
      pensieve rule "Test first" --because "CI is slow" --require-command pytest --before finish
    """
    from pensieve_docs.tools.self_improve import short_rule

    rule = short_rule.ShortRule(**given)
    console.show(short_rule.run(options.project(), rule, long_term=long_term, dry_run=dry_run))


def _from_memory(names: tuple[str, ...], flags: dict[str, object], dry_run: bool) -> None:
    from pensieve_docs.tools.self_improve import from_memory

    if names:
        console.show(from_memory.capture(options.project(), names, flags=flags, dry_run=dry_run))
    elif flags:
        raise click.UsageError("Name the memory to capture. --from-memory alone lists them.")
    else:
        console.show(from_memory.offer(Corpus.load(options.project())))


def _print_evidence(since: str, type_: str) -> None:
    from pensieve_docs.tools import self_improve
    from pensieve_docs.tools.shared import note_names

    if not (layer := note_names.layer_named(type_)):
        raise click.BadParameter(f"use one of {', '.join(SCHEMA.layers)}.", param_hint="--type")
    evidence = self_improve.from_diff(Corpus.load(options.project()), since, layer=layer)
    console.show(evidence)
