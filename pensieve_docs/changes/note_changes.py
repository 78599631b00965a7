"""What happened to each note, and which of those changes a reviewer must not miss."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any, NamedTuple
from unicodedata import normalize

from pensieve_docs.changes import note_pairs
from pensieve_docs.changes.alignment import count_changed_words
from pensieve_docs.changes.equivalence import Revisions, body_lines
from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.sections import section_named, section_text, title_heading
from pensieve_docs.corpus.standing import is_reviewed
from pensieve_docs.schema import SCHEMA

# The sections in which a decision says what was chosen.
_VERDICT_SECTIONS = ("conclusion", "decision")


class Alert(StrEnum):
    """A change to what binds the team. The worst comes first."""

    MAXIM_REMOVED = "maxim removed"
    MAXIM_CHANGED = "maxim changed"
    DECISION_REVERSED = "decision reversed"
    DECISION_REWRITTEN = "decision rewritten"
    DECISION_MOVED = "decision moved"


_WHEN_SUPERSEDED = {"maxim": Alert.MAXIM_CHANGED, "decision": Alert.DECISION_REVERSED}


def alert_for(revisions: Revisions, old: Note, new: Note | None) -> Alert | None:
    """Return the worst alert about what became of `old`, if any."""
    if not is_in_force(revisions.before, old):
        return None
    if old.layer == "maxim":
        return _worst(_of_maxim(revisions, old, new))
    return _worst(_of_decision(revisions, old, new)) if old.layer == "decision" else None


def _worst(alerts: Iterable[Alert | None]) -> Alert | None:
    return min(filter(None, alerts), key=list(Alert).index, default=None)


def is_in_force(corpus: Corpus, note: Note) -> bool:
    """Tell whether a note is reviewed and current.

    Wider than binding: a slip in its `status` must not hide a change to a decision.
    """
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
    """Return what a note asserts outside its body. Tags, dates and the like only file it."""
    # A note with no title of its own goes by its file's name, which a rename changes.
    has_title = note.has_field("title") or title_heading(note)
    return has_title and note.title, note.description, note.fields.get("guards")


def _verdict_lines(corpus: Corpus, note: Note) -> set[int]:
    """Return the lines of the H1 and the verdict (else of the whole body), less typed links."""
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


class ChangeKind(StrEnum):
    REMOVED = "removed"
    EDITED = "edited"
    RENAMED = "renamed"
    PROMOTED = "promoted"
    ADDED = "added"


@dataclass(frozen=True, eq=False)
class NoteChange:
    note: Note  # As it is now or, if it was removed, as it was.
    old: Note | None
    new: Note | None
    edited: bool = False  # Whether a note on both sides has another text.
    words_added: int = 0
    words_removed: int = 0
    supersedes: tuple[Note, ...] = ()  # Those that it did not supersede before, or only as a draft.
    retired: tuple[Note, ...] = ()  # The maxims and decisions among them that were in force.
    own_alert: Alert | None = None
    attachments: tuple[str, ...] = ()  # The files that it shows, and whose content changed.
    follows: tuple[Note, ...] = ()  # If only its links were rewritten, the notes that moved.

    @cached_property
    def kind(self) -> ChangeKind:
        if not self.old:
            return ChangeKind.ADDED
        if not self.new:
            return ChangeKind.REMOVED
        if self.old.short_term and not self.new.short_term:
            return ChangeKind.PROMOTED
        return ChangeKind.RENAMED if self.old_key else ChangeKind.EDITED

    @property
    def alert(self) -> Alert | None:
        """The worst alert, about this note or one that it retires."""
        return _worst([self.own_alert, *(_WHEN_SUPERSEDED[note.layer] for note in self.retired)])

    @property
    def old_key(self) -> str | None:
        """The former key, if that was another."""
        return self.old.key if self.old and self.old.key != self.note.key else None

    @property
    def old_path(self) -> str | None:
        """The former path, if that was another."""
        return self.old.path if self.old and self.old.path != self.note.path else None

    @property
    def status_change(self) -> tuple[str, str] | None:
        if self.old and self.new and self.old.status != self.new.status:
            return self.old.status, self.new.status
        return None

    @property
    def fields(self) -> dict[str, tuple[Any, Any]]:
        """The frontmatter fields that differ, each with its old and its new value."""
        if not self.old or not self.new:
            return {}
        changed = {}
        for name in self.old.fields | self.new.fields:
            was, now = self.old.fields.get(name), self.new.fields.get(name)
            if was != now:
                changed[name] = was, now
        return changed

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "key": self.note.key,
            "old_key": self.old_key,
            "path": self.note.path,
            "old_path": self.old_path,
            "layer": self.note.layer,
            "title": self.note.title,
            "status": self.note.status,
            "old_status": self.status_change[0] if self.status_change else None,
            "edited": self.edited,
            "fields": list(self.fields),
            "words_added": self.words_added,
            "words_removed": self.words_removed,
            "supersedes": [note.key for note in self.supersedes],
            "alert": self.alert,
            "attachments": list(self.attachments),
            "follows": [note.key for note in self.follows],
        }


class Retirement(NamedTuple):
    """A maxim or decision that no longer binds, because of a change to another note."""

    note: Note
    successor: NoteChange

    @property
    def alert(self) -> Alert:
        return _WHEN_SUPERSEDED[self.note.layer]


def alerted(changes: Sequence[NoteChange]) -> list[NoteChange | Retirement]:
    """Return each alert under the note that it is about, the worst first."""
    alerts: dict[NoteChange | Retirement, Alert] = {}
    for change in changes:
        if change.own_alert:
            alerts[change] = change.own_alert
    named = {change.note.path for change in changes if change.own_alert}
    for change in changes:
        for note in change.retired:
            if note.path not in named:
                retirement = Retirement(note, change)
                alerts[retirement] = retirement.alert
    return sorted(alerts, key=lambda item: list(Alert).index(alerts[item]))


def changed_notes(before: Corpus, after: Corpus, paths: Collection[str]) -> list[NoteChange]:
    """Return the changes, in a reviewer's reading order. `paths` are the changed files."""
    pairs = list(note_pairs.match(before, after))
    moved = {old.path: new.path for old, new in pairs if old and new and _is_moved(old, new)}
    revisions = Revisions(before, after, moved, paths)
    changes = []
    for old, new in pairs:
        if old and new:
            changes += _changed(revisions, old, new)
        elif new:
            changes.append(_added(revisions, new))
        elif old:
            changes.append(_removed(revisions, old))
    return sorted(changes, key=_reading_order)


def moved_keys(changes: Iterable[NoteChange]) -> dict[str, str]:
    """Map each former key to the key that took its place."""
    return {change.old_key: change.note.key for change in changes if change.old_key}


def _added(revisions: Revisions, new: Note) -> NoteChange:
    words, _ = count_changed_words("", revisions.after.body(new))
    return NoteChange(
        new,
        None,
        new,
        words_added=words,
        supersedes=tuple(revisions.after.standing.claimed_by(new)),
        retired=_alerting(_retired_by(revisions, new)),
    )


def _removed(revisions: Revisions, old: Note) -> NoteChange:
    _, words = count_changed_words(revisions.before.body(old), "")
    alert = alert_for(revisions, old, None)
    return NoteChange(old, old, None, words_removed=words, own_alert=alert)


def _changed(revisions: Revisions, old: Note, new: Note) -> list[NoteChange]:
    """Return the change to a note that is on both sides. Empty if nothing happened to it."""
    before, after = revisions.before, revisions.after
    is_edited = _is_edited(revisions, old, new)
    attachments = revisions.changed_attachments(old, new) if new.links else []
    # config.toml alone can give an included document another key.
    is_refiled = old.key != new.key and not _is_same_name(old.key, new.key)
    if not (is_edited or attachments or is_refiled or _is_moved(old, new)):
        return []

    claimed = {revisions.path_now(note) for note in before.standing.claimed_by(old)}
    retired = _retired_by(revisions, new)
    claims = after.standing.claimed_by(new)
    supersedes = [note for note in claims if note.path not in claimed or note in retired]
    words_added, words_removed = count_changed_words(*revisions.bodies(old, new))
    change = NoteChange(
        new,
        old,
        new,
        is_edited,
        words_added,
        words_removed,
        supersedes=tuple(supersedes),
        retired=_alerting(retired),
        own_alert=alert_for(revisions, old, new),
        attachments=tuple(attachments),
        follows=tuple(revisions.followed_moves(old, new)),
    )
    return [change]


def _retired_by(revisions: Revisions, new: Note) -> list[Note]:
    """Find the notes that were in force, and that `new` now supersedes. A draft retires none."""
    before, after = revisions.before, revisions.after
    old_paths = {now: was for was, now in revisions.moved.items()}
    retired = []
    for note in after.standing.claimed_by(new):
        was = before.note_at(old_paths.get(note.path, note.path))
        if was and is_in_force(before, was) and new in after.standing.successors(note):
            retired.append(note)
    return retired


def _alerting(retired: Iterable[Note]) -> tuple[Note, ...]:
    return tuple(note for note in retired if note.layer in _WHEN_SUPERSEDED)


def _is_moved(old: Note, new: Note) -> bool:
    return old.path != new.path and not _is_same_name(old.path, new.path)


def _is_same_name(one: str, other: str) -> bool:
    """Compare names in NFC: on macOS, git and the disk may spell an accent in two ways."""
    return normalize("NFC", one) == normalize("NFC", other)


def _is_edited(revisions: Revisions, old: Note, new: Note) -> bool:
    """Tell whether the text differs. Line ends and a BOM do not count: git may convert them."""
    if old.revision == new.revision:
        return False
    if not old.readable or not new.readable:
        return True
    old_text = decode(revisions.before.data(old), old.path)
    return old_text != decode(revisions.after.data(new), new.path)


def _reading_order(change: NoteChange) -> tuple[int, int, int, str]:
    return (
        [*Alert, None].index(change.alert),
        list(SCHEMA.layers).index(change.note.layer),
        list(ChangeKind).index(change.kind),
        change.note.path,
    )
