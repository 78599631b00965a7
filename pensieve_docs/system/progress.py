"""Signs of life during a long run, for a person at a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LONG = 500  # Notes or files: about a second's work.
_STEPS_BETWEEN_REDRAWS = 50


def stage(label: str, notes: int) -> None:
    """Announce a stage of a run, if there are many notes and a person is watching."""
    if _is_wanted(notes):
        print(f"{label} {notes:,} notes", file=sys.stderr)


@contextmanager
def bar(label: str, length: int) -> Iterator[Callable[[], None]]:
    """Show a progress bar, and yield a function to call after each of `length` steps."""
    if not _is_wanted(length):
        yield lambda: None
        return
    import click

    with click.progressbar(
        length=length, label=label, file=sys.stderr, update_min_steps=_STEPS_BETWEEN_REDRAWS
    ) as shown:
        yield lambda: shown.update(1)
        shown.update(length)


def _is_wanted(size: int) -> bool:
    return size >= _LONG and sys.stderr is not None and sys.stderr.isatty()
