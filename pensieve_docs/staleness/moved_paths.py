"""Citations of files that have only moved, and the edit that brings them up to date."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from pensieve_docs.corpus import Note
from pensieve_docs.staleness import manuals
from pensieve_docs.staleness.cited_paths import Cited, CitedPath
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.missing_paths import missing_paths, new_folder
from pensieve_docs.staleness.reasons import Reason
from pensieve_docs.staleness.sentences import occurrences
from pensieve_docs.staleness.stale_lines import stale_lines
from pensieve_docs.text import globs

_NEEDS_QUOTING = re.compile(r"^@|[^\w./@+-]")
# A word with a slash. Stars at the end of a name are Markdown's, and no wildcard.
_WORD = re.compile(
    r"(?<![\w.:/-])[\w.-]*+/(?:[\w./@+-]|\*++(?=[\w./])|(?<=/)\*+|\{[\w.,-]*\})*", re.ASCII
)
_INTO_FOLDER = re.compile(r"/\.?[A-Za-z0-9_*{\[]")
_FROM_WILDCARD = re.compile(r"(?<![^/])[^/]*[*?{].*")


class Move(NamedTuple):
    key: str
    line: int
    typed: str
    replacement: str


def find_moves(codebase: Codebase, cited: Cited, notes: Iterable[Note]) -> list[Move]:
    """List the edits that would bring each citation of a moved file or folder up to date."""
    if not codebase.gone:
        return []
    every = {note: [*cited.get(note, ()), *_other_spellings(codebase, note)] for note in notes}
    moves: list[Move] = []
    for each in missing_paths(codebase, every):
        if not each.renamed_to or each.is_kept:
            continue
        for reason in stale_lines(codebase, [each]):  # Singly, to keep every spelling.
            if new_path := _respelled(each.note, reason):
                moves += (Move(reason.key, line, reason.typed, new_path) for line in reason.lines)
    return list(dict.fromkeys(moves))


def followed(codebase: Codebase, pattern: str) -> str | None:
    """Return a path or glob from the root as it must now be, if its file or folder has moved."""
    fixed, rest = _split_glob(pattern)
    old = posixpath.normpath(fixed).lstrip("/")
    files = globs.covered(old, codebase.paths)
    if not files or not all(map(codebase.is_gone, files)):
        return None
    new = codebase.successor(old) if files == [old] else new_folder(codebase, old, files)
    return fixed.replace(old, new, 1) + rest if new and _needs_no_quoting(new, old) else None


def with_moves(data: bytes, moves: Iterable[Move]) -> bytes:
    """Return a note's file with its `moves` made, and every other byte as it was."""
    lines = data.splitlines(keepends=True)
    for move in moves:
        text = lines[move.line - 1].decode()
        for place in reversed(list(occurrences(text, move.typed))):
            # What lay in a folder has a move of its own, or was deleted.
            if _INTO_FOLDER.match(text, place.end - move.typed.endswith("/")):
                continue
            text = text[: place.start] + move.replacement + text[place.end :]
        lines[move.line - 1] = text.encode()
    return b"".join(lines)


def _other_spellings(codebase: Codebase, note: Note) -> Iterator[CitedPath]:
    """Yield the paths that are too unsure to report, unless they turn out to have moved.

    Those are folders in commands, links to documents, and the folders at which globs start.
    """
    listed = note.listed("sources")
    words = [word.rstrip(".,") for word in _WORD.findall(codebase.corpus.body(note))]
    for typed in dict.fromkeys([*listed, *words]):
        fixed, rest = _split_glob(typed)
        if not fixed or not (rest or "/" in fixed.strip("./")):
            continue
        if fixed.startswith("../"):
            fixed = posixpath.join(posixpath.dirname(note.path), fixed)
        yield CitedPath(posixpath.normpath(fixed).lstrip("/"), typed, "", 1, typed in listed)


def _split_glob(pattern: str) -> tuple[str, str]:
    """Split `src/net/*.py` into `src/net/` and `*.py`. Of a plain path, the rest is empty."""
    wildcard = _FROM_WILDCARD.search(pattern)
    return (pattern[: wildcard.start()], wildcard[0]) if wildcard else (pattern, "")


def _respelled(note: Note, reason: Reason) -> str | None:
    """Write the new path as the old one was written. None where that takes judgement."""
    (typed, rest), new_path = _split_glob(reason.typed), reason.renamed_to or ""
    if not _needs_no_quoting(new_path, typed) or not typed:
        return None
    folder, old_path = posixpath.dirname(note.path), posixpath.normpath(typed)
    if rest and not reason.subject.endswith(old_path.lstrip("./")):
        return None  # It is one of the files in `{a,b}` that has moved, and not their folder.
    is_in_code = any(_is_in_code(note, line) for line in reason.lines)
    if typed.startswith("../") or reason.subject == f"{folder}/{old_path}":
        new_path = posixpath.relpath(f"/{new_path}", f"/{folder}")
    elif reason.subject.endswith(f"/{old_path}") and (is_in_code or manuals.is_manual(note)):
        return None  # A sample's `index.ts` may only happen to end like a path of ours.
    elif "/" not in typed and "/" in reason.subject:
        has_left_folder = posixpath.dirname(new_path) != posixpath.dirname(reason.subject)
        new_path = new_path if has_left_folder else posixpath.basename(new_path)
    if typed.startswith(("./", "/")) and not new_path.startswith("../"):
        new_path = typed.partition("/")[0] + "/" + new_path
    return f"{new_path}/{rest}" if typed.endswith("/") else new_path


def _is_in_code(note: Note, line: int) -> bool:
    return any(first <= line <= last for first, last in note.code_lines)


def _needs_no_quoting(new_path: str, old_path: str) -> bool:
    """Tell whether the new path can stand wherever the old one did, in YAML or in a link."""
    return set(_NEEDS_QUOTING.findall(new_path)) <= set(old_path)
