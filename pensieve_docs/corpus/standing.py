"""Whether a note is reviewed, superseded, current or binding. No other module decides that.

- **Reviewed:** it has left short-term, and is not a draft.
- **Superseded:** an approved note replaces it, or it names its own successor. A record that is
  replaced only in part is not superseded.
- **Current:** neither archived nor superseded. A draft is current.
- **Binding:** approved and current. Only such a note is routed to, briefed or enforced.
"""

from collections.abc import Sequence
from functools import cached_property

from pensieve_docs.corpus.claims import Claim, claims_among_records
from pensieve_docs.corpus.note import Note
from pensieve_docs.corpus.resolver import Resolver


def is_archived(note: Note) -> bool:
    return note.status == "archived"


def is_reviewed(note: Note) -> bool:
    return not note.short_term and note.status != "draft"


def is_approved(note: Note) -> bool:
    """Whether the note is reviewed and active, whatever other notes say of it."""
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
        """The notes that have replaced `note`."""
        return self._successors.get(note.key, ())

    def claimants(self, note: Note) -> Sequence[Note]:
        """Every note that says it supersedes `note`, even a draft, which does not yet."""
        return self._claimants.get(note.key, ())

    def partial_successors(self, note: Note) -> Sequence[Note]:
        """The records that replace a part of `note`, which stays current."""
        return self._partial_successors.get(note.key, ())

    def claimed_by(self, note: Note) -> Sequence[Note]:
        """The notes that `note` is said to supersede, whether or not that has taken effect."""
        whole = (claim for claim in self._claims if not claim.partly)
        return [claim.old for claim in whole if claim.new.path == note.path]

    @cached_property
    def _claims(self) -> list[Claim]:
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
                    claims.append(Claim(old=hits[0], new=note))
        if any(note.successions for note in self._notes):
            claims += claims_among_records(self._notes)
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
        """Whether a claim counts. Archiving the middle of a chain must not revive its start."""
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
