"""The notes that lead for a query: read closely, judged, and each told once."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice

from pensieve_docs.recall.index import Index, Profile
from pensieve_docs.recall.query import Query
from pensieve_docs.recall.rank import read_closely
from pensieve_docs.recall.strength import STRONG, holds_the_keywords, strength
from pensieve_docs.text.likeness import Wording

# For each place in the answer. Where drafts pile up, most of them only repeat another note.
_CANDIDATES_PER_PLACE = 4


class Hit:
    """One note, as it matches one query."""

    def __init__(self, query: Query, number: int, profile: Profile, page_score: float) -> None:
        reading = read_closely(query, profile, page_score)
        self.profile = profile
        self.key = profile.key
        self.score = reading.score
        self.passage_scores = reading.passage_scores
        self.strength = strength(query, number, reading)
        self.is_strong = self.strength >= STRONG or holds_the_keywords(query, number)
        self.repeated_by: list[str] = []  # The keys of the notes that it stands for.

    @cached_property
    def wording(self) -> Wording:
        profile = self.profile
        names = f"{profile.labels} {profile.headings}"
        return Wording.of(profile.title.split(), names.split(), profile.text.split())

    @cached_property
    def _numbers(self) -> set[str]:
        return set(filter(str.isdigit, f"{self.profile.title} {self.profile.text}".split()))

    def repeats(self, other: "Hit") -> bool:
        if not self._numbers <= other._numbers:
            return False  # It may be a newer limit or version, which the reader must see.
        if self.profile.is_reviewed:
            return self.profile.title == other.profile.title and self.wording.copies(other.wording)
        return self.wording.retells(other.wording)

    def stand_for(self, repeat: "Hit") -> None:
        """Take the place of a note that says the same, if that is the better place."""
        self.repeated_by.append(repeat.key)
        self.score = max(self.score, repeat.score)
        self.strength = max(self.strength, repeat.strength)
        self.is_strong |= repeat.is_strong


def read_leaders(
    index: Index, query: Query, page_scores: Iterable[tuple[int, float]], places: int
) -> list[Hit]:
    """Enough of the best current notes to fill so many places."""
    hits = []
    reviewed_count = 0
    for number, page_score in islice(page_scores, places * _CANDIDATES_PER_PLACE):
        profile = index.profile(number)
        if profile.is_current:
            hits.append(Hit(query, number, profile, page_score))
            reviewed_count += profile.is_reviewed
        if reviewed_count == places:
            break
    return hits


def distinct_in_order(hits: Sequence[Hit]) -> list[Hit]:
    """The strong first. Of notes that say the same, a reviewed one is kept, or else the best."""
    kept: list[Hit] = []
    for hit in sorted(hits, key=lambda hit: (not hit.profile.is_reviewed, -hit.score, hit.key)):
        if originals := [other for other in kept if hit.repeats(other)]:
            closest = max(originals, key=lambda other: hit.wording.overlap(other.wording))
            closest.stand_for(hit)
        else:
            kept.append(hit)
    return sorted(kept, key=lambda hit: (not hit.is_strong, -hit.score, hit.key))
