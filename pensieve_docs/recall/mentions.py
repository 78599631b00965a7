"""Which maxims and decisions a proposal is close to, and which of their objections it mentions."""

import math
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from pensieve_docs.corpus import Note
from pensieve_docs.recall import words
from pensieve_docs.recall.answer import Evidence
from pensieve_docs.recall.budget import shortened
from pensieve_docs.recall.index import Index
from pensieve_docs.recall.library import Library
from pensieve_docs.recall.objections import Objection, objections
from pensieve_docs.recall.proposal import Proposal, telling_words
from pensieve_docs.recall.rank import rank
from pensieve_docs.recall.ties import governs

_EXAMINED = 200  # The closest notes, whose alternatives and conditions are read.
QUOTE = 60  # The tokens of one quotation.


class Candidate(NamedTuple):
    note: Note
    score: float = 0
    reason: str = ""
    evidence: tuple[Evidence, ...] = ()


class Reader:
    """Reads a proposal against the index, which knows how rare each word is."""

    def __init__(self, library: Library, index: Index, proposal: Proposal) -> None:
        self._library = library
        self._index = index
        self._proposal = proposal
        self._frequency = cache(index.frequency)
        self._rarity = cache(index.rarity)
        self._stems = _stems_of(proposal.topic)
        self._proposed = {self._stems[word]: word for word in proposal.proposed}

    def closest(self) -> list[Candidate]:
        hits = rank(self._index, words.Query(self._keywords()))
        notes = ((self._library.notes[hit.key], hit.score) for hit in hits)
        governing = [pair for pair in notes if governs(self._library, pair[0])][:_EXAMINED]
        raised = {note: objections(note, self._library.body(note)) for note, _ in governing}
        subjects = (each.subject for own in raised.values() for each in own)
        self._stems |= _stems_of(telling_words("\n".join(subjects)))
        found = [
            Candidate(note, score / governing[0][1], evidence=tuple(self._evidence(raised[note])))
            for note, score in governing
        ]
        return self._by_strength(found)

    def _by_strength(self, found: list[Candidate]) -> list[Candidate]:
        """Of two notes that rejected a thing, the one that is about it comes first."""
        pages = cache(lambda word: self._index.pages([word]))
        concern = {
            each.note.key: max(
                pages(word).get(each.note.key, 0)
                for quoted in each.evidence
                for word in quoted.matched
            )
            for each in found
            if each.evidence
        }
        most = max(concern.values(), default=0) or 1
        scored = (
            each._replace(score=(each.score + 2 * concern.get(each.note.key, 0) / most) / 3)
            for each in found
        )
        return sorted(scored, key=lambda each: -each.score)

    def _keywords(self) -> list[str]:
        """The words that set the proposal apart: frequent in it, and rare in the notes."""
        counts = self._proposal.topic
        known = {stem: word for word, stem in self._stems.items() if self._frequency(stem)}
        weight = {w: self._rarity(stem) * (1 + math.log(counts[w])) for stem, w in known.items()}
        return sorted(weight, key=lambda word: -weight[word])[: words.MAX_WORDS]

    def _evidence(self, raised: Iterable[Objection]) -> Iterator[Evidence]:
        for objection in raised:
            named = dict.fromkeys(self._stems[word] for word in telling_words(objection.subject))
            shared = [stem for stem in named if stem in self._proposed]
            if shared and self._is_mention(objection, shared, named):
                matched = [self._proposed[stem] for stem in shared[:5]]
                text = shortened(objection.text, QUOTE)
                yield Evidence(objection.kind, objection.line, text, matched)

    def _is_mention(self, objection: Objection, shared: list[str], named: Iterable[str]) -> bool:
        """Most of its words by weight, several, or a rare one that is a name or a large part."""
        share = sum(map(self._rarity, shared)) / sum(map(self._rarity, named))
        few = max(2, len(self._library.notes) / 10)
        rare = {stem for stem in shared if self._frequency(stem) <= few}
        names = {self._stems.get(word) for word in telling_words(objection.names)}
        if objection.kind == "alternative" and rare and share >= 0.2:
            return True
        several = len(rare) > 1 or (len(shared) > 1 and share >= 0.25)
        return share > 0.5 or several or bool(rare & names)


def _stems_of(every: Iterable[str]) -> dict[str, str]:
    """Each word's stem. In lower case, so that camelCase stays whole."""
    distinct = list(dict.fromkeys(every))
    found = words.stems([word.lower() for word in distinct])
    return {
        word: max(sorted(stems), key=len, default=word)
        for word, stems in zip(distinct, found, strict=True)
    }
