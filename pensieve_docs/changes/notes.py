"""What happened to each note, and how much that matters."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any
from unicodedata import normalize

from pensieve_docs.changes import note_pairs, words
from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.sections import find_section, section_text
from pensieve_docs.schema import SCHEMA


class Kind(StrEnum):
    REMOVED = "removed"
    EDITED = "edited"
    RENAMED = "renamed"
    PROMOTED = "promoted"
    ADDED = "added"


class Alert(StrEnum):
    """Why a change stands first."""

    MAXIM_REMOVED = "maxim removed"
    MAXIM_CHANGED = "maxim changed"
    DECISION_REVERSED = "decision reversed"
    DECISION_REWRITTEN = "decision rewritten"


@dataclass(frozen=True, eq=False)
class NoteChange:
    note: Note  # As it is now or, if it was removed, as it was.
    old: Note | None
    new: Note | None
    edited: bool = False  # Whether a note on both sides has another text.
    words_added: int = 0
    words_removed: int = 0
    supersedes: tuple[Note, ...] = ()  # Those that it did not supersede before.
    alert: Alert | None = None

    @cached_property
    def kind(self) -> Kind:
        if not self.old or not self.new:
            return Kind.ADDED if self.new else Kind.REMOVED
        if self.old.short_term and not self.new.short_term:
            return Kind.PROMOTED
        return Kind.EDITED if self.old.key == self.new.key else Kind.RENAMED

    @property
    def old_key(self) -> str | None:
        """The former key, if that was another."""
        return self.old.key if self.old and self.old.key != self.note.key else None

    @property
    def status_change(self) -> tuple[str, str] | None:
        old, new = self.old, self.new
        return (old.status, new.status) if old and new and old.status != new.status else None

    @property
    def fields(self) -> dict[str, tuple[Any, Any]]:
        """The frontmatter fields that differ, each with its old and its new value."""
        old, new = (self.old.fields, self.new.fields) if self.old and self.new else ({}, {})
        values = {name: (old.get(name), new.get(name)) for name in old | new}
        return {name: (was, now) for name, (was, now) in values.items() if was != now}

    def as_json(self) -> dict[str, Any]:
        return {
            "kind": self.kind,
            "key": self.note.key,
            "old_key": self.old_key,
            "path": self.note.path,
            "old_path": self.old.path if self.old and self.old.path != self.note.path else None,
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
        }


def changed_notes(before: Corpus, after: Corpus) -> list[NoteChange]:
    """The changes in the order that a reviewer should read them."""
    pairs = [pair for pair in note_pairs.match(before, after) if _differ(before, after, *pair)]
    moved = {old.key: new.key for old, new in pairs if old and new}
    changes = [_describe(before, after, old, new, moved) for old, new in pairs]
    alerts, layers, kinds = [*Alert, None], list(SCHEMA.layers), list(Kind)
    return sorted(
        changes,
        key=lambda c: (
            alerts.index(c.alert), layers.index(c.note.layer), kinds.index(c.kind), c.note.path
        ),
    )  # fmt: skip


def moved_keys(changes: Iterable[NoteChange]) -> dict[str, str]:
    """Each former key, and the key that took its place."""
    return {change.old_key: change.note.key for change in changes if change.old_key}


def _differ(before: Corpus, after: Corpus, old: Note | None, new: Note | None) -> bool:
    if not old or not new:
        return True
    # On macOS, git and the disk may spell one accented name in two ways.
    is_moved = old.path != new.path and normalize("NFC", old.path) != normalize("NFC", new.path)
    return is_moved or _edited(before, after, old, new)


def _edited(before: Corpus, after: Corpus, old: Note, new: Note) -> bool:
    """Line ends and a BOM make no edit: git may have converted them at checkout."""
    if old.revision == new.revision:
        return False
    if not old.readable or not new.readable:
        return True
    return decode(before.data(old), old.path) != decode(after.data(new), new.path)


def _describe(
    before: Corpus, after: Corpus, old: Note | None, new: Note | None, moved: dict[str, str]
) -> NoteChange:
    note = new or old
    assert note
    superseded = {moved.get(each.key, each.key) for each in _superseded(before, old)}
    supersedes = tuple(each for each in _superseded(after, new) if each.key not in superseded)
    edited = bool(old and new and _edited(before, after, old, new))
    counts = words.count_changed(before.body(old) if old else "", after.body(new) if new else "")
    alert = _alert(before, after, old, new, supersedes)
    return NoteChange(note, old, new, edited, *counts, supersedes, alert)


def _superseded(corpus: Corpus, note: Note | None) -> Iterator[Note]:
    for target in note.listed("supersedes") if note else ():
        if len(hits := corpus.resolver.resolve(target)) == 1:
            yield hits[0]


def _alert(
    before: Corpus, after: Corpus, old: Note | None, new: Note | None, supersedes: tuple[Note, ...]
) -> Alert | None:
    replaced = {note.layer for note in supersedes}
    if old and old.layer == "maxim" and not old.short_term:
        return Alert.MAXIM_CHANGED if new and new.layer == old.layer else Alert.MAXIM_REMOVED
    if "maxim" in replaced:
        return Alert.MAXIM_CHANGED
    if "decision" in replaced:
        return Alert.DECISION_REVERSED
    if not old or old.layer != "decision" or not _in_force(old):
        return None
    if not new or (new.readable and not _in_force(new)):
        return Alert.DECISION_REVERSED
    return Alert.DECISION_REWRITTEN if _verdict(before, old) != _verdict(after, new) else None


def _in_force(note: Note) -> bool:
    return note.status not in ("draft", "archived")


def _verdict(corpus: Corpus, note: Note) -> list[str]:
    """The words in which a decision says what was chosen."""
    headings = filter(None, (find_section(note, name) for name in ("conclusion", "decision")))
    text = " ".join(section_text(note, heading, corpus.body(note)) for heading in headings)
    return words.WORD.findall(text)
