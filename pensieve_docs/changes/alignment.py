"""Where two sequences, such as the words of two texts, agree and differ."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import LCSseq, Postfix, Prefix

from pensieve_docs.text.words import split_words

# Aligning takes a bit of memory for each pair of items, so this is 50 MB.
_MOST_PAIRS = 20_000**2


class Stretch(NamedTuple):
    """A run of items on both sides, which either all agree or all differ."""

    is_same: bool
    old: slice
    new: slice


class _Match(NamedTuple):
    old_start: int
    new_start: int
    length: int


def align(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[Stretch]:
    """Cut both sequences into stretches that are the same, and stretches that are not."""
    old_end = new_end = 0
    for old_start, new_start, length in _matches(old, new):
        if old_start > old_end or new_start > new_end:
            yield Stretch(False, slice(old_end, old_start), slice(new_end, new_start))
        old_end, new_end = old_start + length, new_start + length
        if length:
            yield Stretch(True, slice(old_start, old_end), slice(new_start, new_end))


def count_changed_words(old: str, new: str) -> tuple[int, int]:
    """Count the words added, and those removed."""
    added = removed = 0
    # Aligning the lines first leaves few words to align.
    old_lines, new_lines = old.split("\n"), new.split("\n")
    for stretch in align(old_lines, new_lines):
        if stretch.is_same:
            continue
        old_words = split_words(" ".join(old_lines[stretch.old]))
        new_words = split_words(" ".join(new_lines[stretch.new]))
        kept = sum(match.length for match in _matches(old_words, new_words))
        added += len(new_words) - kept
        removed += len(old_words) - kept
    return added, removed


def _matches(old_items: Sequence[Hashable], new_items: Sequence[Hashable]) -> Iterator[_Match]:
    """Yield the common start, the runs that the middles share, and the end. Any may be empty."""
    # rapidfuzz compares hashes, which can collide. Numbers cannot.
    numbers: dict[Hashable, int] = {}
    old = [numbers.setdefault(item, len(numbers)) for item in old_items]
    new = [numbers.setdefault(item, len(numbers)) for item in new_items]

    head = Prefix.similarity(old, new)
    tail = Postfix.similarity(old[head:], new[head:])
    old_middle, new_middle = old[head : len(old) - tail], new[head : len(new) - tail]
    yield _Match(0, 0, head)
    if len(old_middle) * len(new_middle) <= _MOST_PAIRS:
        for block in LCSseq.editops(old_middle, new_middle).as_matching_blocks():
            if block.size:
                yield _Match(head + block.a, head + block.b, block.size)
    yield _Match(len(old) - tail, len(new) - tail, tail)
