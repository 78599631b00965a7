"""status: the state of a project at a glance."""

from typing import Any

from pensieve_docs import __version__, store
from pensieve_docs.corpus import Corpus
from pensieve_docs.doctor import examine
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import clock


def status(corpus: Corpus) -> dict[str, Any]:
    """The doctor's summary, with counts by layer, the review queue and the last write here."""
    long_term = [note.layer for note in corpus.files if not note.short_term]
    due_dates = [day for note in corpus.files if (day := corpus.due_date(note))]
    today = clock.today()
    upcoming = min((day for day in due_dates if day > today), default=None)
    return examine(corpus).summary() | {
        "version": __version__,
        "layers": {layer: long_term.count(layer) for layer in SCHEMA.layers},
        "short_term": {
            "notes": len(corpus.files) - len(long_term),
            "due": sum(day <= today for day in due_dates),
            "next_due": upcoming and upcoming.isoformat(),
        },
        "last_event": _last_event(corpus),
    }


def _last_event(corpus: Corpus) -> dict[str, Any] | None:
    transactions = store.history(corpus.project).transactions if corpus.exists else []
    last = next((each for each in transactions if each.status != "aborted"), None)
    return last.as_json() if last else None
