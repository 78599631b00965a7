"""Finding the note that a user named, revising it, and keeping agents' routes in step."""

from collections.abc import Iterable, Mapping
from datetime import date

from pensieve_docs.corpus import Corpus, Note, routes
from pensieve_docs.corpus.parse import read_note
from pensieve_docs.errors import PensieveError
from pensieve_docs.schema import SCHEMA
from pensieve_docs.system import clock
from pensieve_docs.tools.shared import editor, note_names, read_only


def find_file(corpus: Corpus, target: str) -> Note:
    """Find a note as `Corpus.find` does, but let a path tell two files with one key apart."""
    note = corpus.find(target)
    if len(corpus.files) == len(corpus.notes):
        return note
    path = target.replace("\\", "/").removeprefix("./")
    twins = [each for each in corpus.files if each.key == note.key]
    for twin in twins:
        if twin.path in (path, corpus.path(path)):
            return twin
    if f"{SCHEMA.short_term.folder}/" in path:
        return next((twin for twin in twins if twin.short_term), note)
    return note


def find_editable(corpus: Corpus, target: str) -> Note:
    """Find a note, and raise if it is included or unreadable."""
    return require_readable(read_only.require_own(find_file(corpus, target)))


def find_all(corpus: Corpus, targets: Iterable[str]) -> list[Note]:
    """Find each editable note once, however often it is named."""
    return list(dict.fromkeys(find_editable(corpus, target) for target in targets))


def shared_keys(corpus: Corpus) -> dict[str, list[str]]:
    """Return the paths of each key that has several files."""
    if len(corpus.files) == len(corpus.notes):
        return {}
    paths: dict[str, list[str]] = {}
    for note in corpus.files:
        paths.setdefault(note.key, []).append(note.path)
    return {key: found for key, found in paths.items() if len(found) > 1}


def with_fields(corpus: Corpus, note: Note, data: bytes, values: Mapping[str, object]) -> bytes:
    """Set these fields in `data`, the note's content. Without frontmatter, it gets all of it."""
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
    """Return today, or `created` if a colleague further east has set that to tomorrow."""
    return max(clock.today(), note.created or date.min)


def reread(note: Note, data: bytes) -> Note:
    """Return the note as it would be with this content."""
    return require_readable(read_note(note.path, note.place, data))


def require_readable(note: Note) -> Note:
    if not note.readable:
        flaw = note.flaws[0]
        raise PensieveError(f"{flaw.code} {flaw.message}", flaw.fix, path=note.path, line=flaw.line)
    return note


def with_routes(corpus: Corpus, files: Mapping[str, bytes | None]) -> dict[str, bytes | None]:
    """Return `files`, and the instruction files whose routes they make out of date."""
    places = filter(None, map(corpus.place, files))
    if all(place.short_term for place in places):  # No draft has a route.
        return dict(files)
    after = corpus.with_changes(files)
    # Comparing them also catches a note of another layer that supersedes a pipeline.
    if routes.routed_pipelines(after) == routes.routed_pipelines(corpus):
        return dict(files)
    from pensieve_docs.tools import sync_instructions

    return {**files, **sync_instructions.refreshed(after)}
