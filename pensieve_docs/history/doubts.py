"""The notes whose code has changed most since they were edited, and the code behind each line."""

import difflib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from pensieve_docs import git
from pensieve_docs.corpus import Note
from pensieve_docs.corpus.conclusion import conclusion_of
from pensieve_docs.history import dating, file_kinds, holders, lost_names
from pensieve_docs.history.citations import citations
from pensieve_docs.history.cited_by import file_citations
from pensieve_docs.history.names import Kind, Name, words_in
from pensieve_docs.history.repository import Repository
from pensieve_docs.history.source import Source
from pensieve_docs.history.wording import Wording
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


class Evidence(Struct, frozen=True):
    path: str
    name: str
    line: int  # Where `code` starts.
    code: list[str]
    commits: list[str]  # The latest to change the file since the note was edited.
    diff: list[str]  # What has changed near the name since then.


def anchors(repository: Repository, notes: Sequence[Note]) -> dict[str, list[Anchor]]:
    """By key, the code that each line cites or names. May raise `GitError`."""
    corpus = repository.corpus
    places: dict[Note, list[tuple[int, str, str]]] = {note: [] for note in notes}
    for each in file_citations(corpus, [note.key for note in notes]):
        paths = _latest_of(repository, each.path) if each.is_pattern else [each.path]
        places[corpus.notes[each.key]] += ((each.line, path, each.symbol) for path in paths)

    mentioned = lost_names.mentions(corpus, notes, citations(corpus, notes))
    homes = _homes(repository, holders.holders(repository, lost_names.distinct(mentioned)))
    for note, own in lost_names.only(mentioned, set(homes)).items():
        wording = Wording(corpus, note)
        for name, typed in own:
            for place in wording.claims(typed, name)[:1]:
                places[note].append((place.line, homes[name], name.text))
    dependencies = _dependencies(repository)
    for note in notes if dependencies else ():
        places[note] += _in_conclusion(repository, note, dependencies)

    found = {}
    for note, own_places in places.items():
        written = dating.last_edit(repository, note) if own_places else -1
        found[note.key] = [
            Anchor(line, path, name, _has_changed(repository, path, written))
            for line, path, name in sorted(set(own_places))
        ]
    return found


def evidence(repository: Repository, note: Note, anchor: Anchor) -> Evidence:
    """The present code at an anchor, and how it has changed since the note was edited."""
    now = _lines(repository.read(anchor.path))
    start = _line_of(anchor, now)
    if not anchor.name:  # The top of a long file is its imports, which tell nothing.
        code = now if len(now) <= _SHORT_FILE else []
    elif file_kinds.is_manifest(anchor.path):
        code = now[start : start + 1]
    else:
        code = now[start : start + _CODE_LINES]
    commits: list[str] = []
    diff: list[str] = []
    written = dating.last_edit(repository, note)
    if anchor.has_changed and written >= 0:
        then = repository.ledger.commits[written].sha
        commits = _commits_since(repository, then, anchor.path)
        before = _lines(repository.read_at(then, anchor.path))
        diff = _diff(before, now, start if anchor.name else None)
    path = credentials.mask(anchor.path)
    return Evidence(path, anchor.name, start + 1, _cut(code), commits, _cut(diff))


def _latest_of(repository: Repository, pattern: str) -> list[str]:
    covered = globs.covered(pattern, repository.files)
    covered.sort(key=lambda path: -repository.ledger.touched.get(path, -1))
    return covered[:_FILES_OF_A_PATTERN]


def _homes(repository: Repository, held: Mapping[Name, list[str]]) -> dict[Name, str]:
    """The file that defines each name, if it is one of the holders that are known."""
    names_by_path: dict[str, list[Name]] = {}
    for name, paths in held.items():
        # A plain word that many files hold, such as `run`, has no one home.
        if name.kind is Kind.IDENTIFIER or len(paths) < holders.ENOUGH:
            for path in paths:
                names_by_path.setdefault(path, []).append(name)
    homes: dict[Name, str] = {}
    for path in sorted(names_by_path, key=lambda path: (file_kinds.is_test(path), path)):
        source = Source(path, repository.read(path))
        for name in names_by_path[path]:
            if name not in homes and source.defines(name):
                homes[name] = path
    return homes


def _dependencies(repository: Repository) -> list[Source]:
    paths = sorted(repository.ledger.manifests - repository.gone)
    return [Source(path, repository.read(path)) for path in paths]


def _in_conclusion(
    repository: Repository, note: Note, manifests: list[Source]
) -> Iterator[tuple[int, str, str]]:
    """A decision for or against a library seldom puts its name in backticks."""
    if note.layer != "decision":
        return
    body = repository.corpus.body(note)
    conclusion = conclusion_of(note, body)
    lines = body.split("\n")
    for word in sorted(words_in(conclusion.encode())):
        library = word.decode().lower()
        for manifest in manifests:
            if word.lower() in manifest.words and manifest.depends_on(library):
                holding = (n for n, line in enumerate(lines, 1) if word.decode() in line)
                yield next(holding, 1), manifest.path, library
                break


def _has_changed(repository: Repository, path: str, written: int) -> bool:
    number = repository.ledger.touched.get(path)
    if number is None or path in repository.dirty:
        return True
    return not repository.ledger.is_ancestor(number, written)


def _line_of(anchor: Anchor, lines: list[str]) -> int:
    """The index of the line that declares the name, else of the first that uses it."""
    using = []
    for number, line in enumerate(lines):
        if not anchor.name or anchor.name not in line:
            continue
        source = Source(anchor.path, line.encode())
        if source.declares(anchor.name):
            return number
        if any(source.places(anchor.name)):
            using.append(number)
    return using[0] if using else 0


def _commits_since(repository: Repository, commit: str, path: str) -> list[str]:
    revisions = f"{commit}..{repository.head}"
    entries = git.read_log(
        repository.root, revisions, paths=[path], limit=_COMMITS, renames=git.NEVER, merges=False
    )
    found = []
    with suppress(git.GitError):
        for entry in entries:
            subject = entry.message.partition("\n")[0]
            found.append(credentials.mask(f"{entry.sha[:7]} {entry.date} {subject}")[:_WIDTH])
    return found


def _diff(before: list[str], now: list[str], near: int | None) -> list[str]:
    """The changed lines: of the whole file, or those just below its line `near`."""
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
    return credentials.mask_code(content.decode(errors="replace")).splitlines()


def _cut(lines: list[str]) -> list[str]:
    return [line[:_WIDTH].rstrip() for line in lines]
