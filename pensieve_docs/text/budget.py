"""What text costs a model to read."""

from bisect import bisect_right
from collections.abc import Iterable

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
