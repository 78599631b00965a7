"""The verdicts that change only a note's fields: keep and archive."""

from collections.abc import Iterable
from datetime import date, timedelta

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.standing import is_archived
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import clock
from pensieve_docs.tools import lookup, note_edits
from pensieve_docs.tools.plan import Plan
from pensieve_docs.tools.refine.result import Refined
from pensieve_docs.tools.route_updates import with_routes

LONG_TERM_DAYS = 90
MAX_DAYS = 3650


def keep(corpus: Corpus, keys: Iterable[str], *, days: int | None = None) -> Plan[list[Refined]]:
    """Confirm that the notes are still true today, and set the date of their next review."""
    if days is not None and not 1 <= days <= MAX_DAYS:
        raise PensieveError(f"A review cannot be {days} days away.", f"Give 1 to {MAX_DAYS} days.")
    files, results = {}, []
    for note in lookup.find_all(corpus, keys):
        review_by = _next_review(corpus, note, days)
        values = {"updated": note_edits.updated_today(note), "review_by": review_by}
        files[note.path] = data = note_edits.with_fields(corpus, note, corpus.data(note), values)
        action = "unchanged" if data == corpus.data(note) else "kept"
        results.append(Refined(note.key, note.path, action, review_by=str(review_by)))
    return Plan(results, files)


def archive(corpus: Corpus, keys: Iterable[str]) -> Plan[list[Refined]]:
    """The notes stay where they are, so links to them hold."""
    files, results = {}, []
    for note in lookup.find_all(corpus, keys):
        if fresh := not is_archived(note):
            values = {"status": "archived"}
            files[note.path] = note_edits.with_fields(corpus, note, corpus.data(note), values)
        results.append(Refined(note.key, note.path, "archived" if fresh else "unchanged"))
    return Plan(results, with_routes(corpus, files))


def _next_review(corpus: Corpus, note: Note, days: int | None) -> date:
    if days:
        return clock.today() + timedelta(days)
    usual = max(corpus.config.short_term.review_days, 1) if note.short_term else LONG_TERM_DAYS
    return max(clock.today() + timedelta(usual), note.review_by or date.min)
