"""Deriving the required fields that a note lacks from its heading, its path and git."""

from collections.abc import Container
from contextlib import suppress
from datetime import date
from typing import NamedTuple

from pensieve_docs import git
from pensieve_docs.corpus import Note, Project
from pensieve_docs.corpus.dates import date_readings
from pensieve_docs.corpus.layout import Place
from pensieve_docs.corpus.parse import read_note
from pensieve_docs.schema import REQUIRED_FIELDS
from pensieve_docs.system import clock
from pensieve_docs.tools import note_names
from pensieve_docs.tools.editor.fields import set_fields


class Dates(NamedTuple):
    """The first and the last commit of a file."""

    first: date
    last: date


def git_dates(project: Project, folder: str) -> dict[str, Dates]:
    """The dates of each committed file below `folder`, by project path. Empty without git."""
    dates: dict[str, Dates] = {}
    entries = git.read_log(project.root, paths=[folder], renames=git.NEVER, merges=False)
    with suppress(git.GitError):
        for entry in entries:
            for change in entry.changes if entry.date != date.min else ():
                first, last = dates.get(change.path, (entry.date, entry.date))
                dates[change.path] = Dates(min(first, entry.date), max(last, entry.date))
    return dates


def fill_frontmatter(
    data: bytes, path: str, place: Place, *, dates: Dates | None, taken_ids: Container[str]
) -> bytes:
    """Add the required fields that are absent or empty. An unreadable file is left as it is.

    Raises `PensieveError` if the block is too broken to edit.
    """
    note = read_note(path, place, data)
    if not note.readable:
        return data
    created = note.created or _created(note, dates)
    derived: dict[str, object] = {
        "id": note_names.id_for(note.key, taken_ids),
        "type": note.layer,
        "title": note.title,
        "status": "draft" if note.short_term else "active",
        "created": created,
        "tags": [note.layer],
    }
    unreadable = {flaw.subject for flaw in note.flaws if flaw.code == "FM-103"}
    values = {}
    for name in REQUIRED_FIELDS:
        if not note.fields.get(name) and name not in unreadable:
            values[name] = derived[name]
    if "created" in values and not note.has_field("updated") and dates and dates.last > created:
        values["updated"] = dates.last
    return set_fields(data, values, path) if values else data


def _created(note: Note, dates: Dates | None) -> date:
    """The date in its name, else of its first commit, else today. Never after `updated`."""
    named = date_readings(note.name[: len("YYYY-MM-DD")])
    if len(named) == 1:
        created = named[0]
    elif dates:
        created = dates.first
    else:
        created = clock.today()
    return min(created, note.updated or created)
