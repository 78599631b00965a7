"""What commands print: the result on stdout, and all else on stderr."""

import json
from collections.abc import Callable

import click

from pensieve_docs.errors import PensieveError
from pensieve_docs.text import credentials
from pensieve_docs.text.escape import terminal_text

REFUSED = 1
FINDINGS = 3

FORMAT = "pensieve.format"  # Where `--format` is kept in click's context.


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
