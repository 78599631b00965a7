"""Printing a tool's reply."""

import click

from pensieve_docs.cli import output
from pensieve_docs.text.escape import terminal_text
from pensieve_docs.tools.replies import Reply, notices_of

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def show(reply: Reply) -> None:
    """Print the reply on stdout in the chosen format, and its notices on stderr."""
    announce(reply)
    if output.wants_json():
        output.result(reply.as_json(), "")
    else:
        output.result(None, styled(reply))


def announce(reply: Reply) -> None:
    for notice in notices_of(reply):
        output.notice(notice)
    if getattr(reply, "dry_run", False):
        output.notice("Dry run: nothing was changed.")


def styled(reply: Reply) -> str:
    """The reply's text for a terminal, with its diff in colour if it has one."""
    text = reply.as_text()
    diff = getattr(reply, "shown_diff", "").removesuffix("\n")
    if not diff:
        return terminal_text(text)
    above, _, below = text.partition(diff)
    return terminal_text(above) + coloured_diff(diff) + terminal_text(below)


def coloured_diff(diff: str) -> str:
    if not diff:
        return ""
    plain = diff.replace("\r\n", "\n").removesuffix("\n").removesuffix("\r")
    lines = terminal_text(plain).split("\n")
    return "\n".join(click.style(line, fg=_DIFF_COLOURS.get(line[:1])) for line in lines)
