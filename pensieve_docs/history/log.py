"""The one reader of `git log`, and of the list of files that a commit or a diff changes."""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pensieve_docs.system import git

# Spelled out, so that no setting of the user's changes what we read.
_LISTING = ("--raw", "-z", "--no-abbrev", "--no-relative", "--no-ext-diff", "--no-color")
_LOG = ("log", "--date-order", "--root", "--no-follow", "--no-show-signature", "--encoding=UTF-8")
_FORMAT = "--format=%H%x00%P%x00%ct%x00%as%x00%aN%x00%B"

# How git tells a renamed file from one that was deleted and another that was added.
SIMILAR, IDENTICAL, NEVER = "-M", "-M100%", "--no-renames"


class Change(NamedTuple):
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
    changes: list[Change]  # Of a merge, only the files that differ from every parent.


def read_log(
    root: Path,
    *revisions: str,
    paths: Sequence[str] = (".",),
    limit: int | None = None,
    renames: str = SIMILAR,
    options: Sequence[str] = (),
) -> Iterator[LogEntry]:
    """The commits that change `paths`, newest first, and never a parent before its child.

    All paths start at `root`. May raise `GitError`.
    """
    prefix = git.prefix(root)
    if limit is not None:
        options = [*options, f"--max-count={limit}"]
    if not prefix and list(paths) == ["."]:
        paths = ()  # Given any path, git compares each commit with its parent twice.
    command = (*_LOG, _FORMAT, *_LISTING, "-c", renames, *options, "--end-of-options", *revisions)
    fields = git.stream(root, *command, "--", *paths)
    entry = None
    for field in fields:
        field = field.strip()
        if entry and field.startswith(":"):
            entry.changes.append(_read_change(field, fields, prefix))
        elif field:
            if entry:
                yield entry
            parents, seconds, day, author, message = islice(fields, 5)
            time = int(seconds or 0)
            entry = LogEntry(field, parents.split(), time, _date(day), author, message.strip(), [])
    if entry:
        yield entry


def read_diff(root: Path, *what: str, renames: str = SIMILAR) -> list[Change]:
    """The files below `root` that `git diff` lists for `what`, such as two revisions."""
    prefix = git.prefix(root)
    fields = iter(git.records(root, "diff", *_LISTING, renames, *what, "--", "."))
    return [_read_change(field, fields, prefix) for field in fields]


def _read_change(summary: str, fields: Iterator[str], prefix: str) -> Change:
    """`summary` is `:MODE MODE ID ID STATUS`. A second parent adds a colon, a mode and an id."""
    parents = len(summary) - len(summary.lstrip(":"))
    *ids, status = summary.split()[parents + 1 :]
    old_blob, new_blob = _unless_zeros(ids[0]), _unless_zeros(ids[-1])
    old_path = ""
    if parents > 1:
        status = "M" if new_blob else "D"
    elif status[0] in "RC":
        old_path = next(fields).removeprefix(prefix)
    return Change(status, next(fields).removeprefix(prefix), old_path, old_blob, new_blob)


def _unless_zeros(object_id: str) -> str:
    return object_id if object_id.strip("0") else ""


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:  # Imported histories hold commits with no date, or in the year 50,000.
        return date.min
