"""Deriving the required fields that a note lacks from its heading, its path and git."""

import os
from collections.abc import Container
from datetime import date
from typing import NamedTuple

from pensieve_docs.corpus import Note, Project
from pensieve_docs.corpus.fields import date_readings
from pensieve_docs.corpus.layout import Place
from pensieve_docs.corpus.parse import read_note
from pensieve_docs.schema import REQUIRED_FIELDS
from pensieve_docs.system import clock, git
from pensieve_docs.tools import note_names
from pensieve_docs.tools.editor.fields import set_fields


class Dates(NamedTuple):
    """The first and the last commit of a file."""

    first: date
    last: date


def git_dates(project: Project, folder: str) -> dict[str, Dates]:
    """The dates of each committed file below `folder`, by project path. Empty without git."""
    arguments = ["-z", "--format=/%as", "--name-only", "--relative", "--no-renames"]
    try:
        log = git.run(project.root, "log", "--no-show-signature", *arguments, "--", folder)
    except git.GitError:
        return {}
    dates: dict[str, Dates] = {}
    day = clock.today()
    for entry in os.fsdecode(log).split("\0"):
        if entry.startswith("/"):  # No relative path does.
            day = next(iter(date_readings(entry[1:])), day)
        elif path := entry.removeprefix("\n"):
            first, last = dates.get(path, (day, day))
            dates[path] = Dates(min(first, day), max(last, day))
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
    absent = [name for name in REQUIRED_FIELDS if not (note.fields.get(name) or name in unreadable)]
    values = {name: derived[name] for name in absent}
    if "created" in values and "updated" not in note.fields and dates and dates.last > created:
        values["updated"] = dates.last
    return set_fields(data, values, path) if values else data


def _created(note: Note, dates: Dates | None) -> date:
    named = date_readings(note.name[: len("YYYY-MM-DD")])
    created = named[0] if len(named) == 1 else dates.first if dates else clock.today()
    return min(created, note.updated or created)
