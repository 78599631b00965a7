"""The pair of comments that marks our block in someone else's Markdown file."""

import re
from typing import NamedTuple

from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import Markers

_FENCE = re.compile(r" {0,3}(`{3,}(?!.*`)|~{3,})(.*)")


class MarkedLines(NamedTuple):
    """The lines of the start marker and of the end marker."""

    start: int
    end: int

    def inside(self, text: str) -> str:
        return "\n".join(text.split("\n")[self.start : self.end - 1])


def find_markers(text: str, markers: Markers, path: str) -> MarkedLines | None:
    """None if there are no markers. Raises `PensieveError` if they are malformed."""
    lines = text.split("\n")
    quoted = _fenced_lines(lines)
    found = [
        (number, marker)
        for number, line in enumerate(lines, 1)
        for marker in (markers.start, markers.end)
        if number not in quoted and marker in line and f"`{marker}`" not in line
    ]
    if not found:
        return None
    expected = [markers.start, markers.end]
    if [lines[number - 1].strip() for number, _ in found] == expected:
        return MarkedLines(found[0][0], found[1][0])
    raise PensieveError(
        "The markers are malformed.",
        f"Keep one `{markers.start}` and, below it, one `{markers.end}`, each alone on its line.",
        path=path,
        line=found[-1][0],
    )


def _fenced_lines(lines: list[str]) -> set[int]:
    """Only closed fences count: an unclosed one must not hide a block that we wrote below it."""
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
