"""Carrying out the items of one request, in memory."""

from collections.abc import Sequence
from functools import cached_property

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.layout import Place, fold
from pensieve_docs.corpus.parse import read_note
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools.self_improve import note_content
from pensieve_docs.tools.self_improve.captured import WrittenNote
from pensieve_docs.tools.self_improve.item import RequestItem
from pensieve_docs.tools.self_improve.placement import Placement, Placer
from pensieve_docs.tools.self_improve.removed_notes import RemovedNote
from pensieve_docs.tools.self_improve.request import naming_the_item
from pensieve_docs.tools.shared import editor, note_edits


class Batch:
    """Each item sees the notes as the items before it left them, and may link to any item."""

    def __init__(self, corpus: Corpus, items: Sequence[RequestItem], long_term: bool) -> None:
        self.files: dict[str, bytes] = {}
        self.notes: dict[str, Note] = {}  # The reading of each of `files`.
        self._corpus = corpus
        self._items = items
        self._long_term = long_term
        self._placements: dict[int, Placement] = {}  # Of the new notes, by their items' numbers.

    def write(self) -> list[WrittenNote]:
        """Fill `files`, and say what was done for each item."""
        # Every new note gets its key first, so that an item can link to a later one.
        placer = Placer(self._corpus, self._items, long_term=self._long_term)
        for number, item in enumerate(self._items, 1):
            with naming_the_item(number, len(self._items)):
                if item.layer and not item.update:
                    self._placements[number] = placer.place(item, item.layer)
        done: list[tuple[Note, str] | RemovedNote] = []
        for number, item in enumerate(self._items, 1):
            with naming_the_item(number, len(self._items)):
                if place := self._placements.get(number):
                    done.append(place.fate or self._create(item, place))
                else:
                    done.append(self._update(item))
        return list(map(self._written, done))

    def _written(self, done: tuple[Note, str] | RemovedNote) -> WrittenNote:
        if isinstance(done, RemovedNote):
            return WrittenNote(done.key, "", done.action, "", fate=done)
        note, action = done
        note = self.notes.get(note.path, note)  # A later item may have changed it again.
        return WrittenNote(note.key, note.path, action, note.revision)

    def _create(self, item: RequestItem, place: Placement) -> tuple[Note, str]:
        if place.exists:
            return self.notes.get(place.path) or self._corpus.notes[place.key], "unchanged"
        layer = item.layer or ""
        data = note_content.created(item, layer, place, long_term=self._long_term)
        note = read_note(place.path, Place(place.key, layer, not self._long_term), data)
        data = self._with_links(note_edits.require_readable(note), data, item)
        return self._store(note, data), "created"

    def _update(self, item: RequestItem) -> tuple[Note, str]:
        found = self._note_to_update(item.update)
        note = self.notes.get(found.path, found)
        before = self.files.get(note.path) or self._corpus.data(note)
        data = note_content.updated(self._corpus, note, before, item)
        data = self._with_links(note_edits.reread(note, data), data, item)
        if data == before:  # Checked first: a retry expects the revision that it has replaced.
            return note, "unchanged"
        if item.expect not in ("", found.revision, note.revision):
            raise PensieveError(
                f"Conflict: `{note.key}` has changed since revision {item.expect}.",
                f"Read it again with `pensieve show {note.key}`, redo the edit on that text, and "
                f"expect revision {found.revision}.",
                path=note.path,
            )
        today = {"updated": note_edits.updated_today(note)}
        return self._store(note, note_edits.with_fields(self._corpus, note, data, today)), "updated"

    def _note_to_update(self, target: str) -> Note:
        """Find the note among those that earlier items created, else in the corpus."""
        place = self._new_notes.get(fold(target))
        if place and place.path in self.notes:
            return self.notes[place.path]
        return note_edits.find_editable(
            self._corpus, place.key if place and place.exists else target
        )

    def _store(self, note: Note, data: bytes) -> Note:
        self.files[note.path] = data
        self.notes[note.path] = note_edits.reread(note, data)
        return self.notes[note.path]

    def _with_links(self, note: Note, data: bytes, item: RequestItem) -> bytes:
        """Return `data` with those of the item's links that the note lacks."""
        if not item.links:
            return data
        present = {(link.relation, self._key_of(link.target)) for link in note.links}
        missing = []
        for relation, typed in item.links:
            target = self._key_of(typed)
            key = target.partition("#")[0]
            if (relation, key) not in present and (relation, target) not in missing:
                missing.append((relation, target))
        return editor.add_links(data, note, missing)

    def _key_of(self, typed: str) -> str:
        """Return the key for a link, a title or a new item. If unknown, it stays for the doctor."""
        if new := self._new_notes.get(fold(typed)):
            return new.key
        target, mark, fragment = typed.partition("#")
        hits = self._corpus.resolver.resolve(target.replace("\\", "/"))
        if not hits and (at_path := self._corpus.note_at(target)):
            hits = [at_path]
        if len(hits) == 1:
            return hits[0].key + mark + fragment
        titled = self._by_title.get(fold(typed), [])
        if not hits and len(titled) == 1:
            return titled[0].key
        return typed

    @cached_property
    def _new_notes(self) -> dict[str, Placement]:
        """The new notes' places, by title, by key and by the name that each was given."""
        new_notes = {}
        for number, place in self._placements.items():
            new_notes[fold(self._items[number - 1].title)] = place
            new_notes[fold(place.key)] = place
            if name := self._items[number - 1].name:
                new_notes[fold(name)] = place
        return new_notes

    @cached_property
    def _by_title(self) -> dict[str, list[Note]]:
        by_title: dict[str, list[Note]] = {}
        for note in self._corpus.notes.values():
            by_title.setdefault(fold(note.title), []).append(note)
        return by_title
