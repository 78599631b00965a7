"""The rules that need one note and no other, so that their findings can be cached with it."""

from collections.abc import Iterator
from itertools import chain

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.doctor.findings import Finding, in_note
from pensieve_docs.doctor.rules import content, frontmatter, names


def check(corpus: Corpus) -> Iterator[Finding]:
    readable = [note for note in corpus.files if note.readable]
    yield from chain.from_iterable(
        corpus.derive(
            "findings", lambda note: findings_of(note, corpus.text(note)), list[Finding], readable
        )
    )
    # A file that cannot be opened has no revision to cache by.
    for note in corpus.files:
        if not note.readable:
            flaw = note.flaws[0]
            yield in_note(flaw.code, note, flaw.line, flaw.message, fix=flaw.fix)


def findings_of(note: Note, text: str) -> list[Finding]:
    findings = [*names.check(note), *content.secrets(note)]
    # Half of a conflicted note is the other side's, so its other faults mean little.
    if conflicts := list(content.conflicts(note, text)):
        return findings + conflicts
    return [*findings, *frontmatter.check(note), *content.check(note, text)]
