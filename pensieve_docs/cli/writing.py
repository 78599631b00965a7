"""Printing what a writing tool did."""

from typing import Any

import click

from pensieve_docs.cli import output
from pensieve_docs.doctor.formats.text import describe
from pensieve_docs.escaping import terminal_text
from pensieve_docs.tools.plan import Outcome


def report(outcome: Outcome[Any], data: dict[str, Any], text: str) -> None:
    """Print the tool's own `data` or `text`, with what every write has to say."""
    for notice in outcome.notices:
        output.notice(notice)
    lines = [terminal_text(text)]
    if outcome.caused:
        lines += ["This change causes these findings:", describe(outcome.caused)]
    if outcome.dry_run:
        lines.insert(0, coloured_diff(outcome.diff()))
        output.notice("Dry run: nothing was changed.")
    output.result(outcome.as_json() | data, "\n".join(filter(None, lines)))


def coloured_diff(diff: str) -> str:
    colours = {"+": "green", "-": "red", "@": "cyan"}
    lines = terminal_text(diff.replace("\r\n", "\n")).removesuffix("\n").split("\n") if diff else []
    return "\n".join(click.style(line, fg=colours.get(line[:1])) for line in lines)
