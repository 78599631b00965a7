"""CODE-001 to 003: notes that the code, or the calendar, has left behind."""

import shlex
from collections.abc import Iterator

from msgspec.structs import replace

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.doctor.findings import Finding, Unchecked, in_note
from pensieve_docs.staleness import Reason, Scan


def check(corpus: Corpus) -> Iterator[Finding | Unchecked]:
    judged = Scan(corpus).freshness()
    for key, reasons in judged.reasons.items():
        for reason in reasons:
            yield _finding(corpus.notes[key], reason)
    if judged.unchecked:
        yield Unchecked(judged.unchecked)


def _finding(note: Note, reason: Reason) -> Finding:
    fix = ""
    if reason.code == "CODE-001":
        fix = (
            "Correct the line or, if it is right as it stands, "
            f"run `pensieve refine keep {shlex.quote(note.key)}`."
        )
    finding = in_note(
        reason.code, note, reason.line, reason.message, subject=reason.subject, fix=fix
    )
    return replace(finding, commit=reason.commit, renamed_to=reason.renamed_to)
