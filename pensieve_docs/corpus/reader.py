"""From the files of a tree to notes, parsing only those that the cache lacks."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from pensieve_docs.corpus.cache import Cache
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.corpus.layout import Place, may_hold_notes, place_of
from pensieve_docs.corpus.note import Note
from pensieve_docs.corpus.tree import Tree
from pensieve_docs.errors import UnreadableError
from pensieve_docs.schema import SCHEMA

if TYPE_CHECKING:
    from pensieve_docs.corpus.included.collection import Collection


class _NoteFile(NamedTuple):
    path: str
    place: Place
    collection: "Collection | None" = None


class NoteReader:
    """Gathers the notes of one corpus, and the bytes that they were read from."""

    def __init__(self, tree: Tree, cache: Cache) -> None:
        self._tree = tree
        self._cache = cache
        self.notes: list[Note] = []
        self.data: dict[str, bytes] = {}
        self.unreadable_folders: list[UnreadableError] = []

    def read_own(self, folder: str, paths: Iterable[str]) -> None:
        """Add the notes among `paths`, which are all in the project's own `folder`."""
        files = []
        for path in paths:
            inner = path[len(folder) + 1 :]
            if place := place_of(inner):
                files.append(_NoteFile(path, place))
            elif "." not in inner and may_hold_notes(inner):
                self._check_folder(path)
        self.notes += self._read("notes", files)

    def read_included(self, collections: Sequence["Collection"]) -> None:
        files = []
        for collection in collections:
            for path, place in collection.documents.items():
                files.append(_NoteFile(path, place, collection))
        by_path = {file.path: file.collection for file in files}
        for note in self._read("documents", files) if files else ():
            owner = by_path.get(note.path)
            # The settings and .gitignore change without the file, so this is never cached.
            if note.publish and not (owner and owner.may_publish(note.path)):
                note = replace(note, publish=False)
            self.notes.append(note)

    def _check_folder(self, path: str) -> None:
        """A walk gives a folder only if it could not enter it. Reading it tells why."""
        try:
            self._tree.read(path, SCHEMA.limits.attachment_bytes)
        except UnreadableError as error:
            self.unreadable_folders.append(error)

    def _read(self, kind: str, files: Sequence[_NoteFile]) -> list[Note]:
        unreadable = []
        inputs = {}
        for file in files:
            try:
                _require_utf8_name(file.path)
                data = self._tree.read(file.path)
            except UnreadableError as error:
                unreadable.append(_unreadable(file, error))
                continue
            if data is not None:
                self.data[file.path] = data
                revision = (file.collection.revision_of if file.collection else revision_of)(data)
                inputs[f"{revision} {file.place.key} {file.path}"] = file, data
        return unreadable + self._cache.derive(kind, inputs, _parse, Note)


def _require_utf8_name(path: str) -> None:
    try:
        path.encode()
    except UnicodeError:
        raise UnreadableError("The file's name is not UTF-8.", "Rename it.", path=path) from None


# The parsers take longer to import than a warm run takes to load its notes.
def _parse(content: tuple[_NoteFile, bytes]) -> Note:
    file, data = content
    if file.collection:
        from pensieve_docs.corpus.included.document import read_document

        return read_document(file.path, data, file.collection)
    from pensieve_docs.corpus.parse import read_note

    return read_note(file.path, file.place, data)


def _unreadable(file: _NoteFile, error: UnreadableError) -> Note:
    from pensieve_docs.corpus.parse import unreadable_note

    note = unreadable_note(file.path, file.place, error)
    return replace(note, included=file.collection.name) if file.collection else note
