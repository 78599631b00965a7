"""Included documents are their authors' to edit: no tool rewrites one."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import SequenceMatcher

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.corpus.markers import find_markers
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.store import Change
from pensieve_docs.text.lists import listed
from pensieve_docs.tools.plan import Plan, Result


class IncludedError(PensieveError):
    def __init__(self, notes: Sequence[Note]) -> None:
        super().__init__(
            f"Nothing was written: `{notes[0].key}` is an included document, "
            "which no tool rewrites.",
            f"Edit {listed([note.path for note in notes])} yourself.",
            path=notes[0].path,
        )


def require_own(note: Note) -> Note:
    if note.included:
        raise IncludedError([note])
    return note


def refuse_rewrites(corpus: Corpus, changes: Sequence[Change]) -> None:
    included = _included(corpus)
    touched = [
        included[change.path]
        for change in changes
        if change.path in included and not _changes_only_routes(change)
    ]
    if touched:
        raise IncludedError(touched)


def without_relinking(corpus: Corpus, plan: Plan[Result]) -> Plan[Result]:
    """Leave the links in included documents as they are, and tell the user what to change."""
    included = _included(corpus)
    files, notices = dict(plan.files), list(plan.notices)
    for path, relinked in plan.files.items():
        if path not in included or relinked is None:
            continue
        change = Change(path, corpus.data(included[path]), relinked)
        if not _changes_only_routes(change):
            del files[path]
            notices += _edits_to_make(change)
    return replace(plan, files=files, notices=notices)


def _included(corpus: Corpus) -> Mapping[str, Note]:
    return {note.path: note for note in corpus.files if note.included}


def _changes_only_routes(change: Change) -> bool:
    """The block of routes is ours, even in a CLAUDE.md that is included."""
    if change.before is None or change.after is None:
        return False
    return _without_routes(change.before, change.path) == _without_routes(change.after, change.path)


def _without_routes(data: bytes, path: str) -> list[str]:
    """The lines that are the author's, less the blank ones, which a new block brings along."""
    text = decode(data, path)
    lines = text.split("\n")
    with suppress(PensieveError):  # Malformed markers enclose nothing.
        if block := find_markers(text, SCHEMA.markers["instructions"], path):
            del lines[block.start - 1 : block.end]
    return [line for line in lines if line.strip()]


def _edits_to_make(change: Change) -> list[str]:
    old = decode(change.before or b"", change.path).split("\n")
    new = decode(change.after or b"", change.path).split("\n")
    edits = []
    for tag, start, _, first, last in SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            wanted = "\n".join(f"  {line}" for line in new[first:last])
            edits.append(
                f"{change.path}:{start + 1}: This included document was not rewritten. "
                f"To keep its link working, edit it to read:\n{wanted}"
            )
    return edits
