"""What text costs a model to read, and cutting text and lists short to fit."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

DEFAULT_BUDGET = 1500
DEFAULT_LIMIT = 10


def tokens(text: str) -> int:
    """An estimate: one for every four ASCII characters, and one for each other character."""
    plain = len(text.encode("ascii", errors="ignore"))
    return -(-plain // 4) + len(text) - plain


def shortened(text: str, budget: int) -> str:
    """`text`, or as much of its start as the budget allows and an ellipsis."""
    if tokens(text) <= budget:
        return text
    fitting = bisect_right(range(1, 4 * budget), budget - 1, key=lambda end: tokens(text[:end]))
    start = text[:fitting]
    last_word = max(start.rfind(" "), start.rfind("\n"))
    start = start[:last_word] if last_word > max(0, fitting - 30) else start
    return f"{start.rstrip()}…" if start.strip() else ""


def fitting(lines: Iterable[str], budget: int) -> list[str]:
    """The first of `lines`, as many as the budget allows."""
    kept = []
    for line in lines:
        budget -= tokens(f"{line}\n")
        if budget < 0:
            break
        kept.append(line)
    return kept


def listed(items: Sequence[str], most: int = 5) -> str:
    """For a sentence: `a, b and 3 more`."""
    rest = len(items) - most
    return ", ".join(items[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def and_more(count: int) -> list[str]:
    """The line that ends a list from which `count` items were left out, if any were."""
    return [f"… and {count:,} more"] if count > 0 else []
