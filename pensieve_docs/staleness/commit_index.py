"""What one pass over `git log` tells: the commits, and what became of every path."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from pathlib import Path
from posixpath import dirname

from msgspec import Struct

from pensieve_docs import git
from pensieve_docs.git import LogEntry, PathChange
from pensieve_docs.staleness import file_kinds

# A commit that deletes or edits more documents than this is a sweep: it moves no text.
MOST_ORIGINS = 20


class Commit(Struct, frozen=True, array_like=True, gc=False):
    sha: str
    author: str
    date: date  # In the author's time zone.
    time: int  # When it was committed, in seconds since 1970.
    parents: tuple[int, ...]
    settled: int  # Every commit up to this number is this commit or an ancestor of it.


class CommitIndex(Struct, array_like=True):
    """A commit's number is its place in `commits`, where parents come first and the head last.

    Paths start at the project root, which may be a folder of the repository.
    """

    boundary: tuple[str, ...] = ()  # The commits at which a shallow clone's history stops.
    is_partial: bool = False  # Old versions of files would have to be downloaded.
    commits: list[Commit] = []
    touched: dict[str, int] = {}  # Each path that ever existed, and the last commit to change it.
    removed: set[str] = set()  # The paths that the head no longer holds.
    renamed: dict[str, str] = {}
    versions: dict[str, list[int]] = {}  # For a document, each commit that wrote it.
    origins: dict[str, list[str]] = {}  # For a document, those that its text may have come from.
    manifests: set[str] = set()  # The files that list dependencies.
    has_code: bool = False
    has_edited_code: bool = False

    @property
    def head(self) -> str:
        return self.commits[-1].sha

    @property
    def is_complete(self) -> bool:
        return not self.boundary and not self.is_partial

    def is_ancestor(self, older: int, newer: int) -> bool:
        """Tell whether the commit `newer` is, or builds on, `older`. Their times play no part."""
        waiting, seen = [newer], set()
        while waiting:
            number = waiting.pop()
            if number < older or number in seen:
                continue
            commit = self.commits[number]
            if number == older or older <= commit.settled:
                return True
            seen.add(number)
            waiting += commit.parents
        return False

    def last_before(self, seconds: float) -> int:
        """Find the commit that the branch stood at just before that time. -1 if none."""
        number = len(self.commits) - 1
        while number >= 0 and self.commits[number].time >= int(seconds):
            number = next(iter(self.commits[number].parents), -1)
        return number


def index_commits(
    root: Path, head: str, boundary: tuple[str, ...], previous: CommitIndex | None = None
) -> CommitIndex:
    """Index the history of `head`. If `previous` is of an ancestor, read only what is newer."""
    if previous and previous.boundary == boundary and git.is_ancestor(root, previous.head, head):
        history, revisions = previous, f"{previous.head}..{head}"
    else:
        history, revisions = CommitIndex(boundary=boundary), head
    history.is_partial = git.is_partial(root)
    _add_commits(history, reversed(_read_commits(root, revisions, is_partial=history.is_partial)))

    # The log cannot say which side of a merge won, so the tree says what exists.
    present = git.committed_files(root, head)
    history.removed = history.touched.keys() - present
    return history


def index_head(root: Path, head: str) -> CommitIndex:
    """Index `head` alone, as a shallow clone would: it seems to have added every file."""
    history = CommitIndex(boundary=(head,), is_partial=git.is_partial(root))
    [entry] = git.read_log(root, head, limit=1, every_commit=True, renames=git.IDENTICAL)
    entry.changes[:] = [PathChange("A", path) for path in git.committed_files(root, head)]
    _add_commits(history, [entry])
    return history


def _read_commits(root: Path, revisions: str, *, is_partial: bool) -> list[LogEntry]:
    """Read the log. Comparing contents to find renames is slow, so few commits get that."""
    entries = list(git.read_log(root, revisions, every_commit=True, renames=git.IDENTICAL))
    doubtful = {entry.sha: entry for entry in entries if _may_rename(entry.changes)}
    if doubtful and not is_partial:
        with suppress(git.GitError):  # It fails in a mirror that leaves out large files.
            for entry in list(git.read_commits(root, doubtful)):
                doubtful[entry.sha].changes[:] = entry.changes
    return entries


def _may_rename(changes: list[PathChange]) -> bool:
    """Tell whether a file went as another came, other than a bundle that `dist/` has anew."""
    gained = {dirname(change.path) for change in changes if change.status == "A"}
    lost = {dirname(change.path) for change in changes if change.status == "D"}
    rebuilt = {folder for folder in gained if "dist" in folder.split("/")}
    return bool(gained and lost - rebuilt)


def _add_commits(history: CommitIndex, entries: Iterable[LogEntry]) -> None:
    commits = history.commits
    numbers = {commit.sha: number for number, commit in enumerate(commits)}
    tips = {len(commits) - 1} if commits else set()  # The commits that have no child so far.
    for entry in entries:
        number = numbers[entry.sha] = len(commits)
        parents = tuple(numbers[sha] for sha in entry.parents if sha in numbers)
        tips = tips.difference(parents) | {number}
        settled = number
        if len(tips) > 1:
            settled = max((commits[parent].settled for parent in parents), default=-1)
        commits.append(Commit(entry.sha, entry.author, entry.date, entry.time, parents, settled))
        for change in entry.changes:
            _record(history, change, number)
        _record_documents(history, entry.changes, number)


def _record(history: CommitIndex, change: PathChange, number: int) -> None:
    if change.path not in history.touched:
        history.has_code = history.has_code or file_kinds.is_code(change.path)
        if file_kinds.is_manifest(change.path):
            history.manifests.add(change.path)
    if change.status != "A" and not history.has_edited_code:
        history.has_edited_code = file_kinds.is_code(change.path)
    history.touched[change.path] = number
    if change.status == "R100":  # Moving a file does not change it.
        history.touched[change.path] = history.touched.get(change.old_path, number)
    if change.old_path:
        history.touched[change.old_path] = number
        history.renamed[change.old_path] = change.path
    if change.old_path or change.status == "A":
        history.renamed.pop(change.path, None)


def _record_documents(history: CommitIndex, changes: list[PathChange], number: int) -> None:
    documents = [change for change in changes if file_kinds.is_markdown(change.path)]
    # Git sees no rename when a note is merged into another, or is much changed as it moves.
    deleted = [change.path for change in documents if change.status == "D"]
    if len(deleted) > MOST_ORIGINS:
        deleted = []
    # Nor when text is cut from one document, and pasted into a new one beside it.
    edited = [change.path for change in documents if change.status in ("M", "T")]
    if len(edited) > MOST_ORIGINS:
        edited = []
    for change in documents:
        if change.status == "D":
            continue
        history.versions.setdefault(change.path, []).append(number)
        origins = [change.old_path] if change.old_path else list(deleted)
        if change.status == "A":
            origins += (path for path in edited if dirname(path) == dirname(change.path))
        if origins:
            history.origins.setdefault(change.path, []).extend(origins)
