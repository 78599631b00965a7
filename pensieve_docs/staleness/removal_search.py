"""The commit that took a name away, and its new name. One pass over the log serves every name."""

import logging
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from difflib import SequenceMatcher
from functools import cache

from msgspec import Struct

from pensieve_docs import git
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.git import LogEntry, PathChange
from pensieve_docs.staleness.codebase import LARGEST_FILE, Codebase
from pensieve_docs.staleness.lost_lines import lost_lines
from pensieve_docs.staleness.mentioned_names import Name, NameKind, words_in
from pensieve_docs.staleness.source_file import SourceFile
from pensieve_docs.staleness.spellings import NameFinder
from pensieve_docs.system import utf8

_log = logging.getLogger(__name__)

_BATCH = 24  # Changes whose files are fetched together, and held in memory together.
_MOST_KEPT = 2**26  # Bytes of old versions that are kept for the changes that wrote them.
_MOST_LINES = 20  # Of those that hold the name. More would not change the verdict.
_ALIKE = 0.6  # difflib's own threshold for a close match.
_SHORTEST_BODY = 8  # Characters. A closing brace or `pass` follows many unrelated definitions.
_DEFINED_IN_ONE_LINE = (NameKind.IDENTIFIER, NameKind.WORD, NameKind.SETTING, NameKind.VERSION)
_SHAPES = {NameKind.FLAG: r"[\w@/.-]+", NameKind.SETTING: r"[\w@/.-]+", NameKind.TARGET: r"[\w:-]+"}
_SHAPES[NameKind.COMMAND] = _SHAPES[NameKind.TARGET]


class Removal(Struct, frozen=True, array_like=True, gc=False):
    commit: str | None  # None if it is not committed yet.
    path: str  # A file that defined the name until then.
    renamed_to: str | None
    is_beyond_doubt: bool  # Namesakes do not keep it alive.


class _Searched(Struct, array_like=True):
    head: str = ""
    found: dict[Name, Removal] = {}
    # For a name with no removal, the commit at which the search stopped. Empty for the very start.
    floors: dict[Name, str] = {}


def uncommitted_removals(
    codebase: Codebase, names: Collection[Name], paths: Iterable[str]
) -> dict[Name, Removal]:
    """Find the names that the head defines in one of `paths`, and the work tree does not."""
    finder = NameFinder(names)
    found: dict[Name, Removal] = {}
    for path in sorted(filter(codebase.is_code, paths)):
        old, new = codebase.read_at(codebase.head, path), codebase.read(path)
        _record(found, _removals_in(finder, path, old, new, None))
    return found


def committed_removals(codebase: Codebase, since: Mapping[Name, int]) -> dict[Name, Removal]:
    """Find each name's last removal, looking back at least as far as its commit in `since`."""
    if not since:
        return {}
    history = codebase.history

    def update(previous: _Searched | None) -> _Searched:
        searched = _brought_forward(codebase, previous) if previous else _Searched(history.head)
        wanted = [name for name in since if not _is_answered(codebase, searched, name, since[name])]
        if wanted:
            oldest = min(since[name] for name in wanted)
            floor = history.commits[oldest].sha if oldest >= 0 else ""
            searched.found |= _search_log(codebase, wanted, floor)
            searched.floors |= dict.fromkeys(wanted, floor)
        return searched

    # Deepening a shallow clone adds history that the earlier walks could not see.
    kind = f"removals {digest(history.boundary)}"
    key = digest([history.head, list(since.items())])
    found = codebase.corpus.cache.latest(kind, key, update, _Searched).found
    return {name: found[name] for name in since if name in found}


def _is_answered(codebase: Codebase, searched: _Searched, name: Name, since: int) -> bool:
    if name in searched.found or searched.floors.get(name) == "":
        return True
    floor = codebase.numbers.get(searched.floors.get(name, ""))
    return floor is not None and floor <= since


def _brought_forward(codebase: Codebase, searched: _Searched) -> _Searched:
    """Update a search that was made at another head with the commits that only this one has."""
    if searched.head == codebase.head:
        return searched
    for name, removal in list(searched.found.items()):
        if removal.commit not in codebase.numbers:  # It is on another branch.
            del searched.found[name]
            del searched.floors[name]
    searched.found |= _search_log(codebase, searched.floors, searched.head)
    searched.head = codebase.head
    return searched


def _search_log(codebase: Codebase, names: Collection[Name], floor: str) -> dict[Name, Removal]:
    """Read both sides of each change, newest first, until `floor` or until all are found."""
    if floor == codebase.head:
        return {}
    _log.debug("Searching history back to %s for %d names", floor or "its start", len(names))
    entries = git.read_log(
        codebase.root, codebase.head, after=floor, renames=git.IDENTICAL, every_commit=True
    )
    finder = NameFinder(names)
    sought = set(names)
    found: dict[Name, Removal] = {}
    last_commit = ""
    for commit, path, old, new in _edits(codebase, _batches(codebase, entries, names)):
        if commit != last_commit:  # Until then, another file may still show a new name.
            for name in sought & found.keys():
                finder.drop(name)
                sought.remove(name)
            if not sought:
                break
            last_commit = commit
        if SourceFile(path, old).may_define_any(sought):
            _record(found, _removals_in(finder, path, old, new, commit))
    return found


def _edits(
    codebase: Codebase, batches: Iterable[list[tuple[str, PathChange]]]
) -> Iterator[tuple[str, str, bytes, bytes]]:
    """Yield the commit, the path and both sides of each change, unless one cannot be read."""
    blobs: dict[str, bytes | None] = {}
    for batch in batches:
        ids = {blob for _, change in batch for blob in (change.old_blob, change.new_blob) if blob}
        unread = [blob for blob in ids if blob not in blobs]
        blobs.update(zip(unread, codebase.objects.read_many(unread, LARGEST_FILE), strict=True))
        for commit, change in batch:
            old, new = blobs[change.old_blob], blobs.get(change.new_blob, b"")
            if old and new is not None:
                yield commit, change.path, old, new
        # The old side stays, since it is the new side of that file's change before this one.
        for _, change in batch:
            blobs.pop(change.new_blob, None)
        if sum(map(len, filter(None, blobs.values()))) > _MOST_KEPT:
            blobs.clear()


def _batches(
    codebase: Codebase, entries: Iterable[LogEntry], names: Collection[Name]
) -> Iterator[list[tuple[str, PathChange]]]:
    """Yield the edits and deletions of code, with their commits, a few at a time."""

    @cache
    def is_worth_reading(path: str) -> bool:
        return codebase.is_code(path) and SourceFile(path, b"").may_define_any(names)

    batch = []
    for entry in entries:
        for change in entry.changes:
            if change.old_blob not in ("", change.new_blob) and is_worth_reading(change.path):
                batch.append((entry.sha, change))
            if len(batch) == _BATCH:
                yield batch
                batch = []
    if batch:
        yield batch


def _removals_in(
    finder: NameFinder, path: str, old: bytes, new: bytes, commit: str | None
) -> Iterator[tuple[Name, Removal]]:
    lines = lost_lines(old, new)
    names = finder.candidates(words_in(lines))
    if not names:
        return
    before, after, lost = SourceFile(path, old), SourceFile(path, new), SourceFile(path, lines)
    lost.code = utf8.text_of(lines)  # Out of context, nobody can tell where a comment ends.
    for name in names:
        if not _may_have_defined(before, lost, name):
            continue  # Most lines only use a name, and a few are read sooner than two files.
        if before.defines(name) and not after.defines(name):
            new_name = _new_name(name, before, after)
            yield name, Removal(commit, path, new_name, before.defines_beyond_doubt(name))


def _may_have_defined(file: SourceFile, lines: SourceFile, name: Name) -> bool:
    """Tell whether losing a few of its `lines` may have cost `file` the definition of a name."""
    if name.kind is NameKind.MEMBER:  # Its own line stays the same as it moves to another class.
        return file.names_owner(name)
    if name.kind in _DEFINED_IN_ONE_LINE:
        return lines.defines(name)
    return name.kind is NameKind.COMMAND or lines.may_hold(name)


def _record(found: dict[Name, Removal], new: Iterable[tuple[Name, Removal]]) -> None:
    """Keep the first of each name. Within one commit, prefer a file that shows the new name."""
    for name, removal in new:
        first = found.setdefault(name, removal)
        if first.commit == removal.commit and removal.renamed_to and not first.renamed_to:
            found[name] = removal


def _new_name(name: Name, before: SourceFile, after: SourceFile) -> str | None:
    """Find the name that is new to the file, and stands where `name` stood. None if in doubt."""
    successor = None if name.is_valued else _in_its_place(name, before, after)
    # Of two names that gave way to one, neither was merely renamed.
    is_mutual = successor and _in_its_place(name._replace(text=successor), after, before)
    return successor if is_mutual == name.text else None


def _in_its_place(name: Name, before: SourceFile, after: SourceFile) -> str | None:
    old_lines, new_lines = before.code.split("\n"), after.code.split("\n")
    unchanged = set(old_lines)
    added = [number for number, line in enumerate(new_lines) if line not in unchanged]
    shape = _SHAPES.get(name.kind, r"\w+")
    old_name = re.compile(rf"(?<!\w){re.escape(name.text)}(?!\w)")
    holding = [number for number, line in enumerate(old_lines) if old_name.search(line)]

    is_declared = name.kind is NameKind.TARGET or before.declares(name.text)
    votes: Counter[str] = Counter()
    for old_number in holding[:_MOST_LINES]:
        first, *rest = map(re.escape, old_name.split(old_lines[old_number].strip()))
        same_but_for_name = re.compile(first + f"(?P<name>{shape})" + "(?P=name)".join(rest))
        for new_number in added:
            if match := same_but_for_name.fullmatch(new_lines[new_number].strip()):
                has_same_body = (
                    _next_line(old_lines, old_number) == _next_line(new_lines, new_number) != ""
                )
                votes[match["name"]] += 1 + has_same_body

    convincing = []
    for candidate, count in votes.most_common():
        if any(before.places(candidate)) or not after.defines(name._replace(text=candidate)):
            continue
        is_alike = SequenceMatcher(None, name.text.lower(), candidate.lower()).ratio() >= _ALIKE
        # One line alone may be chance, and so may any variable that stands where another did,
        # unless the two names are alike or nothing else changed.
        if (count > 1 and is_declared) or is_alike or len(added) == 1:
            convincing.append((count + is_alike, candidate))
    convincing.sort(reverse=True)
    if not convincing or (len(convincing) > 1 and convincing[0][0] == convincing[1][0]):
        return None
    return convincing[0][1]


def _next_line(lines: list[str], number: int) -> str:
    """Return the next line that is not blank, if it says enough to be recognised."""
    following = next(filter(None, map(str.strip, lines[number + 1 : number + 4])), "")
    return following if len(following) >= _SHORTEST_BODY else ""
