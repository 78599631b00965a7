"""STM-001: short-term notes that are due for review."""

from collections.abc import Iterator

from pensieve_docs.corpus import Corpus
from pensieve_docs.doctor.findings import Finding, in_note
from pensieve_docs.system import clock


def check(corpus: Corpus) -> Iterator[Finding]:
    today = clock.today()
    for note in corpus.files:
        due = corpus.due_date(note)
        if due and due <= today:
            line = note.line_of("review_by" if note.review_by else "created")
            yield in_note("STM-001", note, line, f"This short-term note fell due on {due}.")
