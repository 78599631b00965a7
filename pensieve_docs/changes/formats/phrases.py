"""The phrases that the text and the Markdown share."""

from collections.abc import Callable, Iterator

from pensieve_docs.changes.comparison import Comparison
from pensieve_docs.changes.notes import Kind, NoteChange
from pensieve_docs.text.lists import listed

_MOST_NAMES = 3


def headline(comparison: Comparison) -> str:
    counts = [f"{count:,} {kind}" for kind, count in comparison.counts.items()]
    if comparison.withheld:
        counts.append(f"{comparison.withheld:,} withheld")
    return ", ".join(counts) or "no note changed"


def details(change: NoteChange, quote: Callable[[str], str]) -> Iterator[str]:
    """What else there is to say. `quote` makes a user's text safe to show."""
    old, new = change.old, change.new
    if change.old_key:
        yield f"was {quote(change.old_key)}"
    elif old and new and old.path != new.path and change.kind == Kind.EDITED:
        yield f"moved to {quote(new.path)}"
    if new and new.short_term and not old:
        yield "short-term"
    if change.status_change:
        yield "status " + " → ".join(quote(each or "none") for each in change.status_change)
    if change.supersedes:
        yield f"supersedes {names([note.key for note in change.supersedes], quote)}"
    if fields := [name for name in change.fields if name not in ("status", "updated")]:
        yield f"{names(fields, quote)} changed"
    counts = (("+", change.words_added), ("−", change.words_removed))
    if words := [f"{sign}{count:,}" for sign, count in counts if count]:
        yield f"{' '.join(words)} word{'s' * (change.words_added + change.words_removed > 1)}"


def names(items: list[str], quote: Callable[[str], str]) -> str:
    return listed([quote(item) for item in items], _MOST_NAMES)


def route(via: tuple[str, ...], quote: Callable[[str], str]) -> str:
    """Why a note is affected."""
    through = f", through {names(list(via[1:-1]), quote)}" if len(via) > 2 else ""
    return f"depends on {quote(via[0])}{through}"
