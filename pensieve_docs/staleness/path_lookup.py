"""Which files a citation means. Notes give whole paths, their last parts, folders and globs."""

import posixpath
import re
from collections.abc import Collection, Iterator
from functools import cache
from itertools import islice, takewhile

from msgspec import Struct

from pensieve_docs.corpus import Note
from pensieve_docs.staleness import file_kinds
from pensieve_docs.staleness.cited_paths import CitedPath
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.text import globs

_SAMPLE = 5  # Files that stand for all that a folder or glob covers.
_FOLDER = re.compile(r"(?<![\w./-])(?:\./)?([\w./-]+)/(?![\w.*{<])")
_ABOUT_THEIR_FOLDER = ("AGENTS.md", "CLAUDE.md", "GEMINI.md", "README.md")


class Coverage(Struct, frozen=True, array_like=True, gc=False):
    """A sample of the committed files that a pattern covers, the last to change first."""

    newest: list[str]  # Also removed ones.
    present: list[str]


def possible_paths(codebase: Codebase, note: Note, citation: CitedPath) -> list[str]:
    """List the paths from the project root that a citation may stand for, the likeliest first."""
    paths = [citation.path, citation.path.removeprefix(codebase.prefix)]
    if note.included and not citation.typed.startswith(("../", "/")):
        beside_note = posixpath.join(posixpath.dirname(note.path), citation.path)
        paths.insert(len(paths) if citation.declared else 0, beside_note)
    return list(dict.fromkeys(paths))


def files_meant(codebase: Codebase, note: Note, citation: CitedPath) -> list[str]:
    """List the files, present or past, that a citation may name. Empty for a folder or glob."""
    known = [path for path in possible_paths(codebase, note, citation) if codebase.knows(path)]
    if len(known) > 1 and not citation.declared and _is_about_its_folder(note):
        # The project's own file of that path is a namesake, unless this one became it.
        return known if codebase.successor(known[0]) in known else known[:1]
    if known and ("/" in citation.path or not codebase.is_gone(known[0])):
        return known
    if citation.typed.startswith(("../", "/")):
        return known
    namesakes = codebase.by_name.get(posixpath.basename(citation.path), [])
    ending_so = [path for path in namesakes if f"/{path}".endswith(f"/{citation.path}")]
    if len(ending_so) > 1:
        ending_so = _in_context(codebase, note, citation, ending_so)
    if any(not codebase.is_gone(path) for path in ending_so):
        return ending_so
    # `config.yaml` more likely means the reader's own file than one that a test once had.
    return [path for path in ending_so if path in known or _is_distinctive(path)]


def _in_context(codebase: Codebase, note: Note, citation: CitedPath, paths: list[str]) -> list[str]:
    """Keep, of several namesakes, those in the folder that the note is speaking of."""
    above = [heading.text for heading in note.headings if heading.line < citation.line]
    lines = codebase.corpus.text(note).split("\n")[: citation.line]
    near = [*lines[-1:], *_outline_parent(lines), *above[-1:]]
    folders = [each for text in near for each in _FOLDER.findall(text)]
    if _is_about_its_folder(note):
        folders.append(posixpath.dirname(note.path))
    for folder in folders:
        directly = [path for path in paths if f"/{path}".endswith(f"/{folder}/{citation.path}")]
        if inside := directly or [path for path in paths if f"/{folder}/" in f"/{path}"]:
            # A file that has moved out, and kept its name, is still the one that is meant.
            return inside + [each for each in map(codebase.successor, inside) if each in paths]
    return paths


def _outline_parent(lines: list[str]) -> list[str]:
    """Return the line, if any, under which the last one is indented in a drawn tree or a list."""

    def indent(line: str) -> int:
        return len(line) - len(line.lstrip(" \t\xa0│├└─|`+*-"))

    block = takewhile(str.strip, reversed(lines[:-1]))
    return list(islice((line for line in block if indent(line) < indent(lines[-1])), 1))


def _is_about_its_folder(note: Note) -> bool:
    return bool(note.included) and posixpath.basename(note.path) in _ABOUT_THEIR_FOLDER


def _is_distinctive(path: str) -> bool:
    return not file_kinds.is_test(path) or "test" in posixpath.basename(path)


def coverages(codebase: Codebase, patterns: Collection[str]) -> dict[str, Coverage]:
    """Return what each folder or glob covers at the head."""
    history = codebase.history

    @cache
    def newest_first() -> list[str]:
        notes_folder = codebase.corpus.path("")
        paths = [path for path in history.touched if not path.startswith(notes_folder)]
        return sorted(paths, key=history.touched.__getitem__, reverse=True)

    def covered(pattern: str) -> Iterator[str]:
        return globs.matching(pattern, newest_first())

    def compute(pattern: str) -> Coverage:
        newest = list(islice(covered(pattern), _SAMPLE))
        matches = newest if len(newest) < _SAMPLE else covered(pattern)
        present = islice(filter(codebase.is_committed, matches), _SAMPLE)
        return Coverage(newest, list(present))

    inputs = {f"{history.head} {len(history.commits)} {pattern}": pattern for pattern in patterns}
    found = codebase.corpus.cache.derive("patterns", inputs, compute, Coverage)
    return dict(zip(patterns, found, strict=True))
