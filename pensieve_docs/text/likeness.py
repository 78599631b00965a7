"""Whether two notes say the same, judged by their terms. Recall and capture both ask here."""

from collections.abc import Iterable
from itertools import filterfalse
from typing import NamedTuple, Self

from pensieve_docs.text.words import is_everyday

_FEWEST_TERMS = 4  # With fewer, a note is inside many others by chance.
# Someone who writes a fact down again keeps most of its names and technical words.
_RETOLD = 0.55
_RETOLD_TITLE = 0.5
# Two reviewed notes were both thought worth keeping, so only a near copy is taken for the same.
_COPIED = 0.9


class Wording(NamedTuple):
    """The terms that tell what a note is about: everyday words are left out."""

    title: frozenset[str]
    outline: frozenset[str]  # Of the title, the labels and the headings.
    whole: frozenset[str]

    @classmethod
    def of(cls, title: Iterable[str], names: Iterable[str], text: Iterable[str]) -> Self:
        in_title = _telling(title)
        outline = in_title | _telling(names)
        return cls(in_title, outline, in_title | _telling(text))

    def retells(self, other: "Wording") -> bool:
        """Whether this note has the subject of `other`, and says little that `other` does not."""
        if len(self.whole) < _FEWEST_TERMS:
            return bool(self.whole) and self.whole == other.whole
        if share_within(self.whole, other.whole) < _RETOLD:
            return False
        # A long note holds most words somewhere, so the titles must be on one subject too.
        same_subject = max(
            share_within(self.title, other.outline), share_within(other.title, self.whole)
        )
        return same_subject >= _RETOLD_TITLE or self.overlap(other) >= _RETOLD

    def copies(self, other: "Wording") -> bool:
        return self.title == other.title and self.overlap(other) >= _COPIED

    def overlap(self, other: "Wording") -> float:
        """From 0, with no term in common, to 1, with all."""
        return 2 * len(self.whole & other.whole) / (len(self.whole) + len(other.whole) or 1)


def share_within(part: frozenset[str], whole: frozenset[str]) -> float:
    return len(part & whole) / (len(part) or 1)


def _telling(terms: Iterable[str]) -> frozenset[str]:
    return frozenset(filterfalse(is_everyday, set(terms)))
