"""The command line: thin fronts over the library, behind one error boundary."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from pensieve_docs.system import utf8


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    # Left to find them itself, click would expand `*`, `~` and `%NAME%` in users' text on Windows.
    arguments = utf8.start() if arguments is None else arguments
    sys.stdin = sys.stdin or io.TextIOWrapper(io.BytesIO())  # A scheduler may have closed it.
    collect_rarely()
    from pensieve_docs.cli.root import pensieve  # Only now, since `start` may have run us again.

    pensieve.main(arguments, "pensieve", color=False if os.environ.get("NO_COLOR") else None)


def collect_rarely() -> None:
    """Make garbage collection rare: modules and notes stay alive, so it would find nothing."""
    gc.set_threshold(2_000_000)
    atexit.register(gc.freeze)  # Or Python would search them all once more as it ends.
