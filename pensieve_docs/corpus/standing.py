"""Whether a note is reviewed, superseded, current or binding. No other module decides that.

- **Reviewed:** it has left short-term, and is not a draft.
- **Superseded:** an approved note replaces it, or it names its own successor. A record that is
  replaced only in part is not superseded.
- **Current:** neither archived nor superseded. A draft is current.
- **Binding:** approved and current. Only such a note is routed to, briefed or enforced.
"""

import posixpath
import re
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from pensieve_docs.corpus.included.families import record_ids, stem_of
from pensieve_docs.corpus.layout import fold
from pensieve_docs.corpus.note import Note
from pensieve_docs.corpus.resolver import Resolver
from pensieve_docs.text import lazy_re

_RECORD_ID = lazy_re.compile(r"(?:(?P<series>[a-z]+)-)?0*(?P<id>\d+(?:\.\d+|-?[a-z]{1,3}\d?)?)")
_SUPERSEDED = lazy_re.compile("super[sc]eded|replaced|取代|替代", re.IGNORECASE)


class _Claim(NamedTuple):
    old: Note
    new: Note
    partly: bool = False
    conceded: bool = False  # The old record says so itself.


def _claims_among_records(notes: Sequence[Note]) -> list[_Claim]:
    """Return one claim for each pair of records of which either names the other."""
    records = _Records(notes)
    claims: dict[tuple[str, str], _Claim] = {}
    for note in notes:
        for succession in note.successions:
            other = records.named(succession.target, note)
            if other is None or other.key == note.key:
                continue
            old, new = (note, other) if succession.is_replaced else (other, note)
            earlier = claims.get((old.key, new.key), _Claim(old, new))
            # Either record may limit the claim, unless the old one has been retired outright.
            says_partly = succession.partly or earlier.partly or _is_partly_replaced(old)
            partly = says_partly and old.status != "archived"
            conceded = succession.is_replaced or earlier.conceded
            claims[old.key, new.key] = _Claim(old, new, partly, conceded)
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
        if cited := _RECORD_ID.fullmatch(name if target.startswith(("/", ".")) else target.lower()):
            numbered = self._by_name.get((source.included, cited["id"].replace("-", "")), hits)
            series = cited["series"] or ""  # ADR-SEC-040 is not ADR-040.
            hits = [note for note in numbered if series in f"{note.path} {note.title}".lower()]
        if len(hits) > 1:  # Each sub-folder may count from 1.
            hits = [note for note in hits if posixpath.dirname(note.path) == folder]
        return hits[0] if len(hits) == 1 else None


def is_archived(note: Note) -> bool:
    return note.status == "archived"


def says_superseded(note: Note) -> bool:
    """Return whether a record's own status is superseded, though it may name no successor."""
    return is_archived(note) and bool(_SUPERSEDED.search(note.status_word))


def is_reviewed(note: Note) -> bool:
    return not note.short_term and note.status != "draft"


def is_approved(note: Note) -> bool:
    """Return whether the note is reviewed and active, whatever other notes say of it."""
    if note.included and not note.status:
        return True  # Many kinds of document have no status at all.
    return is_reviewed(note) and note.status == "active"


class Standing:
    """The answers that depend on other notes."""

    def __init__(self, notes: Sequence[Note], resolver: Resolver) -> None:
        self._notes = notes
        self._resolver = resolver

    def is_superseded(self, note: Note) -> bool:
        return note.key in self._successors

    def is_current(self, note: Note) -> bool:
        return not is_archived(note) and not self.is_superseded(note)

    def is_binding(self, note: Note) -> bool:
        return is_approved(note) and not self.is_superseded(note)

    def successors(self, note: Note) -> Sequence[Note]:
        """Return the notes that have replaced `note`."""
        return self._successors.get(note.key, ())

    def claimants(self, note: Note) -> Sequence[Note]:
        """Return every note that says it supersedes `note`, even a draft, which does not yet."""
        return self._claimants.get(note.key, ())

    def partial_successors(self, note: Note) -> Sequence[Note]:
        """Return the records that replace a part of `note`, which stays current."""
        return self._partial_successors.get(note.key, ())

    def claimed_by(self, note: Note) -> Sequence[Note]:
        """Return the notes that `note` is said to supersede, in effect or not."""
        whole = (claim for claim in self._claims if not claim.partly)
        return [claim.old for claim in whole if claim.new.path == note.path]

    @cached_property
    def _claims(self) -> list[_Claim]:
        claims = []
        for note in self._notes:
            if not note.has_field("supersedes"):
                continue
            for target in note.listed("supersedes"):
                hits = self._resolver.resolve(target, note)
                if len(hits) != 1 or hits[0].key == note.key:
                    continue
                # Another project's notes speak of their own, and cannot retire one of ours.
                if not note.included or hits[0].included == note.included:
                    claims.append(_Claim(old=hits[0], new=note))
        if any(note.successions for note in self._notes):
            claims += _claims_among_records(self._notes)
        return claims

    @cached_property
    def _claimants(self) -> dict[str, list[Note]]:
        claimants: dict[str, list[Note]] = {}
        for claim in self._claims:
            if not claim.partly:
                claimants.setdefault(claim.old.key, []).append(claim.new)
        return claimants

    @cached_property
    def _successors(self) -> dict[str, list[Note]]:
        return self._successors_by_key(partly=False)

    @cached_property
    def _partial_successors(self) -> dict[str, list[Note]]:
        return self._successors_by_key(partly=True)

    def _successors_by_key(self, *, partly: bool) -> dict[str, list[Note]]:
        successors: dict[str, list[Note]] = {}
        for claim in self._claims:
            if claim.partly == partly and (claim.conceded or self._took_effect(claim.new)):
                successors.setdefault(claim.old.key, []).append(claim.new)
        return successors

    def _took_effect(self, claimant: Note) -> bool:
        """Return whether a claim counts.

        Archiving the middle of a chain must not revive its start.
        """
        chain, seen = [claimant], {claimant.key}
        for note in chain:
            if is_approved(note):
                return True
            if not is_archived(note):
                continue
            for later in self.claimants(note):
                if later.key not in seen:
                    seen.add(later.key)
                    chain.append(later)
        return False
