"""The changes that a reviewer must not miss: those to what binds the team."""

from collections.abc import Iterable
from enum import StrEnum

from pensieve_docs.changes.revisions import Revisions, body_lines
from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.sections import section_named, section_text, title_heading
from pensieve_docs.corpus.standing import is_reviewed

# The sections in which a decision says what was chosen.
_VERDICT_SECTIONS = ("conclusion", "decision")


class Alert(StrEnum):
    """The worst comes first."""

    MAXIM_REMOVED = "maxim removed"
    MAXIM_CHANGED = "maxim changed"
    DECISION_REVERSED = "decision reversed"
    DECISION_REWRITTEN = "decision rewritten"
    DECISION_MOVED = "decision moved"


def alert_for(
    revisions: Revisions, old: Note | None, new: Note | None, retired: Iterable[Note]
) -> Alert | None:
    """`retired` are the notes that were in force, and that `new` now supersedes."""
    alerts = set()
    for note in retired:
        if note.layer == "maxim":
            alerts.add(Alert.MAXIM_CHANGED)
        elif note.layer == "decision":
            alerts.add(Alert.DECISION_REVERSED)
    if old and is_in_force(revisions.before, old):
        if old.layer == "maxim":
            alerts.update(_of_maxim(revisions, old, new))
        elif old.layer == "decision":
            alerts.update(_of_decision(revisions, old, new))
    return next((alert for alert in Alert if alert in alerts), None)


def is_in_force(corpus: Corpus, note: Note) -> bool:
    """Wider than binding: a slip in its `status` must not hide a change to a decision."""
    return is_reviewed(note) and corpus.standing.is_current(note)


def _of_maxim(revisions: Revisions, old: Note, new: Note | None) -> Iterable[Alert]:
    if not new or new.layer != old.layer:
        yield Alert.MAXIM_REMOVED
        return
    lines = body_lines(revisions.before, old), body_lines(revisions.after, new)
    is_same = _claims(old) == _claims(new) and revisions.read_the_same(old, new, *lines)
    if not is_same or not is_in_force(revisions.after, new):
        yield Alert.MAXIM_CHANGED


def _of_decision(revisions: Revisions, old: Note, new: Note | None) -> Iterable[Alert]:
    if not new or (new.readable and not is_in_force(revisions.after, new)):
        yield Alert.DECISION_REVERSED
        return
    if new.layer != old.layer:
        yield Alert.DECISION_MOVED
    lines = _verdict_lines(revisions.before, old), _verdict_lines(revisions.after, new)
    if _claims(old) != _claims(new) or not revisions.read_the_same(old, new, *lines):
        yield Alert.DECISION_REWRITTEN


def _claims(note: Note) -> tuple[object, ...]:
    """What a note asserts outside its body. Tags, dates and the like only file it."""
    # A note with no title of its own goes by its file's name, which a rename changes.
    has_title = note.has_field("title") or title_heading(note)
    return has_title and note.title, note.description, note.fields.get("guards")


def _verdict_lines(corpus: Corpus, note: Note) -> set[int]:
    """The H1 and the verdict's sections. Without such sections, all but the typed links."""
    title, body = title_heading(note), corpus.body(note)
    lines: set[int] = set()
    for heading in note.headings:
        if heading is not title and section_named(heading.text) in _VERDICT_SECTIONS:
            length = section_text(note, heading, body).count("\n") + 1
            lines.update(range(heading.line + 1, heading.line + 1 + length))
    if not lines:
        lines = body_lines(corpus, note)
    if title:
        lines.add(title.line)
    return lines - {link.line for link in note.links if link.relation != "mentions"}
