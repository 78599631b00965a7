"""Which of a decision's rejected alternatives and invalidation conditions a proposal mentions."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cache

from pensieve_docs.corpus import Note
from pensieve_docs.recall.answer import Evidence
from pensieve_docs.recall.index import Index
from pensieve_docs.recall.objections import Objection, objections
from pensieve_docs.recall.query import rarity
from pensieve_docs.text import words
from pensieve_docs.text.budget import shortened

QUOTE_TOKENS = 60
_WORDS_NAMED = 5
_HALF_A_STRETCH = 15  # Words. A stretch is then a long sentence, or a few lines of code.

# Shares of an objection's words, by weight.
_MOST_OF_IT = 0.5
_A_GOOD_PART = 0.25
# A word is rare if at most this share of the notes hold it, or at most two do.
_RARE = 0.1


class Mentions:
    """Reads a proposal against the index, which knows how rare each word is."""

    def __init__(self, index: Index, proposed: str, corrected: Mapping[str, str]) -> None:
        self._note_count = index.note_count
        self._holders = cache(lambda term: len(index.postings(term)))
        self._typed: dict[str, str] = {}  # The word of the proposal that gave each term.
        self._stretches: dict[str, set[int]] = defaultdict(set)  # Where each term stands.
        terms_of = cache(lambda word: words.terms_of_word(corrected.get(word, word)))
        for place, word in enumerate(words.search_words(proposed)):
            for term in terms_of(word):
                self._typed.setdefault(term, term if words.is_unspaced(term) else word)
                # Stretches overlap by half, so that no phrase is cut in two.
                half = place // _HALF_A_STRETCH
                self._stretches[term].update((half, half + 1))

    def of(self, note: Note, body: str) -> list[Evidence]:
        found = []
        for objection in objections(note, body):
            shared = self._together(objection.terms)
            if shared and self._is_mention(objection, shared):
                matched = list(dict.fromkeys(self._typed[term] for term in shared))
                text = shortened(objection.text, QUOTE_TOKENS)
                found.append(Evidence(objection.kind, objection.line, text, matched[:_WORDS_NAMED]))
        return found

    def _together(self, terms: Sequence[str]) -> list[str]:
        """The most of `terms` that stand together: a long diff has every word somewhere."""
        by_stretch = defaultdict(list)
        for term in terms:
            for stretch in self._stretches.get(term, ()):
                by_stretch[stretch].append(term)
        return max(by_stretch.values(), key=self._weight, default=[])

    def _is_mention(self, objection: Objection, shared: Collection[str]) -> bool:
        """Whether the proposal is about this objection, and does not merely share a word."""
        share = self._weight(shared) / self._weight(objection.terms)
        rare = {term for term in shared if self._is_rare(term)}
        # One rare word is enough when it names the thing, as "Kafka" does.
        if rare & objection.names:
            return True
        if objection.kind == "alternative" and rare and share >= _A_GOOD_PART:
            return True
        is_several = len(shared) > 1 or len(objection.terms) == 1
        return is_several and (share > _MOST_OF_IT or (len(rare) > 1 and share >= _A_GOOD_PART))

    def _is_rare(self, term: str) -> bool:
        return self._holders(term) <= max(2, self._note_count * _RARE)

    def _weight(self, terms: Collection[str]) -> float:
        return sum(rarity(self._holders(term), self._note_count) for term in terms)
