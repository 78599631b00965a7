"""A note as one row of a list."""

from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from datetime import date

from markupsafe import Markup
from msgspec import Struct

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.standing import is_archived, is_reviewed, says_superseded
from pensieve_docs.site.excerpts import Excerpts
from pensieve_docs.site.publication import Publication
from pensieve_docs.site.sanitiser import with_code
from pensieve_docs.staleness import Commit
from pensieve_docs.system import clock

_STATUS_MARKS = ("superseded", "archived", "unreviewed")


class Mention(Struct, frozen=True, array_like=True, gc=False):
    """Enough of a note to link to it."""

    url: str
    title: str
    layer: str

    def link(self, root: str) -> Markup:
        """Render the link. A page has a dozen, and a template's macro takes five times as long."""
        attributes = f'class="pv-link pv-dot" data-layer="{self.layer}" href="{root}{self.url}"'
        return Markup(f"<a {attributes}>{with_code(self.title)}</a>")


class Row(Struct, frozen=True, array_like=True, gc=False):
    url: str
    title: str
    layer: str
    summary: str
    tags: tuple[str, ...]
    created: str
    updated: str
    due: str  # The day of its review, if it is in the review queue.
    queued: bool
    marks: tuple[str, ...]  # Names of interface strings, such as `archived`.
    status_word: str  # An included document's own.
    collection: str
    successors: tuple[Mention, ...]
    partial_successors: tuple[Mention, ...]
    linked: int  # How many notes link to it.

    @property
    def mention(self) -> Mention:
        return Mention(self.url, self.title, self.layer)

    @property
    def status(self) -> str:
        """The one word by which an index filters and a badge is coloured."""
        return next((mark for mark in _STATUS_MARKS if mark in self.marks), "active")

    @property
    def other_marks(self) -> list[str]:
        """The marks that the document's own word for its status does not already say."""
        if not self.status_word:
            return list(self.marks)
        said = ["archived", "unreviewed"]
        if "archived" in self.marks:  # Its word is then "superseded" or the like.
            said.append("superseded")
        return [mark for mark in self.marks if mark not in said]


def mentions(publication: Publication, notes: Iterable[Note]) -> tuple[Mention, ...]:
    """Return a mention of each of `notes` that is published."""
    shown = filter(publication.shows, notes)
    return tuple(Mention(publication.url(note.key), note.title, note.layer) for note in shown)


def rows_of(
    publication: Publication,
    excerpts: Excerpts,
    stale: Container[str],
    broken: Container[str],
    changes: Mapping[str, Commit],
) -> dict[str, Row]:
    """Return a row for each published note, by key, the newest first."""
    corpus, today = publication.corpus, clock.today()
    rows = {}
    for note in _newest_first(publication, changes):
        due = _review_day(publication, note, today)
        marks = []
        if not is_reviewed(note):
            marks.append("unreviewed")
        if due and due <= today:
            marks.append("overdue")
        if is_archived(note):
            marks.append("archived")
        # A withheld successor goes unnamed, but the note is no less superseded.
        if corpus.standing.is_superseded(note) or says_superseded(note):
            marks.append("superseded")
        if note.key in stale:
            marks.append("stale")
        if note.key in broken:
            marks.append("broken")
        successors = corpus.standing.successors(note)
        partial_successors = corpus.standing.partial_successors(note)
        rows[note.key] = Row(
            url=publication.url(note.key),
            title=note.title,
            layer=note.layer,
            summary=excerpts.summary(note),
            tags=note.tags,
            created=_iso(note.created),
            updated=_iso(note.updated or note.created),
            due=_iso(due),
            queued=(note.short_term and not is_archived(note)) or due is not None,
            marks=tuple(marks),
            status_word=note.status_word,
            collection=note.included or "",
            successors=mentions(publication, successors) if successors else (),
            partial_successors=mentions(publication, partial_successors)
            if partial_successors
            else (),
            linked=len(publication.link_summary.by_key[note.key].sources),
        )
    return rows


def _review_day(publication: Publication, note: Note, today: date) -> date | None:
    """Return when a short-term note is due, or the `review_by` that a current note has passed."""
    corpus = publication.corpus
    if note.short_term:
        return corpus.due_date(note)
    if note.review_by and note.review_by < today and corpus.standing.is_current(note):
        return note.review_by
    return None


def _newest_first(publication: Publication, changes: Mapping[str, Commit]) -> list[Note]:
    """Sort the notes by their own dates, then by when their files last changed, then by key."""
    root = publication.corpus.project.root

    def last_changed(note: Note) -> tuple[int, int]:
        if commit := changes.get(note.key):
            return commit.time, commit.settled  # The second tells commits of one second apart.
        with suppress(OSError):
            return divmod((root / note.path).stat().st_mtime_ns, 10**9)
        return 0, 0

    def age(note: Note) -> tuple[date, date, tuple[int, int], str]:
        created = note.created or date.min
        return note.updated or created, created, last_changed(note), note.key

    return sorted(publication.notes.values(), key=age, reverse=True)


def _iso(day: date | None) -> str:
    return day.isoformat() if day else ""
