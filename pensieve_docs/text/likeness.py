"""Whether two notes say the same, by their terms, and which name a misspelt one is like."""

from collections.abc import Iterable
from itertools import filterfalse
from typing import NamedTuple, Self

from pensieve_docs.text.words import is_everyday

_FEWEST_TERMS = 4  # With fewer, a note is inside many others by chance.
# Someone who writes a fact down again keeps most of its names and technical words.
# Two different notes on one subject share up to about 0.6 of their terms.
_MOST = 0.65
_HALF = 0.5
# Two reviewed notes were both thought worth keeping, so only a near copy is taken for the same.
_COPIED = 0.9
_A_SLIP = 60  # Percent of their letters that a name and its misspelling share.


class Wording(NamedTuple):
    """The terms that tell what a note is about: everyday words are left out."""

    title: frozenset[str]
    outline: frozenset[str]  # Of the title, the labels and the headings.
    text: frozenset[str]
    whole: frozenset[str]  # Of the title and the text.

    @classmethod
    def of(cls, title: Iterable[str], names: Iterable[str], text: Iterable[str]) -> Self:
        in_title, in_text = _telling(title), _telling(text)
        return cls(in_title, in_title | _telling(names), in_text, in_title | in_text)

    def retells(self, other: "Wording") -> bool:
        """Tell whether this note has the subject of `other`, and adds little to it."""
        if len(self.whole) < _FEWEST_TERMS:
            return bool(self.whole) and self.whole == other.whole
        if len(self.text) >= _FEWEST_TERMS and self.overlap(other) >= _MOST:
            return True
        # A long note holds most words somewhere, so the titles must be on one subject too.
        same_subject = max(
            share_within(self.title, other.outline), share_within(other.title, self.whole)
        )
        return same_subject >= _HALF and share_within(self.whole, other.whole) >= _MOST

    def copies(self, other: "Wording") -> bool:
        return self.overlap(other) >= _COPIED

    def overlap(self, other: "Wording") -> float:
        """Return from 0, if the texts have no term in common, to 1, if they have all."""
        return 2 * len(self.text & other.text) / (len(self.text) + len(other.text) or 1)


def share_within(part: frozenset[str], whole: frozenset[str]) -> float:
    """Return the share of `part` that is also in `whole`."""
    return len(part & whole) / (len(part) or 1)


def _telling(terms: Iterable[str]) -> frozenset[str]:
    return frozenset(filterfalse(is_everyday, set(terms)))


def closest(
    typed: str, names: Iterable[str], *, limit: int = 1, cutoff: int = _A_SLIP
) -> list[str]:
    """Return the names that `typed` may be a slip for, the likest first."""
    from rapidfuzz import fuzz, process  # Slow to import, and seldom needed.

    matches = process.extract(
        typed, list(names), scorer=fuzz.ratio, processor=str.lower, limit=limit, score_cutoff=cutoff
    )
    return [name for name, _, _ in matches]
