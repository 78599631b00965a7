"""`baseline.json`: the findings that a team has accepted for now."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping

import msgspec
from msgspec import Struct

from pensieve_docs.corpus import Corpus
from pensieve_docs.corpus.file_text import decode
from pensieve_docs.doctor.findings import Finding, Identity
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA

FILE_NAME = "baseline.json"
VERSION = 1

# A secret must go, and an interrupted write is a fact about one machine.
NEVER_ACCEPTED = frozenset({"SEC-001", "WAL-001"})


class _Accepted(Struct, frozen=True, order=True, omit_defaults=True):
    key: str
    code: str
    subject: str = ""
    id: str = ""  # Finds the note again after it was moved by hand.


class _Versioned(Struct):
    version: int


class _Baseline(_Versioned):
    findings: list[_Accepted]


def accepted(corpus: Corpus) -> set[Identity]:
    """The baseline's entries, under the keys that their notes have now."""
    entries = [entry for entry in _read(corpus) if entry.code not in NEVER_ACCEPTED]
    moved = _moved_by_hand(corpus, entries)
    return {_identity(entry).after(moved) for entry in entries}


def accepts(entries: set[Identity], finding: Finding) -> bool:
    return entries.issuperset(finding.parts) or _any_sections(finding) in entries


def fixed(entries: set[Identity], findings: Iterable[Finding]) -> set[Identity]:
    """The entries that none of `findings` needs any more."""
    unused = set(entries)
    for finding in findings if entries else ():
        unused.difference_update([*finding.parts, _any_sections(finding)])
    return unused


def blind_spots(entries: set[Identity]) -> list[str]:
    """A warning if there are entries that accept more than their authors saw."""
    if not any(entry.code == "FM-405" and not entry.subject for entry in entries):
        return []
    return [
        "The baseline accepts FM-405 without naming the sections, so it would hide the loss of "
        "another. Run `pensieve doctor --write-baseline` to name them."
    ]


def _any_sections(finding: Finding) -> Identity | None:
    """An FM-405 entry that names no section, as older baselines have, accepts every one."""
    return Identity(finding.code, finding.key, "") if finding.code == "FM-405" else None


def accepting(corpus: Corpus, findings: Iterable[Finding]) -> bytes:
    """The file that accepts `findings`."""
    identities = []
    for finding in findings:
        if finding.code not in NEVER_ACCEPTED:
            identities += finding.parts
    return _render(corpus, identities)


def adding(corpus: Corpus, identities: Iterable[Identity]) -> bytes:
    """The file with these entries as well as its own."""
    return _render(corpus, [*accepted(corpus), *identities])


def after_moves(before: Corpus, after: Corpus, moved: Mapping[str, str]) -> bytes | None:
    """The file with its entries following `moved`, or None if it needs no change."""
    entries = accepted(before)
    followed = {identity.after(moved) for identity in entries}
    return _render(after, followed) if followed != entries else None


def _identity(entry: _Accepted) -> Identity:
    file, _, symbol = entry.subject.partition("::")
    # Older baselines name a lost symbol with its file, as in `src/auth.py::refresh`.
    if entry.code == "CODE-001" and symbol and ("/" in file or "." in file):
        return Identity(entry.code, entry.key, symbol)
    return Identity(entry.code, entry.key, entry.subject)


def _moved_by_hand(corpus: Corpus, entries: list[_Accepted]) -> dict[str, str]:
    """From each key that no note has any more to the key of the one note with its id."""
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
    path = corpus.path(FILE_NAME)
    data = corpus.tree.read(path, SCHEMA.limits.input_bytes) if corpus.exists else None
    if data is None:
        return []
    try:
        stored = json.loads(decode(data, path))
        if (version := msgspec.convert(stored, _Versioned).version) == VERSION:
            return msgspec.convert(stored, _Baseline).findings
    except (ValueError, msgspec.ValidationError, RecursionError) as error:
        raise PensieveError(
            f"It is not a valid baseline: {error}.",
            "Restore it from git, or write it again with `pensieve doctor --write-baseline`.",
            path=path,
            line=getattr(error, "lineno", 1),
        ) from None
    cause = f"It has version {version}, and this release reads version {VERSION}."
    raise PensieveError(cause, "Run `pensieve upgrade`.", path=path, line=1)
