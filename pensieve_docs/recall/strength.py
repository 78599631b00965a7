"""Whether a note covers a text, on a scale that holds whatever the other notes and results are.

The unit is a word that only one note holds. The thresholds were chosen on labelled questions:
`docs/reference/recall.md` says how, and how they fare among more notes and fewer.
"""

import math

from pensieve_docs.recall.levels import LEVEL_SCORES, TITLE_LEVEL
from pensieve_docs.recall.query import Query
from pensieve_docs.recall.rank import Reading
from pensieve_docs.text import words

STRONG = 0.5  # Worth quoting to someone who asked.
CERTAIN = 0.7  # Worth interrupting someone who did not.

# Most Chinese words are one pair of characters, and tell more than an English word does.
_UNSPACED_BONUS = 1.5
# The least weight with which a few words, all of them in the note, single it out.
_TELLING_KEYWORDS = 0.5
_DWELT_ON = 5  # The level of three mentions.
# The weight of a few sentences. A longer text, such as a diff, shares many words with every note.
_LONG_TEXT = 10


def strength(query: Query, number: int, reading: Reading) -> float:
    """The weight of what the note shares with the query, against the weight of what it lacks."""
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
    evidence += sum(query.pairs[pair] for pair in sorted(reading.pairs))
    length = sum(term.weight / _bonus(term.text) for term in query.terms)
    return evidence / math.sqrt((1 + lacking) * max(1, length / _LONG_TEXT))


def holds_the_keywords(query: Query, number: int) -> bool:
    """Whether the note has all that a short query names. One name alone has little strength."""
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
