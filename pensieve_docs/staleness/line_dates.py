"""When each line of a note was written.

`git blame` would credit a line to whatever touched it last: a reflow, a rewritten link, a typo.
Here a mention is as old as the first version of the note that had it among much the same words.
"""

import posixpath
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.staleness import file_kinds
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.commit_index import MOST_ORIGINS
from pensieve_docs.staleness.mentioned_names import Name
from pensieve_docs.staleness.sentences import NoteText, Stance, neighbours, occurrences
from pensieve_docs.system import utf8

# The share of its neighbouring words that a mention keeps through an edit. Less is a new sentence.
_SAME_SENTENCE = 0.5

Search = tuple[str, Name | None]  # A text as typed, and the name that it stands for unless a path.
_Version = tuple[str, str]  # A commit, and the note's path there.
_Past = list[tuple[str, list[frozenset[str]]]]  # Commits, with the words around each mention there.


class DatedLine(NamedTuple):
    line: int
    commit: str | None  # None if the line is not committed yet.
    is_to_be_removed: bool  # It says that the thing is to be removed.
    sentence: str
    words: frozenset[str]  # Those around the mention.


def date_mentions(
    codebase: Codebase, searches: Mapping[Note, Sequence[Search]]
) -> dict[Note, list[list[DatedLine]]]:
    """Find and date, for each search in each note, the lines that claim it or plan its removal."""
    corpus = codebase.corpus
    inputs = {}
    for note, own in searches.items():
        versions = versions_of(codebase, note)
        inputs[digest([note.revision, note.path, note.layer, versions, own])] = note, versions

    def compute(task: tuple[Note, list[_Version]]) -> list[list[DatedLine]]:
        note, versions = task
        return _date_in(codebase, note, versions, searches[note])

    dated = corpus.cache.derive("line dates", inputs, compute, list[list[DatedLine]])
    return dict(zip(searches, dated, strict=True))


def only_version(codebase: Codebase, note: Note) -> int | None:
    """Return the commit that wrote all of a note, if it has never been edited or moved."""
    history = codebase.history
    versions = history.versions.get(note.path, [])
    if len(versions) != 1 or note.path in history.origins or note.path in codebase.dirty:
        return None
    return versions[0]


def versions_of(codebase: Codebase, note: Note) -> list[_Version]:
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


def _date_in(
    codebase: Codebase, note: Note, versions: list[_Version], searches: Sequence[Search]
) -> list[list[DatedLine]]:
    current = NoteText(codebase.corpus, note)
    text = current.text
    older: list[tuple[str, str]] = []
    dated = []
    for typed, name in searches:
        places = [each for each in current.places(typed, name) if each[1] is not Stance.NOT_CURRENT]
        if places and not older:
            older = [(commit, _text(codebase, commit, path)) for commit, path in versions]
        past = _past_wordings(older, typed, name) if places else []
        lines = []
        for place, stance in places:
            # A list in the frontmatter has no sentences: wherever it stands, it is the same entry.
            in_frontmatter = place.line <= note.block_lines[1]
            words = frozenset() if in_frontmatter else neighbours(text, place)
            commit = _first_commit(past, words)
            is_planned = stance is Stance.TO_BE_REMOVED
            lines.append(DatedLine(place.line, commit, is_planned, current.sentence(place), words))
        dated.append(lines)
    return dated


def _past_wordings(older: list[tuple[str, str]], typed: str, name: Name | None) -> _Past:
    """List how each version words a mention. Of a run that word it alike, keep the oldest."""
    past: _Past = []
    for commit, text in older:
        places = occurrences(text, typed, name)
        wordings = list(dict.fromkeys(neighbours(text, place) for place in places))
        if past and past[-1][1] == wordings:
            past.pop()
        if wordings:
            past.append((commit, wordings))
    return past


def _first_commit(past: _Past, words: frozenset[str]) -> str | None:
    """Follow a mention back through the versions, as each edit changes the words around it."""
    first = None
    known = {words}
    for commit, wordings in past:
        for then in wordings:
            if then in known or any(is_same_sentence(then, later) for later in known):
                known.add(then)
                first = commit
    return first


def is_same_sentence(one: frozenset[str], other: frozenset[str]) -> bool:
    # By the shorter of the two, so that adding to a sentence does not make it a new one.
    return len(one & other) >= _SAME_SENTENCE * min(len(one), len(other))


def _text(codebase: Codebase, commit: str, path: str) -> str:
    return utf8.text_of(codebase.read_at(commit, path))
