"""The pair of comments that marks our block in someone else's Markdown file."""

import re
from typing import NamedTuple

from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import Markers

_FENCE = re.compile(r" *(`{3,}(?!.*`)|~{3,})(.*)")
# A line of `=======` alone is no sign: it also underlines a heading.
_CONFLICT = re.compile(r"^(?:<{7}|>{7}|\|{7})(?: |$)", re.MULTILINE)


class MarkedLines(NamedTuple):
    """The lines of the start marker and of the end marker."""

    start: int
    end: int

    def inside(self, text: str) -> str:
        return "\n".join(text.split("\n")[self.start : self.end - 1])


def find_markers(text: str, markers: Markers, path: str) -> MarkedLines | None:
    """Find the pair of markers, if any. Raise `PensieveError` if they are malformed."""
    lines = text.split("\n")
    fenced = fenced_lines(lines)
    found = []
    for number, line in enumerate(lines, 1):
        for marker in (markers.start, markers.end):
            is_quoted = number in fenced or f"`{marker}`" in line
            if marker in line and not is_quoted:
                found.append(number)
    if not found:
        return None
    if [lines[number - 1].strip() for number in found] == [markers.start, markers.end]:
        return MarkedLines(*found)
    remedy = (
        f"Keep one `{markers.start}` and, below it, one `{markers.end}`, each alone on its line."
    )
    if conflict_line(text):
        remedy = f"Resolve the merge conflict in this file. {remedy}"
    raise PensieveError("The markers are malformed.", remedy, path=path, line=found[-1])


def conflict_line(text: str) -> int | None:
    """Return the line of the first mark that an unresolved merge left in `text`."""
    mark = _CONFLICT.search(text)
    return text.count("\n", 0, mark.start()) + 1 if mark else None


def fenced_lines(lines: list[str]) -> set[int]:
    """Return the numbers of the lines in code fences.

    Only closed fences count: an unclosed one must not hide a block that we wrote below it.
    """
    fenced: set[int] = set()
    fence, opened = "", 0
    for number, line in enumerate(lines, 1):
        if not (match := _FENCE.match(line)):
            continue
        if not fence:
            fence, opened = match[1], number
        elif match[1].startswith(fence) and not match[2].strip():
            fenced.update(range(opened, number))
            fence = ""
    return fenced
