"""Which files a citation means. Notes give whole paths, their last parts, folders and globs."""

import posixpath
from collections.abc import Collection, Iterator
from functools import cache
from itertools import islice

from msgspec import Struct

from pensieve_docs.corpus import Note
from pensieve_docs.history import file_kinds
from pensieve_docs.history.citations import Citation
from pensieve_docs.history.repository import Repository
from pensieve_docs.text import globs

_SAMPLE = 5  # Files that stand for all that a folder or glob covers.


class Coverage(Struct, frozen=True, array_like=True, gc=False):
    """A sample of the committed files that a pattern covers, the last to change first."""

    newest: list[str]  # Also removed ones.
    present: list[str]


def readings(repository: Repository, note: Note, citation: Citation) -> list[str]:
    """The paths from the project root that a citation could stand for, the likeliest first."""
    paths = [citation.path, citation.path.removeprefix(repository.prefix)]
    if note.included and not citation.typed.startswith(("../", "/")):
        beside_note = posixpath.join(posixpath.dirname(note.path), citation.path)
        paths.insert(len(paths) if citation.declared else 0, beside_note)
    return list(dict.fromkeys(paths))


def files_meant(repository: Repository, note: Note, citation: Citation) -> list[str]:
    """The files, present or past, that a citation may name. None for a folder or a glob."""
    known = [path for path in readings(repository, note, citation) if repository.knows(path)]
    if known and ("/" in citation.path or not repository.is_gone(known[0])):
        return known
    if citation.typed.startswith(("../", "/")):
        return known
    namesakes = repository.by_name.get(posixpath.basename(citation.path), [])
    ending_so = [path for path in namesakes if f"/{path}".endswith(f"/{citation.path}")]
    if any(not repository.is_gone(path) for path in ending_so):
        return ending_so
    # `config.yaml` more likely means the reader's own file than one that a test once had.
    return [path for path in ending_so if path in known or _is_distinctive(path)]


def _is_distinctive(path: str) -> bool:
    return not file_kinds.is_test(path) or "test" in posixpath.basename(path)


def coverages(repository: Repository, patterns: Collection[str]) -> dict[str, Coverage]:
    """What each folder or glob covers at the head."""
    ledger = repository.ledger

    @cache
    def newest_first() -> list[str]:
        notes_folder = repository.corpus.path("")
        paths = [path for path in ledger.touched if not path.startswith(notes_folder)]
        return sorted(paths, key=ledger.touched.__getitem__, reverse=True)

    def covered(pattern: str) -> Iterator[str]:
        return globs.matching(pattern, newest_first())

    def compute(pattern: str) -> Coverage:
        newest = list(islice(covered(pattern), _SAMPLE))
        matches = newest if len(newest) < _SAMPLE else covered(pattern)
        present = islice(filter(repository.is_committed, matches), _SAMPLE)
        return Coverage(newest, list(present))

    inputs = {f"{ledger.head} {len(ledger.commits)} {pattern}": pattern for pattern in patterns}
    found = repository.corpus.cache.derive("patterns", inputs, compute, Coverage)
    return dict(zip(patterns, found, strict=True))
