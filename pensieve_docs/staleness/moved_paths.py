"""Citations of files that have only moved, and the edit that brings them up to date."""

import posixpath
import re
from collections.abc import Iterable
from typing import NamedTuple

from pensieve_docs.corpus import Note
from pensieve_docs.staleness.cited_paths import Cited
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.missing_paths import missing_paths
from pensieve_docs.staleness.reasons import Reason
from pensieve_docs.staleness.sentences import occurrences
from pensieve_docs.staleness.stale_lines import stale_lines

# A path with any other character might need quoting, in YAML or in a link.
_NEEDS_NO_QUOTING = re.compile(r"[\w./+-][\w./@+-]*")


class Move(NamedTuple):
    key: str
    line: int
    typed: str
    replacement: str


def find_moves(codebase: Codebase, cited: Cited) -> list[Move]:
    """List the edits that would bring each citation of a moved file or folder up to date."""
    moves: list[Move] = []
    for each in missing_paths(codebase, cited):
        if not each.renamed_to or each.is_kept:
            continue
        for reason in stale_lines(codebase, [each]):  # Singly, to keep every spelling.
            if new_path := _respelled(each.note, reason):
                moves += (Move(reason.key, line, reason.typed, new_path) for line in reason.lines)
    return list(dict.fromkeys(moves))


def with_moves(data: bytes, moves: Iterable[Move]) -> bytes:
    """Return a note's file with its `moves` made, and every other byte as it was."""
    lines = data.splitlines(keepends=True)
    for move in moves:
        text = lines[move.line - 1].decode()
        for place in reversed(list(occurrences(text, move.typed))):
            text = text[: place.start] + move.replacement + text[place.end :]
        lines[move.line - 1] = text.encode()
    return b"".join(lines)


def _respelled(note: Note, reason: Reason) -> str | None:
    """Write the new path as the old one was written. None where that takes judgement."""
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
