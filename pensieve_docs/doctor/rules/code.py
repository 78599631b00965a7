"""CODE-001 to 003: notes that the code, or the calendar, has left behind."""

from collections.abc import Iterator

from pensieve_docs.corpus import Corpus
from pensieve_docs.doctor.findings import Finding, Unchecked, in_note
from pensieve_docs.history import freshness


def check(corpus: Corpus) -> Iterator[Finding | Unchecked]:
    judged = freshness(corpus)
    for key, reasons in judged.reasons.items():
        note = corpus.notes[key]
        for reason in reasons:
            yield in_note(reason.code, note, reason.line, reason.message, subject=reason.subject)
    if judged.unchecked:
        yield Unchecked(judged.unchecked)
