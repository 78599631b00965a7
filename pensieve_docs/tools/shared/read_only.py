"""Included documents are their authors' to edit: no tool rewrites one."""

import posixpath
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.graph import Reference
from pensieve_docs.corpus.markers import find_markers
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.store import Change
from pensieve_docs.text.budget import listed
from pensieve_docs.text.escape import terminal_line
from pensieve_docs.tools.shared.relocation import CitedNotes
from pensieve_docs.tools.shared.replies import first_lines


class IncludedError(PensieveError):
    def __init__(self, notes: Sequence[Note]) -> None:
        super().__init__(
            f"Nothing was written: `{notes[0].key}` is an included document, "
            "which no tool rewrites.",
            f"Edit {listed([note.path for note in notes])} yourself.",
            path=notes[0].path,
        )


def require_own(note: Note) -> Note:
    """Return the note, or raise if it is an included document."""
    if note.included:
        raise IncludedError([note])
    return note


def refuse_rewrites(corpus: Corpus, changes: Sequence[Change]) -> None:
    """Raise if a change touches an included document outside its block of routes."""
    touched = []
    for change in changes:
        note = corpus.note_at(change.path)
        if note and note.included and not _changes_only_routes(change):
            touched.append(note)
    if touched:
        raise IncludedError(touched)


def links_to_edit(
    before: Corpus, files: Mapping[str, bytes | None], moves: Mapping[str, str]
) -> list[str]:
    """Return a notice for each link or path in an included document that `moves` will break."""
    linking = [note for note in before.files if note.included and note.links]
    notices = list(_citations_to_edit(before, moves))
    after = before.with_changes(files) if linking else before
    for note in linking:
        for old, new in zip(before.graph.outgoing(note), after.graph.links_from(note), strict=True):
            target = _path_of(old)
            if not target:
                continue
            wanted = moves.get(target, target)
            # We would still find a moved note by its key, but GitHub follows a link by its path.
            if _path_of(new) != wanted or (wanted != target and not old.link.wiki):
                notices.append(
                    f"{terminal_line(note.path)}:{old.link.line}: No tool rewrites an included "
                    f"document. Edit its link to `{old.link.target}`, which should now be "
                    f"`{_destination(after, old, wanted)}`."
                )
    return first_lines(notices)


def _citations_to_edit(corpus: Corpus, moves: Mapping[str, str]) -> Iterator[str]:
    cited = CitedNotes(corpus, moves)
    for note in corpus.files:
        data = corpus.data(note) if note.included and note.readable and moves else b""
        for old in cited.places(data):
            line = data.count(b"\n", 0, old.start()) + 1
            if all(link.line != line for link in note.links):
                yield terminal_line(
                    f"{note.path}:{line}: No tool rewrites an included document. Edit "
                    f"`{old[0].decode()}`, which is now `{cited.new_paths[old[0]].decode()}`."
                )


def _path_of(link: Reference) -> str | None:
    if link.target:
        return link.target.path
    return link.file if link.kind != "missing" else None


def _destination(after: Corpus, link: Reference, path: str) -> str:
    if link.link.wiki and (note := after.note_at(path)):
        return note.key
    return posixpath.relpath(f"/{path}", f"/{posixpath.dirname(link.source.path)}")


def _changes_only_routes(change: Change) -> bool:
    """Return whether only the routes change. They are ours, even in an included CLAUDE.md."""
    if change.before is None or change.after is None:
        return False
    return _without_routes(change.before, change.path) == _without_routes(change.after, change.path)


def _without_routes(data: bytes, path: str) -> list[str]:
    """Return the author's lines, less the blank ones, which a new block brings along."""
    text = decode(data, path)
    lines = text.split("\n")
    with suppress(PensieveError):  # Malformed markers enclose nothing.
        if block := find_markers(text, SCHEMA.markers["instructions"], path):
            del lines[block.start - 1 : block.end]
    return [line for line in lines if line.strip()]
