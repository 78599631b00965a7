"""One pass over `git log`: for every path that ever existed, the commit that touched it last."""

import unicodedata
from collections.abc import Iterator
from datetime import date
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from pensieve_docs.system import git

# Spelled out, so that no setting of the user's changes what we read.
LISTING = ("--name-status", "-z", "--relative", "--no-ext-diff", "--no-color")
_LOG = ("log", "--reverse", "--date-order", "--root", "--no-show-signature", "--encoding=UTF-8")
_FORMAT = "--format=%x00commit%x00%H%x00%P%x00%ct%x00%as%x00%aN"


class Commit(Struct, frozen=True, array_like=True, gc=False):
    sha: str
    author: str
    date: date  # In the author's time zone.
    order: tuple[int, int]  # Commit time, never before a parent's; then a count, to break ties.


class Ledger(Struct, array_like=True):
    """Paths are relative to the project root, which may be a folder of the repository."""

    head: str = ""
    boundary: tuple[str, ...] = ()  # The commits at which a shallow clone's history stops.
    count: int = 0
    commits: dict[int, Commit] = {}
    touched: dict[str, int] = {}  # A path -> its entry in `commits`.
    renamed: dict[str, str] = {}
    removed: set[str] = set()  # The paths that `head` no longer holds.


class Change(NamedTuple):
    status: str  # As git prints it: M, D, R100...
    path: str
    old_path: str = ""


def read_changes(fields: Iterator[str]) -> Iterator[Change]:
    """One `--name-status -z` listing. It ends at an empty field."""
    while status := next(fields, "").strip():
        old_path = next(fields) if status[0] in "RC" else ""
        yield Change(status, next(fields), old_path)


def fields_of(output: bytes) -> Iterator[str]:
    return iter(unicodedata.normalize("NFC", output.decode(errors="replace")).split("\0"))


def read_ledger(
    root: Path, head: str, boundary: tuple[str, ...], previous: Ledger | None = None
) -> Ledger:
    """The ledger at `head`. If `previous` is of an ancestor, only the newer commits are read."""
    if previous and previous.boundary == boundary and _is_ancestor(root, previous.head, head):
        ledger, revisions = previous, f"{previous.head}..{head}"
    else:
        ledger, revisions = Ledger(boundary=boundary), head
    # Comparing contents would make a partial clone download every version of every file.
    is_partial = git.ask(root, "config", "--get-regexp", r"^remote\..*\.promisor$")
    renames = "-M100%" if is_partial else "-M"
    options = (*_LOG, _FORMAT, *LISTING, renames, "--full-history", "--sparse", "--no-follow")
    _enter(ledger, fields_of(git.run(root, *options, revisions, "--", ".")))

    # The log cannot say which side of a merge won, so the tree says what exists.
    present = set(fields_of(git.run(root, "ls-tree", "-r", "-z", "--name-only", head)))
    ledger.removed = ledger.touched.keys() - present
    ledger.commits = {number: ledger.commits[number] for number in set(ledger.touched.values())}
    ledger.head = head
    return ledger


def _is_ancestor(root: Path, older: str, newer: str) -> bool:
    return git.ask(root, "merge-base", "--is-ancestor", older, newer) is not None


def _enter(ledger: Ledger, fields: Iterator[str]) -> None:
    times = {commit.sha: commit.order[0] for commit in ledger.commits.values()}
    for field in fields:
        if field != "commit":
            continue
        sha, parents, seconds, day, author = (next(fields) for _ in range(5))
        times[sha] = max([int(seconds or 0), *(times.get(each, 0) for each in parents.split())])
        ledger.count += 1
        order = times[sha], ledger.count
        ledger.commits[ledger.count] = Commit(sha, author, _date(day), order)
        for change in read_changes(fields):
            _record(ledger, change)


def _record(ledger: Ledger, change: Change) -> None:
    def touch(path: str, number: int) -> None:
        known = ledger.touched.get(path, number)
        ledger.touched[path] = max(known, number, key=lambda each: ledger.commits[each].order)

    # Moving a file does not change it.
    moved = ledger.touched.get(change.old_path) if change.status == "R100" else None
    touch(change.path, moved or ledger.count)
    if change.old_path:
        touch(change.old_path, ledger.count)
        ledger.renamed[change.old_path] = change.path
    if change.old_path or change.status == "A":
        ledger.renamed.pop(change.path, None)


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:  # Imported histories hold commits with no date, or in the year 50,000.
        return date.min
