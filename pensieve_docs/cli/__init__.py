"""The command line: thin fronts over the library, behind one error boundary."""

import gc
import io
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

from pensieve_docs.cli.root import pensieve


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    # Notes are UTF-8 whatever the locale, and so is what we say about them.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # A corpus is many small objects that all stay alive, so frequent collection finds nothing.
    gc.set_threshold(200_000)
    pensieve.main(arguments, "pensieve", color=False if os.environ.get("NO_COLOR") else None)
