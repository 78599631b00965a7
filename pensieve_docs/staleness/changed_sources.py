"""The entries of a note's `sources` that have changed since it was last edited or kept.

Quotations name the files and symbols among them. CODE-002 also counts folders and globs.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from pensieve_docs import git
from pensieve_docs.corpus import Note
from pensieve_docs.corpus.file_text import digest
from pensieve_docs.staleness import path_lookup
from pensieve_docs.staleness.cited_paths import Cited, CitedPath
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.last_edits import commit_seen, last_edits
from pensieve_docs.staleness.reasons import Reason
from pensieve_docs.staleness.source_file import SourceFile
from pensieve_docs.system import utf8
from pensieve_docs.text import credentials, definitions, globs
from pensieve_docs.text.budget import listed
from pensieve_docs.text.definitions import Fingerprint

_MOST_COMMITS = 20  # Of one source.
_NAMED = 2  # Sources in one quotation.


class ChangedSource(Struct, frozen=True):
    source: str
    commits: Sequence[str]  # Those that changed it, newest first. Empty until one has.


class WatchedSource(NamedTuple):
    """A file or symbol in `sources`, in a form that a hook can compare with the file."""

    key: str
    path: str
    source: str
    is_symbol: bool
    has_changed: bool
    fingerprints: list[Fingerprint]


class _Entry(NamedTuple):
    note: Note
    path: str  # A file, else the folder or glob as it stands.
    symbol: str  # Such as `verify` or `Session::verify`. Empty for all of the file.
    seen: int  # The newest commit that the note's author saw.
    is_note_committed: bool

    @property
    def source(self) -> str:
        return credentials.mask(f"{self.path}::{self.symbol}" if self.symbol else self.path)


def changed_line(changed: Sequence[ChangedSource]) -> list[str]:
    """Return the line with which a quotation says that its sources have changed, if any have."""
    names = listed([each.source for each in changed], _NAMED)
    return [f"Changed since this note: {names}"] if changed else []


def changed_sources(
    codebase: Codebase, cited: Cited, *, with_commits: bool
) -> dict[str, list[ChangedSource]]:
    """Return, by key, the files and symbols that have changed. Commits cost a call of git each."""
    files = [entry for entry in _entries(codebase, cited) if codebase.knows(entry.path)]
    found: dict[str, list[ChangedSource]] = {}
    for entry in _changes(codebase, files):
        commits = _commits(codebase, entry) if with_commits else []
        found.setdefault(entry.note.key, []).append(ChangedSource(entry.source, commits))
    return found


def changed_source_reasons(codebase: Codebase, cited: Cited) -> Iterator[Reason]:
    """Yield CODE-002 for each file, folder or glob in `sources` that has a change."""
    changes = _changes(codebase, _entries(codebase, cited))
    messages = {(entry.note, entry.path): message for entry, message in changes.items()}
    for (note, path), message in messages.items():
        message, subject = credentials.mask(message), credentials.mask(path)
        yield Reason("CODE-002", note.line_of("sources"), message, subject, key=note.key)


def watched_sources(codebase: Codebase, cited: Cited) -> list[WatchedSource]:
    """List the files and symbols in `sources`, so that a hook sees a change as it is made."""
    files = [entry for entry in _entries(codebase, cited) if codebase.knows(entry.path)]
    changed = _changes(codebase, files)
    known: dict[tuple[str, str, bool], list[Fingerprint]] = {}
    watched = []
    for entry in files:
        # The edit that a hook is about to look at may be on disk already.
        at_head = entry.is_note_committed and entry.path in codebase.edited
        identity = entry.path, entry.symbol, at_head
        if identity not in known:
            data = codebase.read(entry.path)
            if at_head:
                data = codebase.read_at(codebase.head, entry.path)
            known[identity] = _fingerprints(entry, data)
        is_symbol = bool(known[identity][0][0])
        about = entry.note.key, entry.path, entry.source
        watched.append(WatchedSource(*about, is_symbol, entry in changed, known[identity]))
    return watched


def _entries(codebase: Codebase, cited: Cited) -> list[_Entry]:
    notes = [note for note, own in cited.items() if any(each.declared for each in own)]
    entries = []
    for note, last_edit in last_edits(codebase, notes).items():
        seen = commit_seen(codebase, note, last_edit)
        for citation in cited[note]:
            if citation.declared:
                path = _entry_path(codebase, note, citation)
                for symbol in _symbols(note, citation):
                    entries.append(_Entry(note, path, symbol, seen, last_edit is not None))
    return list(dict.fromkeys(entries))


def _entry_path(codebase: Codebase, note: Note, citation: CitedPath) -> str:
    """Return the file that an entry names, else the folder or glob as it stands."""
    if codebase.knows(citation.path) or globs.is_glob(citation.path):
        return citation.path
    files = path_lookup.files_meant(codebase, note, citation) if "." in citation.path else []
    return files[0] if len(files) == 1 else citation.path.removeprefix(codebase.prefix)


def _symbols(note: Note, citation: CitedPath) -> list[str]:
    """Return a citation's symbol as each entry spells it, which may be with its type."""
    if not citation.symbol:
        return [""]
    spelled = rf"(?m)^{re.escape(citation.typed)}[:#]+((?:\w+(?:::|\.))*{citation.symbol})\b"
    return re.findall(spelled, "\n".join(note.listed("sources"))) or [citation.symbol]


def _changes(codebase: Codebase, entries: list[_Entry]) -> dict[_Entry, str]:
    """Say, of each entry that has changed, what happened to its file."""
    if not entries:
        return {}
    patterns = sorted({entry.path for entry in entries if not codebase.knows(entry.path)})
    coverages = path_lookup.coverages(codebase, patterns)
    edited = sorted(
        path for path in codebase.edited if not path.startswith(codebase.corpus.path(""))
    )
    changes = {}
    for entry in entries:
        committed = coverages[entry.path].newest if entry.path in coverages else [entry.path]
        message = _committed_change(codebase, entry.seen, committed)
        if message := message or _uncommitted_change(entry, edited):
            changes[entry] = message
    symbols = [entry for entry in changes if entry.symbol and entry.path not in coverages]
    for entry in _intact_among(codebase, symbols):
        del changes[entry]
    return changes


def _committed_change(codebase: Codebase, seen: int, paths: list[str]) -> str:
    history = codebase.history
    for path in paths:
        number = history.touched.get(path)
        if number is None or (seen >= 0 and history.is_ancestor(number, seen)):
            continue
        commit = history.commits[number]
        if commit.sha not in history.boundary:
            fate = "was removed" if path in history.removed else "changed"
            return f"`{path}` {fate} on {commit.date} ({commit.sha[:7]}), after the note did."
    return ""


def _uncommitted_change(entry: _Entry, edited: list[str]) -> str:
    if not edited or not entry.is_note_committed:
        return ""  # The note is part of the same work.
    paths = globs.covered(entry.path, edited)
    return f"`{paths[0]}` has uncommitted changes." if paths else ""


def _intact_among(codebase: Codebase, entries: list[_Entry]) -> list[_Entry]:
    """Return the symbols that are as their notes saw them, although their files are not."""
    history = codebase.history
    if history.is_partial:  # It cannot be told without a download, and doubt is silent.
        return entries

    def is_on_disk(entry: _Entry) -> bool:
        return entry.is_note_committed and entry.path in codebase.dirty

    def is_intact(entry: _Entry) -> bool:
        then = codebase.read_at(history.commits[entry.seen].sha, entry.path)
        if is_on_disk(entry):
            return _is_same(entry, then, codebase.read(entry.path))
        return _is_same(entry, then, codebase.read_at(codebase.head, entry.path))

    inputs = {}
    for entry in entries:
        if entry.seen >= 0:
            last = history.commits[history.touched.get(entry.path, -1)].sha
            now = codebase.stamp(entry.path) if is_on_disk(entry) else last
            then = history.commits[entry.seen].sha
            inputs[digest([entry.note.key, entry.path, entry.symbol, then, now])] = entry
    verdicts = codebase.corpus.cache.derive("cited symbols", inputs, is_intact, bool)
    return [entry for entry, verdict in zip(inputs.values(), verdicts, strict=True) if verdict]


def _commits(codebase: Codebase, entry: _Entry) -> list[str]:
    """List the commits that changed an entry since its note, newest first."""
    then = codebase.history.commits[entry.seen].sha if entry.seen >= 0 else ""
    log = git.read_log(
        codebase.root,
        f"{then}..{codebase.head}" if then else codebase.head,
        paths=[entry.path],
        limit=_MOST_COMMITS,
        renames=git.NEVER,
        merges=False,
    )
    commits = [each.sha for each in log]
    if not entry.symbol:
        return commits
    changing = []
    for commit in commits:
        before, after = (codebase.read_at(each, entry.path) for each in (f"{commit}^", commit))
        if not _is_same(entry, before, after):
            changing.append(commit)
    return changing


def _is_same(entry: _Entry, before: bytes, after: bytes) -> bool:
    return definitions.are_intact(_fingerprints(entry, before), utf8.text_of(after))


def _fingerprints(entry: _Entry, data: bytes) -> list[Fingerprint]:
    """Take the fingerprints of a symbol's definitions or, failing that, of the whole file."""
    text = utf8.text_of(data)
    lines = definitions.code_lines(text) if entry.symbol else []
    found = [definitions.of_definition(lines, number) for number in _openings(entry, lines)]
    return found or [definitions.of_file(text)]


def _openings(entry: _Entry, lines: list[str]) -> list[int]:
    """Find the lines that declare a symbol, else those that use it. Its type narrows them."""
    *owners, name = re.split(r"::|\.", entry.symbol)
    using = {}
    for number, line in enumerate(lines):
        if name in line and any((source := SourceFile(entry.path, line.encode())).places(name)):
            using[number] = source
    openings = [number for number in using if using[number].declares(name)] or list(using)
    if not owners:
        return openings
    owner = re.compile(rf"\b{owners[-1]}\b")
    owned = [
        number
        for number in openings
        if owner.search(definitions.with_enclosing_line(lines, number))
    ]
    return owned or openings
