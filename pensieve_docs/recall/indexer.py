"""Keeping the search index in step with the notes. `index.py` describes its records."""

import logging
import sqlite3
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from itertools import count, filterfalse
from pathlib import Path
from typing import TypeVar

import msgspec

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.cache import code_version
from pensieve_docs.corpus.genres import is_record
from pensieve_docs.corpus.standing import is_reviewed
from pensieve_docs.errors import PensieveError
from pensieve_docs.recall import index
from pensieve_docs.recall.index import LEVEL_COUNT, Index, Profile, read_record
from pensieve_docs.recall.library import Library
from pensieve_docs.recall.passages import labels_of, passages, visible
from pensieve_docs.recall.query import may_be_suggested
from pensieve_docs.system import parallel, state
from pensieve_docs.text.contradiction import negated_pairs
from pensieve_docs.text.words import terms

Result = TypeVar("Result")
# Gets an up-to-date index, and the note that each of its numbers stands for.
Question = Callable[[Index, Mapping[int, Note]], Result]
Catalog = dict[str, int]  # The number of each note, by `_version_of` it.

_log = logging.getLogger(__name__)
_WAIT_SECONDS = 20  # For another process that is indexing. After that, we index in memory.


def consult(library: Library, ask: Question[Result]) -> Result:
    """Put a question to the stored index, else to a new one, else to one in memory."""
    with suppress(OSError, PensieveError):
        file = library.corpus.project.state_path(index.FILE_NAME)
        for _ in range(2):
            try:
                return _consult(file, library, ask)
            except (sqlite3.DatabaseError, UnicodeDecodeError) as error:
                _log.debug("Cannot use %s: %s", file, error)
                if not state.discard_if_damaged(file, error):
                    break
    return _consult(None, library, ask)


def refresh(corpus: Corpus) -> None:
    """Update the stored index for the prompt hook, and rebuild it if any record is damaged."""
    consult(Library(corpus), lambda stored, notes: stored.verify(notes))


def _consult(file: Path | None, library: Library, ask: Question[Result]) -> Result:
    database = state.open_cache(file, index.VERSION, _create, wait_seconds=_WAIT_SECONDS)
    with closing(database):
        # The stamp leaves this out, since the prompt hook has no time to work it out.
        if read_record(database, "code") != code_version().encode():
            raise sqlite3.DatabaseError("The index is from another release.")
        # One transaction, so that no other process changes the index between update and question.
        database.execute("BEGIN")
        notes = _update(database, library)
        result = ask(Index(database), notes)
        database.execute("COMMIT")
        return result


def _create(database: sqlite3.Connection) -> None:
    database.execute("CREATE TABLE record (name TEXT PRIMARY KEY, checksum INTEGER, data BLOB)")
    _write(database, "code", code_version().encode())
    _write_catalog(database, {})
    empty_shard = index.encode_shard({})
    for name in index.SHARD_NAMES:
        _write(database, name, empty_shard)
    for name in index.VOCABULARY_NAMES:
        _write(database, name, b"")


def _update(database: sqlite3.Connection, library: Library) -> dict[int, Note]:
    """Index what has changed. Returns the notes by number."""
    wanted = {_version_of(library, note): note for note in library.notes.values()}
    catalog = _read_catalog(database)
    if catalog.keys() != wanted.keys():
        database.execute("ROLLBACK")
        database.execute("BEGIN IMMEDIATE")
        catalog = _read_catalog(database)  # Another process may have done the work meanwhile.
        _reindex(database, library, catalog, wanted)
    return {number: wanted[version] for version, number in catalog.items()}


def _version_of(library: Library, note: Note) -> str:
    """Return a text that changes with all that the note's profile depends on."""
    if not library.is_current(note):
        return f"{note.revision} retired {note.key}"
    # The revision covers the note's status, and promotion moves it without changing a byte.
    version = f"{note.revision} {note.key} {note.path}"
    collection = library.corpus.collection_of(note.path) if note.included else None
    return f"{version} lesson" if collection and collection.deliver else version


def _reindex(
    database: sqlite3.Connection, library: Library, catalog: Catalog, wanted: Mapping[str, Note]
) -> None:
    stored = Index(database)
    postings = _PostingChanges()
    outdated = sorted(catalog.keys() - wanted.keys())
    added = [version for version in wanted if version not in catalog]
    _log.debug("Search index: removing %d notes, adding %d", len(outdated), len(added))

    for version in outdated:
        number = catalog.pop(version)
        postings.remove(number, stored.profile(number).levels())
        database.execute("DELETE FROM record WHERE name = ?", (f"note {number}",))

    def read(version: str) -> tuple[bytes, dict[str, int]]:
        profile = _profile_of(library, wanted[version])
        return profile.encode(), profile.levels()

    # The lowest free number, so that an edited note gets its own back, and few postings change.
    free_numbers = filterfalse(set(catalog.values()).__contains__, count())
    for version, (profile, levels) in zip(added, parallel.imap(read, added), strict=True):
        catalog[version] = number = next(free_numbers)
        postings.add(number, levels)
        _write(database, f"note {number}", profile)

    postings.write(database)
    _write_catalog(database, catalog)


def _profile_of(library: Library, note: Note) -> Profile:
    def spelled(*texts: str) -> str:
        return " ".join(terms(" ".join(texts)))

    sections = []
    for passage in passages(note, library.body(note)):
        headings = [heading.text for heading in passage.trail]
        sections.append((spelled(*headings), spelled(visible(passage.text))))
    return Profile(
        key=note.key,
        is_current=library.is_current(note),
        is_reviewed=is_reviewed(note),
        is_record=is_record(library.corpus, note),
        title=spelled(note.title, *note.aliases),
        labels=spelled(*labels_of(note)),
        passages=sections,
        negated=negated_pairs(library.body(note)),
    )


class _PostingChanges:
    """Gathers the changes to each term, so that a shard is rewritten once, or not at all."""

    def __init__(self) -> None:
        self._removed: dict[str, list[int]] = defaultdict(list)
        self._added: dict[str, array[int]] = defaultdict(lambda: array("I"))

    def remove(self, number: int, levels: Mapping[str, int]) -> None:
        for term, level in levels.items():
            self._removed[term].append(number * LEVEL_COUNT + level)

    def add(self, number: int, levels: Mapping[str, int]) -> None:
        """Record a note's postings. Numbers must come in rising order."""
        first_posting = number * LEVEL_COUNT
        for term, level in levels.items():
            self._added[term].append(first_posting + level)

    def write(self, database: sqlite3.Connection) -> None:
        terms_by_shard = defaultdict(list)
        for term in self._removed.keys() | self._added.keys():
            if self._removed[term] != self._added[term].tolist():
                terms_by_shard[index.shard_name(term)].append(term)

        added_or_removed = []
        for name, changed_terms in terms_by_shard.items():
            shard = index.decode_shard(read_record(database, name))
            for term in changed_terms:
                before = shard.pop(term, b"")
                if after := self._applied(term, before):
                    shard[term] = after
                if not before or not after:
                    added_or_removed.append(term)
            _write(database, name, index.encode_shard(shard))
        _toggle_words(database, added_or_removed)

    def _applied(self, term: str, stored: bytes) -> bytes:
        if not stored:
            return self._added[term].tobytes()
        postings = array("I", stored)
        for posting in self._removed[term]:
            del postings[bisect_left(postings, posting)]
        for posting in self._added[term]:
            postings.insert(bisect_left(postings, posting), posting)
        return postings.tobytes()


def _toggle_words(database: sqlite3.Connection, added_or_removed: list[str]) -> None:
    """Add to the vocabulary those of the terms that it lacks, and remove the others."""
    by_letter = defaultdict(set)
    for term in filter(may_be_suggested, added_or_removed):
        by_letter[term[0]].add(term)
    for letter, changed in by_letter.items():
        words = changed.symmetric_difference(Index(database).words_starting_with(letter))
        _write(database, f"words {letter}", " ".join(words).encode())


def _read_catalog(database: sqlite3.Connection) -> Catalog:
    return msgspec.msgpack.decode(read_record(database, "catalog"), type=Catalog)


def _write_catalog(database: sqlite3.Connection, catalog: Catalog) -> None:
    _write(database, "catalog", msgspec.msgpack.encode(catalog))
    _write(database, "count", b"%d" % len(catalog))


def _write(database: sqlite3.Connection, name: str, data: bytes) -> None:
    row = name, index.checksum(name, data), data
    database.execute("INSERT OR REPLACE INTO record VALUES (?, ?, ?)", row)
