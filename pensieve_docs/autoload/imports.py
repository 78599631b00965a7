"""The `@path` imports of an instruction file."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

# Where an agent does not look for them: fenced code, comments and code spans.
_INERT = re.compile(
    r"^[ \t>]*(`{3,}+|~{3,}+)[^`\n]*$.*?(?:^[ \t>]*\1|\Z)|<!--.*?(?:-->|\Z)|(`++)[^\n]*?\2",
    re.DOTALL | re.MULTILINE,
)
_IMPORT = re.compile(r"(?:^|\s)[*_\[]{0,3}@((?:\\ |[^\s\\*\]])+)")


class Import(NamedTuple):
    line: int
    typed: str  # Without the `@`.
    path: str  # From the root.


def imports_in(text: str, path: str) -> Iterator[Import]:
    """Yield the imports of the file at `path` that stay below the root.

    An agent tries each word that starts with `@`, so many are people or packages, and no file.
    """
    if "@" not in text:
        return
    prose = _INERT.sub(lambda match: " " + "\n" * match[0].count("\n"), text)
    for number, line in enumerate(prose.split("\n"), 1):
        for typed in _IMPORT.findall(line):
            name = typed.partition("#")[0].replace("\\ ", " ")
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), name))
            if name and not name.startswith(("~", "/")) and not f"{target}/".startswith("../"):
                yield Import(number, typed, target)
