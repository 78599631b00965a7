"""The files that a note cites: its `sources`, and whatever in its text looks like a path.

Looking like a path is enough here. What never was in the repository is dropped later.
"""

import posixpath
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from pensieve_docs.autoload.rule_scope import RuleScope
from pensieve_docs.corpus import Corpus, Note, hidden_text
from pensieve_docs.schema import SCHEMA
from pensieve_docs.staleness import note_cache
from pensieve_docs.text import globs, lazy_re


class CitedPath(Struct, frozen=True, array_like=True, gc=False):
    path: str  # From the project root, unless the note gives only its last parts.
    typed: str
    symbol: str
    line: int  # The first that has it.
    declared: bool  # In `sources`, where it may also be a glob.


Cited = Mapping[Note, list[CitedPath]]

# Few lines hold a path. A pattern that opens with one fixed character finds them fastest.
_EXTENSION = lazy_re.compile(r"\.[A-Za-z]")
_CLUES = _EXTENSION, lazy_re.compile(r"`(?:[\w.-]{1,99}+/|[A-Z][a-z]{1,20}file\b)")

_NAME = r"[A-Za-z_][A-Za-z0-9_]{0,99}+"
_SYMBOL = rf"(?:{_NAME}(?:::|\.)){{0,9}}({_NAME})"
_PLACE = rf"(?:(?::|#L)\d[\d:,L–-]{{0,30}})?(?:(?:::?|#){_SYMBOL})?"
_CALL = r"(?:\([^`()]{0,99}\))?"
_PATH_AND_SYMBOL = lazy_re.compile(rf"([^:#]{{1,300}}+){_PLACE}{_CALL}")
_SPAN = lazy_re.compile(r"`([^`]{1,400}+)`")
_ADDRESS = lazy_re.compile(r"://[!-(*-~]+")
_WORD = lazy_re.compile(r"[\w./\\@+~:#%-]+")
_ASCII_RUN = lazy_re.compile(r"(?!:)[!-~]+")  # A colon at its start ends a label.
_UP_TO_EXTENSION = lazy_re.compile(r"(?:^|[A-Za-z0-9]).{0,300}?\.[A-Za-z][A-Za-z0-9]*+(?![!-~])")
_LEADING_TEXT = lazy_re.compile(r"^[^!-~]+:?")
_FILE = lazy_re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,11}$|^[A-Z][a-z]+file$")
_SYMBOL_BEFORE = lazy_re.compile(
    rf"`{_SYMBOL}{_CALL}`\s?(?:(?:defined )?in|of|at|from|位于|在|[(（])\s?$"
)
_SYMBOL_AFTER = lazy_re.compile(rf"(?:'s|\s?(?:[(（:：—–→]|[中里]的?|的))\s?`{_SYMBOL}{_CALL}`")


def paths_cited_by(corpus: Corpus, notes: Sequence[Note]) -> Cited:
    """Return the paths that each note cites. A note that cites none is left out."""
    return note_cache.per_note(
        corpus, "citations", notes, lambda note: _paths_of(corpus, note), CitedPath
    )


def paths_in(text: str) -> Iterator[str]:
    """Yield what looks like a path in any text, such as a plan."""
    return (posixpath.normpath(_with_slashes(path)) for path, _, _ in _paths_with_lines(text))


def scope_of(note: Note) -> RuleScope | None:
    """Return an included document's `sources`, read as agents read the globs of a rule."""
    return RuleScope(note.path, note.listed("sources")) if note.included else None


def _paths_of(corpus: Corpus, note: Note) -> list[CitedPath]:
    found = _listed_in_sources(note)
    in_text = list(_paths_with_lines(hidden_text.uncommented(corpus.body(note))))
    links = note.links if in_text else ()
    # A link to another document is for the link rules to check.
    linked_notes = {link.target for link in links if link.wiki or link.target.endswith(".md")}
    for typed, symbol, line in in_text:
        if typed not in linked_notes or (typed.startswith("../") and not note.included):
            found.append(CitedPath(typed, typed, symbol, line, False))

    first: dict[tuple[str, str, str, bool], CitedPath] = {}
    for each in found:
        if path := _in_project(each.path, note, corpus.project.data_path):
            identity = path, each.typed, each.symbol, each.declared
            first.setdefault(identity, replace(each, path=path))
    return list(first.values())[: SCHEMA.limits.links]


def _listed_in_sources(note: Note) -> list[CitedPath]:
    found = []
    scope = scope_of(note)
    for entry in map(str.strip, note.listed("sources")):
        for pattern in globs.expanded(entry):
            path, symbol = _path_and_symbol(pattern)
            typed = path if pattern == entry else entry
            for meant in scope.patterns(path) if scope else [path]:
                found.append(CitedPath(meant, typed, symbol, note.line_of("sources"), True))
    return found


def _paths_with_lines(text: str) -> Iterator[tuple[str, str, int]]:
    """Yield each path with its symbol, if any, and its line."""
    text += "\n"
    clues = [clue.start() for pattern in _CLUES for clue in pattern.finditer(text)]
    number, start, end = 1, 0, -1
    for position in sorted(clues):
        if position > end:
            number += text.count("\n", start, position)
            start = text.rfind("\n", 0, position) + 1
            end = text.find("\n", position)
            for path, symbol in _in_line(text[start:end]):
                yield path, symbol, number


def _in_line(line: str) -> Iterator[tuple[str, str]]:
    for span in _SPAN.finditer(line):
        path, symbol = _path_and_symbol(span[1])
        if "/" in path or _FILE.search(path):
            yield path, symbol or _symbol_beside(span)
    # Also inside spans, since one may be a command with paths among its words.
    for chunk in line.split():
        if "." in chunk and _EXTENSION.search(chunk):
            for word in _WORD.findall(_ADDRESS.sub("", chunk)):
                yield from _files_in(word)


def _files_in(word: str) -> Iterator[tuple[str, str]]:
    """Yield the paths in a word. Chinese has no spaces, so it may or may not be part of one."""
    readings = [word]
    if word.startswith("@"):  # An instruction file's import, or else a package.
        readings.append(word[1:])
    if not word.isascii():
        readings += _ASCII_RUN.findall(word)
        for start in _UP_TO_EXTENSION.findall(word):  # A path with Chinese in it: docs/设计.txt
            readings += start, _LEADING_TEXT.sub("", start)
    for reading in dict.fromkeys(readings):
        path, symbol = _path_and_symbol(reading.rstrip(".:#-"))
        if _FILE.search(path):
            yield path, symbol


def _path_and_symbol(text: str) -> tuple[str, str]:
    """Split `src/a.rs:28`, `src/a.rs::Type::method()` and the like into a path and a symbol."""
    if match := _PATH_AND_SYMBOL.fullmatch(text):
        return match[1], match[2] or ""
    return re.split("[:#]", text)[0], ""


def _symbol_beside(span: re.Match[str]) -> str:
    line = span.string
    before = _SYMBOL_BEFORE.search(line, max(0, span.start() - 200), span.start())
    match = _SYMBOL_AFTER.match(line, span.end()) or before
    # `a.rs` in `src/b.rs` names two files, not a symbol `rs`.
    if not match or re.search(r"\.[a-z]{1,4}`", match[0]):
        return ""
    return match[1]


def _in_project(typed: str, note: Note, notes_folder: str) -> str:
    """Return the path from the project root. Empty if it is outside, or among the notes."""
    path = _with_slashes(typed)
    if not path:
        return ""
    if path.startswith("../"):
        path = posixpath.join(posixpath.dirname(note.path), path)
    path = posixpath.normpath(path).lstrip("/")
    if typed.startswith(f"{notes_folder}/{SCHEMA.short_term.folder}/") and path.endswith(".md"):
        return path  # Promotion moves it, maybe on another branch than the one that cites it.
    is_elsewhere = f"{path}/".startswith(("../", "~/", f"{notes_folder}/"))
    return "" if is_elsewhere else path


def _with_slashes(typed: str) -> str:
    return unicodedata.normalize("NFC", typed).replace("\\", "/").replace("%20", " ")
