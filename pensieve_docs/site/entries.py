"""A note as one row of a list."""

from collections.abc import Iterable
from datetime import date

from msgspec import Struct

from pensieve_docs.corpus import Note
from pensieve_docs.corpus.standing import is_archived, is_reviewed
from pensieve_docs.site.excerpts import Excerpts
from pensieve_docs.site.publication import Publication
from pensieve_docs.system import clock


class Mention(Struct, frozen=True, gc=False):
    """Enough of a note to link to it."""

    url: str
    title: str
    layer: str


class Entry(Struct, frozen=True, gc=False):
    """Index pages filter and sort these in the browser, from JSON."""

    url: str
    title: str
    layer: str
    summary: str
    tags: tuple[str, ...]
    created: str
    updated: str
    due: str
    queued: bool
    marks: tuple[str, ...]  # Names of interface strings, such as `archived`.
    successors: tuple[Mention, ...]
    linked: int  # How many notes link to it.

    @property
    def mention(self) -> Mention:
        return Mention(self.url, self.title, self.layer)


def mention(publication: Publication, note: Note) -> Mention:
    return Mention(publication.url(note.key), note.title, note.layer)


def entries_of(publication: Publication, excerpts: Excerpts) -> dict[str, Entry]:
    today = clock.today()

    def entry(note: Note) -> Entry:
        due = publication.corpus.due_date(note)
        successors = tuple(mention(publication, each) for each in publication.successors(note))
        marks = {
            "unreviewed": not is_reviewed(note),
            "overdue": due and due <= today,
            "archived": is_archived(note),
            # A withheld successor goes unnamed, but the note is no less superseded.
            "superseded": publication.corpus.standing.is_superseded(note),
        }
        return Entry(
            url=publication.url(note.key),
            title=note.title,
            layer=note.layer,
            summary=excerpts.summary(note),
            tags=note.tags,
            created=_iso(note.created),
            updated=_iso(note.updated or note.created),
            due=_iso(due),
            queued=note.short_term,
            marks=tuple(name for name, holds in marks.items() if holds),
            successors=successors,
            linked=len({each.source.key for each in publication.backlinks(note)}),
        )

    return {key: entry(note) for key, note in publication.notes.items()}


def newest_first(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: entry.updated, reverse=True)


def _iso(day: date | None) -> str:
    return day.isoformat() if day else ""
