"""The verdicts that move no text: keep, archive and delete."""

from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.standing import is_archived
from pensieve_docs.doctor import baseline
from pensieve_docs.doctor.findings import Finding
from pensieve_docs.doctor.rules import code
from pensieve_docs.errors import PensieveError
from pensieve_docs.staleness import Scan
from pensieve_docs.staleness.stale_lines import KEPT_FIELD
from pensieve_docs.system import clock
from pensieve_docs.text.budget import listed
from pensieve_docs.tools.refine.refined import Refined
from pensieve_docs.tools.shared import note_edits, read_only, relocation
from pensieve_docs.tools.shared.note_edits import with_routes
from pensieve_docs.tools.shared.plan import Plan
from pensieve_docs.tools.shared.replies import first_lines

LONG_TERM_DAYS = 90  # A quarter: seldom enough that a review is not a chore.
MAX_DAYS = 3650


def keep(corpus: Corpus, keys: Iterable[str], *, days: int | None = None) -> Plan[list[Refined]]:
    """Confirm that the notes are true as they stand, and set the date of their next review.

    A note lists under `kept` the names in it that are gone by now, so that the verdict travels
    with it in git, and says nothing of a name that goes later.
    """
    if days is not None and not 1 <= days <= MAX_DAYS:
        raise PensieveError(f"A review cannot be {days} days away.", f"Give 1 to {MAX_DAYS} days.")
    named = list(dict.fromkeys(note_edits.find_file(corpus, key) for key in keys))
    ours = [note_edits.require_readable(note) for note in named if not note.included]
    results, files = _accept_in_baseline(corpus, [note for note in named if note.included])

    claims = Scan(corpus, [note.key for note in ours], current_only=False).claims_to_keep()
    scan = Scan(corpus, [note.key for note in ours])
    in_doubt = {*scan.changed_sources(), *scan.freshness(["CODE-002"]).reasons}
    for note in ours:
        review_by = _next_review(corpus, note, days)
        if note.key in in_doubt and (note.updated, note.review_by) == (clock.today(), review_by):
            review_by += timedelta(1)  # Kept twice in a day. Git must see the second time too.
        values: dict[str, object] = {
            "updated": note_edits.updated_today(note),
            "review_by": review_by,
        }
        if claims[note.key] != list(note.listed(KEPT_FIELD)):
            values[KEPT_FIELD] = claims[note.key] or None
        files[note.path] = note_edits.with_fields(corpus, note, corpus.data(note), values)
        action = "unchanged" if files[note.path] == corpus.data(note) else "kept"
        results.append(Refined(note.key, note.path, action, review_by=str(review_by)))
    return Plan(results, files)


def archive(corpus: Corpus, keys: Iterable[str]) -> Plan[list[Refined]]:
    """Mark the notes as archived. They stay where they are, so links to them hold."""
    files, results = {}, []
    for note in note_edits.find_all(corpus, keys):
        if is_archived(note):
            results.append(Refined(note.key, note.path, "unchanged"))
            continue
        values = {"status": "archived"}
        files[note.path] = note_edits.with_fields(corpus, note, corpus.data(note), values)
        results.append(Refined(note.key, note.path, "archived"))
    return Plan(results, with_routes(corpus, files))


def _accept_in_baseline(
    corpus: Corpus, documents: list[Note]
) -> tuple[list[Refined], dict[str, bytes]]:
    """Accept the documents' untrue lines in the baseline, since no tool writes in a document."""
    if not documents:
        return [], {}
    untrue = [each for each in code.check(corpus) if isinstance(each, Finding) and each.lines]
    results, accepted = [], []
    for document in documents:
        own = [finding.identity for finding in untrue if finding.key == document.key]
        if not own:
            read_only.require_own(document)  # There is nothing else to keep, and this says why.
        accepted += own
        results.append(Refined(document.key, document.path, "kept"))
    return results, {corpus.path(baseline.FILE_NAME): baseline.render_with_added(corpus, accepted)}


def _next_review(corpus: Corpus, note: Note, days: int | None) -> date:
    if days:
        return clock.today() + timedelta(days)
    usual = LONG_TERM_DAYS
    if note.short_term:
        usual = max(corpus.config.short_term.review_days, 1)
    # Never sooner than its author asked for.
    return max(clock.today() + timedelta(usual), note.review_by or date.min)


def delete(corpus: Corpus, keys: Iterable[str], *, confirmed: bool) -> Plan[list[Refined]]:
    """Remove the notes with their files, except any file that another note still links to."""
    notes = list(dict.fromkeys(_find_deletable(corpus, key) for key in keys))
    removed = {note.path for note in notes}
    results = [
        Refined(note.key, note.path, "deleted", linked_from=_linking(corpus, note, removed))
        for note in notes
    ]
    if not confirmed:
        raise PensieveError(
            f"Deleting needs confirming. {consequences(results)}",
            "Give `yes` to go ahead. `refine archive` and `refine merge` keep the links working.",
        )

    in_use = {link.file for link in corpus.graph.references() if link.source.path not in removed}
    for note in notes:
        removed.update(set(relocation.companions(corpus, note)) - in_use)
    files: dict[str, bytes | None] = dict.fromkeys(sorted(removed))
    # A short link that would fall to another note gets the full key, and breaks where it shows.
    pinned = relocation.Relinker(corpus, corpus.with_changes(files), {}).changes()
    return Plan(results, with_routes(corpus, {**pinned, **files}), may_break=True)


def consequences(deleted: Sequence[Refined]) -> str:
    """Say what a deletion removes, and which notes link to that."""
    lines = [
        f"{note.key}, linked from {listed(note.linked_from) or 'no other note'}" for note in deleted
    ]
    return "\n  ".join(["This removes:", *first_lines(lines)])


def _find_deletable(corpus: Corpus, key: str) -> Note:
    """Find a note to delete.

    It may be unreadable, unless its path is masked and leads to no file.
    """
    note = read_only.require_own(note_edits.find_file(corpus, key))
    return note_edits.require_readable(note) if note.has_masked_name else note


def _linking(corpus: Corpus, note: Note, removed: set[str]) -> tuple[str, ...]:
    """Return the keys of the notes that stay, and that link to `note` or supersede it."""
    others = [link.source for link in corpus.graph.incoming(note) if link.target is note]
    others += corpus.standing.claimants(note)
    return tuple(sorted({other.key for other in others if other.path not in removed}))
