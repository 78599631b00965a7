"""What commands are given in a file, on stdin or as an argument."""

import sys
from typing import IO, NamedTuple

import click

from pensieve_docs.corpus.file_text import decode
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import utf8


class Input(NamedTuple):
    text: str
    name: str  # For messages.


def read(file: IO[bytes] | None, wanted: str, *, quotes_code: bool = False) -> Input:
    """Read a `click.File("rb")`, or stdin for None. At a terminal, say `wanted`: never wait.

    What `quotes_code`, such as a diff, may hold lines in any encoding.
    """
    file = file or sys.stdin.buffer
    if file.isatty():
        raise click.UsageError(wanted)
    name = "<stdin>" if file is sys.stdin.buffer else file.name
    limit = SCHEMA.limits.input_bytes
    if len(data := file.read(limit + 1)) > limit:
        cause = f"The input is larger than the limit of {limit / 2**20:g} MiB."
        raise PensieveError(cause, "Send it in several parts.", path=name)
    return Input(utf8.text_of(data) if quotes_code else decode(data, name), name)


def typed(argument: str) -> str:
    """Return an argument's words. In another encoding they would silently match nothing."""
    try:
        argument.encode()
    except UnicodeError:
        raise PensieveError("The text is not UTF-8.", "Set your terminal to UTF-8.") from None
    return argument
