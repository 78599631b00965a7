"""Long lists, cut short in the same way wherever we print them."""

from collections.abc import Sequence


def listed(items: Sequence[str], most: int = 5) -> str:
    """For a sentence: `a, b and 3 more`."""
    rest = len(items) - most
    return ", ".join(items[:most]) + (f" and {rest:,} more" if rest > 0 else "")


def and_more(count: int) -> list[str]:
    """The line that ends a list from which `count` items were left out, if any were."""
    return [f"… and {count:,} more"] if count > 0 else []
