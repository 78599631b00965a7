"""All the notes of a project at one moment."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import cached_property
from typing import TYPE_CHECKING, Self

from pensieve_docs.corpus import comments, mdx
from pensieve_docs.corpus import config as config_file
from pensieve_docs.corpus.cache import Cache, Output
from pensieve_docs.corpus.config import Config
from pensieve_docs.corpus.file_text import blank_out, decode, revision_of
from pensieve_docs.corpus.graph import Graph
from pensieve_docs.corpus.inheritance import Lineage
from pensieve_docs.corpus.layout import Place, place_of
from pensieve_docs.corpus.note import Note, Rendering
from pensieve_docs.corpus.project import Project
from pensieve_docs.corpus.reader import NoteFile, NoteReader
from pensieve_docs.corpus.resolver import Resolver
from pensieve_docs.corpus.standing import Standing, is_archived
from pensieve_docs.corpus.tree import DiskTree, OverlayTree, Tree
from pensieve_docs.errors import PensieveError, UnreadableError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import utf8
from pensieve_docs.text import credentials

if TYPE_CHECKING:
    from pensieve_docs.corpus.included.collection import Collection
    from pensieve_docs.corpus.publishing.policy import Policy


@dataclass(frozen=True, eq=False)
class Corpus:
    project: Project
    tree: Tree
    files: tuple[Note, ...] = ()  # Every note file, sorted by key. Two of them may share a key.
    unreadable_folders: tuple[UnreadableError, ...] = ()
    collections: tuple["Collection", ...] = ()  # One for each `[[include]]` table.
    _contents: dict[str, bytes | NoteFile] = field(default_factory=dict, repr=False)

    @classmethod
    def load(cls, project: Project, tree: Tree | None = None, *, for_pages: bool = False) -> Self:
        """Read the work tree, or `tree`. A project without the folder gives an empty corpus.

        `for_pages` keeps the HTML of each note that has to be parsed, to spare a second parse.
        """
        utf8.require()
        tree = tree or DiskTree(project)
        corpus = cls(project, tree)
        if isinstance(tree, DiskTree) and corpus.exists:
            tree.show_hidden([project.data_path])  # Or a hidden maxim's guard would not bind.
        reader = NoteReader(tree, corpus.cache, keeps_html=for_pages)
        reader.read_own(project.data_path, tree.walk(project.data_path))
        return corpus._with_included(reader)

    def with_changes(self, changes: Mapping[str, bytes | None]) -> Self:
        """Return the corpus after these files are written or, for None, deleted."""
        changed = replace(self, tree=OverlayTree(self.tree, changes))
        # One new file can change which others are documents, so those are all read again.
        changes_settings = self.path(config_file.FILE_NAME) in changes
        rereads = changes_settings or any(map(self.collection_of, changes))
        reader = NoteReader(changed.tree, self.cache)
        reader.contents.update(self._contents)
        reader.unreadable_folders += self.unreadable_folders
        for note in self.files:
            if note.path not in changes and not (note.included and rereads):
                reader.notes.append(note)
        own = [path for path in changes if path.startswith(self.path(""))]
        reader.read_own(self.project.data_path, own)
        if rereads:
            return changed._with_included(reader)
        return changed._with_notes(reader)

    def of_documents(self, paths: Iterable[str]) -> Self:
        """Return a corpus of these files alone, each read as an included document."""
        from pensieve_docs.corpus.included.collection import read_collections

        tables = [config_file.IncludeConfig(path) for path in paths]
        collections = read_collections(self.project, self.tree, tables)
        reader = NoteReader(self.tree, self.cache)
        reader.read_included(collections)
        return replace(self, collections=collections)._with_notes(reader)

    @cached_property
    def exists(self) -> bool:
        return self.tree.has_folder(self.project.data_path)

    @cached_property
    def notes(self) -> Mapping[str, Note]:
        """Notes by key, in key order. Of two files with one key, the long-term one is the note."""
        notes: dict[str, Note] = {}
        for note in self.files:
            notes.setdefault(note.key, note)
        return notes

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(list(self.notes.values()))

    @cached_property
    def graph(self) -> Graph:
        folder, upward = self.project.data_path, self.lineage.followed
        return Graph(self.files, self.resolver, self.tree, folder, self.collections, upward)

    @cached_property
    def lineage(self) -> Lineage:
        return Lineage(self)

    @cached_property
    def standing(self) -> Standing:
        return Standing(self.files, self.resolver)

    @cached_property
    def policy(self) -> "Policy":
        """What may leave the machine."""
        from pensieve_docs.corpus.publishing.policy import Policy

        return Policy(self)

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.project)

    @cached_property
    def config(self) -> Config:
        path = self.path(config_file.FILE_NAME)
        data = self.tree.read(path) if self.exists else None
        if data is None:
            return Config()
        return self.cache.get(
            "config", revision_of(data), lambda: config_file.read_config(data, path), Config
        )

    def path(self, inner_path: str) -> str:
        """Return the project-relative path of something inside `.pensieve/`."""
        return f"{self.project.data_path}/{inner_path}"

    def place(self, path: str) -> Place | None:
        """Return where a project-relative path puts a note of ours, even if there is none yet."""
        if not path.startswith(self.path("")):
            return None
        return place_of(path.removeprefix(self.path("")))

    def collection_of(self, path: str) -> "Collection | None":
        """Return the included collection that a path lies in. Of nested ones, the innermost."""
        if path.startswith(self.path("")):
            return None
        holding = [collection for collection in self.collections if collection.holds(path)]
        return max(holding, key=lambda collection: len(collection.path), default=None)

    def note_at(self, path: str) -> Note | None:
        """Return the note, ours or included, in the file at this project-relative path."""
        return self._by_path.get(path)

    def require_folder(self) -> None:
        if not self.exists:
            raise self.project.no_folder()

    def find(self, target: str) -> Note:
        """Return the note that a user named, as a link could or by its file's path."""
        self.require_folder()
        path = target.replace("\\", "/")
        if (note := self.note_at(path.removeprefix("./"))) and note.included:
            return note
        hits = self.resolver.resolve(path.removeprefix(self.path("")))
        if len(hits) == 1:
            return hits[0]
        if hits:
            keys = ", ".join(note.key for note in hits)
            raise PensieveError(f"`{target}` could mean several notes.", f"Name one of: {keys}.")
        close = self.resolver.suggest(target)
        remedy = "Find its key with `pensieve recall`."
        if close:
            remedy = f"Did you mean `{close.key}`?"
        raise PensieveError(f"There is no note `{target}`.", remedy)

    def data(self, note: Note) -> bytes:
        """Return the file exactly as it was read. Only edits need this: it may hold credentials.

        A file that looked unchanged is read only now. If it has changed since, this raises.
        """
        content = self._contents.get(note.path, b"")
        if not isinstance(content, bytes):
            content = self._contents[note.path] = content.read(self.tree, note.revision)
        return content

    def text(self, note: Note) -> str:
        """Return the whole file with credentials masked. Empty if it is unreadable."""
        if not note.readable:
            return ""
        text = decode(self.data(note), note.path)
        return credentials.mask(text) if note.credentials else text

    def body(self, note: Note) -> str:
        """Return `markdown` with spaces in place of its `%%comments%%`, fit to show."""
        return comments.blanked(self.markdown(note))

    def markdown(self, note: Note) -> str:
        """Return `source_body` with `comments.HIDDEN` in place of what only MDX understands."""
        return mdx.markdown_of(note.path, self.source_body(note))

    def source_body(self, note: Note) -> str:
        """Return `text` with empty lines for the frontmatter, so that line numbers hold."""
        return blank_out(self.text(note), *note.block_lines)

    def rendering(self, note: Note) -> Rendering:
        from pensieve_docs.corpus.markdown import Document

        return note.rendering or Document(self.markdown(note), note.dialect, note).rendering()

    def due_date(self, note: Note) -> date | None:
        """Return when a short-term note is due for review. `review_by` moves the date."""
        if not note.short_term or is_archived(note):
            return None
        if SCHEMA.short_term.exempt_tag in note.tags or not note.created:
            return None
        wait = timedelta(days=self.config.short_term.review_days)
        latest_start = date.max - wait  # A later one would overflow.
        return note.review_by or min(note.created, latest_start) + wait

    def derive(
        self,
        kind: str,
        compute: Callable[[Note], Output],
        type_: type[Output],
        notes: Iterable[Note] | None = None,
    ) -> list[Output]:
        """Return `compute` of each of `notes` (all `files`), cached.

        It may depend on that file alone.
        """
        if notes is None:
            notes = self.files
        inputs = {f"{note.revision} {note.path}": note for note in notes}
        return self.cache.derive(kind, inputs, compute, type_)

    @cached_property
    def _by_path(self) -> dict[str, Note]:
        return {note.path: note for note in self.files}

    def _with_included(self, reader: NoteReader) -> Self:
        collections = self._read_collections()
        reader.read_included(collections)
        return replace(self, collections=collections)._with_notes(reader)

    def _read_collections(self) -> tuple["Collection", ...]:
        try:
            tables = self.config.include
        except UnreadableError:
            return ()
        except PensieveError:
            # A slip in other settings must not stop the commands that need none of them.
            if b"include" in (self.tree.read(self.path(config_file.FILE_NAME)) or b""):
                raise
            return ()
        if not tables:
            return ()
        from pensieve_docs.corpus.included.collection import read_collections

        return read_collections(self.project, self.tree, tables)

    def _with_notes(self, reader: NoteReader) -> Self:
        notes = sorted(reader.notes, key=_precedence)
        folders = tuple(reader.unreadable_folders)
        return replace(
            self, files=tuple(notes), unreadable_folders=folders, _contents=reader.contents
        )


def _precedence(note: Note) -> tuple[str, bool, bool, str]:
    """Sort by key. Of several files with one key, a long-term one of our own comes first."""
    return note.key, bool(note.included), note.short_term, note.path
