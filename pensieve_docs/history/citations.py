"""The code that a note cites: its `sources`, and whatever in its text looks like a path.

Looking like a path is enough here. What never was in the repository is dropped later.
"""

import posixpath
import re
import unicodedata
from collections.abc import Iterator

from msgspec import Struct

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.file_text import revision_of
from pensieve_docs.schema import SCHEMA
from pensieve_docs.text.globs import expanded


class Citation(Struct, frozen=True, array_like=True, gc=False):
    path: str  # Relative to the project root, or a file's bare name.
    symbol: str
    line: int
    declared: bool  # In `sources`, where it may also be a folder or a glob.

    def anywhere(self) -> "Citation":
        """The same for every note that cites this code, so that the work on it is shared."""
        return Citation(self.path, self.symbol, 0, self.declared)


# Few lines hold a path. A pattern that opens with one fixed character finds them fastest.
_EXTENSION = re.compile(r"\.[A-Za-z]")
_CLUES = _EXTENSION, re.compile(r"`(?:[\w.-]{1,99}+/|[A-Z][a-z]{1,20}file\b)")

_NAME = r"[A-Za-z_][A-Za-z0-9_]{0,99}+"
_SYMBOL = rf"(?:{_NAME}(?:::|\.)){{0,9}}({_NAME})"
_PLACE = rf"(?:(?::|#L)\d[\d:,L–-]{{0,30}})?(?:(?:::?|#){_SYMBOL})?"
_CALL = r"(?:\([^`()]{0,99}\))?"
_LOCATED = re.compile(rf"([^:#]{{1,300}}+){_PLACE}{_CALL}")
_SPAN = re.compile(r"`([^`]{1,400}+)`")
_ADDRESS = re.compile(r"://[!-(*-~]+")
_WORD = re.compile(r"[\w./\\@+~:#%-]+")
_ASCII_RUN = re.compile(r"[!-~]+")
_FILE = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,11}$|^[A-Z][a-z]+file$")
_SYMBOL_BEFORE = re.compile(
    rf"`{_SYMBOL}{_CALL}`\s?(?:(?:defined )?in|of|at|from|位于|在|[(（])\s?$"
)
_SYMBOL_AFTER = re.compile(rf"(?:'s|\s?(?:[(（:：—–→]|[中里]的?|的))\s?`{_SYMBOL}{_CALL}`")


class _Stored(Struct, frozen=True, array_like=True):
    """One cache entry for all notes, since most cite nothing and the doctor asks on every run."""

    versions: str = ""  # Of every note that was read, with NUL between them.
    cited: dict[str, list[Citation]] = {}  # By version.


def citations(corpus: Corpus) -> dict[Note, list[Citation]]:
    """The notes that may cite code, with their citations."""
    notes = {f"{note.revision} {note.path}": note for note in corpus.notes.values()}
    versions = "\0".join(notes)

    def update(previous: _Stored | None) -> _Stored:
        previous = previous or _Stored()
        read = set(previous.versions.split("\0"))
        found = (
            (version, previous.cited.get(version) if version in read else _of(corpus, note))
            for version, note in notes.items()
        )
        return _Stored(versions, {version: cited for version, cited in found if cited})

    key = revision_of(versions.encode(errors="surrogatepass"))
    stored = corpus.cache.latest("citations", key, update, _Stored)
    return {notes[version]: cited for version, cited in stored.cited.items()}


def paths_in(text: str) -> Iterator[str]:
    """What looks like a path in any text, such as a plan."""
    return (posixpath.normpath(_with_slashes(path)) for path, _, _ in _mentions(text))


def _of(corpus: Corpus, note: Note) -> list[Citation]:
    line = note.line_of("sources")
    declared = (each for entry in note.listed("sources") for each in expanded(entry.strip()))
    found = [Citation(*_located(each), line, True) for each in declared]
    mentions = [each for each in _mentions(corpus.text(note)) if each[2] > note.block_lines[1]]
    links = note.links if mentions else ()
    linked_notes = {link.target for link in links if link.wiki or link.target.endswith(".md")}
    found += (
        Citation(path, symbol, line, False)
        for path, symbol, line in mentions
        if path not in linked_notes or path.startswith("../")
    )
    first: dict[tuple[str, str], Citation] = {}
    for each in found:
        if path := _in_project(each.path, note, corpus.project.data_path):
            citation = Citation(path, each.symbol, each.line, each.declared)
            first.setdefault((path, each.symbol), citation)
    return list(first.values())[: SCHEMA.limits.links]


def _mentions(text: str) -> Iterator[tuple[str, str, int]]:
    """Each path with its symbol, if any, and its line."""
    text += "\n"
    clues = [clue.start() for pattern in _CLUES for clue in pattern.finditer(text)]
    number, start, end = 1, 0, -1
    for position in sorted(clues):
        if position > end:
            number += text.count("\n", start, position)
            start = text.rfind("\n", 0, position) + 1
            end = text.find("\n", position)
            yield from ((path, symbol, number) for path, symbol in _in_line(text[start:end]))


def _in_line(line: str) -> Iterator[tuple[str, str]]:
    for span in _SPAN.finditer(line):
        path, symbol = _located(span[1])
        if "/" in path or _FILE.search(path):
            yield path, symbol or _symbol_beside(span)
    # Also inside spans, since one may be a command with paths among its words.
    for chunk in line.split():
        if "." in chunk and _EXTENSION.search(chunk):
            for word in _WORD.findall(_ADDRESS.sub("", chunk)):
                yield from _files_in(word)


def _files_in(word: str) -> Iterator[tuple[str, str]]:
    """Chinese is written without spaces, so it may belong to the path or to the sentence."""
    for reading in [word] if word.isascii() else [word, *_ASCII_RUN.findall(word)]:
        path, symbol = _located(reading.rstrip(".:#-"))
        if _FILE.search(path):
            yield path, symbol


def _located(text: str) -> tuple[str, str]:
    """`src/a.rs:28`, `src/a.rs::Type::method()` and the like, as a path and a symbol."""
    match = _LOCATED.fullmatch(text)
    return (match[1], match[2] or "") if match else (re.split("[:#]", text)[0], "")


def _symbol_beside(span: re.Match[str]) -> str:
    line = span.string
    before = _SYMBOL_BEFORE.search(line, max(0, span.start() - 200), span.start())
    match = _SYMBOL_AFTER.match(line, span.end()) or before
    # `a.rs` in `src/b.rs` names two files, not a symbol `rs`.
    return match[1] if match and not re.search(r"\.[a-z]{1,4}`", match[0]) else ""


def _in_project(typed: str, note: Note, notes_folder: str) -> str:
    """The path from the project root. Empty if it is outside, or among the notes."""
    path = _with_slashes(typed)
    if path.startswith("../"):
        path = posixpath.join(posixpath.dirname(note.path), path)
    path = posixpath.normpath(path).lstrip("/") if path else ""
    return "" if f"{path}/".startswith(("../", "~/", f"{notes_folder}/")) else path


def _with_slashes(typed: str) -> str:
    return unicodedata.normalize("NFC", typed).replace("\\", "/").replace("%20", " ")
