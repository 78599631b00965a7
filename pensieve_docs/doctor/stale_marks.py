"""The mark that a stale note carries wherever it is shown."""

from collections.abc import Iterable

from pensieve_docs.corpus import Corpus
from pensieve_docs.doctor import baseline
from pensieve_docs.doctor.findings import Identity
from pensieve_docs.staleness import Freshness, Reason, Scan

# A file in `sources` that changed (CODE-002) says too little about a note to mark it.
MARKING_CODES = ("CODE-001", "CODE-003")


def stale_notes(corpus: Corpus, keys: Iterable[str] | None = None) -> Freshness:
    """The notes, or those of `keys`, that are no longer true or are due for review."""
    judged = Scan(corpus, keys).freshness(MARKING_CODES)
    if not judged.reasons:
        return judged
    accepted = baseline.accepted(corpus)
    reasons: dict[str, list[Reason]] = {}
    for key, own in judged.reasons.items():
        for reason in own:
            if Identity(reason.code, key, reason.subject) not in accepted:
                reasons.setdefault(key, []).append(reason)
    return Freshness(corpus, reasons, judged.unchecked)
