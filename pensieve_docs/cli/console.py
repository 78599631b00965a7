"""What commands print: the result on stdout, and notices, errors and the debug log on stderr."""

import json
import logging
from collections.abc import Callable

import click

from pensieve_docs.errors import PensieveError
from pensieve_docs.text import credentials
from pensieve_docs.text.escape import terminal_text
from pensieve_docs.tools.shared.replies import Reply, notices_of

REFUSED = 1
FINDINGS = 3

FORMAT = "pensieve.format"  # Where `--format` is kept in click's context.

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}

VERBOSE = "pensieve.verbose"  # Where the flag is kept in click's context.

_PACKAGES = ("pensieve_docs", "mkdocs_pensieve")


def wants_json() -> bool:
    return click.get_current_context().meta.get(FORMAT) == "json"


def result(data: object, text: str | Callable[[], str]) -> None:
    """Print `data` under `--format json`, else `text`. The text may be styled with click."""
    if wants_json():
        text = json.dumps(data, ensure_ascii=False, indent=2, default=str)
    if rendered := text if isinstance(text, str) else text():
        click.echo(credentials.mask(rendered))  # Notes are masked already, but not files' names.


def notice(message: str) -> None:
    click.echo(terminal_text(credentials.mask(message)), err=True)


def error(problem: PensieveError) -> None:
    click.secho("error: ", fg="red", bold=True, err=True, nl=False)
    notice(str(problem))
    result(problem.as_json(), "")


def show(reply: Reply) -> None:
    """Print the reply on stdout in the chosen format, and its notices on stderr."""
    announce(reply)
    if wants_json():
        result(reply.as_json(), "")
    else:
        result(None, styled(reply))


def announce(reply: Reply) -> None:
    """Print the reply's notices, and say if it was a dry run."""
    for message in notices_of(reply):
        notice(message)
    if getattr(reply, "dry_run", False):
        notice("Dry run: nothing was changed.")


def styled(reply: Reply) -> str:
    """Return the reply's text for a terminal, with its diff in colour if it has one."""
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


class _NoticeHandler(logging.Handler):
    """Prints as every notice is printed: with credentials masked and control characters escaped."""

    def emit(self, record: logging.LogRecord) -> None:
        source = record.name.removeprefix("pensieve_docs.")
        notice(f"{record.relativeCreated:6.0f} ms {source}: {record.getMessage()}")


def _start_logging(context: click.Context, _: click.Parameter, verbose: bool) -> None:
    if not verbose or context.meta.get(VERBOSE):
        return
    context.meta[VERBOSE] = True
    for package in _PACKAGES:
        logger = logging.getLogger(package)
        logger.setLevel(logging.DEBUG)
        logger.addHandler(_NoticeHandler())


verbose_option = click.option(
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=_start_logging,
    help="List every finding, and log what is read, cached and run.",
)
