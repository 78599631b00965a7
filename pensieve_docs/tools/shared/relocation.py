"""Moving files so that every link, in every form, leads where it did before."""

import os
import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from urllib.parse import quote

from msgspec.structs import replace

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.graph import Reference
from pensieve_docs.corpus.layout import fold
from pensieve_docs.corpus.note import Link
from pensieve_docs.corpus.sections import anchor_in
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text import credentials
from pensieve_docs.tools.shared import editor

_ENDS_A_DESTINATION = re.compile(r"""[\s()<>"'`|#?%&\\]""")
_WIKI_FRAGMENT = re.compile(r"\s*#(.*?)(?=\\?\||\]\])")
_URL_FRAGMENT = re.compile(r"""[^#]*#([^\s)>"']*)""")


def relocate(corpus: Corpus, moves: Mapping[str, str]) -> dict[str, bytes | None]:
    """Return the files to write, or to delete, to move each old path to its new one."""
    files = move_files(corpus, moves)
    relinked = Relinker(corpus, corpus.with_changes(files), moves).changes()
    return files | {moves.get(path, path): data for path, data in relinked.items()}


def move_files(corpus: Corpus, moves: Mapping[str, str]) -> dict[str, bytes | None]:
    """Return the files to write, or to delete, for these moves, with no link rewritten."""
    notes = {note.path: note for note in corpus.files if note.path in moves and note.readable}
    files: dict[str, bytes | None] = dict.fromkeys(moves)
    for old, new in moves.items():
        # Where letter case makes no difference, a file that changes only that finds itself there.
        if new in files or (corpus.tree.locate(new) and fold(new) != fold(old)):
            cause = f"`{old}` cannot move here, because the path is taken."
            raise PensieveError(cause, "Rename or delete one of the two.", path=new)
        limit = SCHEMA.limits.attachment_bytes
        files[new] = corpus.data(notes[old]) if old in notes else corpus.tree.read(old, limit)
    return files


def folder_of(note_path: str) -> str:
    """Return the folder of a note's attachments: around `content.md`, or named like the file."""
    return re.sub(r"(?i)(?:/content)?\.md$", "", note_path)


def companions(corpus: Corpus, note: Note) -> list[str]:
    """List the files that move with a note: all of its folder, or `source/` if it shares that."""
    folder = folder_of(note.path)
    if any(each.path.startswith(f"{folder}/") and each is not note for each in corpus.files):
        folder += "/source"
    # What lies behind a symlink is somewhere else, and may be anything in the project.
    linked = (corpus.project.root / each for each in (folder, folder_of(note.path)))
    if corpus.tree.locate(folder) is None or any(each.is_symlink() for each in linked):
        return []
    # Not `tree.walk`, which leaves out dot-files and would follow a symlink to others' files.
    paths = []
    for parent, _, names in os.walk(corpus.project.root / folder):
        for name in names:
            path = corpus.project.relative(corpus.project.root / parent / name)
            if path != note.path and "/.git/" not in f"{path}/":
                paths.append(path)
    return sorted(paths)


class CitedNotes:
    """The paths of moved notes and their files as text may cite them, outside any link."""

    def __init__(self, corpus: Corpus, moves: Mapping[str, str]) -> None:
        top = corpus.path("")
        self.new_paths: dict[bytes, bytes] = {}
        for old, new in moves.items():
            if old == new or not (old.startswith(top) and new.startswith(top)):
                continue
            pairs = [(old, new), (old.removeprefix(top), new.removeprefix(top))]
            if old.endswith("/content.md") and new.endswith("/content.md"):
                pairs.append((folder_of(old), folder_of(new)))
            self.new_paths |= {each.encode(): now.encode() for each, now in pairs}
        self._olds = re.compile(b"|".join(map(re.escape, self.new_paths)) or b"(?!)")
        start = rb"(?:(?<![\w./-])|(?<=(?<![\w./-])\./))(?<!\[\[)"
        self._whole = re.compile(rb"%s(?:%s)(?!/?\.?[\w-])" % (start, self._olds.pattern))

    def places(self, data: bytes) -> list[re.Match[bytes]]:
        # The plain search is far quicker, and rules out most notes.
        return list(self._whole.finditer(data)) if self._olds.search(data) else []

    def followed(self, data: bytes) -> bytes:
        for old in reversed(self.places(data)):
            data = data[: old.start()] + self.new_paths[old[0]] + data[old.end() :]
        return data


@dataclass(frozen=True)
class Relinker:
    """Rewrites the links of `before` that would lead elsewhere in `after`."""

    before: Corpus
    after: Corpus
    moves: Mapping[str, str]  # Old path -> new. Merged notes have the same new path.
    anchors: Mapping[tuple[str, str], str] = field(default_factory=dict)  # By old path and anchor.

    def changes(self) -> dict[str, bytes]:
        """Return, by old path, the new content of our notes whose links or citations change."""
        changes = {}
        cited = CitedNotes(self.before, self.moves)
        for note in self.before.files:
            if note.included or not note.readable:
                continue
            has_links = note.links or note.has_field("supersedes")
            data = cited.followed(self._rewritten(note) if has_links else self.before.data(note))
            if data != self.before.data(note):
                changes[note.path] = data
        return changes

    def _rewritten(self, note: Note) -> bytes:
        moved = note
        if note.path in self.moves:
            moved = replace(note, path=self.moves[note.path], key=self._key_of(note))
        spans: set[editor.Span] = set()  # A definition that is used twice is rewritten once.
        references = self.after.graph.links_from(moved)
        for old, new in zip(self.before.graph.outgoing(note), references, strict=True):
            spans.update(filter(None, (self._new_target(old, new), self._new_anchor(old))))
        data = self.before.data(note)
        if spans:
            data = editor.replace_spans(data, spans)

        superseded = note.listed("supersedes")
        followed = tuple(self._followed(target, note, moved) for target in superseded)
        if followed == superseded:
            return data
        return editor.set_fields(data, {"supersedes": list(dict.fromkeys(followed))}, note.path)

    def _new_target(self, old: Reference, new: Reference) -> editor.Span | None:
        link = old.link
        if not link.target or credentials.MASK in link.target:
            return None
        typed = self._to_note(old.target, old, new) if old.target else self._to_file(old, new)
        return editor.Span(link.line, link.start, link.end, typed) if typed else None

    def _new_anchor(self, old: Reference) -> editor.Span | None:
        """Rewrite a link's anchor, which a merge changes if both notes have that heading."""
        link = old.link
        if not (self.anchors and old.target and link.fragment):
            return None
        anchor = self.anchors.get((old.target.path, anchor_in(old.target, link.fragment) or ""))
        if not anchor:
            return None
        line = self.before.text(old.source).split("\n")[link.line - 1]
        pattern = _WIKI_FRAGMENT if link.wiki else _URL_FRAGMENT
        typed = pattern.match(line, link.end)
        return editor.Span(link.line, *typed.span(1), anchor) if typed else None

    def _to_note(self, target: Note, old: Reference, new: Reference) -> str | None:
        """Return what a link to a note must now say, or None if it may stay."""
        key = self._key_of(target)
        if not new.target and key not in self.after.notes:
            return None  # The note was deleted, and the link says so.
        still_leads_there = new.target is not None and new.target.key == key
        if old.link.wiki:
            # After a change of letter case the old spelling still resolves, but only for us.
            has_new_case = key != target.key and fold(key) == fold(target.key)
            is_outdated = has_new_case and target.name in old.link.target.split("/")
            return key if is_outdated or not still_leads_there else None
        # A key is enough for us, but GitHub follows a Markdown link by its path.
        either_moved = target.path in self.moves or old.source.path in self.moves
        if still_leads_there and not either_moved:
            return None
        return _destination(old.link, new.source.path, self.moves.get(target.path, target.path))

    def _to_file(self, old: Reference, new: Reference) -> str | None:
        """Return what a link to a file must now say, or None if it may stay."""
        if not old.file or old.namesakes or (old.kind == "missing" and new.target):
            return None
        path = self._path_of(old.file)
        # Likewise, we find an attachment by its name alone, and GitHub does not.
        if new.file == path and (old.link.wiki or not _is_exact(old) or _is_exact(new)):
            return None
        return _destination(old.link, new.source.path, path)

    def _followed(self, target: str, note: Note, moved: Note) -> str:
        """Return what an item of `supersedes` must say from now on."""
        hits = self.before.resolver.resolve(target, note)
        if len(hits) != 1:
            return target
        key = self._key_of(hits[0])
        keys_now = [hit.key for hit in self.after.resolver.resolve(target, moved)]
        was_deleted = not keys_now and key not in self.after.notes
        return target if keys_now == [key] or was_deleted else key

    def _key_of(self, note: Note) -> str:
        if note.path in self.moves and (place := self.after.place(self.moves[note.path])):
            return place.key
        return note.key

    def _path_of(self, file: str) -> str:
        """Return where a file is now, or a folder that moved with a note."""
        if file in self.moves:
            return self.moves[file]
        if "/source/" in f"{file}/":
            for old, new in self.moves.items():
                inside = old.removeprefix(file)
                if old.startswith(f"{file}/") and new.endswith(inside):
                    return new.removesuffix(inside)
        return file


def _is_exact(reference: Reference) -> bool:
    """Return whether the link spells the path from its note to its file."""
    return _destination(reference.link, reference.source.path, reference.file) is None


def _destination(link: Link, source: str, path: str) -> str | None:
    """Return what to type in `source` to reach `path`, or None if the link already says it."""
    if link.target.startswith("/"):
        target = f"/{path}"
    else:
        target = posixpath.relpath(f"/{path}", f"/{posixpath.dirname(source)}")
    if target == posixpath.normpath(link.target):
        return None
    if link.target.endswith("/") and not path.endswith(".md"):
        target += "/"
    if link.wiki:
        return target
    return _ENDS_A_DESTINATION.sub(lambda match: quote(match[0]), target)
