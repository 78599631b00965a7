"""Citations of files that have only moved, and the edit that brings them up to date."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from pensieve_docs import git
from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.history import loss
from pensieve_docs.history.citations import citations
from pensieve_docs.history.freshness import current_notes
from pensieve_docs.history.lost_paths import lost_paths
from pensieve_docs.history.reason import Reason
from pensieve_docs.history.repository import Repository
from pensieve_docs.history.wording import occurrences

# A path with any other character might need quoting, in YAML or in a link.
_NEEDS_NO_QUOTING = re.compile(r"[\w./+-][\w./@+-]*")


class Move(NamedTuple):
    key: str
    line: int
    typed: str
    replacement: str


def moved_citations(corpus: Corpus) -> list[Move]:
    """Each line of our own notes that cites a file or folder by a path that it has left."""
    notes = [note for note in current_notes(corpus) if not note.included]
    cited = citations(corpus, notes)
    found: list[Reason] = []
    with Repository(corpus) as repository:
        try:
            for each in lost_paths(repository, cited):
                if each.renamed_to and not each.is_kept:
                    found += loss.reasons(repository, [each])  # Singly, to keep every spelling.
        except git.GitError:
            return []
    moves: list[Move] = []
    for reason in found:
        if replacement := _respelled(corpus.notes[reason.key], reason):
            moves += (Move(reason.key, line, reason.typed, replacement) for line in reason.lines)
    return list(dict.fromkeys(moves))


def with_moves(data: bytes, moves: Iterable[Move]) -> bytes:
    """A note's file with its `moves` made, and every other byte as it was."""
    lines = data.splitlines(keepends=True)
    for move in moves:
        text = lines[move.line - 1].decode()
        for place in reversed(list(occurrences(text, move.typed))):
            text = text[: place.start] + move.replacement + text[place.end :]
        lines[move.line - 1] = text.encode()
    return b"".join(lines)


def _respelled(note: Note, reason: Reason) -> str | None:
    """The new path, written as the old one was. None where that takes a person's judgement."""
    typed, new_path = reason.typed, reason.renamed_to or ""
    if not _NEEDS_NO_QUOTING.fullmatch(new_path) or "{" in typed:
        return None
    if typed.startswith("../"):
        new_path = posixpath.relpath(f"/{new_path}", f"/{posixpath.dirname(note.path)}")
    elif typed.startswith(("./", "/")):
        new_path = typed.partition("/")[0] + "/" + new_path
    elif "/" not in typed and "/" in reason.subject:
        # A bare name may stand in a drawing of a folder, where a whole path would not fit.
        if posixpath.dirname(new_path) != posixpath.dirname(reason.subject):
            return None
        new_path = posixpath.basename(new_path)
    return f"{new_path}/" if typed.endswith("/") else new_path
