"""A unified diff, read as the text of each file before and after it.

Agents write diffs by hand and miscount their hunks, which strict parsers refuse. So a hunk's
counts are ignored, and its line numbers only say where to look for it.
"""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple
from unicodedata import normalize

from pensieve_docs.system import utf8

# With git's header, or just the two lines that name the file.
_FILE_START = re.compile(
    r"^diff --(?:git|cc) .*\n(?>(?:(?![-+@]|diff ).*\n)*)(?:--- .*\n\+\+\+ .*\n)?"
    r"|^--- .*\n\+\+\+ .*\n",
    re.MULTILINE,
)
_COLOUR = re.compile(r"\x1b\[[\d;:]*[mK]")
_HEADER_IN_MARGIN = re.compile(r"(\W{1,80}?)diff --git \S+ \S")
_NAMES = re.compile(r"^--- ([^\t\n]*).*\n\+\+\+ ([^\t\n]*)", re.MULTILINE)
_MOVE = re.compile(r"^(rename|copy) from (.*)\n\1 to (.*)", re.MULTILINE)
_GIT_HEADER = re.compile(r"diff --git (.{1,9000})")
_QUOTED = re.compile(r'"((?:\\.|[^"\\])*)"')  # How git writes an unusual name.
_USUAL_PREFIX = re.compile(r"^[abciow12]/")
_BLOBS = re.compile(r"^index ([0-9a-f]+)\.\.([0-9a-f]+)", re.MULTILINE)
_BINARY = re.compile(r"^(?:Binary files |GIT binary patch)", re.MULTILINE)
_HUNK_START = re.compile(r"@(@+)(?: -(\d{1,7})\S*(?: -\S+)* \+(\d{1,7}))?")
_MARKED_WORDS = re.compile(r"^(?![-+]).*(?:\[-.*?-\]|\{\+.*?\+\})", re.MULTILINE)
_END_OF_COMMIT = re.compile(r"^-- \n\d.*\n(?=\n|\Z)|^commit [0-9a-f]{7}", re.MULTILINE)
_NO_FILE = "/dev/null"


class Sides(NamedTuple):
    """A file's content before and after a patch."""

    old: bytes
    new: bytes
    are_whole: bool  # Else they hold only the hunks, with blank lines between.


class _Run(NamedTuple):
    """One side of a hunk."""

    first_line: int
    lines: list[str]


@dataclass
class Patch:
    """What a diff does to one file."""

    path: str
    old_path: str | None  # None for a new file.
    old_runs: list[_Run] = field(default_factory=list)
    new_runs: list[_Run] = field(default_factory=list)
    blobs: tuple[str, ...] = ()  # Git's ids for the two sides, if the diff gives them.
    is_binary: bool = False
    is_opaque: bool = False  # The content changes, but the diff has no lines that say how.

    def sides(self, present: bytes | None) -> Sides:
        """Rebuild both sides. `present`, the work tree's file, may be either side or neither."""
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


def undecorated(diff: str) -> str:
    """Remove colours, carriage returns, and a margin such as that of `git log --graph`."""
    diff = _COLOUR.sub("", diff).replace("\r\n", "\n")
    if _FILE_START.search(diff):
        return diff  # Any other header is the content of a file.
    lines, margin = [], ""
    for line in diff.split("\n"):
        if header := _HEADER_IN_MARGIN.match(line):
            margin = header[1]
        lines.append(line.removeprefix(margin))
    return "\n".join(lines)


def paths_in_diff(diff: str) -> list[str]:
    """Return each file that the diff names, also one that it deletes."""
    paths: list[str] = []
    for header in _FILE_START.findall(f"{diff}\n"):
        paths += filter(None, _paths(header))
    return paths


def read_patches(diff: str) -> Iterator[Patch]:
    """Yield a patch for each file that the diff adds, changes or moves."""
    diff = undecorated(diff) + "\n"
    headers = list(_FILE_START.finditer(diff))
    ends = [header.start() for header in headers[1:]] + [len(diff)]
    for header, end in zip(headers, ends, strict=False):
        old_path, path = _paths(header[0])
        if not path:
            continue
        blobs = _BLOBS.search(header[0])
        patch = Patch(path, old_path, blobs=blobs.groups() if blobs else ())
        _read_hunks(_END_OF_COMMIT.split(diff[header.end() : end])[0], patch)
        patch.is_binary = bool(_BINARY.search(header[0]))
        patch.is_opaque = patch.is_binary or _is_word_diff(diff[header.end() : end], patch)
        yield patch


def _is_word_diff(hunks: str, patch: Patch) -> bool:
    """Tell whether git marked words, by brackets or by colour alone, in place of whole lines."""
    if not patch.blobs or not patch.new_runs:
        return False
    has_no_signs = [run.lines for run in patch.old_runs] == [run.lines for run in patch.new_runs]
    return has_no_signs or bool(_MARKED_WORDS.search(hunks))


def _paths(header: str) -> tuple[str | None, str | None]:
    """Return the file's path before and after. None where it does not exist."""
    names, git_header = _NAMES.search(header), _GIT_HEADER.match(header)
    old, new = map(_unquoted, names.groups()) if names else ("", "")
    is_new = old == _NO_FILE or "\nnew file mode" in header
    is_deleted = new == _NO_FILE or "\ndeleted file mode" in header
    if move := _MOVE.search(header):
        old, new, is_new = _unquoted(move[2]), _unquoted(move[3]), move[1] == "copy"
    elif git_header and (path := _named_twice(git_header[1])):
        old = new = path
    elif old != new and (rest := old.partition("/")[2]) and rest == new.partition("/")[2]:
        old = new = rest  # As in `diff -ru before after`.
    elif old != new:
        old, new = _USUAL_PREFIX.sub("", old), _USUAL_PREFIX.sub("", new)
    return None if is_new else old, None if is_deleted else new


def _named_twice(names: str) -> str:
    """Return the path in `a/PATH b/PATH`, whatever the prefixes are, and with spaces in it."""
    longest = ""
    for space in re.finditer(" ", names):
        old, new = _unquoted(names[: space.start()]), _unquoted(names[space.end() :])
        while new and not f"/{old}".endswith(f"/{new}"):
            new = new.partition("/")[2]
        longest = max(longest, new, key=len)
    return longest


def _unquoted(name: str) -> str:
    name = name.strip()
    if quoted := _QUOTED.fullmatch(name):
        with suppress(UnicodeError):  # Git wrote no such escape.
            unescaped = codecs.decode(quoted[1].encode(), "unicode_escape")
            name = unescaped.encode("latin-1").decode(errors="replace")
    elif "/" not in name:
        name = name.replace("\\", "/")
    return normalize("NFC", name).removeprefix("./")


def _read_hunks(text: str, patch: Patch) -> None:
    width = 1  # A merge's diff has a sign for each parent. We compare with the first.
    for line in text.rstrip("\n").split("\n"):
        if start := _HUNK_START.match(line):
            width = len(start[1])
            patch.old_runs.append(_Run(int(start[2] or 1), []))
            patch.new_runs.append(_Run(int(start[3] or 1), []))
        elif patch.new_runs and not line[:width].strip(" +-"):
            signs = line[:width] or " "  # Editors strip the space from an empty line of context.
            content = line[width:].removeprefix("\ufeff")
            if signs[0] == "-" or (signs[0] == " " and "-" not in signs):
                patch.old_runs[-1].lines.append(content)
            if "-" not in signs:
                patch.new_runs[-1].lines.append(content)


def _replaced(lines: list[str], found: list[_Run], wanted: list[_Run]) -> bytes | None:
    """Replace each `found` run in `lines` with its `wanted` one. None if one is not there."""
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
    """Put the runs on their own line numbers, with blank lines between."""
    lines: list[str] = []
    for run in runs:
        lines += [""] * (run.first_line - 1 - len(lines))
        lines += run.lines
    return "\n".join([*lines, ""]).encode(errors="replace")
