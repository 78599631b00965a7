"""From the files of a tree to notes, reading and parsing only what the cache lacks."""

import logging
import sys
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, cast

from msgspec import Struct
from msgspec.structs import replace

from pensieve_docs.corpus.cache import Cache
from pensieve_docs.corpus.file_text import digest, revision_of
from pensieve_docs.corpus.layout import Place, is_note, may_hold_notes, place_of
from pensieve_docs.corpus.note import Note
from pensieve_docs.corpus.tree import DiskTree, Tree
from pensieve_docs.errors import PensieveError, UnreadableError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system.state import Signature, is_settled

if TYPE_CHECKING:
    from pensieve_docs.corpus.included.collection import Collection


log = logging.getLogger(__name__)

_Revisions = dict[str, tuple[Signature, str]]


class NoteFile(Struct, frozen=True, gc=False):
    path: str
    folder: str = ""  # That of our own notes, if it is one of them.
    collection: "Collection | None" = None

    @property
    def place(self) -> Place:
        if self.collection:
            return self.collection.documents[self.path]
        return cast(Place, place_of(self.path[len(self.folder) + 1 :]))

    def revision_of(self, data: bytes) -> str:
        return self.collection.revision_of(data) if self.collection else revision_of(data)

    def read(self, tree: Tree, revision: str) -> bytes:
        """Return the bytes of a file that was taken on trust to have `revision`."""
        data = tree.read(self.path)
        if data is None or self.revision_of(data) != revision:
            cause = "The file changed while this command was running."
            raise PensieveError(cause, "Run the command again.", path=self.path)
        return data


class NoteReader:
    """Gathers the notes of one corpus."""

    def __init__(self, tree: Tree, cache: Cache, *, keeps_html: bool = False) -> None:
        self._tree = tree
        self._cache = cache
        self._keeps_html = keeps_html
        self.notes: list[Note] = []
        # By path: a file's bytes or, if there was no need to read it, the way to them.
        self.contents: dict[str, bytes | NoteFile] = {}
        self.unreadable_folders: list[UnreadableError] = []

    def read_own(self, folder: str, paths: Iterable[str]) -> None:
        """Add the notes among `paths`, which are all in the project's own `folder`."""
        files = []
        for path in paths:
            inner = path[len(folder) + 1 :]
            if is_note(inner):
                files.append(NoteFile(path, folder))
            elif "." not in inner and may_hold_notes(inner):
                self._check_folder(path)
        self.notes += self._read("notes", files)

    def read_included(self, collections: Sequence["Collection"]) -> None:
        files = {}
        for collection in collections:
            for path in collection.documents:
                files[path] = NoteFile(path, collection=collection)
        reading = digest([(each.path, each.reading) for each in collections])
        self.notes += self._read("documents", list(files.values()), reading)

    def _check_folder(self, path: str) -> None:
        """Record why a walk could not enter a folder, since only then does it yield one."""
        try:
            self._tree.read(path, SCHEMA.limits.attachment_bytes)
        except UnreadableError as error:
            self.unreadable_folders.append(error)

    def _read(self, kind: str, files: Sequence[NoteFile], reading: str = "") -> list[Note]:
        if not files:
            return []
        known = KnownRevisions(self._tree, self._cache, kind, reading)
        unreadable = []
        inputs = {}
        opened = 0
        for file in files:
            revision = known.of(file.path)
            if revision:
                self.contents[file.path] = file
            else:
                opened += 1
                try:
                    revision = self._open(file)
                except UnreadableError as error:
                    unreadable.append(_unreadable(file, error))
                if not revision:
                    continue
                known.learn(file.path, revision)
            inputs[f"{revision} {file.path}"] = file, revision
        log.debug("%s: %d files, of which %d had to be read", kind, len(files), opened)
        known.save()
        return unreadable + self._cache.derive(
            kind, inputs, self._parse, Note, abridge=_without_html
        )

    def _open(self, file: NoteFile) -> str | None:
        """Keep the file's bytes, and return their revision. None if it is gone."""
        try:
            file.path.encode()
        except UnicodeError:
            cause = "The file's name is not UTF-8."
            raise UnreadableError(cause, "Rename it.", path=file.path) from None
        data = self._tree.read(file.path)
        if data is None:
            return None
        self.contents[file.path] = data
        return file.revision_of(data)

    # The parsers are imported late: that takes longer than a warm run takes to load its notes.
    def _parse(self, version: tuple[NoteFile, str]) -> Note:
        file, revision = version
        content = self.contents[file.path]
        data = content if isinstance(content, bytes) else file.read(self._tree, revision)
        if file.collection:
            from pensieve_docs.corpus.included.document import read_document

            return read_document(file.path, data, file.collection, keep_html=self._keeps_html)
        from pensieve_docs.corpus.parse import read_note

        return read_note(file.path, file.place, data, keep_html=self._keeps_html)


def _without_html(note: Note) -> Note:
    return replace(note, rendering=None)


def _unreadable(file: NoteFile, error: UnreadableError) -> Note:
    from pensieve_docs.corpus.parse import unreadable_note

    note = unreadable_note(file.path, file.place, error)
    return replace(note, included=file.collection.name) if file.collection else note


class KnownRevisions:
    """Files' revisions, known without a read from their size, times and inode, as in git.

    Ask `of` for each file, tell `learn` about those that had to be read, and then `save`.
    An edit always moves a file's change time, which no program can set back. But it moves only by
    the clock's tick, so a file that changed just before it was read could change again unseen. Such
    a file is not stored, and is read again next time.
    """

    def __init__(self, tree: Tree, cache: Cache, kind: str, reading: str = "") -> None:
        """Load what is known. `reading` names whatever a revision depends on besides the file."""
        # On Windows, the third time is that of a file's creation, and no edit moves it.
        self._disk = tree if isinstance(tree, DiskTree) and sys.platform != "win32" else None
        self._cache = cache
        self._kind = f"revisions of {kind}"
        self._reading = reading
        self._old: _Revisions = {}
        if self._disk:
            old_reading, stored = cache.last_kept(self._kind, _Revisions)
            if stored and old_reading == reading:
                self._old = stored
        self._new: _Revisions = {}
        self._settled: dict[str, Signature] = {}
        self._has_learnt = False

    def of(self, path: str) -> str | None:
        """Return the file's revision, or None if it must be read."""
        signature = self._disk.signature(path) if self._disk else None
        if signature is None:
            return None
        known = self._old.get(path)
        if known and known[0] == signature:
            self._new[path] = known
            return known[1]
        if is_settled(signature, self._now):
            self._settled[path] = signature
        return None

    def learn(self, path: str, revision: str) -> None:
        if signature := self._settled.get(path):
            self._new[path] = signature, revision
            self._has_learnt = True

    def save(self) -> None:
        if self._has_learnt:
            self._cache.keep(self._kind, self._reading, self._new)

    @cached_property
    def _now(self) -> int:
        """A moment before any file is read."""
        return self._cache.file_system_time()
