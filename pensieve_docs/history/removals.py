"""The commit that took a name away. One walk back through history serves every name."""

import logging
from collections.abc import Collection, Iterable, Iterator, Mapping

from msgspec import Struct

from pensieve_docs.corpus.file_text import digest
from pensieve_docs.history import log, renames
from pensieve_docs.history.log import Change
from pensieve_docs.history.names import Name
from pensieve_docs.history.repository import Repository
from pensieve_docs.history.source import Finder, Source

_log = logging.getLogger(__name__)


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
        before = Source(path, repository.read_at(repository.head, path))
        if candidates := finder.candidates(before):
            after = Source(path, repository.read(path))
            _record(found, _removed(candidates, before, after, None))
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
            floor = min(ledger.commits[since[n]].settled if since[n] >= 0 else -1 for n in wanted)
            floor_sha = ledger.commits[floor].sha if floor >= 0 else ""
            walked.found |= _walk(repository, wanted, floor_sha)
            walked.floors |= dict.fromkeys(wanted, floor_sha)
        return walked

    # Deepening a shallow clone adds history that the earlier walks could not see.
    kind = f"removals {digest(ledger.boundary)}"
    key = digest([ledger.head, list(since.items())])
    found = repository.corpus.cache.latest(kind, key, update, _Walked).found
    return {name: found[name] for name in since if name in found}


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
    """Read the old side of each change, newest first, until `floor` or until all are found."""
    if floor == repository.head:
        return {}
    _log.debug("Searching history back to %s for %d names", floor or "its start", len(names))
    revisions = [repository.head, f"^{floor}"] if floor else [repository.head]
    options = ("--topo-order", "--full-history", "--ignore-missing")
    entries = log.read_log(repository.root, *revisions, renames=log.IDENTICAL, options=options)
    finder = Finder(names)
    found: dict[Name, Removal] = {}
    for entry in entries:
        in_commit: dict[Name, Removal] = {}
        for change in entry.changes:
            _record(in_commit, _removed_by(repository, change, finder, entry.sha))
        for name in in_commit:
            finder.drop(name)
        found |= in_commit
        if not finder:
            break
    return found


def _removed_by(
    repository: Repository, change: Change, finder: Finder, commit: str
) -> Iterator[tuple[Name, Removal]]:
    if change.old_blob in ("", change.new_blob) or not repository.is_code(change.path):
        return
    before = Source(change.path, repository.read_blob(change.old_blob))
    if candidates := finder.candidates(before):
        after = Source(change.path, repository.read_blob(change.new_blob))
        yield from _removed(candidates, before, after, commit)


def _removed(
    names: Iterable[Name], before: Source, after: Source, commit: str | None
) -> Iterator[tuple[Name, Removal]]:
    for name in names:
        if before.defines(name) and not after.defines(name):
            yield name, Removal(commit, before.path, renames.new_name(name, before, after))


def _record(found: dict[Name, Removal], removals: Iterable[tuple[Name, Removal]]) -> None:
    """Of several files that lose a name together, one that shows its new name is the best."""
    for name, removal in removals:
        if name not in found or (removal.renamed_to and not found[name].renamed_to):
            found[name] = removal
