"""Revising a note that is in the corpus."""

from collections.abc import Mapping
from datetime import date

from pensieve_docs.corpus import Corpus, Note
from pensieve_docs.corpus.parse import read_note
from pensieve_docs.errors import PensieveError
from pensieve_docs.system import clock
from pensieve_docs.tools import editor, note_names


def with_fields(corpus: Corpus, note: Note, data: bytes, values: Mapping[str, object]) -> bytes:
    """`data`, the note's content, with these fields set. If it has no frontmatter, it gets all."""
    if not values:
        return data
    if not note.block_lines[0]:
        data = editor.fill_frontmatter(
            data,
            note.path,
            note.place,
            dates=editor.git_dates(corpus.project, note.path).get(note.path),
            taken_ids=note_names.taken_ids(corpus),
        )
    return editor.set_fields(data, values, note.path)


def updated_today(note: Note) -> date:
    """Never before `created`, which a colleague further east may have set to tomorrow."""
    return max(clock.today(), note.created or date.min)


def reading(note: Note, data: bytes) -> Note:
    """The note as it would be with this content."""
    return readable(read_note(note.path, note.place, data))


def readable(note: Note) -> Note:
    if not note.readable:
        flaw = note.flaws[0]
        raise PensieveError(f"{flaw.code} {flaw.message}", flaw.fix, path=note.path, line=flaw.line)
    return note
