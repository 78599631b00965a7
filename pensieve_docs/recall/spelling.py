"""Correcting a typo against the notes' own words. `search/spelling.js` does the same."""

from collections.abc import Iterable, Iterator

from pensieve_docs.text.words import stem

_LETTERS = "abcdefghijklmnopqrstuvwxyz"
SHORTEST_TYPO = 5  # Letters. One slip turns a shorter word into too many others.
_LONGEST_TYPO = 30  # Anything longer is data, and has too many spellings to try.
# A wrong or extra letter is the slip that most often gives another real word, as `plane` and
# `place` show. So only a word of this length is suspected of it.
LONG_WORD = 7


def may_be_suggested(term: str) -> bool:
    """Whether a word is one that may be corrected, or a term one that it may be corrected to."""
    return SHORTEST_TYPO <= len(term) <= _LONGEST_TYPO and term.isascii() and term.isalpha()


def correction(word: str, vocabulary: Iterable[str]) -> str | None:
    """A spelling that is one slip from `word`, and whose stem is in the vocabulary."""
    known = set(vocabulary)
    starts = {term[:SHORTEST_TYPO] for term in known}  # Spares us stemming hundreds of spellings.
    likely = (spelling for spelling in _respellings(word) if spelling[:SHORTEST_TYPO] in starts)
    guesses = [spelling for spelling in likely if stem(spelling) in known]
    # The longest stem explains most of the word.
    return max(guesses, key=lambda spelling: len(stem(spelling)), default=None)


def _respellings(word: str) -> Iterator[str]:
    """People seldom get the first letter wrong, so it stays."""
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
