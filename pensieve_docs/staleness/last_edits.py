"""When a note was begun, and last edited or kept. Promoting or moving it changes neither."""

import posixpath
import re
from collections.abc import Collection

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.schema import SCHEMA
from pensieve_docs.staleness import file_kinds
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.commit_index import MOST_ORIGINS
from pensieve_docs.system import utf8

# What a promotion or a move rewrites: two fields, and the ways to other files.
_REWRITTEN = re.compile(
    rf"^(?:status|type):.*\n|(?<=\[\[)[^\]\n]*|(?<=\]\()[^)\n]*|{SCHEMA.short_term.folder}/",
    re.MULTILINE,
)
_REVIEW_DATE = re.compile(r"^review_by:.*\n", re.MULTILINE)
# The commits that may land while a note waits on a branch. A rebase puts them all before it.
LONGEST_WAIT = 500


def horizon(codebase: Codebase, note: Note) -> int:
    """Return the newest commit that is too old for the note to speak of what it removed."""
    versions = _versions(codebase, note)
    begun = codebase.numbers[versions[-1][0]] if versions else len(codebase.history.commits)
    return max(begun - LONGEST_WAIT - 1, -1)


def last_edits(codebase: Codebase, notes: Collection[Note]) -> dict[Note, int | None]:
    """Return the number of the commit that has each note's last edit. None if none has it yet."""
    found: dict[Note, int | None] = {}
    inputs = {}
    for note in notes:
        found[note] = _only_version(codebase, note)
        if found[note] is None and (versions := _versions(codebase, note)):
            inputs[digest([note.revision, note.path, versions])] = note, versions

    def compute(task: tuple[Note, list[tuple[str, str]]]) -> str:
        return _commit_of_last_edit(codebase, *task)

    commits = codebase.corpus.cache.derive("last edits", inputs, compute, str)
    for (note, _), commit in zip(inputs.values(), commits, strict=True):
        found[note] = codebase.numbers.get(commit)
    return found


def commit_seen(codebase: Codebase, note: Note, last_edit: int | None) -> int:
    """Return the newest commit that the author of a note's last edit saw. -1 if none."""
    if last_edit is not None:
        return last_edit
    history = codebase.history
    # A second later, since a commit's time is rounded down and the note must not seem older.
    by_time = history.last_before(codebase.saved_at(note.path) + 1)
    return max(by_time, history.touched.get(note.path, -1))


def _commit_of_last_edit(codebase: Codebase, note: Note, versions: list[tuple[str, str]]) -> str:
    """Follow a note back through its versions while they say the same."""
    if codebase.history.is_partial:  # Old versions would have to be downloaded.
        last = codebase.last_commit(note.path)
        return last.sha if last and note.path not in codebase.dirty else ""
    oldest, path, later = "", note.path, _wording(codebase.read(note.path))
    unrelated = set()
    for commit, old_path in versions:
        if old_path in unrelated:
            continue
        earlier = _wording(codebase.read_at(commit, old_path))
        # Promotion may drop the date of the next review. Only keeping sets one.
        if later in (earlier, _REVIEW_DATE.sub("", earlier)):
            oldest, path, later = commit, old_path, earlier
        elif old_path == path:
            break
        else:
            unrelated.add(old_path)
    return oldest


def _wording(data: bytes) -> str:
    return _REWRITTEN.sub("", "\n".join(utf8.text_of(data).splitlines()))


def _only_version(codebase: Codebase, note: Note) -> int | None:
    """Return the commit that wrote all of a note, if it has never been edited or moved."""
    history = codebase.history
    versions = history.versions.get(note.path, [])
    if len(versions) != 1 or note.path in history.origins or note.path in codebase.dirty:
        return None
    return versions[0]


def _versions(codebase: Codebase, note: Note) -> list[tuple[str, str]]:
    """List every committed version of the note, and of those that it came from, newest first."""
    history = codebase.history
    paths = [note.path]
    if codebase.uncommitted.deleted and note.path in codebase.dirty:
        paths += _uncommitted_origins(codebase, note.path)
    for path in paths:
        if len(paths) <= 2 * MOST_ORIGINS:
            paths += set(history.origins.get(path, ())).difference(paths)
    numbered = {(number, path) for path in paths for number in history.versions.get(path, ())}
    return [(history.commits[number].sha, path) for number, path in sorted(numbered, reverse=True)]


def _uncommitted_origins(codebase: Codebase, path: str) -> list[str]:
    """List the deleted documents that a note may have been moved or merged from."""
    deleted = list(filter(file_kinds.is_markdown, codebase.uncommitted.deleted))
    if len(deleted) <= MOST_ORIGINS:
        return deleted
    name = _name_of(path)
    return [each for each in deleted if _name_of(each) == name]


def _name_of(path: str) -> str:
    return posixpath.basename(path.removesuffix(".md").removesuffix("/content"))
