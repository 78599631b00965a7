"""The commit that took a name away. One walk back through history serves every name."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping

from msgspec import Struct

from pensieve_docs import git
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.git import LogEntry, PathChange
from pensieve_docs.history import renames
from pensieve_docs.history.ledger import Ledger
from pensieve_docs.history.names import Name
from pensieve_docs.history.repository import LARGEST_FILE, Repository
from pensieve_docs.history.source import Finder, Source

_log = logging.getLogger(__name__)

_BATCH = 24  # Changes whose files are fetched together, and held in memory together.


class Removal(Struct, frozen=True, array_like=True, gc=False):
    commit: str | None  # None if it is not committed yet.
    path: str  # A file that defined the name until then.
    renamed_to: str | None


class _Walked(Struct, array_like=True):
    head: str = ""
    found: dict[Name, Removal] = {}
    # For a name with no removal, the commit at which the search stopped. Empty for the very start.
    floors: dict[Name, str] = {}


def uncommitted_removals(
    repository: Repository, names: Collection[Name], paths: Iterable[str]
) -> dict[Name, Removal]:
    """Those of `names` that the head defines in one of `paths`, and the work tree does not."""
    finder = Finder(names)
    found: dict[Name, Removal] = {}
    for path in sorted(filter(repository.is_code, paths)):
        old, new = repository.read_at(repository.head, path), repository.read(path)
        _record(found, _removed(finder, path, old, new, None))
    return found


def committed_removals(repository: Repository, since: Mapping[Name, int]) -> dict[Name, Removal]:
    """The last removal of each name, looking back at least as far as its commit in `since`."""
    if not since:
        return {}
    ledger = repository.ledger

    def update(previous: _Walked | None) -> _Walked:
        walked = _brought_forward(repository, previous) if previous else _Walked(ledger.head)
        wanted = [name for name in since if not _is_answered(repository, walked, name, since[name])]
        if wanted:
            floor = _common_ancestor(ledger, [since[name] for name in wanted])
            walked.found |= _walk(repository, wanted, floor)
            walked.floors |= dict.fromkeys(wanted, floor)
        return walked

    # Deepening a shallow clone adds history that the earlier walks could not see.
    kind = f"removals {digest(ledger.boundary)}"
    key = digest([ledger.head, list(since.items())])
    found = repository.corpus.cache.latest(kind, key, update, _Walked).found
    return {name: found[name] for name in since if name in found}


def _common_ancestor(ledger: Ledger, numbers: list[int]) -> str:
    """A commit that all of these build on. Empty if there is none."""
    if min(numbers) < 0:
        return ""
    number = min(ledger.commits[each].settled for each in numbers)
    return ledger.commits[number].sha if number >= 0 else ""


def _is_answered(repository: Repository, walked: _Walked, name: Name, since: int) -> bool:
    if name in walked.found or walked.floors.get(name) == "":
        return True
    floor = repository.numbers.get(walked.floors.get(name, ""))
    return floor is not None and repository.ledger.is_ancestor(floor, since)


def _brought_forward(repository: Repository, walked: _Walked) -> _Walked:
    """What was learned at another head, with the commits that only this head has."""
    if walked.head == repository.head:
        return walked
    for name, removal in list(walked.found.items()):
        if removal.commit not in repository.numbers:  # It is on another branch.
            del walked.found[name]
            del walked.floors[name]
    walked.found |= _walk(repository, walked.floors, walked.head)
    walked.head = repository.head
    return walked


def _walk(repository: Repository, names: Collection[Name], floor: str) -> dict[Name, Removal]:
    """Read both sides of each change, newest first, until `floor` or until all are found."""
    if floor == repository.head:
        return {}
    _log.debug("Searching history back to %s for %d names", floor or "its start", len(names))
    entries = git.read_log(
        repository.root, repository.head, after=floor, renames=git.IDENTICAL, every_commit=True
    )
    finder = Finder(names)
    found: dict[Name, Removal] = {}
    for batch in _batches(repository, entries):
        ids = {blob for _, change in batch for blob in (change.old_blob, change.new_blob) if blob}
        blobs = dict(zip(ids, repository.objects.read_many([*ids], LARGEST_FILE), strict=True))
        for commit, change in batch:
            before, after = blobs[change.old_blob], blobs.get(change.new_blob, b"")
            if before and after is not None:
                _record(found, _removed(finder, change.path, before, after, commit))
        # The rest of the last commit may still show a new name.
        is_unfinished = any(removal.commit == commit for removal in found.values())
        if len(found) == len(names) and not is_unfinished:
            break
    return found


def _batches(
    repository: Repository, entries: Iterable[LogEntry]
) -> Iterator[list[tuple[str, PathChange]]]:
    """The edits and deletions of code, with their commits, a few at a time."""
    batch = []
    for entry in entries:
        for change in entry.changes:
            if change.old_blob not in ("", change.new_blob) and repository.is_code(change.path):
                batch.append((entry.sha, change))
            if len(batch) == _BATCH:
                yield batch
                batch = []
    if batch:
        yield batch


def _removed(
    finder: Finder, path: str, old: bytes, new: bytes, commit: str | None
) -> Iterator[tuple[Name, Removal]]:
    lost_lines = set(old.split(b"\n")).difference(new.split(b"\n"))
    before, after = Source(path, old), Source(path, new)
    for name in finder.candidates(Source(path, b"\n".join(lost_lines))):
        if before.defines(name) and not after.defines(name):
            yield name, Removal(commit, path, renames.new_name(name, before, after))


def _record(found: dict[Name, Removal], removals: Iterable[tuple[Name, Removal]]) -> None:
    """Keep the first of each name. Within one commit, prefer a file that shows the new name."""
    for name, removal in removals:
        first = found.setdefault(name, removal)
        if first.commit == removal.commit and removal.renamed_to and not first.renamed_to:
            found[name] = removal
