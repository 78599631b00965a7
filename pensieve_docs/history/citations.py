"""The code that a note cites: its `sources`, and whatever in its text looks like a path.

Looking like a path is enough here. What never was in the repository is dropped later.
"""

import posixpath
import re
import unicodedata
from collections.abc import Iterator

from msgspec import Struct

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.schema import SCHEMA


class Citation(Struct, frozen=True, array_like=True, gc=False):
    path: str  # Relative to the project root, or a file's bare name.
    symbol: str
    line: int
    declared: bool  # In `sources`, where it may also be a folder or a glob.

    def anywhere(self) -> "Citation":
        """The same for every note that cites this code, so that the work on it is shared."""
        return Citation(self.path, self.symbol, 0, self.declared)


# Few lines hold a path, and these two find them far faster than `_MENTION` could.
_EXTENSION = re.compile(r"\.[A-Za-z]")
_BARE_SPAN = re.compile(r"`(?:[\w.-]{1,99}/|[A-Z][a-z]{1,20}file\b)")

_NAME = r"[A-Za-z_][A-Za-z0-9_]{0,99}+"
_SYMBOL = rf"(?:{_NAME}(?:::|\.)){{0,9}}({_NAME})"
_PLACE = rf"(?:(?::|#L)\d[\d:,L–-]{{0,30}})?(?:(?:::?|#){_SYMBOL})?"
_CALL = r"(?:\([^`()]{0,99}\))?"
_LOCATED = re.compile(rf"([^:#]{{1,300}}+){_PLACE}{_CALL}")
_MENTION = re.compile(r"`([^`]{1,400})`|\w{1,20}://\S+|\[\[[^\[\]]{1,400}\]\]|([\w./\\@+~:#%-]+)")
_WORD = re.compile(r"\w{1,20}://\S+|([\w./\\@+~:#%-]+)")
_ASCII_RUN = re.compile(r"[!-~]+")
_FILE = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,11}$|^[A-Z][a-z]+file$")
_SYMBOL_BEFORE = re.compile(
    rf"`{_SYMBOL}{_CALL}`\s?(?:(?:defined )?in|of|at|from|位于|在|[(（])\s?$"
)
_SYMBOL_AFTER = re.compile(rf"(?:'s|\s?(?:[(（:：—–→]|[中里]的?|的))\s?`{_SYMBOL}{_CALL}`")


def citations(corpus: Corpus) -> dict[Note, list[Citation]]:
    """The notes that may cite code, with their citations."""
    notes = [note for note in corpus.notes.values() if note.readable]
    found = corpus.derive("citations", lambda note: _of(corpus, note), list[Citation], notes)
    return {note: cited for note, cited in zip(notes, found, strict=True) if cited}


def paths_in(text: str) -> Iterator[str]:
    """What looks like a path in any text, such as a plan."""
    for line in filter(_may_hold_a_path, text.split("\n")):
        yield from (posixpath.normpath(_with_slashes(path)) for path, _ in _mentions(line))


def _of(corpus: Corpus, note: Note) -> list[Citation]:
    line = note.line_of("sources")
    found = [Citation(*_located(entry.strip()), line, True) for entry in note.listed("sources")]
    text = corpus.text(note)
    if _may_hold_a_path(text):
        lines = enumerate(text.split("\n"), 1)
        found += (
            Citation(path, symbol, number, False)
            for number, line_text in lines
            if number > note.block_lines[1] and _may_hold_a_path(line_text)
            for path, symbol in _mentions(line_text)
        )
    first: dict[tuple[str, str], Citation] = {}
    for each in found:
        if path := _in_project(each.path, note, corpus.project.data_path):
            citation = Citation(path, each.symbol, each.line, each.declared)
            first.setdefault((path, each.symbol), citation)
    return list(first.values())[: SCHEMA.limits.links]


def _may_hold_a_path(text: str) -> bool:
    return bool(_EXTENSION.search(text) or _BARE_SPAN.search(text))


def _mentions(line: str) -> Iterator[tuple[str, str]]:
    for match in _MENTION.finditer(line):
        span, word = match.groups()
        if span:
            path, symbol = _located(span)
            if "/" in path or _FILE.search(path):
                yield path, symbol or _symbol_beside(match)
        # A span may also be a command with paths among its words.
        for each in _WORD.findall(span) if span and " " in span else [word or ""]:
            yield from _files_in(each)


def _files_in(word: str) -> Iterator[tuple[str, str]]:
    """Chinese is written without spaces, so it may belong to the path or to the sentence."""
    if "." in word:
        for reading in dict.fromkeys([word, *_ASCII_RUN.findall(word)]):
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
