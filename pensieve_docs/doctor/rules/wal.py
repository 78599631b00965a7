"""WAL-001: a write that was interrupted, or a damaged log."""

from collections.abc import Iterator

from pensieve_docs.corpus import Corpus
from pensieve_docs.doctor.findings import Finding, Unchecked, in_file
from pensieve_docs.errors import PensieveError
from pensieve_docs.store import checkout, places, recovery
from pensieve_docs.store.log import without_lock
from pensieve_docs.store.remnants import Remnant


def check(corpus: Corpus) -> Iterator[Finding | Unchecked]:
    try:
        if transaction := recovery.pending_transaction(corpus.project):
            message = f"A write by `{transaction.tool}` was interrupted, and awaits recovery."
            yield in_file("WAL-001", corpus.project.data_path, message)
        elif remnants := recovery.returned_remnants(corpus.project):
            yield _remnant_finding(corpus, remnants[0])
        elif without_lock(lambda: _finds_damage(corpus)):
            yield in_file("WAL-001", corpus.project.data_path, "The log holds a damaged record.")
    except OSError as error:
        yield Unchecked(f"The write-ahead log cannot be read: {error.strerror}.")
    except PensieveError as error:
        yield Unchecked(error.cause)


def _remnant_finding(corpus: Corpus, remnant: Remnant) -> Finding:
    part = "half" if remnant.written else "the temporary files"
    message = f"The work tree holds {part} of an interrupted `{remnant.transaction.tool}`."
    fix = remnant.advice if remnant.needs_user else ""
    return in_file("WAL-001", corpus.project.data_path, message, fix=fix)


def _finds_damage(corpus: Corpus) -> bool:
    logs = map(checkout.own_log, places.own_places(corpus.project))
    return any(segment.has_damage() for log in logs for segment in log.segments())
