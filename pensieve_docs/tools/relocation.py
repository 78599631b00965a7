"""Moving files so that every link, in every form, leads where it did before."""

import os
import posixpath
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from urllib.parse import quote

from msgspec.structs import replace

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.graph import Graph, Reference
from pensieve_docs.corpus.note import Link
from pensieve_docs.corpus.sections import anchor_in
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text import credentials
from pensieve_docs.tools import editor

_ENDS_A_DESTINATION = re.compile(r"""[\s()<>"'`|#?%&\\]""")
_WIKI_FRAGMENT = re.compile(r"\s*#(.*?)(?=\\?\||\]\])")
_URL_FRAGMENT = re.compile(r"""[^#]*#([^\s)>"']*)""")


def relocate(corpus: Corpus, moves: Mapping[str, str]) -> dict[str, bytes | None]:
    """The files to write, or to delete, to move each old path to its new one."""
    files = carried(corpus, moves)
    relinked = Relinker(corpus, corpus.with_changes(files), moves).changes()
    return files | {moves.get(path, path): data for path, data in relinked.items()}


def carried(corpus: Corpus, moves: Mapping[str, str]) -> dict[str, bytes | None]:
    """The same, with no link rewritten."""
    notes = {note.path: note for note in corpus.files if note.path in moves and note.readable}
    files: dict[str, bytes | None] = dict.fromkeys(moves)
    for old, new in moves.items():
        if new in files or corpus.tree.locate(new):
            cause = f"`{old}` cannot move here, because the path is taken."
            raise PensieveError(cause, "Rename or delete one of the two.", path=new)
        limit = SCHEMA.limits.attachment_bytes
        files[new] = corpus.data(notes[old]) if old in notes else corpus.tree.read(old, limit)
    return files


def folder_of(note_path: str) -> str:
    """Where a note's `source/` and attachments are: around `content.md`, or named like the file."""
    return re.sub(r"(?i)(?:/content)?\.md$", "", note_path)


def companions(corpus: Corpus, note: Note) -> list[str]:
    """The files that go where the note goes: all of its folder, or `source/` if it shares that."""
    folder = folder_of(note.path)
    if any(each.path.startswith(f"{folder}/") and each is not note for each in corpus.files):
        folder += "/source"
    # What lies behind a symlink is somewhere else, and may be anything in the project.
    linked = (corpus.project.root / each for each in (folder, folder_of(note.path)))
    if corpus.tree.locate(folder) is None or any(each.is_symlink() for each in linked):
        return []
    # Not `tree.walk`, which leaves out dot-files and would follow a symlink to others' files.
    paths = (
        corpus.project.relative(corpus.project.root / parent / name)
        for parent, _, names in os.walk(corpus.project.root / folder)
        for name in names
    )
    return sorted(path for path in paths if path != note.path and "/.git/" not in f"{path}/")


@dataclass(frozen=True)
class Relinker:
    """Rewrites the links of `before` that would lead elsewhere in `after`."""

    before: Corpus
    after: Corpus
    moves: Mapping[str, str]  # Old path -> new. Merged notes have the same new path.
    anchors: Mapping[tuple[str, str], str] = field(default_factory=dict)  # By old path and anchor.

    def changes(self) -> dict[str, bytes]:
        """The notes that need it with their links rewritten, by their old paths."""
        notes = (note for note in self.before.files if note.links or "supersedes" in note.fields)
        rewritten = ((note, self._rewritten(note)) for note in notes)
        return {note.path: data for note, data in rewritten if data != self.before.data(note)}

    def _rewritten(self, note: Note) -> bytes:
        moved = replace(note, path=self.moves[note.path]) if note.path in self.moves else note
        graph = Graph([moved], self.after.resolver, self.after.tree, self.after.project.data_path)
        pairs = zip(self.before.graph.outgoing(note), graph.outgoing(moved), strict=True)
        spans = {span for old, new in pairs for span in self._spans(old, new)}
        data = self.before.data(note)
        data = editor.replace_spans(data, spans) if spans else data
        superseded = note.listed("supersedes")
        followed = tuple(map(self._followed, superseded))
        if followed == superseded:
            return data
        return editor.set_fields(data, {"supersedes": list(dict.fromkeys(followed))}, note.path)

    def _spans(self, old: Reference, new: Reference) -> Iterator[editor.Span]:
        link = old.link
        if link.target and credentials.MASK not in link.target:
            target = self._to_note(old.target, old, new) if old.target else self._to_file(old, new)
            if target:
                yield editor.Span(link.line, link.start, link.end, target)
        if self.anchors and old.target and link.fragment:
            anchor = self.anchors.get((old.target.path, anchor_in(old.target, link.fragment) or ""))
            line = self.before.text(old.source).split("\n")[link.line - 1] if anchor else ""
            typed = (_WIKI_FRAGMENT if link.wiki else _URL_FRAGMENT).match(line, link.end)
            if anchor and typed:
                yield editor.Span(link.line, *typed.span(1), anchor)

    def _to_note(self, target: Note, old: Reference, new: Reference) -> str | None:
        key = self._key_of(target)
        if not new.target and key not in self.after.notes:
            return None  # The note was deleted, and the link says so.
        holds = new.target is not None and new.target.key == key
        if old.link.wiki:
            return None if holds else key
        # A key is enough for us, but GitHub follows a Markdown link by its path.
        if holds and target.path not in self.moves and old.source.path not in self.moves:
            return None
        return _destination(old.link, new.source.path, self.moves.get(target.path, target.path))

    def _to_file(self, old: Reference, new: Reference) -> str | None:
        if not old.file or new.file == (path := self._path_of(old.file)):
            return None
        if old.kind == "missing" and new.target:
            return None
        return _destination(old.link, new.source.path, path)

    def _followed(self, target: str) -> str:
        hits = self.before.resolver.resolve(target)
        if len(hits) != 1:
            return target
        key, now = self._key_of(hits[0]), [note.key for note in self.after.resolver.resolve(target)]
        return target if now == [key] or (not now and key not in self.after.notes) else key

    def _key_of(self, note: Note) -> str:
        path = self.moves.get(note.path)
        place = self.after.place(path) if path else None
        return place.key if place else note.key

    def _path_of(self, file: str) -> str:
        """Where a file is now, or a folder that moved with a note."""
        for old, new in self.moves.items():
            rest = old[len(file) :]
            inside = old.startswith(f"{file}/") and new.endswith(rest)
            if old == file or (inside and "/source/" in f"{file}/"):
                return new.removesuffix(rest)
        return file


def _destination(link: Link, source: str, path: str) -> str | None:
    """What to type in `source` to reach `path`, or None if the link already says it."""
    relative = posixpath.relpath(f"/{path}", f"/{posixpath.dirname(source)}")
    target = f"/{path}" if link.target.startswith("/") else relative
    if target == posixpath.normpath(link.target):
        return None
    target += "/" if link.target.endswith("/") and not path.endswith(".md") else ""
    return target if link.wiki else _ENDS_A_DESTINATION.sub(lambda match: quote(match[0]), target)
