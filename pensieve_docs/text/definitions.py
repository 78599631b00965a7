"""Fingerprints of a file of code, or of one definition in it, that tell when it has changed.

A definition is known by its indentation, so this works in any language, and quickly enough for a
hook.
"""

import zlib
from collections.abc import Iterable, Sequence

# The line that opens a definition, and its checksum. For a whole file the line is empty.
Fingerprint = tuple[str, int]

_COMMENTS = ("# ", "//", "/*", "* ", "*/", "-- ", ";;")
_DECORATORS = ("@", "#[")
# These belong to a definition although they stand no deeper than its first line.
_CONTINUATIONS = (")", "]", "}", "{")
_CONTINUING_WORDS = ("end", "where", "rescue", "ensure", "else")


def code_lines(text: str) -> list[str]:
    """Return the lines that are neither blank nor a comment."""
    lines = (line.rstrip() for line in text.splitlines())
    return [line for line in lines if line and not f"{line.lstrip()} ".startswith(_COMMENTS)]


def of_file(text: str) -> Fingerprint:
    return "", _checksum(text.splitlines())


def of_definition(lines: Sequence[str], opening: int) -> Fingerprint:
    """Return the fingerprint of what opens at that index of `code_lines`, with its decorators."""
    start, end, depth = _first_decorator(lines, opening), opening + 1, indentation(lines[opening])
    while end < len(lines) and _is_inside(lines[end], depth):
        end += 1
    return lines[opening].strip(), _checksum(line[depth:] for line in lines[start:end])


def are_intact(fingerprints: Iterable[Fingerprint], text: str) -> bool:
    """Tell whether `text` still holds all that the fingerprints were taken of, anywhere in it."""
    wanted = {(opening, checksum) for opening, checksum in fingerprints}
    openings = {opening for opening, _ in wanted}
    found = {of_file(text)}
    lines = code_lines(text) if any(openings) else []
    for number, line in enumerate(lines):
        if line.lstrip() in openings:
            found.add(of_definition(lines, number))
    return wanted <= found


def indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def with_enclosing_line(lines: list[str], number: int) -> str:
    """Return a line, after the one that opens its block."""
    depth = indentation(lines[number])
    above = (line for line in reversed(lines[:number]) if line.strip() != "{")
    enclosing = next((line for line in above if indentation(line) < depth), "")
    return f"{enclosing}\n{lines[number]}"


def _first_decorator(lines: Sequence[str], opening: int) -> int:
    """Return the index at which a definition's decorators start. One may take several lines."""
    start, depth = opening, indentation(lines[opening])
    while start:
        above = start - 1
        if lines[above].strip() in (")", ")]", "})"):
            while above and _is_inside(lines[above], depth):
                above -= 1
        if not lines[above].lstrip().startswith(_DECORATORS):
            break
        start = above
    return start


def _is_inside(line: str, depth: int) -> bool:
    if indentation(line) != depth:
        return indentation(line) > depth
    return line[depth:].startswith(_CONTINUATIONS) or line.split()[0] in _CONTINUING_WORDS


def _checksum(lines: Iterable[str]) -> int:
    return zlib.crc32("\n".join(lines).encode(errors="replace"))
