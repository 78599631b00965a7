"""Which included record is said to replace which. `standing` decides what comes of that."""

import posixpath
import re
from collections.abc import Sequence
from typing import NamedTuple

from pensieve_docs.corpus.included.file_names import record_ids, stem_of
from pensieve_docs.corpus.layout import fold
from pensieve_docs.corpus.note import Note

_RECORD_ID = re.compile(r"(?:(?P<series>[a-z]+)-)?0*(?P<id>\d+(?:\.\d+|-?[a-z]{1,3}\d?)?)")


class Claim(NamedTuple):
    old: Note
    new: Note
    partly: bool = False
    conceded: bool = False  # The old record says so itself.


def claims_among_records(notes: Sequence[Note]) -> list[Claim]:
    """One claim for each pair of records of which either names the other."""
    records = _Records(notes)
    claims: dict[tuple[str, str], Claim] = {}
    for note in notes:
        for succession in note.successions:
            other = records.named(succession.target, note)
            if other is None or other.key == note.key:
                continue
            old, new = (note, other) if succession.is_replaced else (other, note)
            earlier = claims.get((old.key, new.key), Claim(old, new))
            # Either record may limit the claim, unless the old one has been retired outright.
            says_partly = succession.partly or earlier.partly or _is_partly_replaced(old)
            partly = says_partly and old.status != "archived"
            conceded = succession.is_replaced or earlier.conceded
            claims[old.key, new.key] = Claim(old, new, partly, conceded)
    return list(claims.values())


def _is_partly_replaced(note: Note) -> bool:
    word = note.status_word.lower()
    return "part" in word or "部分" in word


class _Records:
    """Finds a record by its path or, within one collection, by its file's name or number."""

    def __init__(self, notes: Sequence[Note]) -> None:
        self._by_path = {note.path: note for note in notes}
        self._by_name: dict[tuple[str | None, str], list[Note]] = {}
        for note in notes:
            if not note.included:
                continue
            name = stem_of(note.path)
            for each in {fold(name), *record_ids(name)}:
                self._by_name.setdefault((note.included, each), []).append(note)

    def named(self, target: str, source: Note) -> Note | None:
        folder = posixpath.dirname(source.path)
        path = posixpath.normpath(posixpath.join(folder, target)).lstrip("/")
        if path in self._by_path:
            return self._by_path[path]
        name = fold(stem_of(target.rstrip("/")))
        if name.isdecimal() and "://" in target:
            return None  # The number of a pull request or an issue.
        hits = self._by_name.get((source.included, name), [])
        if cited := _RECORD_ID.fullmatch(target.lower()):
            numbered = self._by_name.get((source.included, cited["id"].replace("-", "")), hits)
            series = cited["series"] or ""  # ADR-SEC-040 is not ADR-040.
            hits = [note for note in numbered if series in f"{note.path} {note.title}".lower()]
        if len(hits) > 1:  # Each sub-folder may count from 1.
            hits = [note for note in hits if posixpath.dirname(note.path) == folder]
        return hits[0] if len(hits) == 1 else None
