"""How prominent each term is in a note, in eight levels. Recall and the site both index these."""

from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Sequence

from pensieve_docs.text.words import unspaced_characters

# BM25's two constants, at their usual values.
SATURATION = 1.2
LENGTH_EFFECT = 0.75

# What a term earns at each level: BM25's saturated frequency, rounded to fit in three bits.
LEVEL_SCORES = (0.2, 0.33, 0.45, 0.55, 0.65, 0.75, 0.85, 0.9)
LEVEL_COUNT = len(LEVEL_SCORES)
TITLE_LEVEL = LEVEL_COUNT - 1  # Only for a term of the title or an alias.

# How many mentions in the text it is worth to be in the title, or in a heading or label.
TITLE_MENTIONS = 4
HEADING_MENTIONS = 2

# The mentions at which the level rises: halfway between two of the scores above.
_STEPS = (0.43, 0.77, 1.2, 1.8, 2.8, 4.8)
# In terms. It is fixed, so that adding a note changes the levels of no other.
_USUAL_LENGTH = 400
_CHARACTER_LEVEL = 2  # That of one mention in a note of the usual length.


def term_levels(title: Sequence[str], names: Iterable[str], text: Counter[str]) -> dict[str, int]:
    """The level of each term. `names` are the terms of the headings, tags and other labels."""
    dilution = length_factor(text.total(), _USUAL_LENGTH)
    level_of_count = {count: bisect(_STEPS, count / dilution) for count in set(text.values())}
    levels = dict(zip(text, map(level_of_count.__getitem__, text.values()), strict=True))
    for term in names:
        levels[term] = bisect(_STEPS, text.get(term, 0) / dilution + HEADING_MENTIONS)

    # A word of one character, such as 锁, must be found though only pairs hold it.
    for character in dict.fromkeys(unspaced_characters("".join(levels))):
        levels.setdefault(character, _CHARACTER_LEVEL)
    levels.update(dict.fromkeys([*title, *unspaced_characters("".join(title))], TITLE_LEVEL))
    return levels


def length_factor(length: int, usual_length: int) -> float:
    """BM25's divisor, by which a mention counts for less in a long text."""
    return 1 - LENGTH_EFFECT + LENGTH_EFFECT * length / usual_length
