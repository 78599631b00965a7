"""Signs of life during a long build, for a person at a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

_LONG = 500  # Notes or files.


def stage(label: str, notes: int) -> None:
    if _is_wanted(notes):
        click.echo(f"{label} {notes:,} notes", err=True)


@contextmanager
def bar(label: str, length: int) -> Iterator[Callable[[], None]]:
    """Gives a function to call after each of `length` steps."""
    hidden = not _is_wanted(length)
    with click.progressbar(
        length=length, label=label, file=sys.stderr, hidden=hidden, update_min_steps=50
    ) as shown:
        yield lambda: shown.update(1)
        shown.update(length)


def _is_wanted(size: int) -> bool:
    return size >= _LONG and sys.stderr.isatty()
