"""WAL-001: a write that was interrupted, or a damaged log."""

from collections.abc import Iterator

from pensieve_docs.corpus import Corpus
from pensieve_docs.doctor.findings import Finding, Unchecked, in_file
from pensieve_docs.errors import PensieveError
from pensieve_docs.store import recovery


def check(corpus: Corpus) -> Iterator[Finding | Unchecked]:
    try:
        if transaction := recovery.awaiting(corpus.project):
            message = f"A write by `{transaction.tool}` was interrupted, and awaits recovery."
            yield in_file("WAL-001", corpus.project.data_path, message)
        elif recovery.finds_damage(corpus.project):
            yield in_file("WAL-001", corpus.project.data_path, "The log holds a damaged record.")
    except OSError as error:
        yield Unchecked(f"The write-ahead log cannot be read: {error.strerror}.")
    except PensieveError as error:
        yield Unchecked(error.cause)
