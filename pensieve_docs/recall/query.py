"""A question as weighted terms, with its typos corrected against the notes' own words.

`query.js` and `spelling.js` in `templates/site/search/` do the same.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from pensieve_docs.recall.index import LEVEL_COUNT, Index
from pensieve_docs.text import words
from pensieve_docs.text.words import stem

MAX_WORDS = 200  # Distinct ones. Of a longer text, the most frequent count.
MAX_CORRECTIONS = 8  # A text with more unknown words is about something else.

# How much of its weight a term keeps, if it is:
PART_SHARE = 0.5  # only a part of an identifier in the query;
CORRECTED_SHARE = 0.7  # our guess at a typo;
EVERYDAY_SHARE = 0.4  # a word that suits any subject.

# Rarity is worked out as if there were this many more notes, on other subjects. Otherwise a word in
# two of three notes would count for nothing.
IMAGINED_NOTES = 10

_LETTERS = "abcdefghijklmnopqrstuvwxyz"
SHORTEST_TYPO = 5  # Letters. One slip turns a shorter word into too many others.
_LONGEST_TYPO = 30  # Anything longer is data, and has too many spellings to try.
# A wrong or extra letter is the slip that most often gives another real word, as `plane` and
# `place` show. So only a word of this length is suspected of it.
LONG_WORD = 7


class Term(NamedTuple):
    text: str
    weight: float  # 1 for a plain word that at most one note holds.
    postings: Sequence[int]

    def level_in(self, number: int) -> int | None:
        """Return how prominent the term is in that note, or None if the note lacks it."""
        place = bisect_left(self.postings, number * LEVEL_COUNT)
        if place == len(self.postings):
            return None
        holder, level = divmod(self.postings[place], LEVEL_COUNT)
        return level if holder == number else None


class Query(NamedTuple):
    terms: Sequence[Term]
    weights: dict[str, float]  # The same, by text.
    pairs: dict[tuple[str, str], float]  # The mean weight of each two terms that stand together.
    corrected: dict[str, str]  # The word that each typo was taken for.
    unknown: Sequence[str]  # The words that no note holds, in any spelling.


def read_query(index: Index, text: str) -> Query:
    """Turn any text into weighted terms. There is no syntax."""
    every_word = words.search_words(text)
    frequent = [word for word, _ in Counter(every_word).most_common(MAX_WORDS)]
    terms_of = {word: words.terms_of_word(word)[:MAX_WORDS] for word in frequent}
    postings: dict[str, Sequence[int]] = {}
    for own_terms in terms_of.values():
        postings |= {term: index.postings(term) for term in own_terms if term not in postings}

    unknown = []
    for word, own_terms in terms_of.items():
        is_found = any(postings[term] for term in own_terms)
        if own_terms and not is_found and not words.is_unspaced(word):
            unknown.append(word)
    corrected = _corrected(index, unknown)
    for typo, word in corrected.items():
        term = words.stem(word)
        terms_of[typo] = [term]
        postings[term] = index.postings(term)

    weights: dict[str, float] = {}
    for word, own_terms in terms_of.items():
        for place, term in enumerate(own_terms):
            weight = rarity(len(postings[term]), index.note_count)
            if word in corrected:
                weight *= CORRECTED_SHARE
            if place > 0 and not words.is_unspaced(word):
                weight *= PART_SHARE
            if words.is_everyday(term):
                weight *= EVERYDAY_SHARE
            weights[term] = max(weight, weights.get(term, 0))

    in_order = [term for word in every_word for term in terms_of.get(word, ())]
    return Query(
        terms=[Term(term, weight, postings[term]) for term, weight in weights.items()],
        weights=weights,
        pairs={pair: (weights[pair[0]] + weights[pair[1]]) / 2 for pair in pairwise(in_order)},
        corrected=corrected,
        unknown=[word for word in unknown if word not in corrected],
    )


def rarity(holders: int, note_count: int) -> float:
    """Return BM25's inverse document frequency, scaled to mean the same in any number of notes."""

    def inverse_frequency(count: int) -> float:
        return math.log((note_count + IMAGINED_NOTES + 1) / (count + 0.5))

    return inverse_frequency(max(holders, 1)) / inverse_frequency(1)


def _corrected(index: Index, unknown: Sequence[str]) -> dict[str, str]:
    corrected = {}
    suspects = [word for word in unknown if may_be_suggested(word)]
    for word in suspects[:MAX_CORRECTIONS]:
        lowered = word.lower()
        if words.is_everyday(words.stem(lowered)):
            continue
        if guess := correction(lowered, index.words_starting_with(lowered[0])):
            corrected[word] = guess
    return corrected


def may_be_suggested(term: str) -> bool:
    """Tell whether a word may be corrected, or a term may be offered as a correction."""
    return SHORTEST_TYPO <= len(term) <= _LONGEST_TYPO and term.isascii() and term.isalpha()


def correction(word: str, vocabulary: Iterable[str]) -> str | None:
    """Find a spelling that is one slip from `word`, and whose stem is in the vocabulary."""
    known = set(vocabulary)
    starts = {term[:SHORTEST_TYPO] for term in known}  # Spares us stemming hundreds of spellings.
    likely = (spelling for spelling in _respellings(word) if spelling[:SHORTEST_TYPO] in starts)
    guesses = [spelling for spelling in likely if stem(spelling) in known]
    # The longest stem explains most of the word.
    return max(guesses, key=lambda spelling: len(stem(spelling)), default=None)


def _respellings(word: str) -> Iterator[str]:
    """Yield the spellings one slip away. People seldom get the first letter wrong, so it stays."""
    is_long = len(word) >= LONG_WORD
    for place in range(1, len(word)):
        head, letter, tail = word[:place], word[place], word[place + 1 :]
        yield head + tail[:1] + letter + tail[1:]  # Two letters were swapped.
        if is_long or letter == head[-1]:
            yield head + tail  # One was added, or doubled.
        for other in _LETTERS:
            yield head + other + letter + tail  # One was left out.
            if is_long:
                yield head + other + tail  # One was wrong.
