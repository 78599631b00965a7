"""Whether two statements probably contradict each other, by a negation or by a number."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from pensieve_docs.text import lazy_re
from pensieve_docs.text.likeness import share_within
from pensieve_docs.text.words import telling_terms, terms

_CLAUSE_END = lazy_re.compile(
    r"[.,;:!?](?:\s|$)|[。，；：！？—\n]|\b(?:but|because|so|unless|until)\b"
)
_NEGATION = lazy_re.compile(
    r"\b(?:not?|never|cannot|avoid|without)\b|n['’]t\b|不要|不能|不会|不再|禁止|无法|没有|不",
    re.IGNORECASE,
)
_NUMBER = lazy_re.compile(r"(?<![\w.-])\d+(?:\.\d+)?", re.ASCII)
_CHOICE = lazy_re.compile(
    r"\b(?:use|adopt|introduce|add|avoid|switch to|move to)\b|使用|采用|引入|改用", re.IGNORECASE
)
_BESIDE = 40  # Characters on each side of a negation, in which its neighbours are looked for.
_MOST_CLAUSES = 40  # Each is compared with each, and a conclusion has far fewer.
# Two clauses are on one matter if each has this share of its terms in the other.
_MOST_OF_THE_SHORTER = 0.75
_HALF_OF_THE_LONGER = 0.5


class _Clause(NamedTuple):
    matter: frozenset[str]  # Its telling terms, less negations and numbers.
    is_choice: bool  # It says what to use, or not to.
    is_negated: bool
    numbers: frozenset[str]

    def is_on_matter_of(self, other: "_Clause") -> bool:
        shorter, longer = sorted((self.matter, other.matter), key=len)
        if self.is_choice and other.is_choice and shorter <= longer:
            return True  # As "never use Redis" and "use Redis for the session cache" are.
        if len(shorter) == 1 or share_within(shorter, longer) < _MOST_OF_THE_SHORTER:
            return False
        return share_within(longer, shorter) >= _HALF_OF_THE_LONGER

    def opposes(self, other: "_Clause") -> bool:
        if self.is_negated != other.is_negated:
            return True
        return bool(self.numbers - other.numbers) and bool(other.numbers - self.numbers)


def contradict(ours: Iterable[str], theirs: Iterable[str]) -> bool:
    """Tell whether one side opposes a clause of the other, and nowhere agrees with it."""
    our_clauses, their_clauses = _clauses(ours), _clauses(theirs)
    for clauses, others in ((our_clauses, their_clauses), (their_clauses, our_clauses)):
        for clause in clauses:
            on_it = [other for other in others if clause.is_on_matter_of(other)]
            is_opposed = bool(on_it) and all(map(clause.opposes, on_it))
            # A note may set two cases side by side, and then its twin does too.
            if is_opposed and not any(other in clauses for other in on_it):
                return True
    return False


def negated_pairs(text: str) -> list[str]:
    """List the two terms around each negation, as `pool safe` for "the pool is not safe"."""
    pairs = set()
    for negation in _NEGATION.finditer(text):
        start, end = negation.span()
        # With the negation's first letter, if that ends a word: `doesn` is a stop word.
        start += negation[0].endswith(("'t", "’t"))
        before = terms(text[max(start - _BESIDE, 0) : start])
        after = terms(text[end : end + _BESIDE])
        if before and after:
            pairs.add(f"{before[-1]} {after[0]}")
    return sorted(pairs)


def _clauses(statements: Iterable[str]) -> list[_Clause]:
    clauses = []
    for text in _CLAUSE_END.split("\n".join(statements))[:_MOST_CLAUSES]:
        matter = telling_terms(_NUMBER.sub(" ", _NEGATION.sub(" ", text)))
        if matter:
            clause = _Clause(
                matter=frozenset(matter),
                is_choice=bool(_CHOICE.search(text)),
                is_negated=bool(_NEGATION.search(text)),
                numbers=frozenset(_NUMBER.findall(text)),
            )
            clauses.append(clause)
    return clauses
