"""Regular expressions over lines. RE2 takes linear time, whatever a cloned note asks of it."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import re2

from pensieve_docs.guards.guard import GuardError


@cache
def compiled(pattern: str) -> Any:
    """May raise `GuardError`."""
    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    options.never_nl = True  # With `(?m)`, one search of a file is a search of each line.
    try:
        return re2.compile(b"(?m)" + pattern.encode(errors="replace"), options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace").replace("(?m)", "")
        raise GuardError(
            f"`{pattern}` is not a regular expression that RE2 accepts: {reason}.",
            "Correct it. RE2 has no look-around or back-reference; `except` leaves files out.",
        ) from None


def matching_lines(pattern: str, text: str) -> Iterator[int]:
    """The number of each line that holds a match."""
    expression = compiled(pattern)
    data = text.encode(errors="replace")  # Given text, re2 would encode it again for each search.
    line_start, number = 0, 1
    while line_start < len(data) and (match := expression.search(data, line_start)):
        if match.start() == len(data) and data.endswith(b"\n"):
            return  # No line starts after the last line end.
        number += data.count(b"\n", line_start, match.start())
        yield number
        line_end = data.find(b"\n", match.start())
        if line_end < 0:
            return
        line_start, number = line_end + 1, number + 1
