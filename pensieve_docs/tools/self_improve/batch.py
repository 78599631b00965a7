"""The files that the items of one request come to."""

from collections.abc import Sequence
from functools import cached_property

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.layout import Place, fold
from pensieve_docs.corpus.parse import read_note
from pensieve_docs.errors import PensieveError
from pensieve_docs.tools import lookup, note_edits
from pensieve_docs.tools.editor import prose
from pensieve_docs.tools.self_improve import note_content
from pensieve_docs.tools.self_improve.entry import Entry
from pensieve_docs.tools.self_improve.placement import Placement, Placer
from pensieve_docs.tools.self_improve.request import naming_the_item


class Batch:
    """Each item sees the notes as the items before it left them, and may link to any item."""

    def __init__(self, corpus: Corpus, entries: Sequence[Entry], long_term: bool) -> None:
        self.files: dict[str, bytes] = {}
        self.notes: dict[str, Note] = {}  # The reading of each of `files`.
        self._corpus = corpus
        self._entries = entries
        self._long_term = long_term
        self._placements: dict[int, Placement] = {}

    def write(self) -> list[tuple[Note, str]]:
        """Each item's note as it ends up, and what was done to it."""
        placer = Placer(self._corpus, self._entries, long_term=self._long_term)
        for number, entry in enumerate(self._entries, 1):
            with naming_the_item(number, len(self._entries)):
                if entry.layer and not entry.update:
                    self._placements[number] = placer.place(entry, entry.layer)
        done = []
        for number, entry in enumerate(self._entries, 1):
            with naming_the_item(number, len(self._entries)):
                place = self._placements.get(number)
                done.append(self._create(entry, place) if place else self._update(entry))
        return [(self.notes.get(note.path, note), action) for note, action in done]

    def _create(self, entry: Entry, place: Placement) -> tuple[Note, str]:
        if place.exists:
            return self.notes.get(place.path) or self._corpus.notes[place.key], "unchanged"
        layer = entry.layer or ""
        data = note_content.created(entry, layer, place, long_term=self._long_term)
        note = read_note(place.path, Place(place.key, layer, not self._long_term), data)
        return self._store(note, self._linked(note_edits.readable(note), data, entry)), "created"

    def _update(self, entry: Entry) -> tuple[Note, str]:
        new = self._new_notes.get(fold(entry.update))
        if not (found := self.notes.get(new.path) if new else None):
            found = lookup.find_editable(self._corpus, entry.update)
        note = self.notes.get(found.path, found)
        before = self.files.get(note.path) or self._corpus.data(note)
        data = note_content.updated(self._corpus, note, before, entry)
        data = self._linked(note_edits.reading(note, data), data, entry)
        if data == before:  # Checked first: a retry expects the revision that it has replaced.
            return note, "unchanged"
        if entry.expect not in ("", found.revision, note.revision):
            raise PensieveError(
                f"Conflict: `{note.key}` has changed since revision {entry.expect}.",
                f"Read it again with `pensieve show {note.key}`, redo the edit on that text, and "
                f"expect revision {found.revision}.",
                path=note.path,
            )
        values = {"updated": note_edits.updated_today(note)}
        return self._store(
            note, note_edits.with_fields(self._corpus, note, data, values)
        ), "updated"

    def _store(self, note: Note, data: bytes) -> Note:
        self.files[note.path] = data
        self.notes[note.path] = note_edits.reading(note, data)
        return self.notes[note.path]

    def _linked(self, note: Note, data: bytes, entry: Entry) -> bytes:
        if not entry.links:
            return data
        present = {(link.relation, self._key_of(link.target)) for link in note.links}
        wanted = dict.fromkeys((relation, self._key_of(target)) for relation, target in entry.links)
        missing = [(r, target) for r, target in wanted if (r, target.split("#")[0]) not in present]
        return prose.add_links(data, note, missing)

    def _key_of(self, typed: str) -> str:
        """The key for a link, a title or a new item. As typed if unknown: the doctor will say."""
        target, mark, fragment = typed.partition("#")
        if new := self._new_notes.get(fold(typed)):
            return new.key
        if len(hits := self._corpus.resolver.resolve(target.replace("\\", "/"))) == 1:
            return hits[0].key + mark + fragment
        titled = [] if hits else self._by_title.get(fold(typed), [])
        return titled[0].key if len(titled) == 1 else typed

    @cached_property
    def _new_notes(self) -> dict[str, Placement]:
        return {
            fold(name): place
            for number, place in self._placements.items()
            for name in (self._entries[number - 1].title, place.key)
        }

    @cached_property
    def _by_title(self) -> dict[str, list[Note]]:
        by_title: dict[str, list[Note]] = {}
        for note in self._corpus.notes.values():
            by_title.setdefault(fold(note.title), []).append(note)
        return by_title
