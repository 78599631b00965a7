"""Which files changed: in each commit of the log, between two commits, or since one.

`git diff` is never run. It obeys the user's settings, and rewrites the index even when told to
take no locks.
"""

import os
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pensieve_docs.git.commits import find_commit
from pensieve_docs.git.locations import prefix
from pensieve_docs.git.process import records, stream, text

# Spelled out, so that no setting of the user's changes what we read.
_LISTING = (
    *("--raw", "-z", "--no-abbrev", "--no-ext-diff", "--no-color"),
    *("-l1000", "-O/dev/null", "--ignore-submodules=untracked"),
)
_LOG = (
    *("log", "-c", "--root", "--no-relative", "--no-follow", "--no-show-signature"),
    *("--encoding=UTF-8", "--format=%H%x00%P%x00%ct%x00%as%x00%aN%x00%B"),
)

# Which files count as renamed, rather than as one deleted and another added.
SIMILAR, IDENTICAL, NEVER = "-M", "-M100%", "--no-renames"


class PathChange(NamedTuple):
    status: str  # As git prints it: A, D, M, R100...
    path: str
    old_path: str = ""  # Only for a rename.
    old_blob: str = ""  # The ids of its content. Empty where the file does not exist.
    new_blob: str = ""


class LogEntry(NamedTuple):
    sha: str
    parents: list[str]
    time: int  # When it was committed, in seconds since 1970.
    date: date  # When it was written, in the author's time zone.
    author: str
    message: str
    changes: list[PathChange]  # Of a merge, only the files that differ from every parent.


class Uncommitted(NamedTuple):
    """How the files below a folder differ from HEAD. Paths start at that folder."""

    head: str  # Empty before the first commit.
    changed: frozenset[str] = frozenset()  # Edited, or added to the index.
    deleted: frozenset[str] = frozenset()
    untracked: frozenset[str] = frozenset()  # Without those that git ignores.


def uncommitted(folder: Path) -> Uncommitted:
    """List what is not committed. A moved file is one deleted, and one changed or untracked."""
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules")
    listing = records(folder, "status", *options, "--", ".")
    # Before the first commit this prints only the prefix, and still succeeds.
    place = text(folder, "rev-parse", "--show-prefix", "--revs-only", "HEAD")
    above, _, head = place.partition("\n")
    start = len("XY ") + len(unicodedata.normalize("NFC", above))
    changed, deleted, untracked = set(), set(), set()
    for record in listing:
        status, path = record[:2], record[start:]
        if status == "??":
            untracked.add(path)
        elif "D" in status and not os.path.lexists(folder / path):
            deleted.add(path)
        else:
            changed.add(path)
    return Uncommitted(head, frozenset(changed), frozenset(deleted), frozenset(untracked))


def changes_between(
    folder: Path, old: str, new: str, *, renames: str = SIMILAR
) -> list[PathChange]:
    """List the files that differ between two commits."""
    return _compare(folder, "diff-tree", "-r", renames, "--end-of-options", old, new)[0]


def staged_changes(folder: Path) -> list[PathChange]:
    """List the files that the next commit would change."""
    options = ("--cached", "--ita-invisible-in-index", SIMILAR)
    return _compare(folder, "diff-index", *options, _head_or_empty_tree(folder))[0]


def changes_since(folder: Path, commit: str | None = None) -> list[PathChange]:
    """List the files on disk that differ from `commit` or HEAD. Untracked ones come last."""
    old = commit or _head_or_empty_tree(folder)
    listed, counts = _compare(folder, "diff-index", "--numstat", SIMILAR, "--end-of-options", old)
    # The listing also has files that were only touched. Of those, git counts only binary ones.
    changes = []
    for change in listed:
        if change.status != "M" or change.new_blob:
            changes.append(change)
        elif change.path in counts:
            is_binary = counts[change.path] == "-"
            if not is_binary or text(folder, "hash-object", "--", change.path) != change.old_blob:
                changes.append(change)
    untracked = records(folder, "ls-files", "-z", "--others", "--exclude-standard")
    return changes + [PathChange("A", path) for path in untracked]


def read_log(
    folder: Path,
    revision: str = "HEAD",
    *,
    after: str = "",
    paths: Sequence[str] = (".",),
    limit: int | None = None,
    renames: str = SIMILAR,
    merges: bool = True,
    every_commit: bool = False,
) -> Iterator[LogEntry]:
    """Yield the commits that change `paths`, newest first, and never a parent before its child.

    `after` leaves out that commit and its ancestors, unless the repository no longer has it.
    `every_commit` adds those that change no path, and keeps each branch's commits together.
    """
    options = ["--topo-order", "--full-history", "--sparse"] if every_commit else ["--date-order"]
    if limit is not None:
        options.append(f"--max-count={limit}")
    revisions = [revision]
    if after:
        options.append("--ignore-missing")
        revisions.append(f"^{after}")
    if not merges:
        options.append("--no-merges")
    yield from _read_entries(folder, [renames, *options, "--end-of-options", *revisions], paths)


def read_commits(folder: Path, commits: Iterable[str]) -> Iterator[LogEntry]:
    """Yield just these commits, with the renames that only a comparison of contents shows."""
    listing = "\n".join(commits).encode()
    options = [SIMILAR, "--no-walk=unsorted", "--full-history", "--stdin"]
    yield from _read_entries(folder, options, ["."], listing)


def _read_entries(
    folder: Path, arguments: list[str], paths: Sequence[str], stdin: bytes = b""
) -> Iterator[LogEntry]:
    above = prefix(folder)
    if not above and list(paths) == ["."]:
        paths = ()  # Given any path, git compares each commit with its parent twice.
    fields = stream(folder, *_LOG, *_LISTING, *arguments, "--", *paths, stdin=stdin)
    entry = None
    for field in fields:
        field = field.strip()
        if entry and field.startswith(":"):
            entry.changes.append(_read_change(field, fields, above))
        elif field:
            if entry:
                yield entry
            parents, seconds, day, author, message = islice(fields, 5)
            time = int(seconds or 0)
            entry = LogEntry(field, parents.split(), time, _date(day), author, message.strip(), [])
    if entry:
        yield entry


def _compare(
    folder: Path, command: str, *arguments: str
) -> tuple[list[PathChange], dict[str, str]]:
    """Return the changes and, given `--numstat`, each file's added lines: `-` if it is binary."""
    changes, counts = [], {}
    fields = iter(records(folder, command, *_LISTING, "--relative", *arguments, "--"))
    for field in fields:
        if field.startswith(":"):
            changes.append(_read_change(field, fields, ""))
            continue
        added, _, path = field.split("\t", 2)
        if not path:  # A rename, whose two paths are the next fields.
            _, path = islice(fields, 2)
        counts[path] = added
    return changes, counts


def _head_or_empty_tree(folder: Path) -> str:
    return find_commit(folder, "HEAD") or text(folder, "hash-object", "-t", "tree", "--stdin")


def _read_change(summary: str, fields: Iterator[str], above: str) -> PathChange:
    """Parse `:MODE MODE ID ID STATUS`. A second parent adds a colon, a mode and an id."""
    parents = len(summary) - len(summary.lstrip(":"))
    *ids, status = summary.split()[parents + 1 :]
    old_blob, new_blob = _unless_zeros(ids[0]), _unless_zeros(ids[-1])
    old_path = ""
    if parents > 1:
        status = "M" if new_blob else "D"
    elif status[0] in "RC":
        old_path = next(fields).removeprefix(above)
    return PathChange(status, next(fields).removeprefix(above), old_path, old_blob, new_blob)


def _unless_zeros(object_id: str) -> str:
    return object_id if object_id.strip("0") else ""


def _date(day: str) -> date:
    try:
        return date.fromisoformat(day)
    except ValueError:  # Imported histories hold commits with no date, or in the year 50,000.
        return date.min
