"""A unified diff, read as the text of each file before and after it.

Agents write diffs by hand and miscount their hunks, which strict parsers refuse. So a hunk's
counts are ignored, and its line numbers only say where to look for it.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from pensieve_docs.system import utf8

# With git's header, or just the two lines that name the file.
_FILE_START = re.compile(
    r"^diff --git .*\n(?>(?:(?![-+@]|diff ).*\n)*)(?:--- .*\n\+\+\+ .*\n)?|^--- .*\n\+\+\+ .*\n",
    re.MULTILINE,
)
_OLD_PATH = re.compile(r'^(?:--- "?(?:[abciow]/)?|rename from "?)([^\t\n"]+)', re.MULTILINE)
_NEW_PATH = re.compile(r'^(?:\+\+\+ "?(?:[abciow]/)?|rename to "?)([^\t\n"]+)', re.MULTILINE)
_PATH_IN_HEADER = re.compile(r'^diff --git .* "?b/([^\n"]+)')
_HUNK_START = re.compile(r"@@(?: -(\d{1,7})\S* \+(\d{1,7}))?")
_OCTAL_ESCAPES = re.compile(r"(?:\\[0-3][0-7]{2})+")  # How git writes a name that is not ASCII.
_NO_FILE = "/dev/null"


class Sides(NamedTuple):
    old: bytes
    new: bytes
    are_whole: bool  # Else they hold only the hunks, with blank lines between.


class _Run(NamedTuple):
    """One side of a hunk."""

    first_line: int
    lines: list[str]


@dataclass
class Patch:
    path: str
    old_path: str | None  # None for a new file.
    old_runs: list[_Run] = field(default_factory=list)
    new_runs: list[_Run] = field(default_factory=list)

    def sides(self, present: bytes | None) -> Sides:
        """`present` is the file in the work tree, which may be either side, or neither."""
        if self.old_path is None:
            return Sides(b"", _spread(self.new_runs), are_whole=True)
        if present is not None:
            lines = utf8.text_of(present).split("\n")
            # First, since the context of a hunk that only adds is still there afterwards.
            if self._adds_lines() and (old := _replaced(lines, self.new_runs, self.old_runs)):
                return Sides(old, present, are_whole=True)
            if new := _replaced(lines, self.old_runs, self.new_runs):
                return Sides(present, new, are_whole=True)
            if old := _replaced(lines, self.new_runs, self.old_runs):
                return Sides(old, present, are_whole=True)
        return Sides(_spread(self.old_runs), _spread(self.new_runs), are_whole=False)

    def _adds_lines(self) -> bool:
        pairs = zip(self.old_runs, self.new_runs, strict=True)
        return any(len(new.lines) > len(old.lines) for old, new in pairs)


def read_patches(diff: str) -> Iterator[Patch]:
    """A patch for each file that the diff adds, changes or moves."""
    diff = diff.replace("\r\n", "\n") + "\n"
    headers = list(_FILE_START.finditer(diff))
    ends = [header.start() for header in headers[1:]] + [len(diff)]
    for header, end in zip(headers, ends, strict=False):
        if patch := _patch_for(header[0]):
            _read_hunks(diff[header.end() : end], patch)
            yield patch


def _patch_for(header: str) -> Patch | None:
    new = _NEW_PATH.search(header) or _PATH_IN_HEADER.search(header)
    if not new or new[1] == _NO_FILE or "\ndeleted file mode" in header:
        return None
    old = _OLD_PATH.search(header) or new
    is_new = old[1] == _NO_FILE or "\nnew file mode" in header
    return Patch(_unescaped(new[1]), None if is_new else _unescaped(old[1]))


def _unescaped(path: str) -> str:
    def decoded(escapes: re.Match[str]) -> str:
        return bytes(int(code, 8) for code in escapes[0].split("\\")[1:]).decode(errors="replace")

    return _OCTAL_ESCAPES.sub(decoded, path).strip().removeprefix("./")


def _read_hunks(text: str, patch: Patch) -> None:
    for line in text.rstrip("\n").split("\n"):
        if start := _HUNK_START.match(line):
            patch.old_runs.append(_Run(int(start[1] or 1), []))
            patch.new_runs.append(_Run(int(start[2] or 1), []))
        elif patch.new_runs:
            sign = line[:1] or " "  # Editors strip the space from an empty line of context.
            if sign in " -":
                patch.old_runs[-1].lines.append(line[1:])
            if sign in " +":
                patch.new_runs[-1].lines.append(line[1:])


def _replaced(lines: list[str], found: list[_Run], wanted: list[_Run]) -> bytes | None:
    """`lines` with each run that is `found` in them replaced. None if one is not there."""
    result: list[str] = []
    done = 0
    for run, replacement in zip(found, wanted, strict=True):
        start = _position_of(run, lines, done)
        if start is None:
            return None
        result += [*lines[done:start], *replacement.lines]
        done = start + len(run.lines)
    return "\n".join([*result, *lines[done:]]).encode(errors="replace") or b"\n"


def _position_of(run: _Run, lines: list[str], earliest: int) -> int | None:
    if not run.lines:
        return max(run.first_line, earliest)  # An empty run is numbered by the line above it.
    stated = max(run.first_line - 1, earliest)
    for start in (stated, *range(earliest, len(lines))):
        starts_alike = lines[start : start + 1] == run.lines[:1]  # Spares most of the copying.
        if starts_alike and lines[start : start + len(run.lines)] == run.lines:
            return start
    return None


def _spread(runs: list[_Run]) -> bytes:
    """The runs on their own line numbers."""
    lines: list[str] = []
    for run in runs:
        lines += [""] * (run.first_line - 1 - len(lines))
        lines += run.lines
    return "\n".join([*lines, ""]).encode(errors="replace")
