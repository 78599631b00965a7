"""What text costs a model to read, and cutting text and lists short to fit."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

DEFAULT_BUDGET = 1500
DEFAULT_LIMIT = 10
_CHARACTERS_PER_TOKEN = 4
_LONGEST_WORD = 30  # A cut steps back to the end of a word, but no further than this.


def tokens(text: str) -> int:
    """Estimate one token for every four ASCII characters, and one for each other character."""
    plain = len(text.encode("ascii", errors="ignore"))
    return -(-plain // _CHARACTERS_PER_TOKEN) + len(text) - plain


def shortened(text: str, budget: int) -> str:
    """Return `text`, or as much of its start as the budget allows and an ellipsis."""
    if tokens(text) <= budget:
        return text
    ends = range(1, _CHARACTERS_PER_TOKEN * budget)
    length = bisect_right(ends, budget - 1, key=lambda end: tokens(text[:end]))
    start = text[:length]
    last_word = max(start.rfind(" "), start.rfind("\n"))
    start = start[:last_word] if last_word > max(0, length - _LONGEST_WORD) else start
    return f"{start.rstrip()}…" if start.strip() else ""


def fitting(lines: Iterable[str], budget: int) -> list[str]:
    """Return the first of `lines`, as many as the budget allows."""
    kept = []
    for line in lines:
        budget -= tokens(f"{line}\n")
        if budget < 0:
            break
        kept.append(line)
    return kept


def counted(count: int, noun: str) -> str:
    """Return `1 note` or `2 notes`, for a noun whose plural ends in `s`."""
    return f"{count} {noun}" if count == 1 else f"{count} {noun}s"


def listed(items: Sequence[str], most: int = 5) -> str:
    """Join items for a sentence: `a, b and 3 more`."""
    rest = len(items) - most
    return ", ".join(items[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def and_more(count: int) -> list[str]:
    """Return the line that ends a list from which `count` items were left out, if any were."""
    return [f"… and {count:,} more"] if count > 0 else []
