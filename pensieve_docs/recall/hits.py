"""The notes that lead for a query: read closely, judged for strength, and without repeats.

Strength says whether a note covers a text, whatever the other notes and results are. Its unit is a
word that only one note holds. The thresholds were chosen on labelled questions:
`docs/reference/accuracy.md` says how, and how they fare among more notes and fewer.
"""

import math
import os
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from functools import cached_property
from itertools import islice, pairwise

from pensieve_docs.recall.index import FILE_NAME, LEVEL_SCORES, TITLE_LEVEL, VERSION, Index, Profile
from pensieve_docs.recall.query import Query, read_query
from pensieve_docs.recall.rank import page_scores, read_closely
from pensieve_docs.system import state
from pensieve_docs.text import words
from pensieve_docs.text.likeness import Wording, share_within

# For each place in the answer. Where drafts pile up, most of them only repeat another note.
_CANDIDATES_PER_PLACE = 4

STRONG = 0.5  # Worth quoting to someone who asked.
CERTAIN = 0.7  # Worth interrupting someone who did not.

# Most Chinese words are one pair of characters, and tell more than an English word does.
_UNSPACED_BONUS = 1.5
# The least weight with which a few words, all of them in the note, single it out.
_TELLING_KEYWORDS = 0.5
_DWELT_ON = 5  # The level of three mentions.
# The weight of a few sentences. A longer text, such as a diff, shares many words with every note.
_LONG_TEXT = 10
_LONG_NOTE = 400  # Terms, or about two pages.

# The share of a draft's pairs of neighbouring terms that a note has, if it really says the same.
# A manual has most of the single words of any draft on its subject.
_SAME_PHRASES = 0.55

# The limits of `covering_notes`, which a hook waits for.
_MAX_TEXT = 4000  # Characters. The rest is not read.
_MAX_POSTINGS = 3000  # So that the cost does not grow with the number of notes.
_EXAMINED = 3
_EXAMINED_AMONG_OTHERS = 12
_DELIVERED = 2
_RUNNER_UP_SHARE = 0.8  # A second note is given only if it is nearly as good as the first.


class Hit:
    """One note, as it matches one query."""

    def __init__(self, query: Query, number: int, profile: Profile, page_score: float) -> None:
        reading = read_closely(query, profile, page_score)
        self.profile = profile
        self.key = profile.key
        self.score = reading.score
        self.passage_scores = reading.passage_scores
        self.strength = strength(query, number, reading.pairs)
        self.is_strong = self.strength >= STRONG or holds_the_keywords(query, number)
        self.repeated_by: list[str] = []  # The keys of the notes that it stands for.
        self._query = query
        self._number = number

    @property
    def is_certain(self) -> bool:
        """Whether it is worth an interruption. Two long texts share much by chance."""
        note_length = len(self.profile.text.split()) / _LONG_NOTE
        return self.strength >= CERTAIN * math.sqrt(max(1, min(_length(self._query), note_length)))

    @cached_property
    def wording(self) -> Wording:
        profile = self.profile
        names = f"{profile.labels} {profile.headings}"
        return Wording.of(profile.title.split(), names.split(), profile.text.split())

    @cached_property
    def _numbers(self) -> set[str]:
        return set(filter(str.isdigit, f"{self.profile.title} {self.profile.text}".split()))

    @cached_property
    def _keywords(self) -> set[str]:
        """The terms of the query that it has, less the everyday ones."""
        held = (term.text for term in self._query.terms if term.level_in(self._number) is not None)
        return {term for term in held if not words.is_everyday(term)}

    @cached_property
    def _phrases(self) -> frozenset[str]:
        return frozenset(map(" ".join, pairwise(self.profile.text.split())))

    def _denies(self, other: "Hit") -> bool:
        """Tell whether it has a negation in a phrase that `other` has without one."""
        return not other._phrases.isdisjoint(set(self.profile.negated) - set(other.profile.negated))

    def repeats(self, other: "Hit") -> bool:
        """Tell whether this note says nothing that `other` does not."""
        if not self._numbers <= other._numbers:
            return False  # It may be a newer limit or version, which the reader must see.
        if self.profile.is_reviewed:
            return self.profile.title == other.profile.title and self.wording.copies(other.wording)
        if not self._keywords <= other._keywords or self._denies(other) or other._denies(self):
            return False
        if not other.profile.is_reviewed:
            return self.wording.copies(other.wording)
        has_its_phrases = share_within(self._phrases, other._phrases) >= _SAME_PHRASES
        return has_its_phrases and self.wording.retells(other.wording)

    def stand_for(self, repeat: "Hit") -> None:
        """Take the place of a note that says the same, if that is the better place."""
        self.repeated_by.append(repeat.key)
        self.score = max(self.score, repeat.score)
        self.strength = max(self.strength, repeat.strength)
        self.is_strong |= repeat.is_strong


def read_leaders(
    index: Index, query: Query, page_scores: Iterable[tuple[int, float]], places: int
) -> list[Hit]:
    """Read enough of the best current notes closely to fill so many places."""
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
    """Drop repeats and put the strong first. Of repeats, a reviewed one stays, or else the best."""
    kept: list[Hit] = []
    for hit in sorted(hits, key=lambda hit: (not hit.profile.is_reviewed, -hit.score, hit.key)):
        if originals := [other for other in kept if hit.repeats(other)]:
            closest = max(originals, key=lambda other: hit.wording.overlap(other.wording))
            closest.stand_for(hit)
        else:
            kept.append(hit)
    return sorted(kept, key=lambda hit: (not hit.is_strong, -hit.score, hit.key))


def strength(query: Query, number: int, pairs: Iterable[tuple[str, str]]) -> float:
    """Weigh the terms and `pairs` that the note shares with the query against what it lacks."""
    shared = []
    lacking = 0.0
    for term in query.terms:
        level = term.level_in(number)
        if level is not None:
            shared.append(_bonus(term.text) * term.weight * LEVEL_SCORES[level])
        elif not words.is_unspaced(term.text):
            # Half of the pairs in a Chinese sentence span two words, so no note would hold them.
            lacking += term.weight

    # Any one word may be shared by chance, so the best counts half. Two in a row seldom are.
    evidence = sum(shared) - max(shared, default=0) / 2
    evidence += sum(query.pairs[pair] for pair in sorted(pairs))
    return evidence / math.sqrt((1 + lacking) * max(1, _length(query)))


def _strength_at_best(query: Query, number: int) -> float:
    """Return the strength of a note if its terms all stood as in the query. It is not read."""
    held = {term.text for term in query.terms if term.level_in(number) is not None}
    return strength(query, number, filter(held.issuperset, query.pairs))


def _length(query: Query) -> float:
    """Return the query's weight as a multiple of a long text's."""
    return sum(term.weight / _bonus(term.text) for term in query.terms) / _LONG_TEXT


def holds_the_keywords(query: Query, number: int) -> bool:
    """Tell whether the note has all that a short query names. One name has little strength."""
    keywords = [term for term in query.terms if not words.is_everyday(term.text)]
    if 2 * len(keywords) < len(query.terms):
        return False  # It is a sentence of everyday words, in which one happens to be rarer.
    levels = {term.level_in(number) for term in query.terms}
    if levels == {TITLE_LEVEL}:
        return True
    if sum(term.weight for term in keywords) < _TELLING_KEYWORDS:
        return False
    # If it lacks even an everyday word of the query, it must dwell on the keywords.
    return None not in levels or all((term.level_in(number) or 0) >= _DWELT_ON for term in keywords)


def _bonus(term: str) -> float:
    return _UNSPACED_BONUS if words.is_unspaced(term) else 1


def covering_notes(
    state_folder: str, text: str, may_quote: Callable[[str], bool] = lambda key: True
) -> list[str] | None:
    """Return the keys of the notes that clearly cover a prompt or an error, best first.

    It is for a hook, which must not wait: it reads the index as of the last `indexer.refresh`,
    never builds one, and never raises. None means that there is no usable index.
    """
    file = os.path.join(state_folder, FILE_NAME)  # noqa: PTH118  # pathlib would slow the hook.
    database = state.read_cache(file, VERSION)
    if database is None:
        return None
    try:
        with closing(database):  # The checksums catch a write in progress.
            return _covering_notes(Index(database), text[:_MAX_TEXT], may_quote)
    except (OSError, UnicodeError, sqlite3.DatabaseError):
        return None


def _covering_notes(stored: Index, text: str, may_quote: Callable[[str], bool]) -> list[str]:
    query = read_query(stored, text)
    scores = page_scores(query, _MAX_POSTINGS)
    candidates = scores[: _EXAMINED * _CANDIDATES_PER_PLACE]
    if all(_strength_at_best(query, number) < CERTAIN for number, _ in candidates):
        return []  # The usual case, which must be quick.
    hits = read_leaders(stored, query, scores, _EXAMINED)
    if not any(hit.is_certain for hit in hits):
        return []
    # Manuals and plans may have taken the first places, and they are not quoted.
    if not all(may_quote(hit.key) for hit in hits):
        leaders = read_leaders(stored, query, scores, _EXAMINED_AMONG_OTHERS)
        hits = [hit for hit in leaders if may_quote(hit.key)][:_EXAMINED]
    hits = distinct_in_order(hits)
    keys = []
    for hit in hits[:_DELIVERED]:
        if hit.is_certain and hit.score >= _RUNNER_UP_SHARE * hits[0].score:
            keys.append(hit.key)
    return keys


def closest_sentence(text: str, sentences: Sequence[str]) -> int | None:
    """Return the place of the sentence that shares most with `text`. Rare words count more."""
    asked = {term for term in words.terms(text[:_MAX_TEXT]) if not words.is_everyday(term)}
    shared = [asked.intersection(words.terms(sentence)) for sentence in sentences]
    holders = Counter(term for terms in shared for term in terms)
    merits = [math.fsum(holders[term] ** -0.5 for term in terms) for terms in shared]
    return merits.index(max(merits)) if holders else None
