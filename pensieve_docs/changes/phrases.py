"""The phrases that the text and the Markdown share."""

from collections.abc import Callable, Iterable, Iterator

from pensieve_docs.changes.comparison import Comparison
from pensieve_docs.changes.note_changes import ChangeKind, NoteChange
from pensieve_docs.changes.waivers import WaivedBy, Waiver
from pensieve_docs.staleness.doubts import Doubt
from pensieve_docs.text.budget import listed

MOST_QUOTED_LINES = 3  # Of those in one note that one change makes untrue.

_MOST_NAMES = 3
_SHOWN_ELSEWHERE = ("status", "updated")  # Fields that `details` need not name.
_HOW_WAIVED = {
    WaivedBy.ALLOW: "a comment allows it",
    WaivedBy.BASELINE: "the baseline now accepts it",
    WaivedBy.RULE_OFF: "GUARD-001 is turned off",
    WaivedBy.GUARD_REMOVED: "the guard is removed",
    WaivedBy.GUARD_NARROWED: "the guard is narrowed",
}


def headline(comparison: Comparison) -> str:
    """Sum a comparison up in one line of counts."""
    parts = []
    if broken := len(comparison.code.broken_guards):
        parts.append(_counted(broken, "guard breach", "guard breaches"))
    if waived := len(comparison.waived):
        parts.append(f"{_counted(waived, 'breach', 'breaches')} waived")
    untrue = comparison.code.outdated
    if outdated := len({(reason.key, line) for reason in untrue for line in reason.lines}):
        parts.append(f"{_counted(outdated, 'line', 'lines')} made untrue")
    parts += [f"{count:,} {kind}" for kind, count in comparison.counts.items()]
    if comparison.withheld:
        parts.append(f"{comparison.withheld:,} withheld")
    return ", ".join(parts) or "no note changed"


class Phrases:
    def __init__(self, comparison: Comparison, quote: Callable[[str], str]) -> None:
        """Take a comparison, and a `quote` that makes a user's text safe to show."""
        self._comparison = comparison
        self._quote = quote

    def details(self, change: NoteChange) -> Iterator[str]:
        """Yield what there is to say of a change beside its kind."""
        if change.old_key:
            yield f"was {self._quote(change.old_key)}"
        elif change.old_path and change.kind == ChangeKind.EDITED:
            yield f"moved to {self._quote(change.note.path)}"
        if change.kind == ChangeKind.ADDED and change.note.short_term:
            yield "short-term"
        if change.status_change:
            was, now = (self._quote(status or "none") for status in change.status_change)
            yield f"status {was} → {now}"
        if change.supersedes:
            yield f"supersedes {self.names(note.key for note in change.supersedes)}"
        fields = [name for name in change.fields if name not in _SHOWN_ELSEWHERE]
        if fields or change.attachments:
            yield f"{self.names([*fields, *change.attachments])} changed"
        if words := _word_counts(change):
            yield words
        if followers := self._comparison.followers.get(change.note.key):
            yield f"links follow in {self.names(note.key for note in followers)}"

    def waiver(self, waiver: Waiver) -> str:
        place = self._quote(f"{waiver.path}:{waiver.line}")
        note = self._quote(waiver.key) if waiver.key else "the guard of an unpublished note"
        reason = f": {self._quote(waiver.reason)}" if waiver.reason else ""
        return f"{place} breaks {note}, but {_HOW_WAIVED[waiver.by]}{reason}"

    def doubt(self, doubt: Doubt) -> str:
        place, note = self._quote(f"{doubt.path}:{doubt.code_line}"), self._quote(doubt.key)
        phrase = self._quote(doubt.phrase)
        return f"{place} no longer has {phrase}, which {note} says on line {doubt.line}"

    def affected(self, key: str) -> str:
        origin, *between, _ = self._comparison.affected[key]
        through = f", through {self.names(between)}" if between else ""
        return f"{self._quote(key)} depends on {self._quote(origin)}{through}"

    def citing(self, key: str) -> str:
        return f"{self._quote(key)} cites {self.names(self._comparison.citing[key])}"

    def link(self, link: tuple[str, str, str]) -> str:
        source, relation, target = link
        return f"{self._quote(source)} {relation} {self._quote(target)}"

    def names(self, items: Iterable[str]) -> str:
        return listed([self._quote(item) for item in items], _MOST_NAMES)


def _word_counts(change: NoteChange) -> str:
    """Return a phrase such as "+12 −3 words". Empty if no word changed."""
    counts = []
    if change.words_added:
        counts.append(f"+{change.words_added:,}")
    if change.words_removed:
        counts.append(f"−{change.words_removed:,}")
    if counts:
        counts.append("word" if change.words_added + change.words_removed == 1 else "words")
    return " ".join(counts)


def _counted(count: int, one: str, several: str) -> str:
    return f"{count:,} {one if count == 1 else several}"
