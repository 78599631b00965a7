"""Words, in a sense that also suits scripts without spaces, and how two runs of them differ."""

import re
from collections.abc import Hashable, Iterator, Sequence

from rapidfuzz.distance import LCSseq, Postfix, Prefix

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\U00020000-\U0003ffff"  # Kana and Han.
WORD = re.compile(rf"[{_UNSPACED}]|[^\W{_UNSPACED}]+")
TOKEN = re.compile(rf"{WORD.pattern}|\s+|.")

_MOST_COMPARISONS = 20_000**2  # Aligning takes a bit of memory for each pair of items.


def align(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[bool, slice, slice]]:
    """Alternate stretches that are the same, or not, with their place on either side."""
    numbers: dict[Hashable, int] = {}
    a, b = ([numbers.setdefault(item, len(numbers)) for item in side] for side in (old, new))
    start = Prefix.similarity(a, b)
    end = Postfix.similarity(a[start:], b[start:])
    inner_a, inner_b = a[start : len(a) - end], b[start : len(b) - end]
    matches = [(0, 0, start)]
    if len(inner_a) * len(inner_b) <= _MOST_COMPARISONS:
        blocks = LCSseq.editops(inner_a, inner_b).as_matching_blocks()
        matches += [
            (start + block.a, start + block.b, block.size) for block in blocks if block.size
        ]
    matches.append((len(a) - end, len(b) - end, end))

    done_a = done_b = 0
    for at_a, at_b, size in matches:
        if at_a > done_a or at_b > done_b:
            yield False, slice(done_a, at_a), slice(done_b, at_b)
        done_a, done_b = at_a + size, at_b + size
        if size:
            yield True, slice(at_a, done_a), slice(at_b, done_b)


def count_changed(old: str, new: str) -> tuple[int, int]:
    """How many words were added, and how many removed."""
    added = removed = 0
    old_lines, new_lines = old.split("\n"), new.split("\n")
    for same, was, now in align(old_lines, new_lines):
        if not same:
            before, after = (WORD.findall(" ".join(s)) for s in (old_lines[was], new_lines[now]))
            kept = sum(span.stop - span.start for same, span, _ in align(before, after) if same)
            added, removed = added + len(after) - kept, removed + len(before) - kept
    return added, removed
