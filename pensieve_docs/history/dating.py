"""When each line of a note was written.

`git blame` would credit a line to whatever touched it last: a reflow, a rewritten link, a typo.
Here a mention is as old as the first version of the note that had it among much the same words.
"""

import posixpath
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.history import file_kinds, wording
from pensieve_docs.history.ledger import MOST_ORIGINS
from pensieve_docs.history.names import Name
from pensieve_docs.history.repository import Repository
from pensieve_docs.history.wording import Stance, Wording
from pensieve_docs.system import utf8

# The share of its neighbouring words that a mention keeps through an edit. Less is a new sentence.
_SAME_SENTENCE = 0.5

Sought = tuple[str, Name | None]  # A text as typed, and the name that it stands for unless a path.
_Version = tuple[str, str]  # A commit, and the note's path there.
_Past = list[tuple[str, list[frozenset[str]]]]  # Commits, with the words around each mention there.


class Written(NamedTuple):
    line: int
    commit: str | None  # None if the line is not committed yet.
    is_doomed: bool  # It says that the thing is to be removed.
    sentence: str
    words: frozenset[str]  # Those around the mention.


def date_mentions(
    repository: Repository, sought: Mapping[Note, Sequence[Sought]]
) -> dict[Note, list[list[Written]]]:
    """For each text that is sought in each note, the lines that claim it or doom it."""
    corpus = repository.corpus
    inputs = {}
    for note, own in sought.items():
        versions = _versions(repository, note)
        inputs[digest([note.revision, note.path, note.layer, versions, own])] = note, versions

    def compute(task: tuple[Note, list[_Version]]) -> list[list[Written]]:
        note, versions = task
        return _date_in(repository, note, versions, sought[note])

    dated = corpus.cache.derive("line dates", inputs, compute, list[list[Written]])
    return dict(zip(sought, dated, strict=True))


def last_edit(repository: Repository, note: Note) -> int:
    """The commit that the note's last edit built on. Moving a note does not edit it."""
    ledger = repository.ledger
    if repository.is_committed(note.path):
        is_edited = note.path in repository.dirty
        return len(ledger.commits) - 1 if is_edited else ledger.touched[note.path]
    if old_path := repository.unchanged_from(note.path):
        return ledger.touched[old_path]
    # A second later, since a commit's time is rounded down and the note must not seem older.
    return ledger.last_before(repository.saved_at(note.path) + 1)


def only_version(repository: Repository, note: Note) -> int | None:
    """The commit that wrote all of a note, if it has never been edited or moved."""
    ledger = repository.ledger
    versions = ledger.versions.get(note.path, [])
    if len(versions) != 1 or note.path in ledger.origins or note.path in repository.dirty:
        return None
    return versions[0]


def _versions(repository: Repository, note: Note) -> list[_Version]:
    """Every committed version of the note, and of those that it came from, newest first."""
    ledger = repository.ledger
    paths = [note.path]
    if repository.uncommitted.deleted and note.path in repository.dirty:
        paths += _uncommitted_origins(repository, note.path)
    for path in paths:
        if len(paths) <= 2 * MOST_ORIGINS:
            paths += set(ledger.origins.get(path, ())).difference(paths)
    numbered = {(number, path) for path in paths for number in ledger.versions.get(path, ())}
    return [(ledger.commits[number].sha, path) for number, path in sorted(numbered, reverse=True)]


def _uncommitted_origins(repository: Repository, path: str) -> list[str]:
    """The deleted documents that a note may have been moved or merged from."""
    deleted = list(filter(file_kinds.is_markdown, repository.uncommitted.deleted))
    if len(deleted) <= MOST_ORIGINS:
        return deleted
    name = _name_of(path)
    return [each for each in deleted if _name_of(each) == name]


def _name_of(path: str) -> str:
    return posixpath.basename(path.removesuffix(".md").removesuffix("/content"))


def _date_in(
    repository: Repository, note: Note, versions: list[_Version], sought: Sequence[Sought]
) -> list[list[Written]]:
    current = Wording(repository.corpus, note)
    text = current.text
    older: list[tuple[str, str]] = []
    dated = []
    for typed, name in sought:
        places = [each for each in current.places(typed, name) if each[1] is not Stance.ASIDE]
        if places and not older:
            older = [(commit, _text(repository, commit, path)) for commit, path in versions]
        past = _past_wordings(older, typed, name) if places else []
        lines = []
        for place, stance in places:
            # A list in the frontmatter has no sentences: wherever it stands, it is the same entry.
            in_frontmatter = place.line <= note.block_lines[1]
            words = frozenset() if in_frontmatter else wording.neighbours(text, place)
            commit = _first_commit(past, words)
            is_doomed = stance is Stance.DOOMED
            lines.append(Written(place.line, commit, is_doomed, current.sentence(place), words))
        dated.append(lines)
    return dated


def _past_wordings(older: list[tuple[str, str]], typed: str, name: Name | None) -> _Past:
    """Versions in a row that word a mention alike count as one, the oldest of them."""
    past: _Past = []
    for commit, text in older:
        places = wording.occurrences(text, typed, name)
        wordings = list(dict.fromkeys(wording.neighbours(text, place) for place in places))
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


def _text(repository: Repository, commit: str, path: str) -> str:
    return utf8.text_of(repository.read_at(commit, path))
