"""Printing what a writing tool did."""

from typing import Any

import click

from pensieve_docs.cli import output
from pensieve_docs.doctor.formats.text import describe
from pensieve_docs.text.escape import terminal_text
from pensieve_docs.tools.plan import Outcome


def report(outcome: Outcome[Any], data: dict[str, Any], text: str) -> None:
    """Print the tool's own `data` or `text`, with what every write has to say."""
    announce(outcome)
    output.result(outcome.as_json() | data, lambda: describe_outcome(outcome, text))


def announce(outcome: Outcome[Any]) -> None:
    for notice in outcome.notices:
        output.notice(notice)
    if outcome.dry_run:
        output.notice("Dry run: nothing was changed.")


def describe_outcome(outcome: Outcome[Any], text: str) -> str:
    parts = [coloured_diff(outcome.diff()) if outcome.dry_run else "", terminal_text(text)]
    if outcome.caused:
        parts += ["This change causes these findings:", describe(outcome.caused)]
    return "\n".join(filter(None, parts))


def coloured_diff(diff: str) -> str:
    colours = {"+": "green", "-": "red", "@": "cyan"}
    lines = terminal_text(diff.replace("\r\n", "\n")).removesuffix("\n").split("\n") if diff else []
    return "\n".join(click.style(line, fg=colours.get(line[:1])) for line in lines)
