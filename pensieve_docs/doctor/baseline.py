"""`baseline.json`: the findings that a team has accepted for now."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.doctor.findings import Finding, Identity
from pensieve_docs.doctor.rules import notes
from pensieve_docs.errors import PensieveError
from pensieve_docs.guards import breaches
from pensieve_docs.schema import SCHEMA

FILE_NAME = "baseline.json"
VERSION = 2

# A secret must go, and an interrupted write is a fact about one machine.
NEVER_ACCEPTED = frozenset({"SEC-001", "WAL-001"})


class _Accepted(Struct, frozen=True, order=True, omit_defaults=True):
    key: str
    code: str
    subject: str = ""
    id: str = ""  # Finds the note again after it was moved by hand.


class _VersionOnly(Struct):
    version: int


class _Baseline(_VersionOnly):
    findings: list[_Accepted]


def accepted(corpus: Corpus) -> set[Identity]:
    """Return the baseline's entries, under the keys that their notes have now."""
    entries = [entry for entry in _read(corpus) if entry.code not in NEVER_ACCEPTED]
    moved = _moved_by_hand(corpus, entries)
    return {Identity(each.code, each.key, each.subject).after(moved) for each in entries}


def accepts(entries: set[Identity], finding: Finding) -> bool:
    return entries.issuperset(finding.parts)


def fixed_entries(entries: set[Identity], findings: Iterable[Finding]) -> set[Identity]:
    """Return the entries that none of `findings` needs any more."""
    unused = set(entries)
    for finding in findings if entries else ():
        unused.difference_update(finding.parts)
    return unused


def render_accepting(corpus: Corpus, findings: Iterable[Finding]) -> bytes:
    """Return the file that accepts `findings`."""
    identities = []
    for finding in findings:
        if finding.code not in NEVER_ACCEPTED:
            identities += finding.parts
    return _render(corpus, identities)


def render_with_added(corpus: Corpus, identities: Iterable[Identity]) -> bytes:
    """Return the file with these entries as well as its own."""
    return _render(corpus, [*accepted(corpus), *identities])


def render_after_moves(before: Corpus, after: Corpus, moved: Mapping[str, str]) -> bytes | None:
    """Return the file with its entries following `moved`, or None if it needs no change."""
    entries = accepted(before)
    followed = {identity.after(moved) for identity in entries}
    return _render(after, followed) if followed != entries else None


def upgraded(corpus: Corpus) -> dict[str, bytes]:
    """Return the file in today's version, by its path, if it has an older one."""
    if _stored(corpus).version == VERSION:
        return {}
    return {corpus.path(FILE_NAME): render_with_added(corpus, ())}


def _moved_by_hand(corpus: Corpus, entries: list[_Accepted]) -> dict[str, str]:
    """Map each key that no note has any more to the key of the one note with its id."""
    lost = [entry for entry in entries if entry.id and entry.key not in corpus.notes]
    keys_by_id = defaultdict[str, list[str]](list)
    for note in corpus.notes.values() if lost else ():
        keys_by_id[note.id].append(note.key)
    moved = {}
    for entry in lost:
        keys = keys_by_id[entry.id]
        if len(keys) == 1:  # Real folders repeat ids, such as `content`.
            moved[entry.key] = keys[0]
    return moved


def _render(corpus: Corpus, identities: Iterable[Identity]) -> bytes:
    entries = set()
    for code, key, subject in identities:
        note = corpus.notes.get(key)
        entries.add(_Accepted(key, code, subject, note.id if note else ""))
    # An entry a line, so that a review shows just what was accepted or fixed.
    lines = (json.dumps(msgspec.to_builtins(each), ensure_ascii=False) for each in sorted(entries))
    listed = ",".join(f"\n    {line}" for line in lines)
    text = f'{{\n  "version": {VERSION},\n  "findings": [{listed}\n  ]\n}}\n'
    return text.encode(errors="backslashreplace")


def _read(corpus: Corpus) -> list[_Accepted]:
    stored = _stored(corpus)
    if stored.version == VERSION:
        return stored.findings
    moved = _moved_by_hand(corpus, stored.findings)
    entries = []
    for entry in stored.findings:
        note = corpus.notes.get(moved.get(entry.key, entry.key))
        entries += [replace(entry, subject=each) for each in _new_subjects(corpus, entry, note)]
    return entries


def _new_subjects(corpus: Corpus, entry: _Accepted, note: Note | None) -> list[str]:
    """Convert the subject of an entry of version 1."""
    if entry.code == "GUARD-001":  # It quoted the line.
        return [breaches.without_code(entry.subject)]
    if entry.code == "FM-405" and not entry.subject and note:  # It named no section.
        return notes.absent_sections(_as_accepted(corpus, note)) or [""]
    file, _, symbol = entry.subject.partition("::")
    if entry.code == "CODE-001" and symbol and ("/" in file or "." in file):
        return [symbol]  # It was `src/auth.py::refresh`.
    return [entry.subject]


def _as_accepted(corpus: Corpus, note: Note) -> Note:
    """Return the note as it was when this baseline was committed, or else as it is now."""
    from pensieve_docs import git
    from pensieve_docs.corpus.parse import read_note

    root, path = corpus.project.root, corpus.path(FILE_NAME)
    present = corpus.tree.read(path, SCHEMA.limits.input_bytes) or b""
    with suppress(git.GitError), git.Objects(root) as objects:
        for commit in list(git.read_log(root, paths=[path], limit=1, renames=git.NEVER)):
            committed = objects.read(f"{commit.sha}:./{path}") or b""
            data = objects.read(f"{commit.sha}:./{note.path}")
            if data and committed.split() == present.split():
                return read_note(note.path, note.place, data)
    return note


def _stored(corpus: Corpus) -> _Baseline:
    path = corpus.path(FILE_NAME)
    data = corpus.tree.read(path, SCHEMA.limits.input_bytes) if corpus.exists else None
    if data is None:
        return _Baseline(VERSION, [])
    try:
        stored = json.loads(decode(data, path))
        if (version := msgspec.convert(stored, _VersionOnly).version) in (1, VERSION):
            return msgspec.convert(stored, _Baseline)
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise PensieveError(
            f"It is not a valid baseline: {error}.",
            "Restore it from git, or write it again with `pensieve doctor --write-baseline`.",
            path=path,
            line=getattr(error, "lineno", 1),
        ) from None
    cause = f"It has version {version}, and this release reads version {VERSION}."
    raise PensieveError(cause, "Run `pensieve upgrade`.", path=path, line=1)
