"""The code that each line of a note speaks of, and how it has changed, for `refine verify`."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from pensieve_docs import git
from pensieve_docs.corpus import Note
from pensieve_docs.corpus.conclusion import conclusion_of
from pensieve_docs.staleness import file_kinds, name_index
from pensieve_docs.staleness.cited_paths import Cited
from pensieve_docs.staleness.citing_notes import file_citations
from pensieve_docs.staleness.codebase import Codebase
from pensieve_docs.staleness.last_edits import commit_seen, last_edits
from pensieve_docs.staleness.mentioned_names import (
    Mentions,
    Name,
    NameKind,
    distinct_names,
    narrowed_to,
    words_in,
)
from pensieve_docs.staleness.sentences import NoteText
from pensieve_docs.staleness.source_file import SourceFile
from pensieve_docs.system import utf8
from pensieve_docs.text import credentials, globs

_CODE_LINES = 8  # Enough for a signature and the start of a body.
_SHORT_FILE = 20
_DIFF_LINES = 10
_WIDTH = 160
_COMMITS = 2
_FILES_OF_A_PATTERN = 2
_LONGEST_COMPARED = 5000  # Lines. difflib can take quadratic time.


class Anchor(NamedTuple):
    """A line of a note, and the code that it speaks of."""

    line: int
    path: str
    name: str  # Empty if the line cites the file as a whole.
    has_changed: bool


class CodeEvidence(Struct, frozen=True):
    path: str
    name: str
    line: int  # Where `code` starts.
    code: list[str]
    commits: list[str]  # The latest to change the file since the note was edited.
    diff: list[str]  # What has changed near the name since then.


def anchors(
    codebase: Codebase, notes: Sequence[Note], cited: Cited, mentioned: Mentions
) -> dict[str, list[Anchor]]:
    """Return, by key, the code that each line cites or names. May raise `GitError`."""
    corpus = codebase.corpus
    places: dict[Note, list[tuple[int, str, str]]] = {note: [] for note in notes}
    for each in file_citations(codebase, cited):
        paths = _latest_of(codebase, each.path) if each.is_pattern else [each.path]
        places[corpus.notes[each.key]] += ((each.line, path, each.symbol) for path in paths)

    defining = _defining_files(
        codebase, name_index.files_by_name(codebase, distinct_names(mentioned))
    )
    for note, own in narrowed_to(mentioned, set(defining)).items():
        note_text = NoteText(corpus, note)
        for name, typed in own:
            for place in note_text.claims(typed, name)[:1]:
                places[note].append((place.line, defining[name], name.text))
    manifests = list(map(codebase.source, sorted(codebase.history.manifests - codebase.gone)))
    for note in notes if manifests else ():
        places[note] += _libraries_in_conclusion(codebase, note, manifests)

    edits = last_edits(codebase, [note for note in notes if places[note]])
    found = {}
    for note, own_places in places.items():
        written = commit_seen(codebase, note, edits[note]) if own_places else -1
        found[note.key] = [
            Anchor(line, path, name, _has_changed(codebase, path, written))
            for line, path, name in sorted(set(own_places))
        ]
    return found


def evidence_at(codebase: Codebase, note: Note, anchor: Anchor) -> CodeEvidence:
    """Return the present code at an anchor, and how it has changed since the note was edited."""
    now = _lines(codebase.read(anchor.path))
    start = _line_of(anchor, now)
    if not anchor.name:  # The top of a long file is its imports, which tell nothing.
        code = now if len(now) <= _SHORT_FILE else []
    elif file_kinds.is_manifest(anchor.path):
        code = now[start : start + 1]
    else:
        code = now[start : start + _CODE_LINES]
    commits: list[str] = []
    diff: list[str] = []
    written = commit_seen(codebase, note, last_edits(codebase, [note])[note])
    if anchor.has_changed and written >= 0:
        then = codebase.history.commits[written].sha
        commits = _commits_since(codebase, then, anchor.path)
        before = _lines(codebase.read_at(then, anchor.path))
        diff = _diff(before, now, start if anchor.name else None)
    path = credentials.mask(anchor.path)
    return CodeEvidence(path, anchor.name, start + 1, _cut(code), commits, _cut(diff))


def _latest_of(codebase: Codebase, pattern: str) -> list[str]:
    covered = globs.covered(pattern, codebase.files)
    covered.sort(key=lambda path: -codebase.history.touched.get(path, -1))
    return covered[:_FILES_OF_A_PATTERN]


def _defining_files(codebase: Codebase, files: Mapping[Name, list[str]]) -> dict[Name, str]:
    """Find the file that defines each name, among the `files` that are known to hold it."""
    names_by_path: dict[str, list[Name]] = {}
    for name, paths in files.items():
        # A plain word that many files hold, such as `run`, has no one definition.
        if name.kind is NameKind.IDENTIFIER or len(paths) < name_index.ENOUGH_FILES:
            for path in paths:
                names_by_path.setdefault(path, []).append(name)
    defining: dict[Name, str] = {}
    for path in sorted(names_by_path, key=lambda path: (file_kinds.is_test(path), path)):
        source = codebase.source(path)
        for name in names_by_path[path]:
            if name not in defining and source.defines(name):
                defining[name] = path
    return defining


def _libraries_in_conclusion(
    codebase: Codebase, note: Note, manifests: list[SourceFile]
) -> Iterator[tuple[int, str, str]]:
    """Find the dependencies in a decision's conclusion, which seldom puts them in backticks."""
    if note.layer != "decision":
        return
    body = codebase.corpus.body(note)
    conclusion = conclusion_of(note, body)
    lines = body.split("\n")
    for word in sorted(words_in(conclusion.encode())):
        library = word.decode().lower()
        for manifest in manifests:
            if word.lower() in manifest.words and manifest.depends_on(library):
                holding = (n for n, line in enumerate(lines, 1) if word.decode() in line)
                yield next(holding, 1), manifest.path, library
                break


def _has_changed(codebase: Codebase, path: str, written: int) -> bool:
    number = codebase.history.touched.get(path)
    if number is None or path in codebase.dirty:
        return True
    return not codebase.history.is_ancestor(number, written)


def _line_of(anchor: Anchor, lines: list[str]) -> int:
    """Return the index of the line that declares the name, else of the first that uses it."""
    using = []
    for number, line in enumerate(lines):
        if not anchor.name or anchor.name not in line:
            continue
        source = SourceFile(anchor.path, line.encode())
        if source.declares(anchor.name):
            return number
        if any(source.places(anchor.name)):
            using.append(number)
    return using[0] if using else 0


def _commits_since(codebase: Codebase, commit: str, path: str) -> list[str]:
    revisions = f"{commit}..{codebase.head}"
    entries = git.read_log(
        codebase.root, revisions, paths=[path], limit=_COMMITS, renames=git.NEVER, merges=False
    )
    found = []
    with suppress(git.GitError):
        for entry in entries:
            subject = entry.message.partition("\n")[0]
            found.append(credentials.mask(f"{entry.sha[:7]} {entry.date} {subject}")[:_WIDTH])
    return found


def _diff(before: list[str], now: list[str], near: int | None) -> list[str]:
    """Return the changed lines: of the whole file, or those just below its line `near`."""
    if max(len(before), len(now)) > _LONGEST_COMPARED:
        return []
    changed = []
    edits = difflib.SequenceMatcher(None, before, now).get_opcodes()
    for tag, old_start, old_end, start, end in edits:
        is_near = near is None or (start <= near + 3 * _CODE_LINES and end >= near)
        if tag == "equal" or not is_near:
            continue
        changed += [f"-{line}" for line in before[old_start:old_end][: _DIFF_LINES // 2]]
        changed += [f"+{line}" for line in now[max(start, near or 0) : end][: _DIFF_LINES // 2]]
    return changed[:_DIFF_LINES]


def _lines(content: bytes) -> list[str]:
    if b"\0" in content:
        return []
    # Masked whole, since a private key runs over many lines.
    return credentials.mask_code(utf8.text_of(content)).splitlines()


def _cut(lines: list[str]) -> list[str]:
    return [line[:_WIDTH].rstrip() for line in lines]
