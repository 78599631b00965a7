"""Regular expressions over lines. RE2 takes linear time, whatever a cloned note asks of it."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import re2

from pensieve_docs.guards.guard import GuardError

_BEYOND_ASCII = re.compile(r"(?ai)[^\0-\x7f]|\\p|\\x\{0*[\da-f]{3}|\\x\{?0*[89a-f][\da-f]")


def require_valid(pattern: str) -> None:
    """Raise `GuardError` unless some line could match."""
    _compiled(pattern)
    # A line is matched without its end, be that LF or CRLF. RE2 folds a pattern that needs an LF
    # into the same empty program as a bare LF.
    with suppress(re2.error):  # The swap may turn a range such as `[\f-\r]` around.
        if _program(pattern.replace(r"\r", r"\n")).programsize == _program(r"\n").programsize:
            raise GuardError(
                f"`{pattern}` needs a line end, and a guard sees one line at a time without it.",
                "Match within one line, using `^` and `$`. `forbid_code` can span lines.",
            )


def needs_unicode(pattern: str) -> bool:
    """Tell whether the pattern names characters that each encoding spells in its own way."""
    return bool(_BEYOND_ASCII.search(pattern))


def _compiled(pattern: str) -> Any:
    try:
        return _program(pattern)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace").replace("(?m)", "")
        remedy = "Correct it. RE2 has no look-around or back-reference; `except` leaves files out."
        if reason.endswith(r"\u"):
            remedy = r"Write `\u4e00` as `\x{4e00}`. Any Chinese character is `\p{Han}`."
        cause = f"`{pattern}` is not a regular expression that RE2 accepts: {reason}."
        raise GuardError(cause, remedy) from None


@cache
def _program(pattern: str) -> Any:
    options = re2.Options()
    options.log_errors = False
    options.never_capture = True
    options.never_nl = True  # With `(?m)`, one search of a file is a search of each line.
    return re2.compile(b"(?m)" + pattern.encode(errors="replace"), options)


def matching_lines(pattern: str, text: str) -> Iterator[int]:
    """Yield the number of each line that holds a match."""
    expression = _compiled(pattern)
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
