"""Which notes a note probably repeats or contradicts, and which it probably ought to link to.

Titles, tags and whole lines pick a few candidates, and only their bodies are compared. So nothing
needs an index on disk, and a capture stays cheap among 10,000 notes.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cache, cached_property
from typing import Literal

from msgspec import Struct
from rapidfuzz import fuzz, process

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.conclusion import conclusion_of
from pensieve_docs.corpus.standing import is_reviewed
from pensieve_docs.text.contradiction import contradict
from pensieve_docs.text.likeness import Wording, share_within
from pensieve_docs.text.words import telling_terms, terms

# Every note of a layer has the same headings, and a link's target is another note's name.
_BOILERPLATE = re.compile(r"^#{1,6} .*|\[\[[^\[\]]*\]\]", re.MULTILINE)
# Two notes that cite one deep file would otherwise share half of their words.
_FOLDERS_OF_A_FILE = re.compile(r"(?<![\w./-])(?>(?:[\w.-]++/)+)(?=[\w-]++\.\w)", re.ASCII)

_CANDIDATES = 5  # From each way of finding them.
_SHOWN = 3
_LONG_LINE_BYTES = 30  # Shorter lines are shared by chance.
_FEW_NOTES = 50  # A line or a topic that more notes have may be part of a template.

# Likeness of titles, letter by letter, from 0 to 100.
_SIMILAR_TITLE = 55
_SAME_TITLE = 90
# The share of a title's terms that puts two notes on one subject, or one note on the other's.
_HALF = 0.5


class Match(Struct, frozen=True):
    key: str
    title: str
    score: float  # From 0 to 1.
    relation: Literal["repeats", "contradicts", "related"] = "related"  # Probably.
    revision: str = ""  # What an update of that note can `expect`.


class Similarity:
    def __init__(self, corpus: Corpus, subjects: Iterable[str]) -> None:
        """Prepare to compare `subjects`, the bodies that will be asked about, in one pass."""
        self._corpus = corpus
        self._notes = [note for note in corpus.notes.values() if corpus.standing.is_current(note)]
        self._subject_lines = {line for body in subjects for line in _long_lines(body)}
        self._wording_of = cache(lambda note: _wording(note, corpus.body(note)))
        self._claims_of = cache(lambda note: _claims(note, corpus.body(note)))
        self._duplicates_of: dict[Note, list[Match]] = {}

    def duplicates(self, note: Note, body: str) -> list[Match]:
        """Find the notes that this one probably repeats or contradicts.

        Reviewed ones come first, and among those the ones that it contradicts.
        """
        return self._duplicates(note, body, _wording(note, body))

    def duplicates_of(self, note: Note) -> list[Match]:
        """Find the `duplicates` of a note of the corpus, once."""
        if note not in self._duplicates_of:
            body = self._corpus.body(note)
            self._duplicates_of[note] = self._duplicates(note, body, self._wording_of(note))
        return self._duplicates_of[note]

    def _duplicates(self, note: Note, body: str, wording: Wording) -> list[Match]:
        found = []
        for other in self._candidates(note, body, wording):
            if match := self._compare(note, body, wording, other):
                is_repeat = match.relation == "repeats"
                found.append((not is_reviewed(other), is_repeat, -match.score, other.key, match))
        return [match for *_, match in sorted(found)[:_SHOWN]]

    def repeats(self, note: Note, other: Note) -> bool:
        """Return whether one note of the corpus probably repeats another."""
        body = self._corpus.body(note)
        match = self._compare(note, body, self._wording_of(note), other)
        return match is not None and match.relation == "repeats"

    def likely_links(self, note: Note, body: str, *, besides: Iterable[str] = ()) -> list[Match]:
        """Find the unlinked notes whose title, tags or sources this one speaks of."""
        known = {note.key, *besides}
        for link in note.links:
            known.update(hit.key for hit in self._corpus.resolver.resolve(link.target))

        matches = []
        for other, weight in self._on_topics(_wording(note, body).whole | _topics(note)):
            title_weight = sum(map(self._weight, telling_terms(other.title)))
            score = min(1, weight / title_weight) if title_weight else 0
            if score >= _HALF and other.key not in known:
                matches.append(Match(other.key, other.title, round(score, 2)))
        return sorted(matches, key=lambda match: (-match.score, match.key))[:_SHOWN]

    def _candidates(self, note: Note, body: str, wording: Wording) -> set[Note]:
        """Find other notes with a similar title, with the same lines, or on the same topics."""
        titles = process.extract(
            _sorted_words(note.title),
            self._titles,
            scorer=fuzz.ratio,
            score_cutoff=_SIMILAR_TITLE,
            limit=_CANDIDATES,
        )
        candidates = {self._notes[place] for _, _, place in titles}

        shared_lines = Counter[Note]()
        for line in _long_lines(body):
            shared_lines.update(self._notes_by_line.get(line, ()))
        candidates.update(other for other, _ in shared_lines.most_common(_CANDIDATES))

        on_topics = [other for other, _ in self._on_topics(wording.whole)]
        candidates.update(on_topics[:_CANDIDATES])
        # Drafts on a subject must not hide the reviewed note that they all repeat.
        candidates.update(list(filter(is_reviewed, on_topics))[:_CANDIDATES])
        return {other for other in candidates if other.path != note.path}

    def _compare(self, note: Note, body: str, wording: Wording, other: Note) -> Match | None:
        """Return a match if `note` probably repeats or contradicts `other`."""
        theirs = self._wording_of(other)
        title_likeness = fuzz.ratio(_sorted_words(note.title), _sorted_words(other.title))
        is_repeat = title_likeness >= _SAME_TITLE or wording.retells(theirs)
        if not is_repeat and share_within(wording.title, theirs.whole) < _HALF:
            return None

        score = round((title_likeness / 100 + wording.overlap(theirs)) / 2, 2)
        if contradict(_claims(note, body), self._claims_of(other)):
            return Match(other.key, other.title, score, "contradicts", other.revision)
        if is_repeat:
            return Match(other.key, other.title, score, "repeats", other.revision)
        return None

    def _on_topics(self, topics: Iterable[str]) -> list[tuple[Note, float]]:
        """Return the notes that are most about these topics, each with its shared weight."""
        shared: dict[str, float] = defaultdict(float)
        for topic in sorted(filter(self._keys_by_topic.__contains__, topics)):
            if weight := self._weight(topic):
                for key in self._keys_by_topic[topic]:
                    shared[key] += weight
        least = min(sorted(shared.values())[-_FEW_NOTES:], default=0)
        best = sorted((-weight, key) for key, weight in shared.items() if weight >= least)
        return [(self._corpus.notes[key], shared[key]) for _, key in best[:_FEW_NOTES]]

    def _weight(self, topic: str) -> float:
        """Weigh a topic: a rare one counts for more, and one that many notes have for nothing."""
        count = len(self._keys_by_topic.get(topic, ()))
        if not count or count > max(_FEW_NOTES, len(self._notes) // 10):
            return 0
        return math.log(1 + len(self._notes) / count)

    @cached_property
    def _titles(self) -> list[str]:
        return [_sorted_words(note.title) for note in self._notes]

    @cached_property
    def _notes_by_line(self) -> dict[bytes, list[Note]]:
        holders = defaultdict(list)
        for note in self._notes:
            for line in self._subject_lines.intersection(self._corpus.data(note).splitlines()):
                holders[line].append(note)
        return {line: notes for line, notes in holders.items() if len(notes) <= _FEW_NOTES}

    @cached_property
    def _keys_by_topic(self) -> dict[str, list[str]]:
        keys_by_topic = defaultdict(list)
        for note in self._notes:
            for topic in _topics(note):
                keys_by_topic[topic].append(note.key)
        return keys_by_topic


def duplicate_groups(
    corpus: Corpus, notes: Iterable[Note], similarity: Similarity
) -> list[list[Note]]:
    """Group those of `notes` that repeat a note under that note, the one to keep. Largest first.

    A note joins a group only by repeating its first, so a chain of likenesses makes no one group.
    `notes` must be among the subjects of `similarity`.
    """
    groups: dict[str, list[Note]] = {}
    keeper_of: dict[str, str] = {}
    for note in sorted(filter(corpus.standing.is_current, notes), key=_keeping_order):
        for match in similarity.duplicates_of(note):
            other = corpus.notes[match.key]
            if match.relation == "repeats" and _keeping_order(other) < _keeping_order(note):
                keeper = corpus.notes[keeper_of.get(other.key, other.key)]
                if keeper is other or similarity.repeats(note, keeper):
                    groups.setdefault(keeper.key, [keeper]).append(note)
                    keeper_of[note.key] = keeper.key
                    break
    return sorted(groups.values(), key=lambda group: (-len(group), group[0].key))


def describe(matches: Sequence[Match]) -> str:
    """List the matches' keys and titles, for a sentence."""
    return ", ".join(f"{match.key} ({match.title})" for match in matches)


def _keeping_order(note: Note) -> tuple[bool, date, str]:
    """Return a sort key that puts the note to keep first: reviewed, then oldest."""
    return not is_reviewed(note), note.created or date.min, note.key


def _wording(note: Note, body: str) -> Wording:
    title = terms(" ".join((note.title, *note.aliases)))
    names = terms(" ".join((note.name, *note.tags, *(each.text for each in note.headings))))
    text = _FOLDERS_OF_A_FILE.sub("", _BOILERPLATE.sub("", body))
    return Wording.of(title, names, terms(text))


def _claims(note: Note, body: str) -> tuple[str, str]:
    return note.title, conclusion_of(note, body)


def _topics(note: Note) -> set[str]:
    tags = [tag for tag in note.tags if tag != note.layer]  # A capture's default tag says nothing.
    named = telling_terms(" ".join((note.title, *note.aliases, *tags)))
    return {*named, *note.listed("sources")}


def _sorted_words(title: str) -> str:
    return " ".join(sorted(title.lower().split()))


def _long_lines(body: str) -> list[bytes]:
    return [line for line in body.encode().splitlines() if len(line) >= _LONG_LINE_BYTES]
